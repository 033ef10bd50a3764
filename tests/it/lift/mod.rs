//! Lifting variables into SSA values.

mod dialect;
mod generated;
mod memref;
mod pointers;
mod random_flow;

use std::fmt::Write;

use expect_test::{Expect, expect};
use regionir::dialects::{func, scf};
use regionir::prelude::*;
use regionir::transforms::analysis::Access;
use regionir::transforms::lift::{self, Variable};

use self::dialect::SetOp;
pub(crate) use self::dialect::dialects;
use crate::support::{checked_text, parse_in};

/// Puts `body` into a function that returns `%r`.
fn parse(body: &str) -> (Ir, ModuleOp) {
    let start = "func.func @f(%c: i1, %a: i32, %b: i32, %n: index, %m: index) -> i32";
    parse_in(dialects(), &format!("{start} {{ {body}\n return %r : i32 }}"))
}

/// `line` without its indentation, if it is in the body of the function.
fn body_line(line: &str) -> Option<&str> {
    line.strip_prefix("    ").or(line.starts_with("  ^").then(|| line.trim_start()))
}

#[track_caller]
fn check_edit(body: &str, edit: impl FnOnce(&mut Ir, ModuleOp), expected: Expect) {
    let (mut ir, module) = parse(body);
    edit(&mut ir, module);
    let text = checked_text(&ir, module);
    let lines: Vec<&str> = text.lines().skip(2).filter_map(body_line).collect();
    expected.assert_eq(&(lines.join("\n") + "\n"));
}

#[track_caller]
fn check(body: &str, expected: Expect) {
    check_edit(body, |ir, module| assert!(lift::variables(ir, module)), expected);
}

