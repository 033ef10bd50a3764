//! The pattern drivers, the folder and region simplification.

use std::cell::RefCell;

use expect_test::expect;
use regionir::dialects::{arith, func, scf};
use regionir::prelude::*;
use regionir::transforms::patterns::{self, GreedyOptions, Order, Patterns, matchers};
use regionir::transforms::{canonicalize, simplify};

use crate::support::{check, checked_text, parse};

const TIMES_EIGHT: &str = "
func.func @f(%a: i32) -> i32 {
  %eight = arith.constant 8 : i32
  %b = arith.muli %eight, %a : i32
  return %b : i32
}";

/// `x * 2k` becomes `(x + x) * k`.
fn halve(b: &mut OpBuilder<'_>, mul: arith::MulIOp) -> bool {
    let even = |x, k| Some((x, matchers::constant::<i32>(b, k).filter(|k| k % 2 == 0)?));
    let Some((x, k)) = matchers::either_order(b, mul, even) else { return false };
    let loc = mul.loc(b);
    let twice = b.create::<arith::AddIOp>(loc, (x, x)).result(b);
    let half = b.create::<arith::ConstantOp>(loc, (k / 2).to_attr(b)).result(b);
    let product = b.create::<arith::MulIOp>(loc, (twice, half));
    b.replace_op(mul, product);
    true
}

fn swap(b: &mut OpBuilder<'_>, mul: arith::MulIOp) {
    let operands = [mul.rhs(b), mul.lhs(b)];
    b.set_operands(mul, &operands);
}

