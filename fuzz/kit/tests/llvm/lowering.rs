//! `convert-to-llvm` on generated programs, alone and with the general passes after it.

use regionir_testkit::{Checker, Generator, Program};

use crate::setup::{check, context, lowerable, pipeline};

macro_rules! lowered {
    ($generator:expr; $($name:ident: $passes:literal,)*) => {$(
        #[test]
        fn $name() {
            check(lowerable($generator), concat!("convert-scf-to-cf,", $passes));
        }
    )*};
}

lowered! {
    Generator::new(&context());
    default_mix: "convert-to-llvm",
    then_the_passes_on_values: "convert-to-llvm,sroa,mem2reg,sccp,loop-invariant-code-motion,cse,\
                                prune-dead-results,remove-dead-values,canonicalize,symbol-dce",
}

lowered! {
    Generator::new(&context()).weight("memref", 5);
    views: "convert-to-llvm",
    then_the_passes_on_memory: "convert-to-llvm,inline,canonicalize,cse,loop-invariant-code-motion,\
                                store-to-load-forwarding,dead-store-elimination,sroa,mem2reg",
    part_by_part: "finalize-memref-to-llvm{use-aligned-alloc},convert-func-to-llvm,convert-math-to-llvm,\
                   convert-cf-to-llvm,convert-ub-to-llvm,convert-index-to-llvm,convert-arith-to-llvm,\
                   reconcile-unrealized-casts",
}

lowered! {
    Generator::new(&context()).weight("math", 4).weight("index", 4);
    math_and_index: "convert-to-llvm",
}

lowered! {
    with_narrow_index(Generator::new(&context()).weight("memref", 3).weight("index", 3));
    narrow_index: "convert-to-llvm",
}

fn with_narrow_index(generator: Generator) -> Generator {
    let spec = generator.context().parse_attr("#dlti.dl_spec<index = 32 : i64>").unwrap();
    generator.weight("narrow", 100).hook("narrow", move |site| {
        let module = site.function().parent_op(site).unwrap();
        site.set_attr(module, "dlti.dl_spec", spec);
    })
}

/// A transfer is refused unless it is contiguous.
#[test]
fn dma_transfers() {
    let generator = Generator::new(&context()).ops(10..=30).weight("memref.dma_start", 10);
    let checker = Checker::new(generator).cases(10).seed(0).allow_errors();
    let summary = checker.check(pipeline("convert-scf-to-cf,convert-to-llvm"));
    println!("{summary:?}");
    assert!(summary.changed > 2 * summary.refused, "{summary:?}");
}

#[test]
fn a_lowering_with_a_loop_does_not_branch_on_poison() {
    let ctx = context();
    let text = "func.func @f(%x: i32, %m: memref<i32>) {
      %poison = ub.poison : i32
      memref.store %poison, %m[] : memref<i32>
      %0 = memref.generic_atomic_rmw %m[] : memref<i32> {
      ^bb0(%old: i32):
        memref.atomic_yield %x : i32
      }
      %1 = math.ipowi %x, %poison : i32
      return
    }";
    let program = Program::parse(&ctx, text).unwrap();
    let checker = Checker::new(Generator::new(&ctx));
    let summary = checker.check_program(&pipeline("convert-to-llvm"), &program).unwrap();
    assert_eq!(summary.compared_runs, 6);
}

#[test]
fn an_unranked_memref_of_an_entry_point_is_skipped() {
    let ctx = context();
    let program = Program::parse(&ctx, "func.func @f(%m: memref<*xf32>) { return }").unwrap();
    let checker = Checker::new(Generator::new(&ctx));
    let summary = checker.check_program(&pipeline("convert-to-llvm"), &program).unwrap();
    assert_eq!(summary.compared_runs, 0);
    assert!(
        summary
            .skip_reasons
            .keys()
            .eq(["passes 'memref<*xf32>' in or out, whose lowered form is not known"])
    );
}
