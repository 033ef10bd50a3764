//! The log of the patterns and folds that drivers apply.

use std::panic::{AssertUnwindSafe, catch_unwind};

use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::canonicalize;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::fold::Folder;
use regionir::transforms::patterns;
use regionir::{RewriteLog, RewriteRule, RuleKind};

use crate::support::{parse, parse_in};

const DIFFERENCE: &str = "func.func @f(%x: i32) -> i32 {
  %zero = arith.subi %x, %x : i32
  return %zero : i32
}";

/// A pattern that replaces an op without operands or results by an op named `name`.
fn rename_to(name: &'static str) -> impl Fn(&mut OpBuilder<'_>, Op) -> bool {
    move |b, op| {
        let state = OperationState::new(b.op_name(name), op.loc(b));
        let new = b.create_op(&state);
        b.move_op(new, InsertionPoint::Before(op));
        b.erase_op(op);
        true
    }
}

fn never(_: &mut OpBuilder<'_>, _: Op) -> bool {
    false
}

fn op_name(rule: &RewriteRule) -> &str {
    rule.op_name.as_deref().unwrap_or("any")
}

fn applied_to(log: &RewriteLog) -> Vec<&str> {
    log.applied().iter().map(|rewrite| op_name(&rewrite.rule)).collect()
}

#[test]
fn each_driver_logs_its_patterns_with_their_names_and_lines() {
    let first_line = line!() + 1;
    let patterns = Patterns::new().on_name("t.a", rename_to("t.b"));
    let patterns = patterns.on_any(never);
    let target = Target::new().others_legal_if(|ir, op| op.name(ir) != "t.a");
    type Driver<'a> = &'a dyn Fn(&mut Ir, ModuleOp);
    let drivers: [Driver<'_>; 3] = [
        &|ir, module| assert!(patterns::apply(ir, module, &patterns)),
        &|ir, module| assert!(patterns::apply_once(ir, module, &patterns)),
        &|ir, module| {
            conversion::full(ir, module, &target, &TypeConverter::new(), &patterns).unwrap();
        },
    ];
    for driver in drivers {
        let (mut ir, module) = parse(r#""t.a"() : () -> ()"#);
        ir.record_rewrites(RewriteLog::with_snapshots());
        driver(&mut ir, module);
        let log = ir.take_rewrite_log().unwrap();

        let [rewrite] = log.applied() else { panic!("{log:?}") };
        assert!(rewrite.rule.name.contains("rename_to"));
        assert_eq!((rewrite.rule.origin.file(), rewrite.rule.origin.line()), (file!(), first_line));
        assert_eq!(rewrite.op.name(rewrite.before.as_ref().unwrap()), "t.a");
        assert!(module.display(rewrite.after.as_ref().unwrap()).to_string().contains("t.b"));

        let unused = log.never_fired().filter(|rule| rule.kind == RuleKind::Pattern);
        let unused: Vec<_> = unused.map(RewriteRule::to_string).collect();
        let place = format!("{}:{}", file!(), first_line + 1);
        assert_eq!(unused, [format!("the pattern `it::rewrite_log::never` ({place})")]);
    }
}

const SAME_OP_LINE: u32 = line!() + 2;
/// Gives its input.
#[op("toy.same", pure, same_type, implements(Fold))]
struct SameOp {
    input: Operand,
    result: OpResult,
}

impl Fold for SameOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        Some(vec![self.input(ir).into()])
    }
}

