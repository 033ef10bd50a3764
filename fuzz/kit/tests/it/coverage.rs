//! How a check reaches rare shapes, and what it says about those that it has not reached.

use std::sync::{Arc, Mutex};

use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::{canonicalize, pass, patterns};
use regionir_testkit::{Checker, FailureKind, Feature, Generator, Halt, Interpreter, Program};

use crate::checker::panic_of;

#[op("toy.twice", pure, same_type)]
struct TwiceOp {
    #[ty(SignlessInteger)]
    input: Operand,
    result: OpResult,
}

/// No generated op has the right password.
#[op("toy.locked", verify = Self::check)]
struct LockedOp {
    password: i64,
}

impl LockedOp {
    fn check(self, ir: &Ir) -> Result<()> {
        if self.password(ir) == 987_654_321 { Ok(()) } else { Err(self.error(ir, "is locked")) }
    }
}

fn toy_generator() -> Generator {
    let toy = Dialect::new("toy").op::<TwiceOp>().op::<LockedOp>();
    Generator::new(&Context::new(dialects::standard().with(toy))).ops(5..=10)
}

fn standard_checker() -> Checker {
    Checker::new(Generator::new(&Context::new(dialects::standard())).ops(15..=20)).seed(0)
}

#[test]
fn an_op_that_cannot_appear_fails_unless_it_is_excused() {
    let check = |checker: Checker| checker.cases(1).seed(0).check(canonicalize::pass());
    let report = panic_of(|| check(Checker::new(toy_generator())));
    assert!(report.contains("cannot make these ops: toy.locked."), "{report}");

    for name in ["toy.locked", "toy"] {
        let summary = check(Checker::new(toy_generator()).allow_absent([name]));
        assert!(summary.never_generated().any(|op| op == "toy.locked"));
    }
    assert_eq!(check(Checker::new(toy_generator().weight("toy.locked", 0))).programs, 1);
}

#[test]
fn the_summary_lists_absent_ops_and_idle_patterns() {
    fn bypass(b: &mut OpBuilder<'_>, op: TwiceOp) -> bool {
        let sum = b.create::<arith::AddIOp>(op.loc(b), (op.input(b), op.input(b)));
        b.replace_op(op, sum);
        true
    }
    fn idle(_: &mut OpBuilder<'_>, _: TwiceOp) -> bool {
        false
    }
    let lower = pass::from_fn("lower", "", |ir, root, _| {
        patterns::apply_once(ir, root, &Patterns::new().on(idle).on(bypass));
        Ok(())
    });
    let interpreter = Interpreter::new().op("toy.twice", |step| {
        let input = step.defined_int(0)?;
        Ok(vec![step.int_result(0, input + input)])
    });
    let checker = Checker::new(toy_generator().only(["toy.twice"])).interpreter(interpreter);
    let summary = checker.cases(10).seed(0).check(lower);

    let absent: Vec<_> = summary.never_generated().collect();
    assert!(absent.contains(&"scf.if") && !absent.contains(&"toy.twice"), "{absent:?}");
    let idle: Vec<_> = summary.never_fired().map(|rule| rule.name).collect();
    assert!(matches!(idle[..], [name] if name.ends_with("::idle")), "{idle:?}");
    let report = summary.to_string();
    assert!(report.contains("toy.locked") && report.contains("::idle` on 'toy.twice'"), "{report}");

    // What was never generated does not bury the rest.
    let only_toy = Checker::new(toy_generator().only(["toy.twice", "arith"])).cases(10).seed(0);
    let summary = only_toy.try_check(canonicalize::pass()).unwrap();
    assert!(summary.never_fired().any(|rule| rule.op_name.as_deref() == Some("scf.if")));
    let report = summary.to_string();
    assert!(report.contains("scf.*") && !report.contains("scf.if"), "{report}");
}

#[test]
fn semantics_that_give_too_few_results_fail() {
    let checker = Checker::new(toy_generator().only(["toy.twice", "arith"])).cases(20).seed(0);
    let check =
        |interpreter| checker.clone().interpreter(interpreter).try_check(canonicalize::pass());

    let failure = check(Interpreter::new().op("toy.twice", |_| Ok(Vec::new()))).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::BadInput);
    assert!(
        failure.message().contains("'toy.twice' must give a datum for each result"),
        "{failure}"
    );

    let declines = Interpreter::new().op("toy.twice", |_| Err(Halt::Unsupported("not yet".into())));
    assert!(check(declines).unwrap().skipped_runs > 0);
}

/// A pass that crashes on a chain of three `math.ctpop`, an op that is rare by its weight.
fn crash_on_chain() -> impl Pass + Clone {
    pass::from_fn("crash-on-chain", "", |ir, root, _| {
        let patterns = Patterns::new().on_name("math.ctpop", |b, op| {
            let producer = |op: &Op| op.operands(b).next()?.defining_op(b);
            let chain = std::iter::successors(Some(op), producer);
            assert!(chain.take_while(|op| op.name(b) == "math.ctpop").count() < 3);
            false
        });
        patterns::apply_once(ir, root, &patterns);
        Ok(())
    })
}

#[test]
fn steering_reaches_the_op_of_a_pattern_and_the_seed_replays() {
    let checker = standard_checker().cases(50);
    let failure = checker.try_check(crash_on_chain()).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Panic);
    let replayed = checker.replay(failure.seed().unwrap()).try_check(crash_on_chain()).unwrap_err();
    assert_eq!(replayed.to_string(), failure.to_string());
}

#[test]
fn a_seed_gives_the_same_steered_programs() {
    let inputs = || {
        let texts = Arc::new(Mutex::new(Vec::new()));
        let shared = texts.clone();
        let record = pass::from_fn("record", "", move |ir, root, _| {
            shared.lock().unwrap().push(root.display(ir).to_string());
            Ok(())
        });
        let pipeline = Pipeline::on("builtin.module").then(record).then(canonicalize::pass());
        standard_checker().cases(30).calls(1).check(pipeline);
        texts.lock().unwrap().clone()
    };
    assert_eq!(inputs(), inputs());
}

/// No op makes a value of this type.
#[derive(DialectType)]
#[dialect_type("toy.key")]
struct KeyType;

#[op("toy.open")]
struct OpenOp {
    #[ty(= KeyType)]
    key: Operand,
}

#[test]
fn no_value_comes_from_a_cast_without_operands() {
    let toy = Dialect::new("toy").ty::<KeyType>().op::<OpenOp>();
    let generator = Generator::new(&Context::new(dialects::standard().with(toy)));
    let without_declarations = generator.clone().without(Feature::Declarations);
    // The signature of `@main` cannot grow within a region that has no captures.
    let without_captures = generator.clone().without(Feature::Captures);
    for generator in [generator, without_declarations, without_captures] {
        let mut opened = 0;
        for seed in 0..20 {
            let Program { ir, module, .. } = generator.generate_seeded(seed);
            module.verify(&ir).unwrap();
            assert!(module.walk_of::<regionir::UnrealizedConversionCastOp>(&ir).next().is_none());
            opened += module.walk_of::<OpenOp>(&ir).count();
        }
        assert!(opened > 0);
    }
}
