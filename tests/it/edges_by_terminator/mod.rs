//! Regions that end in different terminators, which go to different places.

mod dataflow;
mod dialect;
mod edges;
mod surgery;

use expect_test::Expect;
use regionir::prelude::*;

use self::dialect::LoopOp;
pub(crate) use self::dialect::dialects;
use crate::support::{checked_text, parse_in};

fn function(body: &str) -> String {
    format!("func.func @f(%c: i1, %n: i64, %a: i32) {{ {body}\n return }}")
}

/// A loop from `%n` to `%r`, which ends in `leave` or in `again`.
fn two_way_loop(entry: &str, leave: &str, again: &str) -> String {
    format!(
        "%r = sl.loop(%n) {{
         ^entry(%i: i64):
           {entry}
         ^leave:
           {leave}
         ^again:
           {again}
         }} : (i64) -> i1"
    )
}

const FORK: &str = "cf.cond_br %c, ^leave, ^again";
const BREAK: &str = "sl.break %c : i1";
const CONTINUE: &str = "sl.continue %i : i64";
const USE: &str = r#""t.use"(%r) : (i1) -> ()"#;

fn parse(body: &str) -> (Ir, ModuleOp, LoopOp) {
    let (ir, module) = parse_in(dialects(), &function(body));
    let loop_op = module.walk_of::<LoopOp>(&ir).next().unwrap();
    (ir, module, loop_op)
}

#[track_caller]
fn check<T>(body: &str, edit: impl FnOnce(&mut Ir, ModuleOp, LoopOp) -> T, expected: Expect) {
    let (mut ir, module, loop_op) = parse(body);
    edit(&mut ir, module, loop_op);
    let text = checked_text(&ir, module);
    let lines: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    expected.assert_eq(&(lines.join("\n") + "\n"));
}
