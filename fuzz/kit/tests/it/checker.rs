//! What the checker reports, and which vacuous checks it rejects.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicI64, Ordering};
use std::{env, fs, process};

use expect_test::expect;
use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::canonicalize;
use regionir::transforms::pass::{self, Pass, Pipeline};
use regionir_testkit::{
    Checker, Datum, FailureKind, Feature, Generator, Halt, Interpreter, Program,
};

const PROGRAM: &str = "func.func @f(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %difference = arith.subi %sum, %y : i32
  %square = arith.muli %difference, %difference : i32
  %r = arith.subi %square, %x : i32
  return %r : i32
}";

fn checker() -> Checker {
    Checker::new(Generator::new(&Context::new(dialects::standard()))).cases(20).seed(0)
}

fn swap() -> impl Pass {
    pass::from_fn("swap", "", |ir, root, _| {
        for op in root.walk_of::<arith::SubIOp>(ir).collect::<Vec<_>>() {
            ir.set_operands(op, &[op.rhs(ir), op.lhs(ir)]);
        }
        Ok(())
    })
}

/// The message with which `work` panics.
pub(crate) fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    *panic::catch_unwind(AssertUnwindSafe(work)).err().unwrap().downcast().unwrap()
}

#[test]
fn a_report_has_the_inputs_and_both_programs() {
    let program = Program::parse(checker().generator().context(), PROGRAM).unwrap();
    let failure = checker().check_program(&swap().into(), &program).unwrap_err();
    expect![[r#"
        The pass 'swap' changes what the program does

        In @f(4, -2), result 0 differs.
        Before, it returns (-6)
        After, it returns (6)

        // Before
        module {
          func.func @f(%arg0: i32, %arg1: i32) -> i32 {
            %0 = arith.subi %arg1, %arg0 : i32
            return %0 : i32
          }
        }

        // After
        module {
          func.func @f(%arg0: i32, %arg1: i32) -> i32 {
            %0 = arith.subi %arg0, %arg1 : i32
            return %0 : i32
          }
        }

        It is pass 1 of the pipeline.
        No rewrite is at fault: the pass applied no pattern or fold.
    "#]]
    .assert_eq(&failure.to_string());
}

#[test]
fn the_faulty_pass_of_a_pipeline_is_named() {
    fn reported_pass(faulty: impl Pass) -> Option<&'static str> {
        let pipeline = Pipeline::on("builtin.module").then(canonicalize::pass()).then(faulty);
        let failure = checker().try_check(pipeline.then(canonicalize::pass())).unwrap_err();
        assert!(failure.to_string().contains("It is pass 2 of the pipeline"), "{failure}");
        failure.pass()
    }

    static RUNS: AtomicI64 = AtomicI64::new(0);
    let count = pass::from_fn("count", "", |ir, op, _| {
        ir.set_attr(
            op,
            "t.run",
            ir.int_attr(ir.index_type(), RUNS.fetch_add(1, Ordering::Relaxed)),
        );
        Ok(())
    });
    assert_eq!(reported_pass(swap()), Some("swap"));
    assert_eq!(reported_pass(count), Some("count"));
    assert_eq!(
        reported_pass(pass::from_fn("crash", "", |_, _, _| panic!("on purpose"))),
        Some("crash")
    );
}

#[test]
fn files_are_checked_and_named() {
    let path = env::temp_dir().join(format!("regionir-checker-{}.mlir", process::id()));
    fs::write(&path, PROGRAM).unwrap();
    let canonicalize = Pipeline::parse("builtin.module(canonicalize)", &pass::builtin()).unwrap();
    let summary = checker().check_files(canonicalize, [&path]);
    assert_eq!((summary.changed, summary.compared_runs), (1, 6));
    let report = panic_of(|| checker().check_files(swap(), [&path]));
    assert!(report.starts_with(&format!("{}: The pass 'swap' changes", path.display())));

    fs::write(&path, "func.func @f(").unwrap();
    assert!(panic_of(|| checker().check_files(swap(), [&path])).contains(".mlir:1:14: error"));
    fs::remove_file(&path).unwrap();
    assert!(panic_of(|| checker().check_files(swap(), [&path])).contains("cannot be checked"));
}

#[test]
fn an_error_fails_unless_allowed() {
    let refuse = pass::from_fn("refuse", "", |ir, op, _| Err(op.error(ir, "is not for me")));
    assert_eq!(checker().try_check(refuse).unwrap_err().kind(), FailureKind::Error);
    assert_eq!(checker().allow_errors().try_check(refuse).unwrap().changed, 0);
    assert!(
        panic_of(|| checker().allow_errors().check(refuse)).contains("no behaviour was compared")
    );
}

#[test]
fn a_check_that_runs_nothing_fails() {
    let stuck = Interpreter::new().op("func.return", |_| Err(Halt::OutOfFuel));
    let generator = checker().generator().clone().only(["arith.subi"]);
    let checker = Checker::new(generator).interpreter(stuck).cases(20).seed(0);
    let report = panic_of(|| checker.check(swap()));
    assert!(report.contains("no behaviour was compared") && report.contains("runs out of fuel"));
}

#[test]
fn a_setting_for_a_mistyped_op_fails() {
    let generator = checker().generator().clone();
    let weighted = Checker::new(generator.clone().weight("arith.selct", 50));
    assert!(panic_of(|| weighted.check(swap())).ends_with("did you mean 'arith.select'?"));
    let only = Checker::new(generator.clone().only(["arit"]));
    assert!(panic_of(|| only.check(swap())).ends_with("did you mean 'arith'?"));
    let nested = Pipeline::on("builtin.module").nest(Pipeline::on("func.funk").then(swap()));
    let failure = checker().try_check(nested).unwrap_err();
    assert!(failure.message().contains("did you mean 'func.func'?"), "{failure}");
    let with_semantics = |name| Interpreter::new().op(name, |_| Err(Halt::OutOfFuel));
    let interpreted = checker().interpreter(with_semantics("scf.whlie"));
    assert!(panic_of(|| interpreted.try_check(swap())).ends_with("did you mean 'scf.while'?"));

    let hooked = generator.hook("arith.pair", |_| {}).weight("arith.pair", 1);
    let checker = Checker::new(hooked).interpreter(with_semantics("unknown.op")).cases(1).seed(0);
    assert_eq!(checker.check(canonicalize::pass()).programs, 1);
}

#[test]
fn a_number_property_takes_extreme_values() {
    #[op("toy.scale", pure, same_type)]
    struct ScaleOp {
        factor: i64,
        input: Operand,
        result: OpResult,
    }

    let ctx = Context::new(dialects::standard().with(Dialect::new("toy").op::<ScaleOp>()));
    let overflows = |generator: &Generator| {
        (0..20).map(|seed| generator.generate_seeded(seed)).any(|Program { ir, module, .. }| {
            module.walk_of::<ScaleOp>(&ir).any(|op| op.factor(&ir).checked_mul(3).is_none())
        })
    };
    let generator = Generator::new(&ctx).only(["toy"]);
    assert!(overflows(&generator) && !overflows(&generator.without(Feature::EdgeCases)));
}

#[test]
fn a_custom_form_that_loses_something_fails() {
    #[op("lossy.pick", pure, custom_syntax)]
    struct PickOp {
        index: i32,
        #[ty(= I32)]
        result: OpResult,
    }

    impl PickOp {
        fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
            let ctx = p.context();
            state.set_property(ctx, Self::INDEX, 0).add_results([ctx.int_type(32)]);
            Ok(())
        }

        fn print(self, _: &mut OpPrinter<'_>) {}
    }

    let ctx = Context::new(dialects::standard().with(Dialect::new("lossy").op::<PickOp>()));
    let nothing = pass::from_fn("nothing", "", |_, _, _| Ok(()));
    let failure = Checker::new(Generator::new(&ctx)).seed(0).try_check(nothing).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::RoundTrip);
}

