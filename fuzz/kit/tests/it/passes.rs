//! Every pass of the library, on generated programs. `PROPTEST_CASES` sets how many.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir::transforms::{canonicalize, patterns};
use regionir_testkit::{Checker, Generator, Program};

use crate::bare;

#[track_caller]
fn check(generator: Generator, passes: &str) {
    let registry = pass::builtin().with(dialects::passes());
    let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &registry).unwrap();
    let summary = Checker::new(generator).cases(60).seed(0).check(pipeline);
    println!("{passes}: {summary:?}");
    assert!(summary.changed * 10 > summary.programs, "the pass has little to do: {summary:?}");
    assert!(summary.compared_runs > summary.skipped_runs, "most runs show nothing: {summary:?}");
}

macro_rules! passes {
    ($generator:expr; $($name:ident: $passes:literal,)*) => {$(
        #[test]
        fn $name() {
            check($generator, $passes);
        }
    )*};
}

passes! {
    Generator::new(&Context::new(dialects::standard()));
    canonicalize_bottom_up: "canonicalize{top-down=false region-simplify=aggressive}",
    cse: "cse",
    hoist: "loop-invariant-code-motion",
    hoist_from_branches: "convert-scf-to-cf,loop-invariant-code-motion",
    sccp: "sccp",
    inline: "inline",
    prune_dead_results: "prune-dead-results",
    remove_dead_values: "remove-dead-values",
    mem2reg: "mem2reg",
    sroa: "sroa",
    forward_stores: "store-to-load-forwarding",
    dead_stores: "dead-store-elimination",
    memory_in_turn: "inline,canonicalize,cse,sroa,loop-invariant-code-motion,\
                     store-to-load-forwarding,dead-store-elimination,mem2reg",
    memory_in_branches: "convert-scf-to-cf,cse,loop-invariant-code-motion,sroa,\
                         store-to-load-forwarding,dead-store-elimination,mem2reg",
    scf_to_cf: "convert-scf-to-cf",
    all_in_turn: "sccp,inline,cse,loop-invariant-code-motion,control-flow-sink,remove-dead-values,\
                  convert-scf-to-cf,canonicalize,strip-debuginfo,symbol-dce",
}

passes! {
    // Ops sink only into conditionals.
    Generator::new(&Context::new(dialects::standard())).weight("scf.if", 40);
    sink: "control-flow-sink",
}

passes! {
    Generator::new(&bare::context()).weight("bare", 30);
    bare_canonicalize: "canonicalize",
    bare_cse: "cse",
    bare_hoist: "loop-invariant-code-motion",
    bare_sink: "control-flow-sink",
    bare_inline: "inline",
    bare_remove_dead_values: "remove-dead-values",
}

const OUTLINE_SCF: &str =
    "outline-regions{op=scf.for},outline-regions{op=scf.if},outline-regions{op=scf.while}";

/// Without stack allocations, no region may be refused.
#[test]
fn outline() {
    let generator = Generator::new(&Context::new(dialects::standard()));
    check(generator.weight("memref.alloca", 0), OUTLINE_SCF);
}

#[test]
fn bare_outline() {
    let generator = Generator::new(&bare::context()).weight("bare", 30).weight("memref.alloca", 0);
    check(generator, "outline-regions{op=bare.repeat},outline-regions{op=bare.either}");
}

/// A region is refused if a stack allocation in it might escape.
#[test]
fn outline_with_stack_allocations() {
    let registry = pass::builtin().with(dialects::passes());
    let pipeline = Pipeline::parse(&format!("builtin.module({OUTLINE_SCF})"), &registry);
    let checker = Checker::new(Generator::new(&Context::new(dialects::standard())));
    let summary = checker.cases(60).seed(0).allow_errors().check(pipeline.unwrap());
    assert!(summary.changed > 4 * summary.refused, "{summary:?}");
}

// In the default mix, each op of these dialects is rare.
passes! {
    Generator::new(&Context::new(dialects::standard())).weight("memref", 5);
    views_canonicalize: "canonicalize",
    views_cse_and_hoist: "cse,loop-invariant-code-motion,control-flow-sink",
    views_forward_stores: "cse,store-to-load-forwarding",
    views_dead_stores: "cse,dead-store-elimination",
}

passes! {
    Generator::new(&Context::new(dialects::standard())).weight("math", 4).weight("index", 4);
    math_and_index_canonicalize: "sccp,canonicalize",
}

