//! The API of the lowering. What each op becomes is in `files/convert/`.

use std::collections::BTreeSet;

use regionir::dialects::{self, arith, func, memref, scf};
use regionir::prelude::*;
use regionir::transforms::pass::Pipeline;
use regionir_llvm as llvm;
use regionir_llvm::convert::{
    self, ConvertOptions, LowerToLlvm, LowerTypeToLlvm, Lowering, MemRefDescriptor, MemRefFields,
    TypeConverter,
};
use regionir_testkit::{Datum, Halt, Interpreter};

const NUMBERS_PROGRAM: &str = include_str!("../programs/numbers.mlir");
const MEMREF_PROGRAM: &str = include_str!("../programs/memref.mlir");

/// A number of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectType)]
#[dialect_type("toy.count")]
struct CountType;

impl LowerTypeToLlvm for CountType {
    fn lowered_type(&self, ctx: &Context, _: &TypeConverter) -> Result<Type> {
        Ok(ctx.index_type())
    }
}

/// The `count` elements at `data`.
#[op("toy.slice", pure, implements(LowerToLlvm))]
pub struct SliceOp {
    data: Operand,
    count: Operand,
    result: OpResult,
}

impl LowerToLlvm for SliceOp {
    fn lower(&self, l: &mut Lowering<'_>) -> Result<()> {
        let operands = l.operands()?;
        let fields = MemRefFields::contiguous(l, operands[0], vec![operands[1].into()]);
        let descriptor = MemRefDescriptor::build(l, self.result(l).ty(l), &fields)?;
        l.replace(&[descriptor.value()])
    }
}

/// Frees `buffer` if `condition` holds.
#[op("toy.free_if", implements(LowerToLlvm))]
pub struct FreeIfOp {
    condition: Operand,
    buffer: Operand,
}

impl LowerToLlvm for FreeIfOp {
    fn lower(&self, l: &mut Lowering<'_>) -> Result<()> {
        let loc = l.loc();
        let buffer = self.buffer(l);
        let mut state = OperationState::new(l.op_name_of::<scf::IfOp>(), loc);
        state.add_operands([self.condition(l)]).add_empty_regions(2);
        let then = l.create_op(&state).region_at(l, 0);
        l.build_block(then, loc, &[], |b, _| {
            b.create::<memref::DeallocOp>(loc, buffer);
            b.create::<scf::YieldOp>(loc, Vec::<Value>::new());
        });
        l.replace(&[])
    }
}

/// A branch.
#[op("toy.goto", terminator, implements(Branch, LowerToLlvm))]
pub struct GotoOp {
    arguments: Vec<Operand>,
    target: Successor,
}

impl Branch for GotoOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<std::ops::Range<usize>> {
        std::iter::once(0..self.operands(ir).len()).collect()
    }
}

impl LowerToLlvm for GotoOp {
    fn lower(&self, l: &mut Lowering<'_>) -> Result<()> {
        let loc = l.loc();
        let arguments = (l.operands()?, self.target(l));
        l.create::<llvm::BrOp>(loc, arguments);
        l.replace(&[])
    }
}

fn all_dialects() -> Dialects {
    let toy = Dialect::new("toy").op::<SliceOp>().op::<FreeIfOp>().op::<GotoOp>();
    let toy = toy.ty::<CountType>().implement::<CountType, dyn LowerTypeToLlvm>(|ty| Box::new(ty));
    dialects::standard().with(llvm::dialect()).with(toy)
}

fn parse(text: &str) -> (Ir, Op) {
    let mut ir = Ir::new(&Context::new(all_dialects()));
    let module = ir.parse(text).unwrap();
    (ir, module.into())
}

fn only(dialect: &str) -> ConvertOptions {
    let mut options = ConvertOptions::default();
    options.dialects.push(dialect.into());
    options
}

#[track_caller]
fn lowered_text(ir: &Ir, module: Op) -> String {
    module.verify(ir).unwrap();
    let left = module.walk(ir).find(|op| op.dialect_name(ir) != "llvm" && !op.is::<ModuleOp>(ir));
    assert_eq!(left.map(|op| op.name(ir)), None);
    module.display(ir).to_string()
}

/// A module whose one function applies `op` to its arguments, and returns the results.
fn alone(ir: &mut Ir, op: Op) -> Op {
    let loc = op.loc(ir);
    let inputs: Vec<Type> = op.operand_types(ir).collect();
    let results: Vec<Type> = op.result_types(ir).collect();
    let ty = ir.function_type(&inputs, &results);
    let b = &mut OpBuilder::new(ir);
    let module = b.create::<ModuleOp>(loc, ());
    b.set_insertion_point_to_end(module.body(b));
    let body = b.create::<func::FuncOp>(loc, ("alone", ty)).body(b);
    b.build_block(body, loc, &inputs, |b, arguments| {
        let copy = b.clone_op(op);
        for (index, &argument) in arguments.iter().enumerate() {
            b.set_operand(copy, index, argument);
        }
        b.create::<func::ReturnOp>(loc, copy.results(b).to_vec());
    });
    *module
}

