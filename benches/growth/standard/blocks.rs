//! Functions of many blocks.

use crate::{emit, list, repeated};

/// Blocks in a row. `body` gives the ops of `^b<k>`, whose argument is `%x<k>`.
fn row(out: &mut String, size: usize, body: impl Fn(usize, usize) -> String) {
    emit!(out, "func.func @blocks(%a: i64) -> i64 {{\n  cf.br ^b0(%a : i64)");
    (0..size).for_each(|k| emit!(out, "^b{k}(%x{k}: i64):\n{}", body(k, k + 1)));
    emit!(out, "^b{size}(%r: i64):\n  return %r : i64\n}}");
}

fn product_and_test(k: usize) -> String {
    format!("  %y{k} = arith.muli %x{k}, %a : i64\n  %t{k} = arith.cmpi slt, %y{k}, %a : i64")
}

/// Blocks that can each leave early.
pub(super) fn blocks(out: &mut String, size: usize) {
    row(out, size, |k, next| {
        let ops = product_and_test(k);
        format!("{ops}\n  cf.cond_br %t{k}, ^b{next}(%y{k} : i64), ^b{size}(%x{k} : i64)")
    });
}

/// Blocks that can all be joined.
pub(super) fn block_chain(out: &mut String, size: usize) {
    row(out, size, |k, next| {
        format!("  %y{k} = arith.muli %x{k}, %a : i64\n  cf.br ^b{next}(%y{k} : i64)")
    });
}

/// Branches that are each decided once the one before is gone.
pub(super) fn known_branches(out: &mut String, size: usize) {
    row(out, size, |k, next| {
        format!(
            "  %y{k} = arith.muli %x{k}, %a : i64
  %t{k} = arith.cmpi eq, %x{k}, %a : i64
  cf.cond_br %t{k}, ^b{next}(%x{k} : i64), ^b{size}(%y{k} : i64)"
        )
    });
}

/// Branches that are each decided once the one before has lost its untaken side.
pub(super) fn deciding_branches(out: &mut String, size: usize) {
    emit!(out, "func.func @f() -> i1 {{\n%true = arith.constant true\ncf.br ^test0(%true : i1)");
    for (k, next) in (0..size).zip(1..) {
        emit!(out, "^test{k}(%c{k}: i1):\ncf.cond_br %c{k}, ^yes{k}, ^no{k}");
        emit!(out, "^yes{k}:\n\"t.yes\"() : () -> ()\ncf.br ^test{next}(%true : i1)");
        emit!(out, "^no{k}:\n%u{k} = \"t.no\"() : () -> i1\ncf.br ^test{next}(%u{k} : i1)");
    }
    emit!(out, "^test{size}(%last: i1):\nreturn %last : i1\n}}");
}

/// Branches that part and meet again, through blocks that are alike.
pub(super) fn diamonds(out: &mut String, size: usize) {
    row(out, size, |k, next| {
        let arm = |name: &str| {
            format!(
                "^{name}{k}:\n  %{name}{k} = arith.subi %y{k}, %a : i64
  cf.br ^b{next}(%{name}{k} : i64)"
            )
        };
        let ops = product_and_test(k);
        format!("{ops}\n  cf.cond_br %t{k}, ^p{k}, ^q{k}\n{}\n{}", arm("p"), arm("q"))
    });
}

/// Blocks that can each go back half the way.
pub(super) fn back_edges(out: &mut String, size: usize) {
    row(out, size, |k, next| {
        let ops = product_and_test(k);
        let back = k / 2;
        format!("{ops}\n  cf.cond_br %t{k}, ^b{next}(%y{k} : i64), ^b{back}(%x{k} : i64)")
    });
}

/// One switch, whose cases go through empty blocks to one exit.
pub(super) fn switch(out: &mut String, size: usize) {
    emit!(out, "func.func @f(%a: i64, %b: i64) -> i64 {{");
    let cases = list(size, |k| format!("{k}: ^b{k}(%b : i64)"));
    emit!(out, "  cf.switch %a : i64, [default: ^exit(%a : i64), {cases}]");
    (0..size).for_each(|k| emit!(out, "^b{k}(%x{k}: i64):\n  cf.br ^exit(%x{k} : i64)"));
    emit!(out, "^exit(%r: i64):\n  return %r : i64\n}}");
}

/// One switch, whose cases each switch on the same value again.
pub(super) fn switches_behind_cases(out: &mut String, size: usize) {
    emit!(out, "func.func @f(%x: i32) {{");
    emit!(out, "cf.switch %x : i32, [default: ^exit, {}]", list(size, |k| format!("{k}: ^b{k}")));
    for k in 0..size {
        emit!(out, "^b{k}:\n\"t.case\"() : () -> ()");
        emit!(out, "cf.switch %x : i32, [default: ^exit, {k}: ^matched]");
    }
    emit!(out, "^matched:\n\"t.matched\"() : () -> ()\nreturn\n^exit:\nreturn\n}}");
}

/// A block that passes many arguments to itself, each to the next.
pub(super) fn wide_block(out: &mut String, size: usize) {
    let types = repeated(size, "i64");
    emit!(out, "func.func @f(%a: i64, %c: i1) -> i64 {{");
    emit!(out, "  cf.br ^again({} : {types})", repeated(size, "%a"));
    emit!(out, "^again({}):", list(size, |k| format!("%x{k}: i64")));
    let shifted = list(size, |k| format!("%x{}", k.max(1) - 1));
    emit!(out, "  cf.cond_br %c, ^again({shifted} : {types}), ^exit");
    emit!(out, "^exit:\n  return %x{} : i64\n}}", size / 2);
}
