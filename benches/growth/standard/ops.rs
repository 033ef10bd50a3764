//! Long blocks.

use crate::{emit, list, repeated};

/// Constants and adds, in functions of 1,000 ops.
pub(super) fn straight(out: &mut String, size: usize) {
    for f in 0..(size / 1000).max(1) {
        emit!(out, "func.func @f{f}(%a: i64, %b: i64) -> i64 {{");
        for k in 0..1000 {
            match k {
                _ if k % 8 == 0 => emit!(out, "  %{k} = arith.constant {k} : i64"),
                1 => emit!(out, "  %1 = arith.addi %0, %a : i64"),
                2 => emit!(out, "  %2 = arith.addi %1, %b : i64"),
                _ => emit!(out, "  %{k} = arith.addi %{}, %{} : i64", k - 1, k - 3),
            }
        }
        emit!(out, "  return %999 : i64\n}}");
    }
}

/// Ops that all use the first op.
pub(super) fn far(out: &mut String, size: usize) {
    emit!(out, "func.func @far(%v0: i64) -> i64 {{\n  %k = arith.constant 3 : i64");
    for k in 0..size {
        emit!(out, "  %v{} = arith.muli %v{k}, %k : i64", k + 1);
    }
    emit!(out, "  return %v{size} : i64\n}}");
}

/// A function that returns the value `%v<k>` that each of `size` steps defines.
fn all_returned(out: &mut String, size: usize, step: impl Fn(usize) -> String) {
    let types = repeated(size, "i64");
    emit!(out, "func.func @f(%a: i64) -> ({types}) {{\n  %zero = arith.constant 0 : i64");
    (0..size).for_each(|k| emit!(out, "  {}", step(k)));
    emit!(out, "  return {} : {types}\n}}", list(size, |k| format!("%v{k}")));
}

fn previous(k: usize) -> String {
    if k == 0 { "%a".into() } else { format!("%v{}", k - 1) }
}

/// The same op, again and again.
pub(super) fn repeats(out: &mut String, size: usize) {
    all_returned(out, size, |k| format!("%v{k} = arith.muli %a, %a : i64"));
}

/// Constants, each twice, which all go to one spot.
pub(super) fn constants(out: &mut String, size: usize) {
    all_returned(out, size, |k| format!("%v{k} = arith.constant {} : i64", k % (size / 2) + 1));
}

/// Values that are all used, and that each fold to the one before.
pub(super) fn fold_chain(out: &mut String, size: usize) {
    all_returned(out, size, |k| format!("%v{k} = arith.addi {}, %zero : i64", previous(k)));
}

/// Ops that are each needed only by the next.
pub(super) fn dead_chain(out: &mut String, size: usize) {
    emit!(out, "func.func @f(%a: i64) {{");
    (0..size).for_each(|k| emit!(out, "  %v{k} = arith.xori {}, %a : i64", previous(k)));
    emit!(out, "  return\n}}");
}

/// Casts there and back, all used.
pub(super) fn cast_chain(out: &mut String, size: usize) {
    let cast = "builtin.unrealized_conversion_cast";
    all_returned(out, size, |k| {
        format!("%w{k} = {cast} {} : i64 to f64\n  %v{k} = {cast} %w{k} : f64 to i64", previous(k))
    });
}
