//! Changing a function and its calls one at a time.

use expect_test::expect;
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::signature;

use crate::support::{check, checked_text, parse};

const TEXT: &str = r#"
func.func @main(%x: i32, %wide: i64) -> i32 {
  %r:2 = call @pair(%x, %x) {arg_attrs = [{t.gone}, {t.kept}]} : (i32, i32) -> (i32, i32)
  return %r#1 : i32
}
func.func @pair(%a: i32 {t.gone}, %b: i32 {t.kept}) -> (i32, i32 {t.kept}) {
  cf.switch %b : i32, [default: ^one, 0: ^other]
^one:
  return %a, %b : i32, i32
^other:
  return %b, %b : i32, i32
}"#;

fn call_and_callee(ir: &Ir, module: ModuleOp) -> (Op, Op) {
    (*module.walk_of::<func::CallOp>(ir).next().unwrap(), module.body(ir).last_op(ir).unwrap())
}

#[test]
fn attributes_follow_their_inputs_and_results() {
    let edit = |ir: &mut Ir, module| {
        let (call, callee) = call_and_callee(ir, module);
        let wide = call.parent_block(ir).unwrap().argument_at(ir, 1);
        let types = [wide.ty(ir)];
        signature::remove(ir, callee, &[0], &[0]).unwrap();
        let added = signature::add_inputs(ir, callee, &types);
        signature::add_results(ir, callee, &added);
        signature::remove_at_call(ir, call, &[0], &[0]).unwrap();
        let results = signature::add_at_call(ir, call, &[wide], &types);
        assert_eq!(results, [call.result_at(ir, 1)]);
    };
    check(
        TEXT,
        edit,
        expect![[r#"
        module {
          func.func @main(%arg0: i32, %arg1: i64) -> i32 {
            %0:2 = call @pair(%arg0, %arg1) {arg_attrs = [{t.kept}, {}]} : (i32, i64) -> (i32, i64)
            return %0#0 : i32
          }
          func.func @pair(%arg0: i32 {t.kept}, %arg1: i64) -> (i32 {t.kept}, i64) {
            cf.switch %arg0 : i32, [
              default: ^bb1,
              0: ^bb2
            ]
          ^bb1:  // pred: ^bb0
            return %arg0, %arg1 : i32, i64
          ^bb2:  // pred: ^bb0
            return %arg0, %arg1 : i32, i64
          }
        }
    "#]],
    );
}

#[test]
fn what_is_used_or_missing_is_not_removed() {
    let (mut ir, module) = parse(TEXT);
    let (call, callee) = call_and_callee(&ir, module);
    let before = checked_text(&ir, module);
    for (inputs, results) in [(&[0][..], &[1][..]), (&[2], &[]), (&[], &[2])] {
        signature::remove(&mut ir, callee, inputs, results).unwrap_err();
        signature::remove_at_call(&mut ir, call, inputs, results).unwrap_err();
    }
    assert_eq!(checked_text(&ir, module), before);
}