#[test]
fn a_load_sees_the_last_store_or_the_initial_value() {
    let body = "
      %x = var.new  %y = var.new
      %zero = var.get %x : i32
      var.set %x, %a : i32  var.set %y, %b : i32
      %p = var.get %x : i32
      var.set %y, %p : i32
      %q = var.get %y : i32
      var.drop %x
      %r = arith.addi %zero, %q : i32";
    check(
        body,
        expect![[r#"
        %c0_i32 = arith.constant 0 : i32
        %0 = arith.addi %c0_i32, %arg1 : i32
        return %0 : i32
    "#]],
    );
}

#[test]
fn only_stored_variables_go_through_a_nest() {
    let body = "
      %sum = var.new  %step = var.new
      var.set %step, %a : i32
      scf.for %i = %n to %m step %n {
        %last = var.new
        scf.while : () -> () {
          %s = var.get %sum : i32
          var.set %last, %s : i32
          %go = arith.cmpi slt, %s, %b : i32
          scf.condition(%go)
        } do {
          scf.if %c {
            %s = var.get %last : i32
            %t = var.get %step : i32
            %u = arith.addi %s, %t : i32
            var.set %sum, %u : i32
          }
          scf.yield
        }
      }
      %r = var.get %sum : i32";
    check(
        body,
        expect![[r#"
            %c0_i32 = arith.constant 0 : i32
            %0 = scf.for %arg5 = %arg3 to %arg4 step %arg3 iter_args(%arg6 = %c0_i32) -> (i32) {
              %1:2 = scf.while (%arg7 = %arg6) : (i32) -> (i32, i32) {
                %2 = arith.cmpi slt, %arg7, %arg2 : i32
                scf.condition(%2) %arg7, %arg7 : i32, i32
              } do {
              ^bb0(%arg7: i32, %arg8: i32):
                %2 = scf.if %arg0 -> (i32) {
                  %3 = arith.addi %arg8, %arg1 : i32
                  scf.yield %3 : i32
                } else {
                  scf.yield %arg7 : i32
                }
                scf.yield %2 : i32
              }
              scf.yield %1#0 : i32
            }
            return %0 : i32
        "#]],
    );
}

#[test]
fn a_branch_does_not_see_the_stores_of_another() {
    let body = "
      %x = var.new
      var.set %x, %a : i32
      %old = scf.if %c -> i32 {
        var.set %x, %b : i32
        scf.yield %b : i32
      } else {
        %p = var.get %x : i32
        scf.yield %p : i32
      }
      %new = var.get %x : i32
      %r = arith.subi %new, %old : i32";
    check(
        body,
        expect![[r#"
        %0:2 = scf.if %arg0 -> (i32, i32) {
          scf.yield %arg2, %arg2 : i32, i32
        } else {
          scf.yield %arg1, %arg1 : i32, i32
        }
        %1 = arith.subi %0#1, %0#0 : i32
        return %1 : i32
    "#]],
    );
}

#[test]
fn loads_need_no_slot() {
    let body = r#"
      %x = var.new
      var.set %x, %a : i32
      cf.br ^next
    ^next:
      scf.parallel (%i) = (%n) to (%m) step (%n) {
        %p = var.get %x : i32
        "t.print"(%p) : (i32) -> ()
      }
      %r = var.get %x : i32"#;
    check(
        body,
        expect![[r#"
            cf.br ^bb1
            ^bb1:  // pred: ^bb0
            scf.parallel (%arg5) = (%arg3) to (%arg4) step (%arg3) {
              "t.print"(%arg1) : (i32) -> ()
              scf.reduce 
            }
            return %arg1 : i32
        "#]],
    );
}

#[test]
fn a_condition_that_hands_on_its_arguments_may_load() {
    let body = r#"
      %x = var.new
      "var.loop"() ({
        %p = var.get %x : i32
        "var.yield"(%p) : (i32) -> ()
      }, {
        var.set %x, %a : i32
        "var.yield"() : () -> ()
      }) : () -> ()
      %r = var.get %x : i32"#;
    check(
        body,
        expect![[r#"
        %c0_i32 = arith.constant 0 : i32
        %0 = "var.loop"(%c0_i32) ({
        ^bb0(%arg5: i32):
          "var.yield"(%arg5) : (i32) -> ()
        }, {
        ^bb0(%arg5: i32):
          "var.yield"(%arg1) : (i32) -> ()
        }) : (i32) -> i32
        return %0 : i32
    "#]],
    );
}

#[test]
fn a_join_gets_an_argument_from_every_edge() {
    let body = r#"
      %x = var.new  %same = var.new  %unread = var.new
      var.set %same, %a : i32
      cf.cond_br %c, ^loop, ^loop
    ^loop:
      %old = var.get %x : i32
      %step = var.get %same : i32
      %new = arith.addi %old, %step : i32
      var.set %x, %new : i32  var.set %same, %step : i32  var.set %unread, %new : i32
      cf.cond_br %c, ^loop, ^end
    ^unreachable:
      var.set %same, %b : i32
      cf.br ^loop
    ^end:
      "t.jump"()[^last] : () -> ()
    ^last:
      %r = var.get %x : i32"#;
    check(
        body,
        expect![[r#"
            %c0_i32 = arith.constant 0 : i32
            cf.cond_br %arg0, ^bb1(%c0_i32 : i32), ^bb1(%c0_i32 : i32)
            ^bb1(%0: i32):  // 4 preds: ^bb0, ^bb0, ^bb1, ^bb2
            %1 = arith.addi %0, %arg1 : i32
            cf.cond_br %arg0, ^bb1(%1 : i32), ^bb3
            ^bb2:  // no predecessors
            cf.br ^bb1(%c0_i32 : i32)
            ^bb3:  // pred: ^bb1
            "t.jump"()[^bb4] : () -> ()
            ^bb4:  // pred: ^bb3
            return %1 : i32
        "#]],
    );
}

#[test]
fn an_allocation_in_a_loop_starts_afresh() {
    let body = "
      cf.br ^loop
    ^loop:
      %x = var.new
      %r = var.get %x : i32
      var.set %x, %a : i32
      cf.cond_br %c, ^loop, ^end
    ^end:";
    check(
        body,
        expect![[r#"
            cf.br ^bb1
            ^bb1:  // 2 preds: ^bb0, ^bb1
            %c0_i32 = arith.constant 0 : i32
            cf.cond_br %arg0, ^bb1, ^bb2
            ^bb2:  // pred: ^bb1
            return %c0_i32 : i32
        "#]],
    );
}

#[test]
fn what_cannot_be_followed_is_left_alone() {
    let set = "var.set %x, %a : i32";
    let end = r#""var.yield"() : () -> ()"#;
    for middle in [
        r#""t.escape"(%x) : (index) -> ()"#.to_owned(),
        "var.set %n, %x : index".to_owned(),
        "var.set %x, %x : index".to_owned(),
        "%wide = var.get %x : i64".to_owned(),
        format!(r#""t.closure"() ({{ %p = var.get %x : i32 {end} }}) : () -> ()"#),
        format!("scf.parallel (%i) = (%n) to (%m) step (%n) {{ scf.if %c {{ {set} }} }}"),
        format!(r#""var.loop"() ({{ {set} {end} }}, {{ {end} }}) : () -> ()"#),
        format!(r#""t.fork"()[^set, ^end] : () -> ()  ^set: {set}  cf.br ^end  ^end:"#),
        format!(
            r#"scf.if %c {{ {set} }}  "t.fork"()[^a, ^b] : () -> ()  ^a: {set}  cf.br ^b  ^b:"#
        ),
        "builtin.module { %y = var.new  var.drop %y }  var.set %x, %x : index".to_owned(),
    ] {
        let (mut ir, module) = parse(&format!("%x = var.new\n{middle}\n%r = var.get %x : i32"));
        let before = checked_text(&ir, module);
        assert!(!lift::variables(&mut ir, module), "{middle}");
        assert_eq!(checked_text(&ir, module), before);
    }
}

#[test]
fn deep_and_wide_nests_take_no_stack_and_linear_time() {
    const COUNT: usize = 10_000;
    let mut body = String::from("%x = var.new\n");
    for index in 0..COUNT {
        writeln!(body, "%v{index} = var.new").unwrap();
    }
    body += "scf.if %c {\n";
    for index in 0..COUNT {
        writeln!(body, "%p{index} = var.get %v{index} : i32").unwrap();
    }
    let (mut ir, module) = parse(&(body + "var.set %x, %p0 : i32 }\n%r = var.get %x : i32"));
    let mut nest = *module.walk_of::<scf::IfOp>(&ir).next().unwrap();
    let level = empty_copy(&mut ir, nest);
    for _ in 0..COUNT {
        let outer = OpBuilder::before(&mut ir, nest).clone_op(level);
        let block = outer.region_at(&ir, 0).entry(&ir).unwrap();
        ir.move_op(nest, InsertionPoint::Start(block));
        nest = outer;
    }
    ir.erase_op(level);
    assert!(lift::variables(&mut ir, module));
    module.verify(&ir).unwrap();
    assert!(module.walk(&ir).all(|op| op.dialect_name(&ir) != "var"));
    assert!(module.walk_of::<scf::IfOp>(&ir).all(|op| op.results(&ir).len() == 1));
}

/// A detached copy of `nest` that holds only its terminator.
fn empty_copy(ir: &mut Ir, nest: Op) -> Op {
    let level = ir.clone_op(nest);
    let inner: Vec<Op> = level.region_at(ir, 0).ops(ir).rev().skip(1).collect();
    ir.erase_ops(inner);
    level
}

fn function_block(ir: &Ir, module: ModuleOp) -> Block {
    module.walk_of::<func::FuncOp>(ir).next().unwrap().region_at(ir, 0).entry(ir).unwrap()
}

#[test]
fn outer_variables_leave_one_op() {
    let body = "
      scf.for %i = %n to %m step %n {
        %p = var.get %n : i32
        %q = var.get %m : i32
        %s = arith.addi %p, %q : i32
        var.set %m, %s : i32
      }
      %r = var.get %m : i32";
    let edit = |ir: &mut Ir, module: ModuleOp| {
        let block = function_block(ir, module);
        let [_, a, b, n, m] = block.arguments(ir).to_vec()[..] else { panic!() };
        let op = block.first_op(ir).unwrap();
        let after = lift::out_of(ir, op, &[Variable::new(n, a), Variable::new(m, b)]).unwrap();
        let [None, Some(sum)] = after[..] else { panic!("{after:?}") };
        let mut b = OpBuilder::after(ir, op);
        b.create::<SetOp>(op.loc(&b), (m, sum));
    };
    check_edit(
        body,
        edit,
        expect![[r#"
        %0 = scf.for %arg5 = %arg3 to %arg4 step %arg3 iter_args(%arg6 = %arg2) -> (i32) {
          %2 = arith.addi %arg1, %arg6 : i32
          scf.yield %2 : i32
        }
        var.set %arg4, %0 : i32
        %1 = var.get %arg4 : i32
        return %1 : i32
    "#]],
    );
}

#[test]
fn an_outer_variable_leaves_a_region_of_several_blocks() {
    let body = "
      scf.execute_region {
        cf.cond_br %c, ^set, ^end
      ^set:
        var.set %n, %b : i32
        cf.br ^end
      ^end:
        scf.yield
      }
      %r = var.get %n : i32";
    let edit = |ir: &mut Ir, module: ModuleOp| {
        let block = function_block(ir, module);
        let [_, a, _, n, _] = block.arguments(ir).to_vec()[..] else { panic!() };
        let op = block.first_op(ir).unwrap();
        let after = lift::out_of(ir, op, &[Variable::new(n, a)]).unwrap();
        let mut b = OpBuilder::after(ir, op);
        b.create::<SetOp>(op.loc(&b), (n, after[0].unwrap()));
    };
    check_edit(
        body,
        edit,
        expect![[r#"
        %0 = scf.execute_region -> i32 {
          cf.cond_br %arg0, ^bb1, ^bb2(%arg1 : i32)
        ^bb1:  // pred: ^bb0
          cf.br ^bb2(%arg2 : i32)
        ^bb2(%2: i32):  // 2 preds: ^bb0, ^bb1
          scf.yield %2 : i32
        }
        var.set %arg3, %0 : i32
        %1 = var.get %arg3 : i32
        return %1 : i32
    "#]],
    );
}

#[test]
fn an_op_that_cannot_give_up_a_variable_is_unchanged() {
    for (inner, problem) in [
        ("scf.parallel (%i) = (%n) to (%m) step (%n) { var.set %n, %b : i32 }", "cannot carry"),
        ("scf.if %c { var.set %n, %c : i1 }", "cannot cast"),
        (
            "scf.execute_region {
               cf.cond_br %c, ^a, ^b  ^a: var.set %n, %c : i1  cf.br ^b  ^b: scf.yield
             }",
            "changes its type",
        ),
        ("scf.if %c { var.drop %n }", "cannot be moved out"),
    ] {
        let (mut ir, module) = parse(&format!("{inner}\n%r = var.get %n : i32"));
        let before = checked_text(&ir, module);
        let block = function_block(&ir, module);
        let variable = Variable::new(block.argument_at(&ir, 3), block.argument_at(&ir, 1));
        let op = block.first_op(&ir).unwrap();
        let error = lift::out_of(&mut ir, op, &[variable]).unwrap_err();
        assert!(error.message().contains(problem), "{error}");
        assert_eq!(checked_text(&ir, module), before);
    }
}

#[test]
fn forwarding_stops_at_what_may_touch_the_variable() {
    let body = r#"
      var.set %n, %a : i32
      var.set %m, %a : i32
      var.set %n, %b : i32
      "t.peek"(%n) : (index) -> ()
      %p = var.get %n : i32
      var.set %n, %a : i32
      "t.poke"(%n) : (index) -> ()
      %q = var.get %n : i32
      %s = var.get %m : i32
      %wide = var.get %m : i64
      var.set %m, %b : i32
      "t.anything"() : () -> ()
      %t = var.get %m : i32
      %r = "t.use"(%p, %q, %s, %t) : (i32, i32, i32, i32) -> i32"#;
    let edit = |ir: &mut Ir, module: ModuleOp| {
        let block = function_block(ir, module);
        assert!(lift::forward(ir, block, |ir, op, accesses| match op.name(ir) {
            "var.get" | "t.peek" => accesses.push(Access::Read(op.operand_at(ir, 0))),
            "var.set" | "t.poke" => accesses.push(Access::Write(op.operand_at(ir, 0))),
            _ => accesses.push(Access::WriteAny),
        }));
    };
    check_edit(
        body,
        edit,
        expect![[r#"
        var.set %arg4, %arg1 : i32
        var.set %arg3, %arg2 : i32
        "t.peek"(%arg3) : (index) -> ()
        var.set %arg3, %arg1 : i32
        "t.poke"(%arg3) : (index) -> ()
        %0 = var.get %arg3 : i32
        %1 = var.get %arg4 : i64
        var.set %arg4, %arg2 : i32
        "t.anything"() : () -> ()
        %2 = var.get %arg4 : i32
        %3 = "t.use"(%arg2, %0, %arg1, %2) : (i32, i32, i32, i32) -> i32
        return %3 : i32
    "#]],
    );
}

#[test]
fn a_function_takes_and_returns_what_its_variables_hold() {
    let text = "
      func.func @swap(%p: index, %q: index, %shared: index) -> (index, i32) {
        %x = var.get %p : i32
        %y = var.get %q : i32
        var.set %q, %x : i32
        var.set %p, %y : i32
        scf.execute_region { var.set %shared, %x : i32  scf.yield }
        return %p, %x : index, i32
      }";
    let (mut ir, module) = parse_in(dialects(), text);
    let function = module.body(&ir).first_op(&ir).unwrap();
    let ty = ir.int_type(32);
    let before = checked_text(&ir, module);
    for wrong in [2, 3] {
        let error = lift::arguments(&mut ir, function, &[(0, ty), (wrong, ty)]).unwrap_err();
        assert!(error.message().contains(&format!("argument #{wrong}")), "{error}");
        assert_eq!(checked_text(&ir, module), before);
    }
    let finals = lift::arguments(&mut ir, function, &[(0, ty), (1, ty)]).unwrap();
    assert_eq!(finals.iter().map(|value| value.index(&ir)).collect::<Vec<_>>(), [1, 0]);
    expect![[r#"
        module {
          func.func @swap(%arg0: i32, %arg1: i32, %arg2: index) -> (i32, i32) {
            scf.execute_region {
              var.set %arg2, %arg0 : i32
              scf.yield
            }
            return %arg1, %arg0 : i32, i32
          }
        }
    "#]]
    .assert_eq(&checked_text(&ir, module));
}

#[test]
fn results_that_pair_with_operands_grow_with_them() {
    // Only the body stores, and only the test loads. So the edges alone call for an operand, and for
    // no result.
    let body = r#"
      %x = var.new
      %r = "var.while"(%a) ({
      ^test(%i: i32):
        %bound = var.get %x : i32
        %go = arith.cmpi slt, %i, %bound : i32
        "var.yield"(%go, %i) : (i1, i32) -> ()
      }, {
      ^body(%i: i32):
        var.set %x, %b : i32
        "var.yield"(%i) : (i32) -> ()
      }) : (i32) -> i32"#;
    check(
        body,
        expect![[r#"
        %c0_i32 = arith.constant 0 : i32
        %0:2 = "var.while"(%arg1, %c0_i32) ({
        ^bb0(%arg5: i32, %arg6: i32):
          %1 = arith.cmpi slt, %arg5, %arg6 : i32
          "var.yield"(%1, %arg5, %c0_i32) : (i1, i32, i32) -> ()
        }, {
        ^bb0(%arg5: i32, %arg6: i32):
          "var.yield"(%arg5, %arg2) : (i32, i32) -> ()
        }) : (i32, i32) -> (i32, i32)
        return %0#0 : i32
    "#]],
    );
}
