//! Captured values, and outlining.

use expect_test::expect;
use regionir::dialects::{self, func, scf};
use regionir::prelude::*;
use regionir::transforms::pass::Pipeline;
use regionir::transforms::{capture, outline};

use crate::support::{check, checked_text, parse};

const SCOPE: &str = r#"
func.func @f(%a: i32, %b: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  "t.scope"() ({
    %x = "t.outer"(%a, %one) ({ "t.inner"(%b, %two) : (i32, i32) -> () }) : (i32, i32) -> i32
    "t.last"(%x, %b, %one) : (i32, i32, i32) -> ()
  }) : () -> ()
  return %two : i32
}"#;

fn named(ir: &Ir, module: ModuleOp, name: &str) -> Op {
    module.walk(ir).find(|op| op.name(ir) == name).unwrap()
}

fn scope(ir: &Ir, module: ModuleOp) -> Region {
    named(ir, module, "t.scope").region_at(ir, 0)
}

#[test]
fn an_isolated_region_takes_its_captures_in_post_order() {
    let isolate = |ir: &mut Ir, module| {
        let region = scope(ir, module);
        let captured = capture::values_defined_above(ir, [region]).to_vec();
        assert_eq!(capture::isolate(ir, region), captured);
        assert_eq!(capture::uses_defined_above(ir, region).count(), 0);
    };
    check(
        SCOPE,
        isolate,
        expect![[r#"
        module {
          func.func @f(%arg0: i32, %arg1: i32) -> i32 {
            %c1_i32 = arith.constant 1 : i32
            %c2_i32 = arith.constant 2 : i32
            "t.scope"() ({
            ^bb0(%arg2: i32, %arg3: i32, %arg4: i32, %arg5: i32):
              %0 = "t.outer"(%arg4, %arg5) ({
                "t.inner"(%arg2, %arg3) : (i32, i32) -> ()
              }) : (i32, i32) -> i32
              "t.last"(%0, %arg2, %arg5) : (i32, i32, i32) -> ()
            }) : () -> ()
            return %c2_i32 : i32
          }
        }
    "#]],
    );
}

#[test]
fn a_sunk_constant_stays_outside_only_if_it_is_used_there() {
    check(
        SCOPE,
        |ir, module| capture::sink_constants(ir, scope(ir, module), |_, _| true),
        expect![[r#"
        module {
          func.func @f(%arg0: i32, %arg1: i32) -> i32 {
            %c2_i32 = arith.constant 2 : i32
            "t.scope"() ({
              %c1_i32 = arith.constant 1 : i32
              %c2_i32_0 = arith.constant 2 : i32
              %0 = "t.outer"(%arg0, %c1_i32) ({
                "t.inner"(%arg1, %c2_i32_0) : (i32, i32) -> ()
              }) : (i32, i32) -> i32
              "t.last"(%0, %arg1, %c1_i32) : (i32, i32, i32) -> ()
            }) : () -> ()
            return %c2_i32 : i32
          }
        }
    "#]],
    );
}

#[test]
fn the_pass_outlines_inner_ops_first_and_regions_of_many_blocks() {
    let input = "
func.func @outlined(%a: i32, %c: i1) -> i32 {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    %s = scf.execute_region -> i32 { scf.yield %a : i32 }
    scf.yield %s : i32
  ^no:
    scf.yield %a : i32
  }
  return %r : i32
}";
    let text = "builtin.module(outline-regions{op=scf.execute_region})";
    let pipeline = Pipeline::parse(text, &dialects::passes()).unwrap();
    check(
        input,
        |ir, module| pipeline.run(ir, module).unwrap(),
        expect![[r#"
        module {
          func.func @outlined(%arg0: i32, %arg1: i1) -> i32 {
            %0 = scf.execute_region -> i32 {
              %1 = func.call @outlined_1(%arg1, %arg0) : (i1, i32) -> i32
              scf.yield %1 : i32
            }
            return %0 : i32
          }
          func.func private @outlined_0(%arg0: i32) -> i32 {
            return %arg0 : i32
          }
          func.func private @outlined_1(%arg0: i1, %arg1: i32) -> i32 {
            cf.cond_br %arg0, ^bb1, ^bb2
          ^bb1:  // pred: ^bb0
            %0 = scf.execute_region -> i32 {
              %1 = func.call @outlined_0(%arg1) : (i32) -> i32
              scf.yield %1 : i32
            }
            return %0 : i32
          ^bb2:  // pred: ^bb0
            return %arg1 : i32
          }
        }
    "#]],
    );
}

#[test]
fn an_outlined_region_keeps_its_arguments_and_terminator() {
    let input = "
func.func @f(%n: i32) -> i32 {
  %r = scf.while (%i = %n) : (i32) -> i32 {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) {t.note} %i : i32
  } do {
  ^bb0(%i: i32):
    scf.yield %i : i32
  }
  return %r : i32
}";
    let edit = |ir: &mut Ir, module: ModuleOp| {
        let region = module.walk_of::<scf::WhileOp>(ir).next().unwrap().before(ir);
        outline::region(ir, region, "more", &func::Outlining, &mut SymbolTables::new()).unwrap()
    };
    check(
        input,
        edit,
        expect![[r#"
        module {
          func.func @f(%arg0: i32) -> i32 {
            %0 = scf.while (%arg1 = %arg0) : (i32) -> i32 {
              %1:2 = func.call @more(%arg1, %arg0) : (i32, i32) -> (i1, i32)
              scf.condition(%1#0) {t.note} %1#1 : i32
            } do {
            ^bb0(%arg1: i32):
              scf.yield %arg1 : i32
            }
            return %0 : i32
          }
          func.func private @more(%arg0: i32, %arg1: i32) -> (i1, i32) {
            %0 = arith.cmpi slt, %arg0, %arg1 : i32
            return %0, %arg0 : i1, i32
          }
        }
    "#]],
    );
}

#[test]
fn a_run_of_ops_returns_what_is_used_after_it() {
    let input = "
func.func @f(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  %y = arith.muli %x, %a : i32
  %z = arith.xori %y, %x : i32
  %r = arith.subi %z, %x : i32
  return %r : i32
}";
    let edit = |ir: &mut Ir, module| {
        let first = named(ir, module, "arith.addi");
        let last = named(ir, module, "arith.xori");
        outline::ops(ir, first, last, "g", &func::Outlining, &mut SymbolTables::new()).unwrap()
    };
    check(
        input,
        edit,
        expect![[r#"
        module {
          func.func @f(%arg0: i32) -> i32 {
            %0:2 = call @g(%arg0) : (i32) -> (i32, i32)
            %1 = arith.subi %0#1, %0#0 : i32
            return %1 : i32
          }
          func.func private @g(%arg0: i32) -> (i32, i32) {
            %0 = arith.addi %arg0, %arg0 : i32
            %1 = arith.muli %0, %arg0 : i32
            %2 = arith.xori %1, %0 : i32
            return %0, %2 : i32, i32
          }
        }
    "#]],
    );
}

#[test]
fn what_cannot_be_outlined_is_left_as_it_was() {
    let (mut ir, module) = parse(SCOPE);
    let before = checked_text(&ir, module);
    let target = &func::Outlining;
    let tables = &mut SymbolTables::new();
    let region = scope(&ir, module);
    let end = named(&ir, module, "func.return");
    let function = named(&ir, module, "func.func");
    let errors = [
        outline::region(&mut ir, region, "g", target, tables).unwrap_err(),
        outline::ops(&mut ir, end, end, "g", target, tables).unwrap_err(),
        outline::ops(&mut ir, function, function, "g", target, tables).unwrap_err(),
    ];
    expect![[r#"
        [
            "'t.scope' op has a region that does not end in a known terminator, so it cannot be outlined",
            "'func.return' op cannot be outlined: it ends its block",
            "'func.func' op cannot be outlined: it may not move into a 'func.func'",
        ]
    "#]].assert_debug_eq(&errors.each_ref().map(Diagnostic::message));
    assert_eq!(checked_text(&ir, module), before);
}

#[test]
fn regions_that_are_isolated_together_get_the_same_arguments() {
    let input = r#"
        func.func @f(%a: i8, %b: i16, %c: i32) {
          %leaf = "t.leaf"() : () -> i64
          %inner = "t.inner"(%a) : (i8) -> i1
          "t.scope"() ({ "t.use"(%b, %leaf, %inner) : (i16, i64, i1) -> () },
                       { "t.use"(%a, %b) : (i8, i16) -> () }) : () -> ()
          return
        }"#;
    let isolate = |ir: &mut Ir, module| {
        let regions: Vec<Region> = named(ir, module, "t.scope").regions(ir).collect();
        assert_eq!(capture::copy_leaves(ir, regions[0], |_, _| true).len(), 1);
        let last = named(ir, module, "func.func").region_at(ir, 0).arguments(ir).get(2).unwrap();
        assert_eq!(capture::isolate_together(ir, &regions, [last, last]).len(), 4);
    };
    check(
        input,
        isolate,
        expect![[r#"
        module {
          func.func @f(%arg0: i8, %arg1: i16, %arg2: i32) {
            %0 = "t.leaf"() : () -> i64
            %1 = "t.inner"(%arg0) : (i8) -> i1
            "t.scope"() ({
            ^bb0(%arg3: i32, %arg4: i16, %arg5: i1, %arg6: i8):
              %2 = "t.leaf"() : () -> i64
              "t.use"(%arg4, %2, %arg5) : (i16, i64, i1) -> ()
            }, {
            ^bb0(%arg3: i32, %arg4: i16, %arg5: i1, %arg6: i8):
              "t.use"(%arg6, %arg4) : (i8, i16) -> ()
            }) : () -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn the_captures_of_a_loop_become_slots() {
    let input = r#"
        func.func @f(%a: i32, %b: i32, %more: i1) -> i32 {
          %r = scf.while (%x = %a) : (i32) -> i32 {
            scf.condition(%more) %x : i32
          } do {
          ^bb0(%y: i32):
            "t.use"(%b, %y) : (i32, i32) -> ()
            scf.yield %a : i32
          }
          scf.if %more { "t.use"(%b) : (i32) -> () }
          return %r : i32
        }"#;
    let thread = |ir: &mut Ir, module| {
        let op = named(ir, module, "scf.while");
        assert_eq!(capture::into_slots(ir, op).unwrap().len(), 3);
        assert!(capture::values_defined_above(ir, op.regions(ir)).is_empty());
        let branch = named(ir, module, "scf.if");
        let revision = ir.revision();
        let error = capture::into_slots(ir, branch).unwrap_err();
        assert!(error.message().contains("cannot pass what it captures"), "{error}");
        assert_eq!(ir.revision(), revision);
    };
    check(
        input,
        thread,
        expect![[r#"
        module {
          func.func @f(%arg0: i32, %arg1: i32, %arg2: i1) -> i32 {
            %0:4 = scf.while (%arg3 = %arg0, %arg4 = %arg2, %arg5 = %arg1, %arg6 = %arg0) : (i32, i1, i32, i32) -> (i32, i1, i32, i32) {
              scf.condition(%arg4) %arg3, %arg4, %arg5, %arg6 : i32, i1, i32, i32
            } do {
            ^bb0(%arg3: i32, %arg4: i1, %arg5: i32, %arg6: i32):
              "t.use"(%arg5, %arg3) : (i32, i32) -> ()
              scf.yield %arg6, %arg4, %arg5, %arg6 : i32, i1, i32, i32
            }
            scf.if %arg2 {
              "t.use"(%arg1) : (i32) -> ()
            }
            return %0#0 : i32
          }
        }
    "#]],
    );
}