#[test]
fn narrow_index() {
    let ctx = Context::new(dialects::standard());
    let spec = ctx.parse_attr("#dlti.dl_spec<index = 32 : i64>").unwrap();
    let generator =
        Generator::new(&ctx).weight("index", 4).types([ctx.index_type(), ctx.int_type(64)]);
    let generator = generator.weight("narrow", 100).hook("narrow", move |site| {
        let module = site.function().parent_op(site).unwrap();
        site.set_attr(module, "dlti.dl_spec", spec);
    });
    check(generator, "sccp,loop-invariant-code-motion,canonicalize");
}

#[test]
fn canonicalizing_twice_is_canonicalizing_once() {
    let cases = std::env::var("PROPTEST_CASES").map_or(200, |cases| cases.parse().unwrap());
    let generator = Generator::new(&Context::new(dialects::standard()));
    for seed in 0..cases {
        let Program { mut ir, module, .. } = generator.generate_seeded(seed);
        canonicalize::run(&mut ir, module);
        let once = module.display(&ir).to_string();
        canonicalize::run(&mut ir, module);
        assert_eq!(module.display(&ir).to_string(), once, "seed {seed}");
    }
}

/// Folding the second branch makes the loop unreachable. Merging its blocks then gives an addition
/// that uses its own result, and other additions could be merged with that one without end.
#[test]
fn canonicalize_settles_when_a_loop_becomes_unreachable() {
    let text = "func.func @f(%c: i1, %x: i32) {
          %one = arith.constant 1 : i32
          cf.br ^wait
        ^wait:
          cf.cond_br %c, ^test, ^wait
        ^test:
          cf.cond_br %c, ^exit, ^enter
        ^enter:
          cf.br ^loop(%x : i32)
        ^loop(%i: i32):
          %sum = arith.addi %i, %one : i32
          %same = arith.cmpi eq, %x, %sum : i32
          call @use(%same) : (i1) -> ()
          cf.cond_br %c, ^latch, ^leave
        ^latch:
          %next = arith.addi %i, %one : i32
          cf.br ^loop(%next : i32)
        ^leave:
          return
        ^exit:
          return
        }
        func.func private @use(i1)";
    let Program { mut ir, module, .. } =
        Program::parse(&Context::new(dialects::standard()), text).unwrap();
    patterns::apply_checked(&mut ir, module, &Patterns::canonical(), Default::default()).unwrap();
    assert!(!module.display(&ir).to_string().contains("arith.addi"));
}

#[test]
fn symbol_dce() {
    let generator = Generator::new(&Context::new(dialects::standard())).hook("unused", |site| {
        site.build_function(&[], |site, _| {
            site.fill_with(3);
            Vec::new()
        });
    });
    check(generator, "symbol-dce");
}

/// Programs have no locations, so this gives them some.
#[test]
fn strip_debuginfo() {
    let generator = Generator::new(&Context::new(dialects::standard()));
    let locate = pass::from_fn("locate", "", |ir, root, _| {
        for op in root.walk(ir).collect::<Vec<_>>() {
            ir.set_loc(op, OpBuilder::new(&mut Ir::new(ir)).here());
        }
        Ok(())
    });
    let is_stripped = pass::from_fn("is-stripped", "", |ir, root, _| {
        let located = root.walk(ir).find(|op| op.loc(ir) != ir.unknown_loc());
        located.map_or(Ok(()), |op| Err(op.error(ir, "has a location")))
    });
    let pipeline = Pipeline::from(locate).then(regionir::transforms::debug_info::pass());
    let summary = Checker::new(generator).cases(20).seed(0).check(pipeline.then(is_stripped));
    assert_eq!(summary.changed, 0);
}

#[test]
fn reconcile_casts() {
    let ctx = Context::new(dialects::standard());
    let cast = "builtin.unrealized_conversion_cast";
    let generator = Generator::new(&ctx).weight("casts", 40).hook("casts", move |site| {
        let input = site.any_value();
        let other = site.tuple_type(&[]);
        let there = site.add_op(cast, &[input], &[other]).result_at(site, 0);
        site.add_op(cast, &[there], &[input.ty(site)]);
    });
    check(generator, "reconcile-unrealized-casts");
}

/// In the default mix, few programs have a loop that never ends or a guarded shift.
#[test]
fn endless_loops_and_guarded_poison() {
    let ops = ["arith.constant", "arith.cmpi", "arith.trunci", "arith.extui", "func.call"];
    let mut generator = Generator::new(&Context::new(dialects::standard())).only([]).ops(40..=60);
    for name in ops.into_iter().chain(["scf", "cf.cond_br"]) {
        generator = generator.weight(name, 1);
    }
    for passes in [
        "canonicalize",
        "loop-invariant-code-motion,control-flow-sink,cse,sccp",
        "remove-dead-values",
    ] {
        check(generator.clone(), passes);
    }
}