#[test]
fn each_valid_op_is_lowered_to_valid_ops_or_refused() {
    let cases = [
        ("index", include_str!("../../../../tests/cases/index.mlir")),
        ("math", include_str!("../../../../tests/cases/math.mlir")),
        ("memref", include_str!("../../../../tests/cases/memref.mlir")),
    ];
    for (dialect, text) in cases {
        let mut never_lowered = BTreeSet::new();
        let mut lowered = BTreeSet::new();
        for part in text.split("// -----") {
            let (mut ir, source) = parse(part);
            let stands_alone = |op: &Op| {
                op.dialect_name(&ir) == dialect
                    && op.regions(&ir).len() == 0
                    && !op.has(&ir, Traits::TERMINATOR)
                    && !op.name(&ir).ends_with("global")
            };
            for op in source.walk(&ir).filter(stands_alone).collect::<Vec<_>>() {
                let name = op.name(&ir).to_owned();
                let module = alone(&mut ir, op);
                match llvm::lower(&mut ir, module) {
                    Ok(()) => {
                        lowered_text(&ir, module);
                        lowered.insert(name);
                    }
                    Err(error) => {
                        assert!(error.message().contains("cannot be lowered"), "{error}");
                        never_lowered.insert(name);
                    }
                }
            }
        }
        never_lowered.retain(|name| !lowered.contains(name));
        assert!(!lowered.is_empty() && never_lowered.is_empty(), "{never_lowered:?}");
    }
}

/// Checks that the lowered `@main` passes its own assertions.
#[track_caller]
fn check_runs(ir: &Ir, module: Op) {
    lowered_text(ir, module);
    let result = run_main(ir, module).unwrap_or_else(|halt| panic!("{halt}"));
    assert_eq!(result.as_int().and_then(|result| result.to()), Some(0));
}

#[test]
fn lowered_programs_give_the_right_results() {
    for text in [MEMREF_PROGRAM, NUMBERS_PROGRAM] {
        for index_bitwidth in [32, 64] {
            let mut options = ConvertOptions::default();
            options.index_bitwidth = index_bitwidth;
            options.use_aligned_alloc = index_bitwidth == 32;
            let (mut ir, module) = parse(text);
            convert::lower_with(&mut ir, module, &options).unwrap();
            check_runs(&ir, module);
        }
    }
}

#[test]
fn the_parts_work_in_any_order() {
    let mut order = ["arith", "cf", "func", "index", "memref"];
    for round in 0..2 * order.len() {
        let (mut ir, module) = parse(MEMREF_PROGRAM);
        dialects::scf_to_cf::run(&mut ir, module).unwrap();
        for dialect in order {
            convert::lower_with(&mut ir, module, &only(dialect)).unwrap();
            module.verify(&ir).unwrap();
        }
        check_runs(&ir, module);
        order.rotate_left(1);
        if round + 1 == order.len() {
            order.reverse();
        }
    }
}

#[test]
fn lowering_twice_changes_nothing() {
    let (mut ir, module) = parse(MEMREF_PROGRAM);
    llvm::lower(&mut ir, module).unwrap();
    lowered_text(&ir, module);
    let revision = ir.revision();
    llvm::lower(&mut ir, module).unwrap();
    assert_eq!(ir.revision(), revision);
}

#[test]
fn a_failure_changes_nothing() {
    let text = format!("{MEMREF_PROGRAM}func.func private @last(tensor<4xf32>)");
    let (mut ir, module) = parse(&text);
    let before = module.display(&ir).to_string();
    let error = llvm::lower(&mut ir, module).unwrap_err();
    assert_eq!(error.position().unwrap().1 as usize, text.lines().count());
    assert_eq!(module.display(&ir).to_string(), before);
}

#[test]
fn a_context_without_the_dialect_is_an_error() {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let module = ir.parse("func.func private @f()").unwrap();
    let error = llvm::lower(&mut ir, module).unwrap_err();
    assert!(error.message().contains("add `regionir_llvm::dialect()`"), "{error}");
}

