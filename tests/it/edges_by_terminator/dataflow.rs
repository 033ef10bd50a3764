//! Analyses that follow the edges of each terminator.

use expect_test::expect;
use regionir::prelude::*;
use regionir::transforms::dataflow::{self, Backward};
use regionir::transforms::patterns::region_flow;
use regionir::transforms::{capture, sccp};

use super::{FORK, USE, check, parse, two_way_loop};

#[test]
fn sccp_sends_each_constant_to_its_own_place() {
    let entry = format!(r#""t.use"(%i) : (i64) -> ()  {FORK}"#);
    let leave = "%true = arith.constant true  sl.break %true : i1";
    let again = "%again = arith.constant 7 : i64  sl.continue %again : i64";
    let body = two_way_loop(&entry, leave, again).replace("(%n)", "(%seven)");
    let body = format!("%seven = arith.constant 7 : i64  {body}  {USE}");
    check(
        &body,
        |ir, module, _| sccp::run(ir, module),
        expect![[r#"
        %true = arith.constant true
        %c7_i64 = arith.constant 7 : i64
        %0 = sl.loop(%c7_i64) {
        ^bb0(%arg3: i64):
          "t.use"(%c7_i64) : (i64) -> ()
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %true : i1
        ^bb2:  // pred: ^bb0
          sl.continue %c7_i64 : i64
        } : (i64) -> i1
        "t.use"(%true) : (i1) -> ()
        return
    "#]],
    );
}

#[test]
fn sccp_ignores_a_continue_that_is_not_reached() {
    let entry = "%done = arith.cmpi eq, %i, %seven : i64  cf.cond_br %done, ^leave, ^again";
    let body = two_way_loop(entry, "sl.break %done : i1", "sl.continue %n : i64");
    let body =
        format!("%seven = arith.constant 7 : i64  {}  {USE}", body.replace("(%n)", "(%seven)"));
    check(
        &body,
        |ir, module, _| sccp::run(ir, module),
        expect![[r#"
        %true = arith.constant true
        %c7_i64 = arith.constant 7 : i64
        %0 = sl.loop(%c7_i64) {
        ^bb0(%arg3: i64):
          cf.cond_br %true, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %true : i1
        ^bb2:  // pred: ^bb0
          sl.continue %arg1 : i64
        } : (i64) -> i1
        "t.use"(%true) : (i1) -> ()
        return
    "#]],
    );
}

#[test]
fn an_exit_without_values_does_not_borrow_those_of_another() {
    let body = format!(
        r#"%seven = arith.constant 7 : i64
           sl.loop(%seven) {{
           ^entry(%i: i64):
             "t.use"(%i) : (i64) -> ()
             {FORK}
           ^leave:
             sl.retry
           ^again:
             sl.continue %seven : i64
           }} : (i64) -> ()"#
    );
    let (mut ir, module, loop_op) = parse(&body);
    sccp::run(&mut ir, module);
    assert!(!region_flow::forward_values(&mut ir, loop_op));
    assert!(loop_op.body(&ir).arguments(&ir).all(|argument| argument.is_used(&ir)));
    assert!(capture::into_slots(&mut ir, loop_op).is_err());
}

#[test]
fn next_from_exit_tells_terminators_apart() {
    for (terminator, condition, leaves) in [
        ("sl.break_if", true, true),
        ("sl.break_if", false, false),
        ("sl.continue_if", true, false),
        ("sl.continue_if", false, true),
    ] {
        let (mut ir, _, loop_op) = parse(&format!(
            r#"%flag = arith.constant {condition}
               sl.loop() {{ "{terminator}"(%flag) : (i1) -> () }} : () -> ()"#
        ));
        let is_inlined = region_flow::inline_certain_path(&mut OpBuilder::new(&mut ir), loop_op);
        assert_eq!(is_inlined, leaves, "{terminator} {condition}");
    }
}

/// Finds the ops that need each value.
struct Needs;

impl Backward for Needs {
    type State = HandleSet<Op>;

    fn unknown(&mut self, _: &Ir, _: Value, user: Op) -> Self::State {
        [user].into_iter().collect()
    }

    fn transfer(&mut self, _: &Ir, _: Op, _: &[&Self::State]) -> Option<Vec<Self::State>> {
        None
    }
}

#[test]
fn needs_go_back_along_the_edges_of_each_terminator() {
    let (ir, module, _) = parse(
        r#"%r = sl.loop(%n) {
           ^entry(%i: i64):
             %broken, %continued, %flag = "t.make"() : () -> (i64, i64, i1)
             "t.inside"(%i) : (i64) -> ()
             cf.cond_br %c, ^leave, ^other
           ^leave:
             sl.break %broken : i64
           ^other:
             cf.cond_br %c, ^again, ^either
           ^again:
             sl.continue %continued : i64
           ^either:
             "sl.break_if"(%flag, %n) : (i1, i64) -> ()
           } : (i64) -> i64
           "t.after"(%r) : (i64) -> ()"#,
    );
    let solution = dataflow::backward(&ir, module, &mut Needs);
    let make = module.walk(&ir).find(|op| op.name(&ir) == "t.make").unwrap();
    let users = |value| -> Vec<&str> {
        solution.state(value).unwrap().iter().map(|op| op.name(&ir)).collect()
    };
    let found: Vec<_> = make.results(&ir).map(users).collect();
    assert_eq!(found, [["t.after"], ["t.inside"], ["sl.break_if"]]);
}
