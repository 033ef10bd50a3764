//! Lowering structured control flow to branches.

use expect_test::{Expect, expect};
use regionir::dialects::{self, scf_to_cf};
use regionir::transforms::{canonicalize, sccp};
use regionir::{Context, Dominance, Ir};

use crate::support::{check, checked_text, parse};

#[track_caller]
fn lower(body: &str, expected: Expect) {
    let input =
        format!("func.func @f(%n: index, %c: i1) -> index {{\n{body}\nreturn %r : index\n}}");
    check(&input, |ir, module| assert!(scf_to_cf::run(ir, module).unwrap()), expected);
}

#[test]
fn a_loop_with_an_if_in_it() {
    lower(
        "%r = scf.for unsigned %i = %n to %n step %n iter_args(%s = %n) -> index {
           scf.if %c { cf.assert %c, \"x\" }
           %t = scf.if %c -> index { scf.yield %i : index } else { scf.yield %s : index }
           scf.yield %t : index
         }",
        expect![[r#"
            module {
              func.func @f(%arg0: index, %arg1: i1) -> index {
                cf.br ^bb1(%arg0, %arg0 : index, index)
              ^bb1(%0: index, %1: index):  // 2 preds: ^bb0, ^bb7
                %2 = arith.cmpi ult, %0, %arg0 : index
                cf.cond_br %2, ^bb2, ^bb8
              ^bb2:  // pred: ^bb1
                cf.cond_br %arg1, ^bb3, ^bb4
              ^bb3:  // pred: ^bb2
                cf.assert %arg1, "x"
                cf.br ^bb4
              ^bb4:  // 2 preds: ^bb2, ^bb3
                cf.cond_br %arg1, ^bb5, ^bb6
              ^bb5:  // pred: ^bb4
                cf.br ^bb7(%0 : index)
              ^bb6:  // pred: ^bb4
                cf.br ^bb7(%1 : index)
              ^bb7(%3: index):  // 2 preds: ^bb5, ^bb6
                %4 = arith.addi %0, %arg0 : index
                cf.br ^bb1(%4, %3 : index, index)
              ^bb8:  // pred: ^bb1
                return %1 : index
              }
            }
        "#]],
    );
}

#[test]
fn a_while_needs_no_block_for_a_body_that_only_forwards() {
    lower(
        "%p:2 = scf.while (%a = %n, %b = %n) : (index, index) -> (index, index) {
           scf.condition(%c) %a, %b : index, index
         } do { ^bb0(%a: index, %b: index): scf.yield %b, %a : index, index }
         %r = scf.while (%a = %p#1) : (index) -> index {
           %twice = arith.addi %a, %a : index
           scf.condition(%c) %twice : index
         } do { ^bb0(%a: index): scf.yield %a : index }",
        expect![[r#"
            module {
              func.func @f(%arg0: index, %arg1: i1) -> index {
                cf.br ^bb1(%arg0, %arg0 : index, index)
              ^bb1(%0: index, %1: index):  // 2 preds: ^bb0, ^bb2
                cf.cond_br %arg1, ^bb2(%0, %1 : index, index), ^bb3
              ^bb2(%2: index, %3: index):  // pred: ^bb1
                cf.br ^bb1(%3, %2 : index, index)
              ^bb3:  // pred: ^bb1
                cf.br ^bb4(%1 : index)
              ^bb4(%4: index):  // 2 preds: ^bb3, ^bb4
                %5 = arith.addi %4, %4 : index
                cf.cond_br %arg1, ^bb4(%5 : index), ^bb5
              ^bb5:  // pred: ^bb4
                return %5 : index
              }
            }
        "#]],
    );
}

#[test]
fn a_switch_compares_all_the_bits_of_its_index() {
    lower(
        "%r = scf.index_switch %n -> index
         case 4294967296 { scf.yield %n : index }
         default {
           %e = scf.execute_region -> index {
             cf.br ^next
           ^next:
             scf.yield %n : index
           }
           scf.yield %e : index
         }",
        expect![[r#"
            module {
              func.func @f(%arg0: index, %arg1: i1) -> index {
                %0 = arith.index_cast %arg0 : index to i64
                cf.switch %0 : i64, [
                  default: ^bb1,
                  4294967296: ^bb5
                ]
              ^bb1:  // pred: ^bb0
                cf.br ^bb2
              ^bb2:  // pred: ^bb1
                cf.br ^bb3
              ^bb3:  // pred: ^bb2
                cf.br ^bb4(%arg0 : index)
              ^bb4(%1: index):  // pred: ^bb3
                cf.br ^bb6(%1 : index)
              ^bb5:  // pred: ^bb0
                cf.br ^bb6(%arg0 : index)
              ^bb6(%2: index):  // 2 preds: ^bb4, ^bb5
                return %2 : index
              }
            }
        "#]],
    );
}

#[test]
fn parallel_loops_become_sequential() {
    lower(
        "scf.forall (%i) in (4) { cf.assert %c, \"x\" }
         %r = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%n) -> index {
           scf.reduce(%j : index) {
           ^bb0(%total: index, %term: index):
             %difference = arith.subi %total, %term : index
             scf.reduce.return %difference : index
           }
         }",
        expect![[r#"
            module {
              func.func @f(%arg0: index, %arg1: i1) -> index {
                %c0 = arith.constant 0 : index
                %c4 = arith.constant 4 : index
                %c1 = arith.constant 1 : index
                cf.br ^bb1(%c0 : index)
              ^bb1(%0: index):  // 2 preds: ^bb0, ^bb1
                cf.assert %arg1, "x"
                %1 = arith.addi %0, %c1 : index
                %2 = arith.cmpi slt, %1, %c4 : index
                cf.cond_br %2, ^bb1(%1 : index), ^bb2
              ^bb2:  // pred: ^bb1
                cf.br ^bb3(%arg0, %arg0 : index, index)
              ^bb3(%3: index, %4: index):  // 2 preds: ^bb2, ^bb7
                %5 = arith.cmpi slt, %3, %arg0 : index
                cf.cond_br %5, ^bb4, ^bb8
              ^bb4:  // pred: ^bb3
                cf.br ^bb5(%arg0, %4 : index, index)
              ^bb5(%6: index, %7: index):  // 2 preds: ^bb4, ^bb6
                %8 = arith.cmpi slt, %6, %arg0 : index
                cf.cond_br %8, ^bb6, ^bb7
              ^bb6:  // pred: ^bb5
                %9 = arith.subi %7, %6 : index
                %10 = arith.addi %6, %arg0 : index
                cf.br ^bb5(%10, %9 : index, index)
              ^bb7:  // pred: ^bb5
                %11 = arith.addi %3, %arg0 : index
                cf.br ^bb3(%11, %7 : index, index)
              ^bb8:  // pred: ^bb3
                return %4 : index
              }
            }
        "#]],
    );
}

#[test]
fn what_cannot_be_lowered_is_an_error_before_any_change() {
    let fine = "func.func @fine(%c: i1) { scf.if %c {}\n return }\n";
    let shared = "func.func @f(%t: tensor<4xf32>) {
        %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> { scf.forall.in_parallel {} }
        return
    }";
    for (text, reason) in [
        ("%c = arith.constant true\nscf.if %c {}", "must stay one block"),
        (shared, "shared outputs"),
    ] {
        let (mut ir, module) = parse(&format!("{fine}{text}"));
        let revision = ir.revision();
        assert!(scf_to_cf::run(&mut ir, module).unwrap_err().message().contains(reason));
        assert_eq!(ir.revision(), revision);
    }
}

#[test]
fn the_edits_are_linear_in_both_length_and_depth() {
    let edits = |count: usize| {
        let row = "scf.if %c {}\n".repeat(count);
        let open = "scf.if %c {\n".repeat(count);
        let close = "}\n".repeat(count);
        let (mut ir, module) =
            parse(&format!("func.func @f(%c: i1) {{\n{row}{open}{close}return\n}}"));
        let revision = ir.revision();
        scf_to_cf::run(&mut ir, module).unwrap();
        assert!(!checked_text(&ir, module).contains("scf."));
        ir.revision() - revision
    };
    assert!(edits(400) <= 11 * edits(40));
}

#[test]
fn a_parallel_loop_that_lacks_a_bound_is_kept_but_not_lowered() {
    let (mut ir, module) = parse(
        r#"func.func @f(%n: index) {
          "scf.parallel"(%n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 0>}> ({
          ^bb0(%i: index):
            "t.work"(%i) : (index) -> ()
            scf.reduce
          }) : (index, index) -> ()
          return
        }"#,
    );
    assert!(!canonicalize::run(&mut ir, module));
    assert!(checked_text(&ir, module).contains("\n    \"scf.parallel\"(%arg0, %arg0)"));
    let error = scf_to_cf::run(&mut ir, module).unwrap_err();
    assert!(error.message().ends_with("without two bounds for each step"), "{error}");
}

#[test]
fn a_loop_annotation_moves_to_the_back_edge_and_stays_there() {
    let work = r#""t.work"() : () -> ()"#;
    let note = "{llvm.loop_annotation = #llvm.note<1>, t.other}";
    for op in [
        format!("scf.for %i = %n to %m step %n {{ {work} }} {note}"),
        format!("scf.for %i = %n to %m step %n {{ scf.if %c {{ {work} }} }} {note}"),
        format!("scf.parallel (%i) = (%n) to (%m) step (%n) {{ {work} }} {note}"),
        format!("scf.forall (%i) in (%n) {{ {work} }} {note}"),
        format!(
            "scf.while : () -> () {{ scf.condition(%c) }} do {{ {work} scf.yield }} attributes {note}"
        ),
        format!(
            "scf.while : () -> () {{ {work} scf.condition(%c) }} do {{ scf.yield }} attributes {note}"
        ),
        format!(
            "scf.while : () -> () {{ scf.condition(%c) }} do {{ scf.if %d {{ {work} }} scf.yield }} attributes {note}"
        ),
    ] {
        let text = format!("func.func @f(%n: index, %m: index, %c: i1, %d: i1) {{ {op} return }}");
        let (mut ir, module) = parse(&text);
        scf_to_cf::run(&mut ir, module).unwrap();
        for _ in 0..2 {
            let annotated: Vec<_> = module
                .walk(&ir)
                .filter(|op| op.attr(&ir, "llvm.loop_annotation").is_some())
                .collect();
            let [branch] = annotated[..] else { panic!("{}", module.display(&ir)) };
            let latch = branch.parent_block(&ir).unwrap();
            let header = branch.successor_at(&ir, 0);
            assert!(Dominance::new().block_dominates(&ir, header, latch), "{op}");
            assert_eq!(branch.attr(&ir, "t.other"), None);
            canonicalize::run(&mut ir, module);
        }
    }
}

#[test]
fn a_parallel_loop_that_has_no_iterations_or_is_undefined_is_erased() {
    for op in [
        "scf.parallel (%i) = (%n) to (%n) step (%m)",
        "scf.forall (%i) = (%n) to (%n) step (%m)",
        "%zero = arith.subi %n, %n : index  scf.parallel (%i) = (%n) to (%m) step (%zero)",
    ] {
        let text = format!(
            r#"func.func @f(%n: index, %m: index) {{ {op} {{ "t.work"() : () -> () }} return }}"#
        );
        let (mut ir, module) = parse(&text);
        sccp::run(&mut ir, module);
        module.verify(&ir).unwrap();
        canonicalize::run(&mut ir, module);
        assert_eq!(module.walk(&ir).count(), 3, "{op}");
    }
}

#[test]
fn scf_text_is_accepted_and_refused_as_by_mlir() {
    let is_accepted = |op: &str| {
        let mut ir = Ir::new(&Context::new(dialects::standard()));
        ir.parse(format!("func.func @f(%n: index) {{ {op} return }}")).is_ok()
    };
    for op in [
        "scf.index_switch %n case 1 { scf.yield } default {}",
        "scf.index_switch %n case true { scf.yield } default {}",
        "scf.forall (%i) in (4) {} {mapping = [#gpu.thread<x>, #gpu.mask<3>]}",
        "scf.index_switch %n default { ^bb0(%x: i8): scf.yield }",
        "scf.forall (%i, %j) in ([4], [%n]) shared_outs() {}",
    ] {
        assert!(is_accepted(op), "{op}");
    }
    for op in [
        "scf.index_switch %n case 1 {} default {}",
        "scf.forall (%i) in (4) {} {mapping = [#gpu.thread<x>, #gpu.thread<y>]}",
        "scf.forall (%i) in (4) {} {mapping = [#arith.overflow<nsw>]}",
        r#"scf.index_switch %n case 1 { "t.work"() : () -> () } default {}"#,
        "scf.forall (%i) in (%n) { scf.forall.in_parallel { %x = arith.constant true } }",
        r#"scf.for %i loc("here") = %n to %n step %n {}"#,
    ] {
        assert!(!is_accepted(op), "{op}");
    }
}

#[test]
fn a_loop_that_is_known_to_run_is_tested_at_its_end() {
    check(
        "func.func @f(%x: i32) -> i32 {
          %one = arith.constant 1 : i8
          %many = arith.constant 200 : i8
          %r = scf.for unsigned %i = %one to %many step %one iter_args(%p = %x) -> i32 : i8 {
            %next = arith.muli %p, %x : i32
            scf.yield %next : i32
          } {llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
          return %r : i32
        }",
        |ir, module| scf_to_cf::run(ir, module).unwrap(),
        expect![[r#"
            module {
              func.func @f(%arg0: i32) -> i32 {
                %c1_i8 = arith.constant 1 : i8
                %c-56_i8 = arith.constant -56 : i8
                cf.br ^bb1(%c1_i8, %arg0 : i8, i32)
              ^bb1(%0: i8, %1: i32):  // 2 preds: ^bb0, ^bb1
                %2 = arith.muli %1, %arg0 : i32
                %3 = arith.addi %0, %c1_i8 : i8
                %4 = arith.cmpi ult, %3, %c-56_i8 : i8
                cf.cond_br %4, ^bb1(%3, %2 : i8, i32), ^bb2(%2 : i32) {llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
              ^bb2(%5: i32):  // pred: ^bb1
                return %5 : i32
              }
            }
        "#]],
    );
}