/// The numbers below `modulus`. The generator cannot guess its syntax.
#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("ring.z", format = "`<` `mod` $modulus `>`")]
struct RingType {
    modulus: i64,
}

#[op("ring.reduce", pure, same_type)]
struct ReduceOp {
    #[ty(RingType)]
    input: Operand,
    result: OpResult,
}

fn ring_generator() -> Generator {
    let ring = Dialect::new("ring").ty::<RingType>().op::<ReduceOp>();
    Generator::new(&Context::new(dialects::standard().with(ring)))
}

#[test]
fn a_dialect_that_never_appears_fails() {
    let checker = Checker::new(ring_generator()).cases(2).seed(0);
    let report = panic_of(|| checker.check(canonicalize::pass()));
    assert!(report.contains("cannot make these ops: ring.reduce."), "{report}");
}

#[test]
fn a_type_of_the_user_holds_only_what_it_is_confined_to() {
    let generator = ring_generator().only(["ring"]);
    let ring = RingType { modulus: 12 }.to_type(generator.context());
    let checker = Checker::new(generator.types([ring])).cases(20).seed(0);
    let bypass = pass::from_fn("bypass", "", |ir, root, _| {
        for op in root.walk_of::<ReduceOp>(ir).collect::<Vec<_>>() {
            ir.replace_op(op, op.input(ir));
        }
        Ok(())
    });
    let with = |interpreter| checker.clone().interpreter(interpreter).try_check(bypass);
    assert!(
        with(Interpreter::new()).unwrap_err().message().ends_with("`Interpreter::op`: ring.reduce")
    );

    let exact = Interpreter::new()
        .op("ring.reduce", |step| Ok(vec![step.int_result(0, step.defined_int(0)? % &12.into())]));
    assert!(with(exact.clone()).unwrap().compared_runs == 0);
    let exact = exact.represent(move |ctx, ty| (ty == ring).then(|| ctx.int_type(64)));
    assert_eq!(with(exact.clone()).unwrap_err().kind(), FailureKind::Behaviour);
    let confined = exact.confine(move |_, ty, datum| {
        let int = datum.as_int()?;
        if ty == ring { Some(Datum::Int(int % &12.into())) } else { None }
    });
    assert!(with(confined).unwrap().compared_runs > 0);
}

#[test]
fn semantics_that_panic_are_reported_with_the_program() {
    let broken = Interpreter::new().op("func.return", |_| panic!("not written yet"));
    let failure = checker().interpreter(broken).try_check(swap()).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::BadInput);
    assert!(failure.message().contains("not written yet") && failure.program().is_some());
}