const TOY_PROGRAM: &str = r#"
    func.func @f(%data: !llvm.ptr, %count: !toy.count, %owned: i1) -> !toy.count {
      %slice = "toy.slice"(%data, %count) : (!llvm.ptr, !toy.count) -> memref<?xf32>
      "toy.free_if"(%owned, %slice) : (i1, memref<?xf32>) -> ()
      cf.cond_br %owned, ^exit(%count : !toy.count), ^other
    ^other:
      "toy.goto"(%count)[^exit] : (!toy.count) -> ()
    ^exit(%passed: !toy.count):
      "toy.goto"(%passed)[^last] : (!toy.count) -> ()
    ^last(%result: !toy.count):
      return %result : !toy.count
    }"#;

#[test]
fn a_dialect_adds_types_and_ops() {
    let (mut ir, module) = parse(TOY_PROGRAM);
    llvm::lower(&mut ir, module).unwrap();
    let text = lowered_text(&ir, module);
    assert!(
        text.contains("llvm.func @f(%arg0: !llvm.ptr, %arg1: i64, %arg2: i1) -> i64"),
        "{text}"
    );
    assert!(text.contains("llvm.call @free(%arg0)"), "{text}");
}

#[test]
fn a_branch_that_stays_follows_its_successor() {
    let (mut ir, module) = parse(TOY_PROGRAM);
    convert::lower_with(&mut ir, module, &only("cf")).unwrap();
    module.verify(&ir).unwrap();
    let passed = module.walk_of::<GotoOp>(&ir).map(|goto| goto.operand_at(&ir, 0).ty(&ir));
    assert_eq!(passed.collect::<Vec<_>>(), [ir.int_type(64), CountType.to_type(&ir)]);
}

#[test]
fn an_attached_lowering_overrides_the_built_in_one() {
    struct SoftDivision;

    impl LowerToLlvm for SoftDivision {
        fn lower(&self, l: &mut Lowering<'_>) -> Result<()> {
            let operands = l.operands()?;
            let ty = operands[0].ty(l);
            let quotient = l.call_external("divide", Some(ty), &operands)?;
            l.replace(quotient.as_slice())
        }
    }

    let all = all_dialects().attach::<arith::DivSIOp, dyn LowerToLlvm>(|_| Box::new(SoftDivision));
    let mut ir = Ir::new(&Context::new(all));
    let text = "func.func @f(%x: i32) -> i32 { %y = arith.divsi %x, %x : i32  return %y : i32 }";
    let module = ir.parse(text).unwrap();
    llvm::lower(&mut ir, module).unwrap();
    assert!(lowered_text(&ir, *module).contains("llvm.call @divide(%arg0, %arg0)"));
}

#[test]
fn a_loop_in_an_alloca_scope_is_lowered() {
    let (mut ir, module) = parse(
        "func.func @f(%n: index) {
           memref.alloca_scope {
             %buffer = memref.alloca() : memref<8xindex>
             scf.for %i = %n to %n step %n { memref.store %i, %buffer[%i] : memref<8xindex> }
           }
           return
         }",
    );
    llvm::lower(&mut ir, module).unwrap();
    let text = lowered_text(&ir, module);
    let steps = ["llvm.intr.stacksave", "llvm.alloca", "llvm.store", "llvm.intr.stackrestore"];
    assert!(steps.map(|step| text.find(step).unwrap()).is_sorted(), "{text}");
}

fn run_passes(ir: &mut Ir, module: Op, passes: &str) {
    let all = regionir_filetest::passes().with(llvm::passes());
    let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &all).unwrap();
    pipeline.run(ir, module).unwrap();
}

#[test]
fn the_parts_run_on_functions_and_then_on_the_module() {
    let pipelines = [
        "convert-to-llvm",
        "convert-scf-to-cf,func.func(convert-math-to-llvm,convert-arith-to-llvm),\
         convert-math-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,finalize-memref-to-llvm,\
         convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts",
    ];
    for passes in pipelines {
        for text in [MEMREF_PROGRAM, NUMBERS_PROGRAM] {
            let (mut ir, module) = parse(text);
            run_passes(&mut ir, module, passes);
            check_runs(&ir, module);
        }
    }
}

/// Runs the lowered `@main`, and returns its one result.
fn run_main(ir: &Ir, module: Op) -> Result<Datum, Halt> {
    let main = SymbolTable::new(ir, module).lookup(ir, "main").unwrap();
    Ok(Interpreter::new().fuel(1_000_000).run(ir, main, &[]).outcome?.remove(0))
}

