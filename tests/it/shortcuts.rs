//! What is done for speed changes no result: wide or long shapes.

use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir::transforms::patterns::{self, GreedyOptions};

use crate::support::{checked_text, parse};

#[test]
fn sharing_constants_calls_for_no_further_round() {
    let (mut ir, module) = parse(
        r#"%a = arith.constant 1 : i8  %b = arith.constant 1 : i8  "t.use"(%a, %b) : (i8, i8) -> ()"#,
    );
    let mut options = GreedyOptions::default();
    options.max_iterations = Some(1);
    let rewritten = patterns::apply_with(&mut ir, module, &Patterns::canonical(), options);
    assert!(rewritten.has_changed && rewritten.has_converged);
    assert_eq!(module.body(&ir).ops(&ir).count(), 2);
}

/// How many edits `passes` makes, and how many ops the function then has.
fn edits_and_ops(text: &str, passes: &str) -> (u64, usize) {
    let (mut ir, module) = parse(text);
    let pipeline = Pipeline::parse(passes, &pass::builtin()).unwrap();
    let before = ir.revision();
    pipeline.run(&mut ir, module).unwrap();
    checked_text(&ir, module);
    let function = module.walk_of::<func::FuncOp>(&ir).next().unwrap();
    (ir.revision() - before, function.body(&ir).walk(&ir).count())
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_chain_of_folds_moves_each_use_few_times_from_the_bottom_up() {
    let count = 3000;
    let types = list(count, |_| "i64".into());
    let values = list(count, |k| format!("%v{k}"));
    let adds: String =
        (0..count).map(|k| format!("%v{} = arith.addi %v{k}, %zero : i64\n", k + 1)).collect();
    let text = format!(
        "func.func @f(%v0: i64) -> ({types}) {{\n%zero = arith.constant 0 : i64\n{adds}\
         return {values} : {types}\n}}"
    );
    let (edits, ops) = edits_and_ops(&text, "builtin.module(canonicalize{top-down=false})");
    assert!(ops == 1 && edits < 100 * count as u64, "{edits} edits leave {ops} ops");
}

#[test]
fn a_nest_on_one_condition_is_undone_from_the_outside_in_either_order() {
    let depth = 300;
    let open =
        |k| format!("%c{k} = arith.andi %c, %c : i1\nscf.if %c{k} {{\n\"t.work\"() : () -> ()\n");
    let opens = (0..depth).map(open).collect::<String>();
    let closes = "}\n".repeat(depth);
    let text = format!("func.func @f(%c: i1) {{\n{opens}{closes}return\n}}");
    for order in ["true", "false"] {
        let passes = format!("builtin.module(canonicalize{{top-down={order}}})");
        let (edits, ops) = edits_and_ops(&text, &passes);
        assert!(ops == depth + 3 && edits < 50 * depth as u64, "{edits} edits leave {ops} ops");
    }
}

#[test]
fn carried_values_that_settle_one_after_another_take_few_rewrites() {
    let count = 200;
    let changing = 150;
    let step = |k: usize| match k {
        0 => "%y0 = arith.andi %a, %a : i64\n".into(),
        _ if k == changing => format!("%y{k} = arith.muli %x{k}, %x{} : i64\n", k - 1),
        _ => format!("%y{k} = arith.andi %x{}, %a : i64\n", k - 1),
    };
    let types = list(count, |_| "i64".into());
    let text = format!(
        "func.func @f(%n: index, %a: i64) -> ({types}) {{
           %c0 = arith.constant 0 : index
           %r:{count} = scf.for %i = %c0 to %n step %n iter_args({}) -> ({types}) {{
             {} scf.yield {} : {types}
           }}
           return {} : {types}
         }}",
        list(count, |k| format!("%x{k} = %a")),
        (0..count).map(step).collect::<String>(),
        list(count, |k| format!("%y{k}")),
        list(count, |k| format!("%r#{k}")),
    );
    let passes = "builtin.module(canonicalize{max-iterations=1 max-num-rewrites=5})";
    assert_eq!(edits_and_ops(&text, passes).1, 4 + count - changing);
}
