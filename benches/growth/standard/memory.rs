//! Loads and stores, and loops made of branches.

use regionir::transforms::pass::Passes;

use crate::emit;

pub(super) fn memory_passes(_: &Passes) -> Vec<&'static str> {
    vec![
        "store-to-load-forwarding",
        "dead-store-elimination",
        "loop-invariant-code-motion",
        "convert-scf-to-cf,loop-invariant-code-motion,store-to-load-forwarding,dead-store-elimination",
    ]
}

const ARRAY: &str = "memref<1000000xi64>";

fn start(out: &mut String) {
    emit!(out, "func.func private @show(i64)");
    emit!(out, "func.func @f(%m: {ARRAY}, %x: i64, %i: index, %c: i1) {{");
}

/// Loads from `place`, and passes the value to a call.
fn show(out: &mut String, name: &str, place: &str) {
    emit!(out, "%{name} = memref.load {place} : {ARRAY}\nfunc.call @show(%{name}) : (i64) -> ()");
}

/// Objects that are all written, and then all read in one loop that has calls and conditionals.
pub(super) fn many_objects(out: &mut String, size: usize) {
    start(out);
    emit!(out, "%zero = arith.constant 0 : index");
    for k in 0..size {
        emit!(out, "%a{k} = memref.alloc() : {ARRAY}\nmemref.store %x, %a{k}[%zero] : {ARRAY}");
    }
    emit!(out, "scf.for %j = %zero to %i step %i {{");
    for k in 0..size {
        emit!(out, "scf.if %c {{ memref.store %x, %m[%j] : {ARRAY} }}");
        show(out, &format!("y{k}"), &format!("%a{k}[%zero]"));
    }
    emit!(out, "}}\nreturn\n}}");
}

/// Elements of one array that are all written twice, and then all read.
pub(super) fn many_elements(out: &mut String, size: usize) {
    start(out);
    (0..size).for_each(|k| emit!(out, "%k{k} = arith.constant {k} : index"));
    (0..2 * size).for_each(|k| emit!(out, "memref.store %x, %m[%k{}] : {ARRAY}", k % size));
    (0..size).for_each(|k| emit!(out, "%y{k} = memref.load %m[%k{k}] : {ARRAY}"));
    emit!(out, "return\n}}");
}

/// A chain of conditions, each of which writes in one arm and reads in the other.
pub(super) fn writing_arms(out: &mut String, size: usize) {
    start(out);
    (0..size).for_each(|k| emit!(out, "%a{k} = memref.alloca() : {ARRAY}"));
    (0..size).for_each(|k| emit!(out, "memref.store %x, %a{k}[%i] : {ARRAY}"));
    for k in 0..size {
        emit!(out, "cf.cond_br %c, ^write{k}, ^read{k}\n^write{k}:");
        emit!(out, "memref.store %x, %a{}[%i] : {ARRAY}\nreturn\n^read{k}:", size - 1 - k);
        show(out, &format!("y{k}"), &format!("%a{k}[%i]"));
    }
    emit!(out, "return\n}}");
}

/// A nest of natural loops, each with an invariant load and an edge out of the whole nest.
pub(super) fn nested_natural_loops(out: &mut String, size: usize) {
    start(out);
    emit!(out, "%a = memref.alloca() : {ARRAY}\ncf.br ^head0");
    for (k, next) in (0..size).zip(1..) {
        emit!(out, "^head{k}:\n%k{k} = arith.constant {k} : index");
        show(out, &format!("y{k}"), &format!("%a[%k{k}]"));
        emit!(out, "cf.cond_br %c, ^head{next}, ^latch0");
        emit!(out, "^latch{next}:\ncf.cond_br %c, ^head{k}, ^latch{k}");
    }
    emit!(out, "^head{size}:\ncf.br ^latch{size}\n^latch0:\nreturn\n}}");
}

/// A chain of views, with an access through each.
pub(super) fn view_chain(out: &mut String, size: usize) {
    start(out);
    emit!(out, "%v0 = memref.alloc() : {ARRAY}");
    for (k, next) in (0..size).zip(1..) {
        emit!(out, "%v{next} = memref.cast %v{k} : {ARRAY} to {ARRAY}");
        emit!(out, "memref.store %x, %v{next}[%i] : {ARRAY}");
    }
    emit!(out, "return\n}}");
}