#[test]
fn the_greedy_driver_revisits_folds_and_cleans_up() {
    check(
        TIMES_EIGHT,
        |ir, module| patterns::apply(ir, module, &Patterns::new().on(halve)),
        expect![[r#"
            module {
              func.func @f(%arg0: i32) -> i32 {
                %0 = arith.addi %arg0, %arg0 : i32
                %1 = arith.addi %0, %0 : i32
                %2 = arith.addi %1, %1 : i32
                return %2 : i32
              }
            }
        "#]],
    );
}

#[test]
fn the_one_walk_driver_does_not() {
    check(
        TIMES_EIGHT,
        |ir, module| patterns::apply_once(ir, module, &Patterns::new().on(halve)),
        expect![[r#"
            module {
              func.func @f(%arg0: i32) -> i32 {
                %c8_i32 = arith.constant 8 : i32
                %0 = arith.addi %arg0, %arg0 : i32
                %c4_i32 = arith.constant 4 : i32
                %1 = arith.muli %0, %c4_i32 : i32
                return %1 : i32
              }
            }
        "#]],
    );
}

#[test]
fn the_order_decides_which_op_comes_first() {
    for (order, wanted) in [(Order::TopDown, "func.func"), (Order::BottomUp, "func.return")] {
        let (mut ir, module) = parse(TIMES_EIGHT);
        let seen = RefCell::new(Vec::new());
        let patterns = Patterns::new().on_any(|b, op| {
            seen.borrow_mut().push(op.name(b).to_owned());
            false
        });
        let mut options = GreedyOptions::default();
        options.order = order;
        patterns::apply_with(&mut ir, module, &patterns, options);
        assert_eq!(seen.borrow()[usize::from(order == Order::BottomUp)], wanted);
    }
}

#[test]
fn limits_are_kept() {
    let (mut ir, module) = parse(TIMES_EIGHT);
    let mut options = GreedyOptions::default();
    (options.max_iterations, options.max_rewrites) = (Some(2), Some(1));
    let rewritten = patterns::apply_with(&mut ir, module, &Patterns::new().on(halve), options);
    assert!(rewritten.has_changed && !rewritten.has_converged);
    assert_eq!(module.walk_of::<arith::AddIOp>(&ir).count(), 2);
}

#[test]
fn the_checking_mode_blames_the_pattern() {
    let blame = |patterns: Patterns<'_>| {
        let (mut ir, module) = parse(TIMES_EIGHT);
        let mut options = GreedyOptions::default();
        options.fold = false;
        // Without checks, each of these still ends.
        patterns::apply_with(&mut ir.clone(), module, &patterns, options);
        let error = patterns::apply_checked(&mut ir, module, &patterns, options).err()?;
        assert_eq!(
            (error.position().unwrap().1, error.notes()[0].position().unwrap().0),
            (4, file!())
        );
        Some(error.message().strip_prefix("a pattern on 'arith.muli' ").unwrap().to_owned())
    };
    let swapping = |answer| {
        Patterns::new().on(move |b, mul| {
            swap(b, mul);
            answer
        })
    };
    assert_eq!(blame(swapping(false)).unwrap(), "changed the IR, but said that it did not");
    assert!(blame(swapping(true)).unwrap().starts_with("never settles"));
    let boast = Patterns::new().on(|_, _: arith::MulIOp| true);
    assert_eq!(blame(boast).unwrap(), "said that it changed the IR, but did not");
    assert_eq!(blame(Patterns::new().on(halve)), None);
}

#[test]
fn nothing_outside_the_root_is_touched() {
    let input = "
    func.func @f(%c: i1) -> i32 {
      %dead = arith.constant 9 : i32
      %one = arith.constant 1 : i32
      %r = scf.if %c -> i32 {
        %two = arith.addi %one, %one : i32
        scf.yield %two : i32
      } else {
        %zero = arith.subi %one, %one : i32
        scf.yield %zero : i32
      }
      return %r : i32
    }";
    let inside_the_if = |ir: &mut Ir, module: ModuleOp| {
        let root = module.walk_of::<scf::IfOp>(ir).next().unwrap();
        canonicalize::run(ir, root)
    };
    check(
        input,
        inside_the_if,
        expect![[r#"
            module {
              func.func @f(%arg0: i1) -> i32 {
                %c9_i32 = arith.constant 9 : i32
                %c1_i32 = arith.constant 1 : i32
                %0 = scf.if %arg0 -> (i32) {
                  %c2_i32 = arith.constant 2 : i32
                  scf.yield %c2_i32 : i32
                } else {
                  %c0_i32 = arith.constant 0 : i32
                  scf.yield %c0_i32 : i32
                }
                return %0 : i32
              }
            }
        "#]],
    );
}

#[test]
fn constants_are_shared_within_a_function_or_an_unknown_op() {
    let input = r#"
    func.func @f(%c: i1, %a: i32) {
      scf.if %c {
        %x = arith.constant 5 : i32
        %sum = arith.addi %x, %a : i32
        "t.use"(%sum) : (i32) -> ()
      }
      %y = arith.constant 5 : i32
      "t.box"(%y) ({
        "t.first"() : () -> ()
        %z = arith.constant 5 : i32
        "t.use"(%z) : (i32) -> ()
      }) : (i32) -> ()
      return
    }"#;
    check(
        input,
        canonicalize::run,
        expect![[r#"
        module {
          func.func @f(%arg0: i1, %arg1: i32) {
            %c5_i32 = arith.constant 5 : i32
            scf.if %arg0 {
              %0 = arith.addi %arg1, %c5_i32 : i32
              "t.use"(%0) : (i32) -> ()
            }
            "t.box"(%c5_i32) ({
              %c5_i32_0 = arith.constant 5 : i32
              "t.first"() : () -> ()
              "t.use"(%c5_i32_0) : (i32) -> ()
            }) : (i32) -> ()
            return
          }
        }
    "#]],
    );
    let (mut ir, module) = parse(input);
    assert!(canonicalize::run(&mut ir, module) && !canonicalize::run(&mut ir, module));
}

#[test]
fn a_shared_constant_comes_before_an_op_put_at_the_very_start() {
    let (mut ir, module) = parse(TIMES_EIGHT);
    let eight_again = Patterns::new().on(|b, ret: func::ReturnOp| {
        let Some(mul) = ret.operand_at(b, 0).defined_by::<arith::MulIOp>(b) else { return false };
        b.set_insertion_point_to_start(ret.parent_block(b).unwrap());
        let eight = b.create::<arith::ConstantOp>(b.here(), 8.to_attr(b)).result(b);
        let difference = b.create::<arith::SubIOp>(b.here(), (eight, mul.lhs(b))).result(b);
        b.set_operand(ret, 0, difference);
        true
    });
    patterns::apply(&mut ir, module, &eight_again);
    assert_eq!(checked_text(&ir, module).matches("arith.constant").count(), 1);
}

#[test]
fn unreachable_cycles_and_dead_arguments_go() {
    let input = r#"
    func.func @f(%a: i32) {
      cf.br ^loop(%a : i32)
    ^loop(%dead: i32):
      %next = arith.addi %dead, %a : i32
      %more = "t.more"() : () -> i1
      cf.cond_br %more, ^loop(%next : i32), ^exit
    ^lost:
      %self = arith.addi %self, %a : i32
      cf.cond_br %more, ^lost, ^loop(%self : i32)
    ^exit:
      return
    }"#;
    check(
        input,
        canonicalize::run,
        expect![[r#"
        module {
          func.func @f(%arg0: i32) {
            cf.br ^bb1
          ^bb1:  // 2 preds: ^bb0, ^bb1
            %0 = "t.more"() : () -> i1
            cf.cond_br %0, ^bb1, ^bb2
          ^bb2:  // pred: ^bb1
            return
          }
        }
    "#]],
    );
}

#[test]
fn only_truly_identical_blocks_merge() {
    let input = r#"
    func.func @f(%a: i32, %b: i32) -> i32 {
      cf.switch %a : i32, [default: ^one(%a : i32), 0: ^same(%b : i32), 1: ^other(%a : i32), 2: ^odd, 3: ^odd2]
    ^one(%x: i32):
      %p = arith.subi %x, %a : i32
      return %p : i32
    ^same(%y: i32):
      %q = arith.subi %y, %a : i32
      return %q : i32
    ^other(%z: i32):
      %r = arith.subi %a, %z : i32
      return %r : i32
    ^odd:
      "t.op"() : () -> ()
      return %a : i32
    ^odd2:
      "t.op"() : () -> ()
      return %a : i32
    }"#;
    check(
        input,
        simplify::merge_identical_blocks,
        expect![[r#"
        module {
          func.func @f(%arg0: i32, %arg1: i32) -> i32 {
            cf.switch %arg0 : i32, [
              default: ^bb1(%arg0 : i32),
              0: ^bb1(%arg1 : i32),
              1: ^bb2(%arg0 : i32),
              2: ^bb3,
              3: ^bb4
            ]
          ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb0
            %1 = arith.subi %0, %arg0 : i32
            return %1 : i32
          ^bb2(%2: i32):  // pred: ^bb0
            %3 = arith.subi %arg0, %2 : i32
            return %3 : i32
          ^bb3:  // pred: ^bb0
            "t.op"() : () -> ()
            return %arg0 : i32
          ^bb4:  // pred: ^bb0
            "t.op"() : () -> ()
            return %arg0 : i32
          }
        }
    "#]],
    );
}

#[test]
fn an_argument_that_always_gets_one_value_becomes_that_value() {
    check(
        r#"
func.func @f(%c: i1, %a: i32, %b: i32) -> (i32, i32, i32) {
  cf.cond_br %c, ^loop(%a, %a : i32, i32), ^loop(%a, %b : i32, i32)
^exit(%last: i32):
  "t.jump"(%last)[^unknown] : (i32) -> ()
^loop(%same: i32, %varies: i32):
  cf.cond_br %c, ^loop(%same, %varies : i32, i32), ^exit(%same : i32)
^unknown(%opaque: i32):
  return %last, %varies, %opaque : i32, i32, i32
}"#,
        |ir, module| simplify::run(ir, module, simplify::Simplification::Normal),
        expect![[r#"
            module {
              func.func @f(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32, i32) {
                cf.cond_br %arg0, ^bb2(%arg1 : i32), ^bb2(%arg2 : i32)
              ^bb1:  // pred: ^bb2
                "t.jump"(%arg1)[^bb3] : (i32) -> ()
              ^bb2(%0: i32):  // 3 preds: ^bb0, ^bb0, ^bb2
                cf.cond_br %arg0, ^bb2(%0 : i32), ^bb1
              ^bb3(%1: i32):  // pred: ^bb1
                return %arg1, %0, %1 : i32, i32, i32
              }
            }
        "#]],
    );
}
