//! `tfl-reduce-while`.

use expect_test::expect;

use crate::support::{check, parse};

#[test]
fn only_a_pure_loop_that_captures_nothing_is_reduced() {
    let input = r#"
func.func @f(%a: !T) -> !T {
  %r:3 = "tfl.while"(%a, %a, %a) ({
  ^bb0(%x: !T, %y: !T, %z: !T):
    %more = tfl.less(%x, %x) : (!T, !T) -> tensor<i1>
    "tfl.yield"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%x: !T, %y: !T, %z: !T):
    %next = "tfl.abs"(%x) : (!T) -> !T
    %dead = tfl.pow %y, %x : !T
    %more = tfl.pow %next, %z : !T
    "tfl.yield"(%more, %dead, %z) : (!T, !T, !T) -> ()
  }) : (!T, !T, !T) -> (!T, !T, !T)
  return %r#0 : !T
}"#;
    for obstacle in ["tfl.pow %y, %a : !T", r#""tf.MadeUp"() : () -> !T"#] {
        let (mut ir, module) = parse(&input.replace("tfl.pow %y, %x : !T", obstacle)).unwrap();
        let before = module.display(&ir).to_string();
        assert!(!regionir_tensorflow::passes::reduce_while(&mut ir, module));
        assert_eq!(module.display(&ir).to_string(), before);
    }
    check(
        "func.func(tfl-reduce-while)",
        input,
        expect![[r#"
            module {
              func.func @f(%arg0: !T) -> !T {
                %0:2 = "tfl.while"(%arg0, %arg0) ({
                ^bb0(%arg1: !T, %arg2: !T):
                  %1 = tfl.less(%arg1, %arg1) : (!T, !T) -> tensor<i1>
                  "tfl.yield"(%1) : (tensor<i1>) -> ()
                }, {
                ^bb0(%arg1: !T, %arg2: !T):
                  %1 = "tfl.abs"(%arg1) : (!T) -> !T
                  %2 = tfl.pow %1, %arg2 : !T
                  "tfl.yield"(%2, %arg2) : (!T, !T) -> ()
                }) : (!T, !T) -> (!T, !T)
                return %0#0 : !T
              }
            }
        "#]],
    );
}
