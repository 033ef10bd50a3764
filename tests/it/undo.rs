//! Transactions within patterns, conversions and pipelines.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::pass::{self, PassManager};
use regionir::transforms::{cse, patterns};

use crate::support::{checked_text, parse};

const ONE_OP: &str = r#"%x = "t.a"() : () -> i8  "keep.use"(%x) : (i8) -> ()"#;

fn replace_with(b: &mut OpBuilder<'_>, op: Op, name: &str) {
    let mut state = OperationState::new(b.op_name(name), op.loc(b));
    let new = b.create_op(state.add_results(op.result_types(b)));
    b.replace_op(op, new);
}

/// A pattern for each pair, which turns the first op into the second.
fn renames(pairs: &[(&'static str, &'static str)]) -> Patterns<'static> {
    pairs.iter().fold(Patterns::new(), |patterns, &(from, to)| {
        patterns.on_name(from, move |b, op| {
            replace_with(b, op, to);
            true
        })
    })
}

/// The names of the ops after a full conversion to the dialect `keep`.
fn convert<R: patterns::PatternResult>(text: &str, patterns: &Patterns<'_, R>) -> Result<String> {
    let (mut ir, module) = parse(text);
    let before = checked_text(&ir, module);
    let target = Target::new().legal_dialect("keep");
    let outcome = conversion::full(&mut ir, module, &target, &TypeConverter::new(), patterns);
    assert_eq!(checked_text(&ir, module) == before, outcome.is_err());
    outcome?;
    Ok(module.walk(&ir).skip(1).map(|op| op.name(&ir)).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_pattern_whose_output_stays_illegal_gives_way_to_the_next() {
    let patterns =
        renames(&[("t.a", "t.b"), ("t.b", "t.stuck"), ("t.a", "t.c"), ("t.c", "keep.good")]);
    assert_eq!(convert(ONE_OP, &patterns).unwrap(), "keep.good keep.use");
}

#[test]
fn the_error_names_where_the_first_pattern_led() {
    let patterns = renames(&[("t.a", "t.b"), ("t.b", "t.stuck"), ("t.a", "t.c")]);
    let error = convert(ONE_OP, &patterns).unwrap_err();
    assert_eq!(error.message(), "'t.stuck' op is illegal, and no pattern converts it");
}

#[test]
fn an_illegal_output_may_be_erased_by_a_later_pattern() {
    let patterns = renames(&[("t.a", "t.temporary")]).on_name("t.use", |b, op| {
        let source = op.operand_at(b, 0).defining_op(b).unwrap();
        replace_with(b, op, "keep.both");
        b.erase_op(source);
        true
    });
    assert_eq!(convert(&ONE_OP.replace("keep.", "t."), &patterns).unwrap(), "keep.both");
}

#[test]
fn several_cycles_end_in_an_error_or_find_the_way_out() {
    let cycles = [("t.a", "t.b"), ("t.a", "t.c"), ("t.b", "t.a"), ("t.c", "t.a")];
    assert!(convert(ONE_OP, &renames(&cycles)).unwrap_err().message().contains("cycle"));
    let with_exit = renames(&cycles).with(renames(&[("t.c", "keep.out")]));
    assert_eq!(convert(ONE_OP, &with_exit).unwrap(), "keep.out keep.use");
}

#[test]
fn a_cycle_among_ops_without_a_rule_is_an_error() {
    let calls = Cell::new(0);
    let doubling = Patterns::new().on_name("t.a", |b, op| {
        calls.set(calls.get() + 1);
        assert!(calls.get() < 100_000, "the search takes exponential time");
        b.create_op(&OperationState::new(b.op_name("t.a"), op.loc(b)));
        replace_with(b, op, "t.a");
        true
    });
    for patterns in [doubling, renames(&[("t.a", "t.b"), ("t.b", "t.a")])] {
        let (mut ir, module) = parse(ONE_OP);
        let outcome =
            conversion::partial(&mut ir, module, &Target::new(), &TypeConverter::new(), &patterns);
        assert!(outcome.unwrap_err().message().contains("cycle"));
    }
}

#[test]
fn each_op_of_a_large_output_gets_all_its_patterns() {
    const OUTPUT_SIZE: usize = 3000;
    let unrolling = Patterns::new().on_name("t.a", |b, op| {
        for _ in 1..OUTPUT_SIZE {
            b.create_op(&OperationState::new(b.op_name("t.b"), op.loc(b)));
        }
        replace_with(b, op, "t.b");
        true
    });
    let patterns = (renames(&[("t.a", "bad.stuck")]).with(unrolling))
        .with(renames(&[("t.b", "bad.stuck"), ("t.b", "keep.good")]));
    for convert in [conversion::partial, conversion::full] {
        let (mut ir, module) = parse(ONE_OP);
        let target = Target::new().legal_dialect("keep").illegal_dialect("bad");
        convert(&mut ir, module, &target, &TypeConverter::new(), &patterns).unwrap();
        let converted = module.walk(&ir).filter(|op| op.name(&ir) == "keep.good");
        assert_eq!(converted.count(), OUTPUT_SIZE);
    }
}

#[test]
fn a_pattern_that_gives_up_halfway_is_undone() {
    let gives_up = Patterns::new().on_name("t.a", |b, op| {
        replace_with(b, op, "keep.wrong");
        false
    });
    let patterns = gives_up.with(renames(&[("t.a", "keep.good")]));
    assert_eq!(convert(ONE_OP, &patterns).unwrap(), "keep.good keep.use");
}

#[test]
fn a_pattern_that_fails_undoes_the_whole_conversion() {
    let patterns = (renames(&[("t.a", "keep.good")]).fallible())
        .on_name("t.use", |b, op| Err(op.error(b, "is too hard")));
    let error = convert(&ONE_OP.replace("keep.", "t."), &patterns).unwrap_err();
    assert_eq!(error.message(), "'t.use' op is too hard");
}

#[test]
fn a_greedy_pattern_can_try_a_rewrite_and_take_it_back() {
    let (mut ir, module) = parse(ONE_OP);
    let attempts = Cell::new(0);
    let speculate = Patterns::new().on_name("t.a", |b, op| {
        let point = b.insertion_point();
        let is_kept = b.transaction(|b| {
            attempts.set(attempts.get() + 1);
            replace_with(b, op, "t.worse");
            false
        });
        assert_eq!(b.insertion_point(), point);
        is_kept
    });
    let revision = ir.revision();
    assert!(!patterns::apply_checked(&mut ir, module, &speculate, Default::default()).unwrap());
    assert_eq!(ir.revision(), revision);
    assert_eq!(attempts.get(), 1);

    let then_rename = speculate.with(renames(&[("t.a", "t.better")]));
    assert!(patterns::apply(&mut ir, module, &then_rename));
    assert!(checked_text(&ir, module).contains("t.better"));
}

const FUNCTIONS: &str = "
    func.func @f(%x: i8) -> (i8, i8) {
      %a = arith.addi %x, %x : i8
      %b = arith.addi %x, %x : i8
      return %a, %b : i8, i8
    }
    func.func @g() { %c = arith.constant 1 : i8  %r:2 = call @f(%c) : (i8) -> (i8, i8)  return }";

/// A pass that erases the last op within its root, and then ends as `end` does.
fn breaking(end: fn(&Ir, Op) -> Result<()>) -> impl Pass + Clone {
    pass::from_fn("break", "Erases a terminator", move |ir, root, _| {
        ir.erase_op(root.walk(ir).last().unwrap());
        end(ir, root)
    })
}

#[test]
fn a_pass_that_fails_is_undone_and_earlier_passes_stay() {
    let (mut ir, module) = parse(FUNCTIONS);
    cse::run(&mut ir, module);
    let after_cse = checked_text(&ir, module);

    let endings: [fn(&Ir, Op) -> Result<()>; 3] =
        [|_, _| Ok(()), |ir, op| Err(op.error(ir, "fails")), |_, _| panic!("a bug")];
    for end in endings {
        let (mut ir, module) = parse(FUNCTIONS);
        let pipeline = Pipeline::on_any().then(cse::pass()).then(breaking(end));
        let outcome = catch_unwind(AssertUnwindSafe(|| pipeline.run(&mut ir, module)));
        assert!(!matches!(outcome, Ok(Ok(_))));
        assert_eq!(checked_text(&ir, module), after_cse);
    }
}

#[test]
fn a_nested_pipeline_that_breaks_its_parent_is_undone() {
    let rename = pass::from_fn("rename", "Renames a function, but not its calls", |ir, op, _| {
        let name = [op.symbol_name(ir).unwrap().as_bytes(ir), b"2"].concat();
        ir.set_attr(op, "sym_name", ir.string_attr(name));
        Ok(())
    });
    let (mut ir, module) = parse(FUNCTIONS);
    let before = checked_text(&ir, module);
    let pipeline = Pipeline::on_any().nest(Pipeline::on(func::FuncOp::NAME).then(rename));
    assert!(pipeline.run(&mut ir, module).is_err());
    assert_eq!(checked_text(&ir, module), before);
}

#[test]
fn without_rollback_the_ir_stays_as_the_pass_left_it() {
    let (mut ir, module) = parse(FUNCTIONS);
    let pipeline = Pipeline::on_any().then(breaking(|_, _| Ok(())));
    assert!(PassManager::new().without_rollback().run(&mut ir, module, &pipeline).is_err());
    assert!(module.verify(&ir).is_err());
}

#[test]
fn an_analysis_does_not_outlive_the_transactions_that_it_was_computed_in() {
    struct OpCount(usize);
    impl pass::Analysis for OpCount {
        fn compute(ir: &Ir, op: Op) -> Self {
            Self(op.walk(ir).count())
        }
    }

    let speculate = pass::from_fn("speculate", "Undoes two nested edits", |ir, root, cx| {
        let count = root.walk(ir).count();
        ir.transaction(|ir| {
            ir.erase_op(root.walk(ir).last().unwrap());
            ir.transaction(|ir| {
                ir.set_attr(root, "t.mark", ir.unit_attr());
                cx.analysis::<OpCount>(ir);
                false
            });
            assert_eq!(cx.analysis::<OpCount>(ir).0, count - 1);
            false
        });
        assert_eq!(cx.analysis::<OpCount>(ir).0, count);
        Ok(())
    });
    let (mut ir, module) = parse(FUNCTIONS);
    Pipeline::on_any().then(speculate).run(&mut ir, module).unwrap();
}
