//! Transforms that add or remove slots, or move regions.

use expect_test::expect;
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::{lift, nest, outline, prune, slots};

use super::dialect::LoopOp;
use super::{BREAK, CONTINUE, FORK, USE, check, parse, two_way_loop};

#[test]
fn the_slots_of_break_and_continue_are_pruned_separately() {
    let prune = |ir: &mut Ir, _, loop_op| assert!(prune::dead_results(ir, loop_op));
    check(
        &format!("{}  {USE}", two_way_loop(FORK, BREAK, CONTINUE)),
        prune,
        expect![[r#"
        %0 = sl.loop() {
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %arg0 : i1
        ^bb2:  // pred: ^bb0
          sl.continue
        } : () -> i1
        "t.use"(%0) : (i1) -> ()
        return
    "#]],
    );
    let entry = format!(r#""t.use"(%i) : (i64) -> ()  {FORK}"#);
    check(
        &two_way_loop(&entry, BREAK, CONTINUE),
        prune,
        expect![[r#"
        sl.loop(%arg1) {
        ^bb0(%arg3: i64):
          "t.use"(%arg3) : (i64) -> ()
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break
        ^bb2:  // pred: ^bb0
          sl.continue %arg3 : i64
        } : (i64) -> ()
        return
    "#]],
    );
}

#[test]
fn the_slots_of_an_edge_that_is_never_taken_come_and_go() {
    let body = two_way_loop(FORK, CONTINUE, CONTINUE);
    check(
        &body,
        |ir, _, loop_op| prune::dead_results(ir, loop_op),
        expect![[r#"
        sl.loop() {
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.continue
        ^bb2:  // pred: ^bb0
          sl.continue
        } : () -> ()
        return
    "#]],
    );
    let add_slot = |ir: &mut Ir, _, loop_op: LoopOp| {
        let value = loop_op.parent_block(ir).unwrap().argument_at(ir, 2);
        slots::add_slots(ir, loop_op, &[value]).unwrap();
    };
    check(
        &body,
        add_slot,
        expect![[r#"
        %0:2 = sl.loop(%arg1, %arg2) {
        ^bb0(%arg3: i64, %arg4: i32):
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.continue %arg3, %arg4 : i64, i32
        ^bb2:  // pred: ^bb0
          sl.continue %arg3, %arg4 : i64, i32
        } : (i64, i32) -> (i1, i32)
        return
    "#]],
    );
}

#[test]
fn a_variable_is_lifted_through_break_and_continue() {
    let entry = format!(
        "%old = var.get %x : i32  %new = arith.addi %old, %a : i32  var.set %x, %new : i32  {FORK}"
    );
    let body = format!(
        r#"%x = var.new  {}  %last = var.get %x : i32  "t.use"(%last) : (i32) -> ()"#,
        two_way_loop(&entry, BREAK, CONTINUE)
    );
    check(
        &body,
        |ir, module, _| assert!(lift::variables(ir, module)),
        expect![[r#"
        %c0_i32 = arith.constant 0 : i32
        %0:2 = sl.loop(%arg1, %c0_i32) {
        ^bb0(%arg3: i64, %arg4: i32):
          %1 = arith.addi %arg4, %arg2 : i32
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %arg0, %1 : i1, i32
        ^bb2:  // pred: ^bb0
          sl.continue %arg3, %1 : i64, i32
        } : (i64, i32) -> (i1, i32)
        "t.use"(%0#1) : (i32) -> ()
        return
    "#]],
    );
}

#[test]
fn a_variable_stays_if_its_value_could_not_reach_every_exit() {
    let body = two_way_loop(&format!("var.set %x, %a : i32  {FORK}"), BREAK, "sl.retry");
    let (mut ir, module, _) = parse(&format!("%x = var.new  {body}"));
    assert!(!lift::variables(&mut ir, module));
}

#[test]
fn a_slot_that_is_read_only_after_the_loop_starts_with_the_initial_value() {
    let body = r#"
      %x = var.new
      var.set %x, %a : i32
      sl.loop() {
        %new = "t.next"() : () -> i32
        var.set %x, %new : i32
        "sl.break_if"(%c) : (i1) -> ()
      } : () -> ()
      %last = var.get %x : i32
      "t.use"(%last) : (i32) -> ()"#;
    check(
        body,
        |ir, module, _| assert!(lift::variables(ir, module)),
        expect![[r#"
        %c0_i32 = arith.constant 0 : i32
        %0 = sl.loop(%c0_i32) {
        ^bb0(%arg3: i32):
          %1 = "t.next"() : () -> i32
          "sl.break_if"(%arg0, %1) : (i1, i32) -> ()
        } : (i32) -> i32
        "t.use"(%0) : (i32) -> ()
        return
    "#]],
    );
}

#[test]
fn a_variable_gains_a_slot_only_at_the_terminators_that_need_it() {
    let store = "var.set %x, %a : i32";
    let print = r#"%seen = var.get %x : i32  "t.use"(%seen) : (i32) -> ()"#;
    let body = two_way_loop(&format!("{print}  {FORK}"), BREAK, &format!("{store}  {CONTINUE}"));
    check(
        &format!("%x = var.new  {body}"),
        |ir, module, _| assert!(lift::variables(ir, module)),
        expect![[r#"
            %c0_i32 = arith.constant 0 : i32
            %0 = sl.loop(%arg1, %c0_i32) {
            ^bb0(%arg3: i64, %arg4: i32):
              "t.use"(%arg4) : (i32) -> ()
              cf.cond_br %arg0, ^bb1, ^bb2
            ^bb1:  // pred: ^bb0
              sl.break %arg0 : i1
            ^bb2:  // pred: ^bb0
              sl.continue %arg3, %arg2 : i64, i32
            } : (i64, i32) -> i1
            return
        "#]],
    );
}

#[test]
fn values_expand_along_break_and_continue() {
    let convert = |ir: &mut Ir, module: ModuleOp, _| {
        let types = TypeConverter::new()
            .expand(|ctx, ty| (ty == ctx.int_type(64)).then(|| vec![ctx.int_type(32); 2]));
        let target = Target::new().others_legal_if(|ir, op| types.is_signature_legal(ir, op));
        conversion::full(ir, module, &target, &types, &types.signature_patterns()).unwrap();
    };
    check(
        &two_way_loop(FORK, BREAK, CONTINUE),
        convert,
        expect![[r#"
        %0 = sl.loop(%arg1, %arg2) {
        ^bb0(%arg4: i32, %arg5: i32):
          cf.cond_br %arg0, ^bb1, ^bb2
        ^bb1:  // pred: ^bb0
          sl.break %arg0 : i1
        ^bb2:  // pred: ^bb0
          sl.continue %arg4, %arg5 : i32, i32
        } : (i32, i32) -> i1
        return
    "#]],
    );
}

#[test]
fn a_region_with_several_terminators_is_not_outlined() {
    let body = two_way_loop(FORK, "sl.break %i : i64", CONTINUE).replace("-> i1", "-> i64");
    let (mut ir, _, loop_op) = parse(&body);
    let region = loop_op.body(&ir);
    let tables = &mut SymbolTables::new();
    let error = outline::body(&mut ir, region, "g", &func::Outlining, tables).unwrap_err();
    expect!["'sl.continue' op cannot be outlined: the region's first exit is another terminator, and a return cannot say which"].assert_eq(error.message());
    assert!(outline::region(&mut ir, region, "g", &func::Outlining, tables).is_err());
}

#[test]
fn only_a_region_that_ends_in_break_leads_to_the_results() {
    for (terminator, leaves) in [("sl.break", true), ("sl.continue", false)] {
        let body = format!(r#"sl.loop() {{ "t.work"() : () -> ()  {terminator} }} : () -> ()"#);
        let (mut ir, _, loop_op) = parse(&body);
        assert_eq!(nest::dissolve(&mut ir, loop_op).is_ok(), leaves, "{terminator}");
    }
}
