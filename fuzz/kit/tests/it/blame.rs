//! Which rewrite of a pass a report blames.

use expect_test::expect;
use regionir::RuleKind;
use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::fold::Folder;
use regionir::transforms::{canonicalize, pass, patterns};
use regionir_testkit::{Checker, Failure, FailureKind, Generator, Interpreter, Program};

/// Gives its first operand. Its fold wrongly gives the second.
#[op("toy.first", pure, same_type, implements(Fold))]
struct FirstOp {
    first: Operand,
    second: Operand,
    result: OpResult,
}

impl Fold for FirstOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        Some(vec![self.second(ir).into()])
    }
}

fn checker() -> Checker {
    let ctx = Context::new(dialects::standard().with(Dialect::new("toy").op::<FirstOp>()));
    let interpreter = Interpreter::new().op("toy.first", |step| Ok(step.operands()[..1].to_vec()));
    Checker::new(Generator::new(&ctx)).interpreter(interpreter).seed(0)
}

/// `(x + y) * (x - y)`, on the type `ty`.
fn product(ty: &str) -> String {
    format!(
        "func.func @f(%x: {ty}, %y: {ty}) -> {ty} {{
          %sum = arith.addi %x, %y : {ty}
          %difference = arith.subi %x, %y : {ty}
          %product = arith.muli %sum, %difference : {ty}
          return %product : {ty}
        }}"
    )
}

/// The failure of `edit` on `text`. The pass does nothing to a program that has lost an op, so the
/// reduced program still takes all the rewrites.
fn failure_on(text: &str, edit: impl Fn(&mut Ir, Op) + Send + Sync + 'static) -> Failure {
    let checker = checker();
    let program = Program::parse(checker.generator().context(), text).unwrap();
    let names = |ir: &Ir, root: Op| root.walk(ir).map(|op| op.op_name(ir)).collect::<Vec<_>>();
    let all_names = names(&program.ir, program.module);
    let pass = pass::from_fn("faulty", "", move |ir, root, _| {
        if names(ir, root) == all_names {
            edit(ir, root);
        }
        Ok(())
    });
    checker.check_program(&pass.into(), &program).unwrap_err()
}

#[track_caller]
fn assert_blames(failure: &Failure, kind: FailureKind, op_name: &str) {
    assert_eq!(failure.kind(), kind, "{failure}");
    let blamed = failure.rewrite().and_then(|rewrite| rewrite.rule.op_name.as_deref());
    assert_eq!(blamed, Some(op_name), "{failure}");
}

fn swap_operands(b: &mut OpBuilder<'_>, op: Op) -> bool {
    let swapped = [op.operand_at(b, 1), op.operand_at(b, 0)];
    b.set_operands(op, &swapped);
    true
}

/// Correct patterns for the first and the last op of [`product`].
fn harmless_patterns() -> Patterns<'static> {
    Patterns::new().on_name("arith.addi", swap_operands).on_name("arith.muli", swap_operands)
}

#[test]
fn the_report_has_the_pattern_its_line_and_the_ir_around_it() {
    let line = line!() + 2;
    let failure = failure_on(&product("i32"), |ir, root| {
        let patterns = harmless_patterns().on_name("arith.subi", swap_operands);
        patterns::apply_once(ir, root, &patterns);
    });
    let report = failure.to_string().replace(&format!("{}:{line}", file!()), "LINE");
    expect![[r#"
        It is pass 1 of the pipeline.
        The failure first appears in the pattern `it::blame::swap_operands` on 'arith.subi' (LINE), applied to:
          %1 = arith.subi %arg0, %arg1 : i32

        // Just before the rewrite
        module {
          func.func @f(%arg0: i32, %arg1: i32) -> i32 {
            %0 = arith.addi %arg0, %arg0 : i32
            %1 = arith.subi %arg0, %arg1 : i32
            %2 = arith.muli %arg0, %arg0 : i32
            return %1 : i32
          }
        }

        // Just after the rewrite
        module {
          func.func @f(%arg0: i32, %arg1: i32) -> i32 {
            %0 = arith.addi %arg0, %arg0 : i32
            %1 = arith.subi %arg1, %arg0 : i32
            %2 = arith.muli %arg0, %arg0 : i32
            return %1 : i32
          }
        }
    "#]].assert_eq(&report[report.find("It is pass 1").unwrap()..]);
}

#[test]
fn a_fold_is_blamed_in_a_generated_program_and_a_nested_pipeline() {
    let pipeline = Pipeline::parse("builtin.module(cse,func.func(canonicalize))", &pass::builtin());
    let failure = checker().try_check(pipeline.unwrap()).unwrap_err();
    assert_blames(&failure, FailureKind::Behaviour, "toy.first");
    assert_eq!(failure.pass(), Some(canonicalize::pass().name()));
    let rule = &failure.rewrite().unwrap().rule;
    assert_eq!((rule.kind, rule.origin.file()), (RuleKind::Fold, file!()));
}

#[test]
fn a_fold_within_a_pattern_is_blamed() {
    let text = r#"func.func @f(%x: i32, %y: i32) -> i32 {
      %r = "toy.first"(%x, %y) : (i32, i32) -> i32
      return %r : i32
    }"#;
    let failure = failure_on(text, |ir, root| {
        let patterns = Patterns::new().on_any(|b, op| Folder::new(root).fold(b, op));
        patterns::apply_once(ir, root, &patterns);
    });
    assert_blames(&failure, FailureKind::Behaviour, "toy.first");
}

#[test]
fn the_pattern_that_breaks_the_ir_is_blamed_though_a_later_one_changes_the_error() {
    let failure = failure_on(&product("i32"), |ir, root| {
        let use_own_result = |b: &mut OpBuilder<'_>, op: Op| {
            let result = op.result_at(b, 0);
            b.set_operand(op, 0, result);
            true
        };
        let rebuild_difference = |b: &mut OpBuilder<'_>, op: arith::MulIOp| {
            let old = op.rhs(b).defining_op(b).unwrap();
            b.set_insertion_point(InsertionPoint::Before(old));
            let new =
                b.create::<arith::XOrIOp>(op.loc(b), (old.operand_at(b, 0), old.operand_at(b, 1)));
            b.replace_op(old, new);
            true
        };
        let patterns = Patterns::new().on_name("arith.subi", use_own_result).on(rebuild_difference);
        patterns::apply_once(ir, root, &patterns);
    });
    assert_blames(&failure, FailureKind::Invalid, "arith.subi");
}

