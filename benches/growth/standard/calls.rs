//! Many functions, and many calls.

use crate::{emit, list, repeated};

const SIGNATURE: &str = "(%v0: i64, %dead: i64) -> i64";

fn call(callee: usize, k: usize) -> String {
    format!("  %v{} = call @g{callee}(%v{k}, %dead) : (i64, i64) -> i64", k + 1)
}

/// A function of two blocks, so that inlining it splits its caller's.
fn leaf(out: &mut String, k: usize) {
    emit!(
        out,
        "func.func private @g{k}{SIGNATURE} {{
  %y = arith.muli %v0, %v0 : i64
  %t = arith.cmpi slt, %y, %v0 : i64
  cf.cond_br %t, ^yes, ^no
^yes:
  return %y : i64
^no:
  return %v0 : i64
}}"
    );
}

/// Functions that all call one.
pub(super) fn callers(out: &mut String, size: usize) {
    leaf(out, 0);
    for k in 0..size {
        emit!(out, "func.func @f{k}{SIGNATURE} {{\n{}\n  return %v1 : i64\n}}", call(0, 0));
    }
}

fn one_caller(out: &mut String, size: usize, callee: impl Fn(usize) -> usize) {
    emit!(out, "func.func @f{SIGNATURE} {{");
    (0..size).for_each(|k| emit!(out, "{}", call(callee(k), k)));
    emit!(out, "  return %v{size} : i64\n}}");
}

/// One function that calls another again and again.
pub(super) fn calls(out: &mut String, size: usize) {
    leaf(out, 0);
    one_caller(out, size, |_| 0);
}

/// One function that calls all the others.
pub(super) fn callees(out: &mut String, size: usize) {
    (0..size).for_each(|k| leaf(out, k));
    one_caller(out, size, |k| k);
}

fn link(out: &mut String, k: usize, next: usize) {
    emit!(out, "func.func private @g{k}{SIGNATURE} {{\n{}", call(next, 0));
    emit!(out, "  %y = arith.muli %v1, %v0 : i64\n  return %y : i64\n}}");
}

/// Functions that each call the next.
pub(super) fn call_chain(out: &mut String, size: usize) {
    one_caller(out, 1, |_| 0);
    (0..size).for_each(|k| link(out, k, k + 1));
    leaf(out, size);
}

/// Functions that call each other round a ring.
pub(super) fn call_cycle(out: &mut String, size: usize) {
    one_caller(out, 1, |_| 0);
    (0..size).for_each(|k| link(out, k, (k + 1) % size));
}

/// A function of many arguments and results, which calls itself with each in the next place.
pub(super) fn wide_call(out: &mut String, size: usize) {
    let types = repeated(size, "i64");
    let call = |operands| format!("  %r:{size} = call @g({operands}) : ({types}) -> ({types})");
    emit!(out, "func.func private @g({}) -> ({types}) {{", list(size, |k| format!("%x{k}: i64")));
    emit!(out, "{}", call(list(size, |k| format!("%x{}", k.max(1) - 1))));
    let results = list(size, |k| format!("%{}{k}", if k % 2 == 0 { "x" } else { "r#" }));
    emit!(out, "  return {results} : {types}\n}}\nfunc.func @f(%a: i64) -> i64 {{");
    emit!(out, "{}\n  return %r#{} : i64\n}}", call(repeated(size, "%a")), size / 4 * 2);
}

/// Many ops that all have one attribute, which names many functions.
pub(super) fn shared_symbol_list(out: &mut String, size: usize) {
    emit!(out, "#all = [{}]", list(size, |k| format!("@g{k}")));
    for k in 0..size {
        emit!(out, "func.func private @g{k}() {{\n  return\n}}");
    }
    emit!(out, "func.func @main() {{");
    for _ in 0..size {
        emit!(out, r#"  "t.user"() {{targets = #all}} : () -> ()"#);
    }
    emit!(out, "  return\n}}");
}
