//! The patterns of branches on long chains, cycles and wide switches.

use expect_test::expect;

use super::canonicalize;
use crate::support::{check, parse};

#[test]
fn a_case_edge_decides_a_switch_on_the_same_flag() {
    // The values take one byte, less than one, and several; some read differently with a sign.
    for (ty, first, second) in [("i1", 0, 1), ("i7", 3, 127), ("ui8", 3, 200), ("i72", 3, -5)] {
        let (mut ir, module) = parse(&format!(
            r#"func.func @f(%x: {ty}) {{
                 cf.switch %x : {ty}, [default: ^end, {first}: ^other, {second}: ^again]
               ^again:
                 "t.effect"() : () -> ()
                 cf.switch %x : {ty}, [default: ^wrong, {first}: ^wrong, {second}: ^end]
               ^wrong:
                 "t.wrong"() : () -> ()
                 return
               ^other:
                 "t.other"() : () -> ()
                 return
               ^end:
                 return
               }}"#
        ));
        canonicalize(&mut ir, module);
        assert!(module.walk(&ir).all(|op| op.name(&ir) != "t.wrong"), "{ty}");
    }
}

#[test]
fn a_default_edge_excludes_cases_along_a_chain_of_switches() {
    check(
        r#"func.func @f(%x: i8) {
             cf.switch %x : i8, [default: ^first, 1: ^hit, 2: ^hit]
           ^first:
             "t.first"() : () -> ()
             cf.switch %x : i8, [default: ^between, 1: ^hit]
           ^between:
             "t.between"() : () -> ()
             cf.br ^second
           ^second:
             cf.switch %x : i8, [default: ^shared, 2: ^hit, 3: ^hit]
           ^hit:
             "t.hit"() : () -> ()
             cf.br ^shared
           ^shared:
             cf.switch %x : i8, [default: ^end, 1: ^hit]
           ^end:
             return
           }"#,
        canonicalize,
        expect![[r#"
            module {
              func.func @f(%arg0: i8) {
                cf.switch %arg0 : i8, [
                  default: ^bb1,
                  1: ^bb2,
                  2: ^bb2
                ]
              ^bb1:  // pred: ^bb0
                "t.first"() : () -> ()
                "t.between"() : () -> ()
                cf.switch %arg0 : i8, [
                  default: ^bb3,
                  3: ^bb2
                ]
              ^bb2:  // 4 preds: ^bb0, ^bb0, ^bb1, ^bb3
                "t.hit"() : () -> ()
                cf.br ^bb3
              ^bb3:  // 2 preds: ^bb1, ^bb2
                cf.switch %arg0 : i8, [
                  default: ^bb4,
                  1: ^bb2
                ]
              ^bb4:  // pred: ^bb3
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_cycle_of_empty_blocks_becomes_a_self_loop() {
    check(
        r#"func.func @f(%x: i8) {
             cf.switch %x : i8, [default: ^end, 0: ^a(%x : i8), 1: ^b, 2: ^c(%x : i8)]
           ^a(%unused: i8):
             cf.br ^b
           ^b:
             cf.br ^c(%x : i8)
           ^c(%passed: i8):
             cf.br ^a(%passed : i8)
           ^end:
             return
           }"#,
        canonicalize,
        expect![[r#"
            module {
              func.func @f(%arg0: i8) {
                cf.switch %arg0 : i8, [
                  default: ^bb2,
                  0: ^bb1,
                  1: ^bb1,
                  2: ^bb1
                ]
              ^bb1:  // 4 preds: ^bb0, ^bb0, ^bb0, ^bb1
                cf.br ^bb1
              ^bb2:  // pred: ^bb0
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_chain_that_is_laid_out_backward_takes_a_linear_number_of_edits() {
    let edits = |length: usize| {
        let mut text = String::from("func.func @f(%c: i1) {\n cf.br ^b0\n");
        for index in (0..length).rev() {
            let next = index + 1;
            text +=
                &format!("^b{index}: \"t.effect\"() : () -> ()  cf.cond_br %c, ^b{next}, ^end\n");
        }
        text += &format!("^b{length}: return\n^end: return\n}}");

        let (mut ir, module) = parse(&text);
        let mut cursor = ir.record_edits();
        canonicalize(&mut ir, module);
        std::iter::from_fn(|| ir.next_edit(&mut cursor)).count()
    };
    assert!(edits(200) < 3 * edits(100));
}
