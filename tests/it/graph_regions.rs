//! Passes on graph regions, where ops have no order and may use their own results.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass;

use crate::support::{checked_text, parse};

const VALUES: &str = r#"
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %yes = arith.constant true
    %no = arith.constant false
    %c, %x = "t.make"() : () -> (i1, i32)"#;

/// Runs `passes`, which must succeed, or else refuse and change nothing. Returns whether they did
/// succeed, and what is left.
#[track_caller]
fn run(passes: &str, text: &str) -> (bool, String) {
    let (mut ir, module) = parse(text);
    let registry = pass::builtin().with(dialects::passes());
    let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &registry).unwrap();
    let revision = ir.revision();
    let is_ok = pipeline.run(&mut ir, module).is_ok();
    assert!(is_ok || ir.revision() == revision, "{passes} fails after a change to\n{text}");
    (is_ok, checked_text(&ir, module))
}

#[test]
fn an_op_that_gives_back_its_own_result_stays_valid() {
    let reduce = "{ ^bb0(%p: i32, %q: i32): scf.reduce.return %q : i32 }";
    for op in [
        "scf.execute_region -> i32 { scf.yield %r : i32 }",
        "scf.if %yes -> i32 { scf.yield %r : i32 } else { scf.yield %x : i32 }",
        "scf.index_switch %one -> i32 default { scf.yield %r : i32 }",
        "scf.for %i = %zero to %one step %one iter_args(%v = %x) -> i32 { scf.yield %r : i32 }",
        "scf.for %i = %zero to %zero step %one iter_args(%v = %r) -> i32 { scf.yield %x : i32 }",
        "scf.while : () -> i32 { scf.condition(%no) %r : i32 } do { ^bb0(%v: i32): scf.yield }",
        &format!(
            "scf.parallel (%i) = (%zero) to (%one) step (%one) init (%x) -> i32 {{
                    scf.reduce(%r : i32) {reduce} }}"
        ),
        &format!(
            "scf.parallel (%i) = (%one) to (%one) step (%one) init (%r) -> i32 {{
                    scf.reduce(%x : i32) {reduce} }}"
        ),
    ] {
        let body = format!(r#"{VALUES} %r = {op} "t.use"(%r) : (i32) -> ()"#);
        let in_unknown_op =
            format!(r#"func.func @f() {{ "t.graph"() ({{ {body} }}) : () -> () return }}"#);
        for text in [body, in_unknown_op] {
            for passes in ["canonicalize", "inline", "remove-dead-values", "sccp,cse"] {
                assert!(run(passes, &text).0);
            }
            assert!(!run("convert-scf-to-cf", &text).0);
        }
    }
}

#[test]
fn a_loop_whose_result_is_only_its_own_initial_value_stays() {
    let text = format!(
        r#"{VALUES} %r = scf.parallel (%i) = (%zero) to (%one) step (%one) init (%r) -> i32 {{
            "t.write"() : () -> ()
            scf.reduce(%x : i32) {{ ^bb0(%p: i32, %q: i32): scf.reduce.return %p : i32 }}
        }}"#
    );
    assert!(run("canonicalize", &text).1.contains("scf.parallel"));
}

#[test]
fn patterns_settle_on_cycles() {
    for ops in [
        "%r = scf.for %i = %zero to %one step %one iter_args(%v = %x) -> i32 { scf.yield %r : i32 }",
        "%two = arith.constant 2 : i32  %a = arith.addi %a, %two : i32
         %r = arith.subi %a, %two : i32",
        "%bit = arith.select %bit, %yes, %no : i1  %r = arith.extui %bit : i1 to i32",
        "%a = arith.select %c, %a, %x : i32  %r = arith.select %c, %a, %x : i32",
        "%unit = arith.constant 1 : i32  %low, %r = arith.mulsi_extended %low, %unit : i32",
        r#"%not = arith.xori %not, %yes : i1
           %r = scf.if %not -> i32 { %y = "t.make"() : () -> i32  scf.yield %y : i32 }
                else { scf.yield %x : i32 }"#,
    ] {
        let text = format!(r#"{VALUES} {ops} "t.use"(%r) : (i32) -> ()"#);
        assert!(run("canonicalize{test-convergence=true}", &text).0, "{ops}");
    }
}

#[test]
fn effects_keep_their_order_unless_there_is_only_one() {
    let write = r#""t.write"() : () -> ()"#;
    for (start, end) in [
        ("scf.execute_region {", "scf.yield }"),
        ("scf.if %yes {", "}"),
        ("scf.for %i = %zero to %one step %one {", "}"),
        ("scf.parallel (%i) = (%zero) to (%one) step (%one) {", "}"),
        ("scf.forall (%i) in (1) {", "}"),
    ] {
        let is_dissolved =
            |text: String| !run("canonicalize", &text).1.contains(start.split(' ').next().unwrap());
        let ordered = format!("{VALUES} {start} {write} {write} {end}");
        assert!(!is_dissolved(ordered.clone()), "{start}");
        assert!(!is_dissolved(format!(r#""t.graph"() ({{ {ordered} }}) : () -> ()"#)), "{start}");
        assert!(is_dissolved(format!("func.func @f() {{ {ordered} return }}")), "{start}");
        assert!(is_dissolved(format!("{VALUES} {start} {write} {end}")), "{start}");
    }
}

#[test]
fn a_symbol_does_not_move_into_a_table() {
    let text = "func.func private @g()  scf.execute_region { \"t.global\"() {sym_name = \"g\"} : () -> ()  scf.yield }";
    assert!(run("canonicalize", text).1.contains("scf.execute_region"));
}

#[test]
fn the_block_of_an_unknown_op_is_split_only_if_it_is_in_order_and_holds_no_symbol() {
    let is_lowered = |ops: &str| {
        let text = format!(
            r#"func.func @f(%c: i1) {{
                 "t.scope"() ({{ {ops}  scf.if %c {{}}  "t.end"() : () -> () }}) : () -> ()
                 return
               }}"#
        );
        run("convert-scf-to-cf", &text).0
    };
    let make = r#"%x = "t.make"() : () -> i32"#;
    let user = r#""t.use"(%x) : (i32) -> ()"#;
    assert!(is_lowered(&format!("{make} {user}")));
    assert!(!is_lowered(&format!("{user} {make}")));
    assert!(!is_lowered(&format!("scf.if %c {{ {user} }} {make}")));
    assert!(!is_lowered("func.func private @g()  func.call @g() : () -> ()"));
}

#[test]
fn a_callee_is_not_inlined_where_its_names_would_mean_something_else() {
    let (_, text) = run(
        "inline",
        r#"func.func private @g()
           func.func @h() { call @g() : () -> ()  return }
           "t.module"() ({
             func.func private @g()
             func.func @f() { call @h() : () -> ()  return }
           }) : () -> ()"#,
    );
    assert!(text.contains("call @h()"), "{text}");
}
