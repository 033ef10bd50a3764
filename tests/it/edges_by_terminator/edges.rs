//! The edges of each terminator, and how they are verified.

use expect_test::{Expect, expect};
use regionir::prelude::*;

use super::dialect::BreakOp;
use super::{BREAK, CONTINUE, FORK, dialects, function, parse, two_way_loop};

#[track_caller]
fn check_invalid(body: &str, expected: Expect) {
    let error = Ir::new(&Context::new(dialects())).parse(function(body)).unwrap_err();
    expected.assert_eq(error.message());
}

#[test]
fn an_edge_yields_only_its_own_exits() {
    let (ir, _, loop_op) = parse(&two_way_loop(FORK, BREAK, CONTINUE));
    let edges = loop_op.edges(&ir);
    let sources = |edge: &Edge| -> Vec<&str> {
        edge.source_values(&ir, *loop_op).map(|(source, _)| source.name(&ir)).collect()
    };
    let found: Vec<_> = edges.iter().map(sources).collect();
    assert_eq!(found, [&["sl.loop"][..], &["sl.continue"], &["sl.break"], &[], &[], &[]]);
    let never_taken: Vec<_> = edges.iter().map(|edge| edge.is_never_taken(&ir)).collect();
    assert_eq!(never_taken, [false, false, false, true, true, true]);
}

#[test]
#[should_panic = "only an edge from a region"]
fn an_edge_from_the_op_cannot_be_restricted() {
    let _ = Edge::skip().from_terminator::<BreakOp>();
}

#[test]
fn each_terminator_is_verified_against_its_own_edges() {
    check_invalid(
        &two_way_loop(FORK, "sl.break %i : i64", CONTINUE),
        expect![
            "'sl.loop' op passes 'i64' as value #0, where 'i1' should be, from 'sl.break' in region #0 to its results"
        ],
    );
    check_invalid(
        &two_way_loop(FORK, BREAK, "sl.continue"),
        expect![
            "'sl.loop' op passes 0 values where 1 should be, from 'sl.continue' in region #0 to region #0"
        ],
    );
}

#[test]
fn an_exit_that_returns_must_take_an_edge() {
    check_invalid(
        &two_way_loop(FORK, BREAK, "sl.anywhere"),
        expect!["'sl.anywhere' op ends region #0 of 'sl.loop', which has no edge from it"],
    );
    check_invalid(
        &two_way_loop(FORK, BREAK, r#""t.unknown"() : () -> ()"#),
        expect!["'t.unknown' op ends region #0 of 'sl.loop', which has no edge from it"],
    );
    parse(&two_way_loop(FORK, BREAK, "sl.abort"));
}

#[test]
fn a_break_cannot_end_a_nested_region() {
    check_invalid(
        r#"sl.loop() { "t.if"() ({ sl.break }) : () -> ()  sl.continue } : () -> ()"#,
        expect!["'sl.break' op must stand directly in 'sl.loop'"],
    );
    check_invalid(
        r#"sl.loop() { sl.break } {also = "sl.anywhere"} : () -> ()"#,
        expect![
            "'sl.loop' op has an edge from 'sl.anywhere', which must declare its `parent` ops, so that it cannot end a nested region"
        ],
    );
    check_invalid(
        r#"sl.loop() { sl.break } {also = "sl.loop"} : () -> ()"#,
        expect!["'sl.loop' op has an edge from 'sl.loop', which is not a terminator"],
    );
}

#[test]
fn a_nested_op_shares_a_terminator_only_if_it_names_it() {
    let body =
        "sl.loop() { sl.block { sl.scope { sl.continue }  sl.continue }  sl.break } : () -> ()";
    check_invalid(
        body,
        expect![
            "'sl.continue' op cannot leave 'sl.loop' from a region of 'sl.scope'; if it is to leave 'sl.scope', that op must name it in an edge or with `ends_in`"
        ],
    );
    parse("sl.loop() { sl.block { sl.continue }  sl.break } : () -> ()");
    parse("sl.loop() { sl.loop() { sl.continue } : () -> ()  sl.break } : () -> ()");
}

#[test]
fn a_loop_without_a_continue_terminates() {
    let (ir, _, loop_op) = parse(&two_way_loop(FORK, BREAK, BREAK));
    assert!(loop_op.always_terminates(&ir));
    let (ir, _, loop_op) = parse(&two_way_loop(FORK, BREAK, CONTINUE));
    assert!(!loop_op.always_terminates(&ir));
}