#[test]
fn expm1_and_log1p_are_accurate_without_the_library() {
    let inputs = [0.0, 1e-300, -1e-17, 1e-10, -3e-7, 0.5, -1.0, 700.0, -800.0, 800.0, 1e300];
    for (name, exact) in [("expm1", f64::exp_m1 as fn(f64) -> f64), ("log1p", f64::ln_1p)] {
        for input in inputs.into_iter().chain([f64::INFINITY, f64::NEG_INFINITY, f64::NAN]) {
            let (mut ir, module) = parse(&format!(
                "func.func @main() -> f64 {{
                   %x = arith.constant {:#018X} : f64
                   %y = math.{name} %x : f64
                   return %y : f64
                 }}",
                input.to_bits()
            ));
            run_passes(&mut ir, module, "func.func(convert-math-to-llvm),convert-to-llvm");
            assert!(!lowered_text(&ir, module).contains(name));
            let found = run_main(&ir, module).unwrap().as_float().unwrap().to_f64();
            let expected = exact(input);
            let is_right = found.to_bits().abs_diff(expected.to_bits()) <= 4
                || (found.is_nan() && expected.is_nan());
            assert!(is_right, "{name}({input}) is {found}");
        }
    }
}

#[test]
fn an_assertion_is_lowered_in_a_region_of_one_block() {
    for holds in [false, true] {
        let (mut ir, module) = parse(&format!(
            r#"func.func @main() -> i1 {{
                 %true = arith.constant true
                 %holds = arith.constant {holds}
                 scf.if %true {{ cf.assert %holds, "failed" }}
                 return %true : i1
               }}"#
        ));
        run_passes(&mut ir, module, "convert-cf-to-llvm,convert-to-llvm");
        assert_eq!(matches!(run_main(&ir, module), Err(Halt::Trap(_))), !holds);
    }
}

#[test]
fn a_failed_allocation_traps_unless_it_is_empty() {
    for size in [0, 1] {
        let (mut ir, module) = parse(&format!(
            "llvm.func @malloc(%size: i64) -> !llvm.ptr {{
               %null = llvm.mlir.zero : !llvm.ptr
               llvm.return %null : !llvm.ptr
             }}
             func.func @main() -> index {{
               %size = arith.constant {size} : index
               %buffer = memref.alloc(%size) : memref<?xi8>
               return %size : index
             }}"
        ));
        llvm::lower(&mut ir, module).unwrap();
        assert_eq!(matches!(run_main(&ir, module), Err(Halt::Trap(_))), size != 0);
    }
}

#[test]
fn an_alloca_leaves_its_loop_if_no_callee_keeps_it() {
    let callees = [
        ("{ %x = memref.load %m[] : memref<i8>  return }", true),
        ("{ call @outer(%m) : (memref<i8>) -> ()  return }", true),
        ("attributes {llvm.linkage = #llvm.linkage<weak>} { return }", false),
        ("{ call @external(%m) : (memref<i8>) -> ()  return }", false),
        (
            "{ %cell = memref.alloc() : memref<memref<i8>>
               memref.store %m, %cell[] : memref<memref<i8>>
               return }",
            false,
        ),
    ];
    for (callee, is_hoisted) in callees {
        let (mut ir, module) = parse(&format!(
            "func.func private @external(memref<i8>)
             func.func @inner(%m: memref<i8>) {callee}
             func.func @outer(%m: memref<i8>) {{ call @inner(%m) : (memref<i8>) -> ()  return }}
             func.func @loop(%n: index) {{
               scf.for %i = %n to %n step %n {{
                 %m = memref.alloca() : memref<i8>
                 func.call @outer(%m) : (memref<i8>) -> ()
               }}
               return
             }}"
        ));
        llvm::lower(&mut ir, module).unwrap();
        let alloca = module.walk_of::<llvm::AllocaOp>(&ir).next().unwrap();
        assert_eq!(alloca.parent_block(&ir).unwrap().is_entry(&ir), is_hoisted, "{callee}");
    }
}

#[test]
fn casts_in_a_loop_share_a_descriptor_unless_one_may_be_stored() {
    for (body, is_shared) in
        [("", true), ("memref.store %m, %cell[] : memref<memref<*xi8>>", false)]
    {
        let (mut ir, module) = parse(&format!(
            "func.func @take(%m: memref<*xi8>, %cell: memref<memref<*xi8>>) {{ {body} return }}
             func.func @loop(%n: index, %m: memref<i8>, %cell: memref<memref<*xi8>>) {{
               scf.for %i = %n to %n step %n {{
                 %unranked = memref.cast %m : memref<i8> to memref<*xi8>
                 func.call @take(%unranked, %cell) : (memref<*xi8>, memref<memref<*xi8>>) -> ()
               }}
               return
             }}"
        ));
        llvm::lower(&mut ir, module).unwrap();
        let alloca = module.walk_of::<llvm::AllocaOp>(&ir).next().unwrap();
        assert_eq!(alloca.parent_block(&ir).unwrap().is_entry(&ir), is_shared);
    }
}
