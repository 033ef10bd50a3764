//! No pass makes a program branch on poison that did not.

use regionir::dialects::scf;
use regionir::prelude::*;
use regionir::transforms::{canonicalize, hoist};

use crate::support::{checked_text, parse};

/// A function in which `%safe` is never poison, and `%shifted` and the arguments may be.
fn parse_body(body: &str) -> (Ir, ModuleOp) {
    parse(&format!(
        "func.func @f(%c: i1, %d: i1, %n: index) {{
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %four = arith.constant 4 : index
           scf.for %outer = %zero to %n step %one {{
             %half = arith.shrui %outer, %one : index
             %safe = arith.cmpi ult, %half, %four : index
             %bit = arith.shli %one, %outer : index
             %shifted = arith.cmpi ult, %bit, %four : index
             %sum = arith.addi %outer, %one overflow<nsw> : index
             %flagged = arith.cmpi ult, %sum, %four : index
             %safe_result, %risky_result = scf.if %c -> (i1, i1) {{
               scf.yield %safe, %safe : i1, i1
             }} else {{
               scf.yield %safe, %shifted : i1, i1
             }}
             {body}
           }}
           return
         }}"
    ))
}

const EFFECT: &str = r#""t.effect"() : () -> ()"#;

/// Whether `op` leaves a loop up to `bound`, in which it follows `earlier`.
fn is_hoisted(bound: &str, earlier: &str, op: &str) -> bool {
    let body = format!("scf.for %i = %zero to {bound} step %one {{ {earlier} {op} {{moved}} }}");
    let (mut ir, module) = parse_body(&body);
    let op = module.walk(&ir).find(|op| op.attr(&ir, "moved").is_some()).unwrap();
    let parent = op.parent_op(&ir);
    hoist::invariant_ops(&mut ir, module);
    checked_text(&ir, module);
    op.parent_op(&ir) != parent
}

#[test]
fn a_branch_on_what_may_be_poison_leaves_only_a_loop_that_runs_it() {
    for op in [
        "scf.if %c {}",
        "scf.if %shifted {}",
        "scf.if %flagged {}",
        "scf.if %risky_result {}",
        "scf.if %safe { scf.if %c {} }",
        "scf.for %j = %zero to %bit step %one {}",
        "scf.for %j = %bit to %four step %one {}",
    ] {
        assert!(!is_hoisted("%n", "", op), "{op}");
        assert!(!is_hoisted("%four", r#"cf.assert %d, "it may stop here""#, op), "{op}");
        assert!(is_hoisted("%four", "", op), "{op}");
    }
}

#[test]
fn a_branch_on_what_cannot_be_poison_leaves_any_loop() {
    for op in [
        "scf.if %safe {}",
        "scf.if %safe_result {}",
        "scf.for %j = %zero to %half step %one {}",
        // The outermost loop would be undefined if its bound were poison.
        "scf.for %j = %zero to %n step %one {}",
    ] {
        assert!(is_hoisted("%n", EFFECT, op), "{op}");
    }
}

#[test]
fn a_branch_stops_at_the_first_loop_that_may_not_run_it() {
    let (mut ir, module) = parse_body("scf.for %i = %zero to %four step %one { scf.if %c {} }");
    let outer = module.walk_of::<scf::ForOp>(&ir).next().unwrap();
    hoist::invariant_ops(&mut ir, module);
    let if_op = module.walk_of::<scf::IfOp>(&ir).last().unwrap();
    assert_eq!(if_op.parent_op(&ir), Some(*outer));
}

#[test]
fn combined_conditions_keep_the_second_guarded() {
    for (second, combined_by) in
        [("%d", "arith.select"), ("%shifted", "arith.select"), ("%safe", "arith.andi")]
    {
        let (mut ir, module) =
            parse_body(&format!("scf.if %c {{ scf.if {second} {{ {EFFECT} }} }}"));
        canonicalize::run(&mut ir, module);
        let [if_op] = module.walk_of::<scf::IfOp>(&ir).collect::<Vec<_>>()[..] else {
            panic!("{}", module.display(&ir));
        };
        assert_eq!(if_op.condition(&ir).defining_op(&ir).unwrap().name(&ir), combined_by);
    }
}

#[test]
fn parallel_loops_are_merged_only_if_that_reads_no_new_bound() {
    for (outer, inner, step, left) in [
        ("%n", "%bit", "%one", 2),
        ("%n", "%half", "%half", 2),
        ("%n", "%half", "%one", 1),
        ("%n", "%n", "%one", 1),
        ("%four", "%bit", "%n", 1),
    ] {
        let (mut ir, module) = parse_body(&format!(
            "scf.parallel (%i) = (%zero) to ({outer}) step (%one) {{
               scf.parallel (%j) = (%zero) to ({inner}) step ({step}) {{ {EFFECT} }}
             }}"
        ));
        canonicalize::run(&mut ir, module);
        assert_eq!(module.walk_of::<scf::ParallelOp>(&ir).count(), left, "{outer} {inner} {step}");
    }
}

#[test]
fn a_branch_is_no_proof_that_its_own_condition_is_defined() {
    let region = "scf.for %k = %zero to %four step %one iter_args(%count = %bit) -> index {
                    scf.for %j = %zero to %count step %one {}
                    scf.yield %count : index
                  }";
    assert!(!is_hoisted("%n", "", region));
}

#[test]
fn an_argument_is_defined_if_its_block_is_certain_to_branch_on_it() {
    for (earlier, is_certain) in [
        ("scf.if %c {}", true),
        ("scf.if %d { %square = arith.muli %n, %n : index }  scf.if %c {}", true),
        ("scf.if %d { scf.if %c {} }", false),
        ("%either = arith.select %d, %c, %d : i1  scf.if %either {}", false),
        (r#"scf.if %d { cf.assert %d, "it may stop here" }  scf.if %c {}"#, false),
        ("scf.while : () -> () { scf.condition(%d) } do { scf.yield }  scf.if %c {}", false),
    ] {
        let (ir, module) = parse(&format!(
            "func.func @f(%c: i1, %d: i1, %n: index) {{
               {earlier}
               scf.for %i = %n to %n step %n {{ scf.if %c {{}} }}
               return
             }}"
        ));
        let if_op = module.walk_of::<scf::IfOp>(&ir).last().unwrap();
        assert_eq!(if_op.is_speculatable(&ir), is_certain, "{earlier}");
    }
}