#[test]
fn the_pattern_that_panics_is_blamed() {
    let failure = failure_on(&product("i32"), |ir, root| {
        let patterns = harmless_patterns().on_name("arith.subi", |_, _| panic!("on purpose"));
        patterns::apply_once(ir, root, &patterns);
    });
    assert_blames(&failure, FailureKind::Panic, "arith.subi");

    let failure = failure_on(&product("i32"), |ir, root| {
        patterns::apply_once(ir, root, &harmless_patterns());
        panic!("on purpose");
    });
    assert!(failure.to_string().contains("No pattern or fold was running"), "{failure}");
}

#[test]
fn no_rewrite_is_blamed_for_another_step() {
    for runs_before_the_driver in [true, false] {
        let failure = failure_on(&product("i32"), move |ir, root| {
            if !runs_before_the_driver {
                patterns::apply_once(ir, root, &harmless_patterns());
            }
            let op = root.walk_of::<arith::SubIOp>(ir).next().unwrap();
            ir.set_operands(op, &[op.rhs(ir), op.lhs(ir)]);
            patterns::apply_once(ir, root, &harmless_patterns());
        });
        assert!(failure.rewrite().is_none(), "{failure}");
        assert!(failure.to_string().contains("a step of the pass that is not"), "{failure}");
    }
}

#[test]
fn a_wrong_rewrite_that_is_undone_is_not_blamed() {
    let failure = failure_on(&product("i32"), |ir, root| {
        let wrong = Patterns::new().on_name("arith.subi", swap_operands);
        ir.transaction(|ir| !patterns::apply_once(ir, root, &wrong));
        let square = Patterns::new().on(|b, op: arith::MulIOp| {
            let sum = op.lhs(b);
            b.set_operand(op, 1, sum);
            true
        });
        patterns::apply_once(ir, root, &square);
    });
    assert_blames(&failure, FailureKind::Behaviour, "arith.muli");
}

/// Converts the arithmetic of [`product`] to `i64`, and wrongly swaps the operands of the subtraction.
fn widen(ir: &mut Ir, root: Op) {
    let wide = ir.int_type(64);
    let types = TypeConverter::new().rule(|_, ty| (ty != wide).then_some(wide)).casts(
        |b, loc, value, ty| {
            let cast: Op = if ty == b.index_type() || value.ty(b) == b.index_type() {
                b.create::<arith::IndexCastOp>(loc, (ty, value)).into()
            } else if ty == wide {
                b.create::<arith::ExtSIOp>(loc, (ty, value)).into()
            } else {
                b.create::<arith::TruncIOp>(loc, (ty, value)).into()
            };
            Some(cast.result_at(b, 0))
        },
    );
    let convert = |b: &mut OpBuilder<'_>, op: Op| {
        let mut operands = types.operands(b, op);
        if op.is::<arith::SubIOp>(b) {
            operands.reverse();
        }
        let mut state = OperationState::like(b, op);
        let new = b.create_op(state.add_operands(operands).add_results([wide]));
        b.move_op(new, InsertionPoint::Before(op));
        b.replace_op(op, new);
        true
    };
    let mut patterns = Patterns::new();
    let mut target = Target::new();
    for name in ["arith.addi", "arith.subi", "arith.muli"] {
        patterns = patterns.on_name(name, convert);
        target = target.name_legal_if(name, |ir, op| types.is_legal(ir, op));
    }
    conversion::partial(ir, root, &target, &types, &patterns).unwrap();
}

#[test]
fn a_conversion_is_followed_through_casts_that_keep_the_data() {
    assert_blames(&failure_on(&product("index"), widen), FailureKind::Behaviour, "arith.subi");
}

#[test]
fn casts_that_cannot_be_run_leave_several_suspects() {
    let failure = failure_on(&product("i8"), widen);
    assert!(failure.rewrite().is_none(), "{failure}");
    let report = failure.to_string();
    assert!(report.contains("partly converted") && report.contains("on 'arith.subi'"), "{report}");
}