#[test]
fn each_op_has_its_own_fold_and_canonical_pattern() {
    let (mut ir, module) = parse_in(
        dialects::standard().with(Dialect::new("toy").op::<SameOp>()),
        r#"func.func @f(%x: i32, %y: i32) -> i32 {
          %same = "toy.same"(%x) : (i32) -> i32
          %a = arith.subi %same, %y : i32
          %b = arith.subi %a, %x : i32
          return %b : i32
        }"#,
    );
    let mut pass = canonicalize::pass();
    pass.disable_patterns = vec!["arith.addi".into()];
    ir.record_rewrites(RewriteLog::new());
    Pipeline::from(pass).run(&mut ir, module).unwrap();
    let log = ir.take_rewrite_log().unwrap();

    let [fold, pattern] = log.applied() else { panic!("{log:?}") };
    let expected = format!("the fold of 'toy.same' ({}:{SAME_OP_LINE})", file!());
    assert_eq!(fold.rule.to_string(), expected);
    assert!(pattern.rule.to_string().starts_with("the pattern `Canonicalize` on 'arith.subi'"));
    assert!(fold.before.is_none());

    let never_fired =
        |kind, name| log.never_fired().any(|rule| rule.kind == kind && op_name(rule) == name);
    assert!(never_fired(RuleKind::Pattern, "arith.muli"));
    assert!(never_fired(RuleKind::Fold, "arith.addi"));
    assert!(!never_fired(RuleKind::Pattern, "arith.addi"), "it is disabled");
    assert!(!never_fired(RuleKind::Pattern, "arith.subi"));
}

#[test]
fn an_attempt_that_a_conversion_undoes_does_not_count() {
    let patterns = Patterns::new()
        .on_name("t.a", rename_to("t.detour"))
        .on_name("t.detour", rename_to("t.dead_end"))
        .on_name("t.a", rename_to("t.b"))
        .on_name("t.b", rename_to("t.legal"));
    let target =
        Target::new().others_legal_if(|ir, op| matches!(op.name(ir), "t.legal" | "builtin.module"));
    let (mut ir, module) = parse(r#""t.a"() : () -> ()"#);
    ir.record_rewrites(RewriteLog::new());
    conversion::full(&mut ir, module, &target, &TypeConverter::new(), &patterns).unwrap();

    let log = ir.rewrite_log().unwrap();
    assert_eq!(applied_to(log), ["t.a", "t.b"]);
    assert!(log.applied().iter().all(|rewrite| rewrite.is_in_transaction));
    assert_eq!(log.never_fired().map(op_name).collect::<Vec<_>>(), ["t.a", "t.detour"]);
}

#[test]
fn a_rollback_empties_a_log_that_began_within_its_transaction() {
    let (mut ir, module) = parse(DIFFERENCE);
    ir.transaction(|ir| {
        ir.record_rewrites(RewriteLog::new());
        assert!(canonicalize::run(ir, module));
        assert_eq!(applied_to(ir.rewrite_log().unwrap()), ["arith.subi"]);
        assert!(ir.clone().rewrite_log().is_none());
        false
    });
    assert!(ir.rewrite_log().unwrap().applied().is_empty());
}

#[test]
fn a_nested_rewrite_comes_before_the_one_that_encloses_it() {
    let (mut ir, module) = parse(DIFFERENCE);
    let patterns = Patterns::new().on(|b, op: arith::SubIOp| Folder::new(module).fold(b, op));
    ir.record_rewrites(RewriteLog::new());
    patterns::apply_once(&mut ir, module, &patterns);
    let rewrites = ir.rewrite_log().unwrap().applied().iter();
    let nesting: Vec<_> = rewrites.map(|rewrite| (rewrite.rule.kind, rewrite.depth)).collect();
    assert_eq!(nesting, [(RuleKind::Fold, 1), (RuleKind::Pattern, 0)]);
}

#[test]
fn a_rule_that_panics_stays_in_progress() {
    let (mut ir, module) = parse(DIFFERENCE);
    let patterns = Patterns::new().on(|_, _: arith::SubIOp| panic!("on purpose"));
    ir.record_rewrites(RewriteLog::new());
    let run = AssertUnwindSafe(|| patterns::apply_once(&mut ir, module, &patterns));
    assert!(catch_unwind(run).is_err());
    assert_eq!(op_name(&ir.rewrite_log().unwrap().in_progress().unwrap().rule), "arith.subi");
}
