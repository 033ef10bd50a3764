//! Variables in memory, for `mem2reg` and `sroa`. The SSA form of each input is linear in its size.
//!
//! The size is the number of variables. A flat input has ten blocks for each. Every variable is
//! allocated at the entry, as C front ends do.

use regionir::transforms::pass::Passes;

use crate::{Shape, emit, list, shape};

fn passes(_: &Passes) -> Vec<&'static str> {
    vec!["mem2reg"]
}

fn splitting_passes(_: &Passes) -> Vec<&'static str> {
    vec!["sroa", "sroa,mem2reg"]
}

pub(crate) const SHAPES: &[Shape] = &[
    shape!(near_variables, 1000, passes),
    shape!(far_variables, 1000, passes),
    shape!(far_joined_variables, 1000, passes),
    shape!(diamond_variables, 1000, passes),
    shape!(loop_variables, 1000, passes),
    shape!(back_edge_variables, 1000, passes),
    shape!(switch_variables, 1000, passes),
    shape!(copied_variables, 1000, passes),
    shape!(pointer_variables, 40, passes),
    shape!(copied_pointer_variables, 1000, passes),
    shape!(cast_pointer_variables, 1000, passes),
    shape!(nested_variables, 40, passes),
    shape!(nested_cf_variables, 40, passes),
    shape!(nested_do_variables, 40, passes),
    shape!(array_variables, 1000, splitting_passes),
    shape!(passed_arrays, 1000, splitting_passes),
];

/// A function with the variables `%v0` and so on, and `%sum`, around `body`.
fn function(out: &mut String, size: usize, body: impl FnOnce(&mut String)) {
    emit!(out, "func.func @f(%a: i64, %c: i1) -> i64 {{\n%sum = memref.alloca() : memref<i64>");
    (0..size).for_each(|k| emit!(out, "%v{k} = memref.alloca() : memref<i64>"));
    body(out);
    emit!(out, "%r = memref.load %sum[] : memref<i64>\nreturn %r : i64\n}}");
}

/// Stores a new value, named `%<name><k>`, to `%v<k>`.
fn set(name: &str, k: usize) -> String {
    format!("%{name}{k} = arith.muli %a, %a : i64\nmemref.store %{name}{k}, %v{k}[] : memref<i64>")
}

/// Adds `%v<k>` to `variable`, by way of values whose names start with `name`.
fn add_to(variable: &str, name: &str, k: usize) -> String {
    format!(
        "%{name}_x{k} = memref.load %v{k}[] : memref<i64>
%{name}_y{k} = memref.load {variable}[] : memref<i64>
%{name}_z{k} = arith.addi %{name}_x{k}, %{name}_y{k} : i64
memref.store %{name}_z{k}, {variable}[] : memref<i64>"
    )
}

fn add_to_sum(k: usize) -> String {
    add_to("%sum", "sum", k)
}

/// `count` more blocks in a row.
fn pad(out: &mut String, k: usize, count: usize) {
    (0..count).for_each(|n| emit!(out, "cf.br ^pad{k}_{n}\n^pad{k}_{n}:"));
}

/// Three blocks, which store different values to `%v<k>` and join.
fn diamond(out: &mut String, k: usize) {
    emit!(out, "cf.cond_br %c, ^then{k}, ^else{k}");
    emit!(out, "^then{k}:\n{}\ncf.br ^join{k}", set("p", k));
    emit!(out, "^else{k}:\n{}\ncf.br ^join{k}\n^join{k}:", set("q", k));
}

/// Each variable lives in a few neighbouring blocks.
fn near_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        for k in 0..size {
            emit!(out, "{}", set("p", k));
            pad(out, k, 10);
            emit!(out, "{}", add_to_sum(k));
        }
    });
}

/// The variables are stored at the entry, and loaded at the end, after many joins.
fn far_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        (0..size).for_each(|k| emit!(out, "{}", set("p", k)));
        for k in 0..5 * size {
            emit!(out, "cf.cond_br %c, ^then{k}, ^join{k}\n^then{k}:\ncf.br ^join{k}\n^join{k}:");
        }
        (0..size).for_each(|k| emit!(out, "{}", add_to_sum(k)));
    });
}

/// Each variable is stored in a diamond of its own, and loaded at the end.
fn far_joined_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        for k in 0..size {
            diamond(out, k);
            pad(out, k, 7);
        }
        (0..size).for_each(|k| emit!(out, "{}", add_to_sum(k)));
    });
}

/// Each variable is stored in a diamond and loaded after it, all within one loop.
fn diamond_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        emit!(out, "cf.br ^loop\n^loop:");
        for k in 0..size {
            diamond(out, k);
            pad(out, k, 7);
            emit!(out, "{}", add_to_sum(k));
        }
        emit!(out, "cf.cond_br %c, ^loop, ^end\n^end:");
    });
}

/// Loops in a row, each with its own counter.
fn loop_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        for k in 0..size {
            emit!(out, "{}\ncf.br ^loop{k}\n^loop{k}:", set("p", k));
            pad(out, k, 8);
            emit!(out, "{}\n{}", add_to(&format!("%v{k}"), "next", k), add_to_sum(k));
            emit!(out, "cf.cond_br %c, ^loop{k}, ^end{k}\n^end{k}:");
        }
    });
}

/// Diamonds that can each go back half the way, so the dominance frontiers have quadratic size.
fn back_edge_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        emit!(out, "cf.br ^step0");
        for k in 0..size {
            emit!(out, "^step{k}:");
            diamond(out, k);
            pad(out, k, 6);
            emit!(out, "{}\ncf.cond_br %c, ^step{}, ^step{}", add_to_sum(k), k + 1, k / 2);
        }
        emit!(out, "^step{size}:");
    });
}

/// An interpreter: a loop around one switch, whose cases each have a variable.
fn switch_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        let cases = list(size, |k| format!("{k}: ^case{k}"));
        emit!(out, "cf.br ^loop\n^loop:\ncf.switch %a : i64, [default: ^end, {cases}]");
        for k in 0..size {
            emit!(out, "^case{k}:");
            diamond(out, k);
            pad(out, k, 6);
            emit!(out, "{}\ncf.br ^loop", add_to_sum(k));
        }
        emit!(out, "^end:");
    });
}

/// Each variable gets the one before on both sides of a diamond, so no join needs an argument.
fn copied_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        for k in 1..size {
            emit!(out, "cf.cond_br %c, ^p{k}, ^q{k}");
            for side in ["p", "q"] {
                emit!(out, "^{side}{k}:\n%{side}{k} = memref.load %v{}[] : memref<i64>", k - 1);
                emit!(out, "memref.store %{side}{k}, %v{k}[] : memref<i64>\ncf.br ^join{k}");
            }
            emit!(out, "^join{k}:");
            pad(out, k, 7);
        }
        emit!(out, "{}", add_to_sum(size - 1));
    });
}

/// Each variable holds the address of the one before, so each takes a round of its own.
fn pointer_variables(out: &mut String, size: usize) {
    emit!(out, "!t0 = memref<i64>");
    (1..=size).for_each(|k| emit!(out, "!t{k} = memref<!t{}>", k - 1));
    emit!(out, "func.func @f() {{\n%v0 = memref.alloca() : !t0");
    for k in 1..=size {
        emit!(out, "%v{k} = memref.alloca() : !t{k}\nmemref.store %v{}, %v{k}[] : !t{k}", k - 1);
        pad(out, k, 10);
    }
    emit!(out, "return\n}}");
}

/// One address is copied from each variable to the next.
fn copied_pointer_variables(out: &mut String, size: usize) {
    pointer_chain(out, size, |k| format!("memref.load %v{k}[] : memref<memref<i64>>"));
}

/// Each variable holds a cast of the address in the one before.
fn cast_pointer_variables(out: &mut String, size: usize) {
    pointer_chain(out, size, |k| format!("memref.cast %p{k} : memref<i64> to memref<i64>"));
}

/// Stores each address `%p<k>` to `%v<k>`. `next(k)` is the op that gives the next address.
fn pointer_chain(out: &mut String, size: usize, next: impl Fn(usize) -> String) {
    emit!(out, "func.func @f() -> i64 {{\n%p0 = memref.alloca() : memref<i64>");
    for k in 0..size {
        emit!(out, "%v{k} = memref.alloca() : memref<memref<i64>>");
        emit!(out, "memref.store %p{k}, %v{k}[] : memref<memref<i64>>\n%p{} = {}", k + 1, next(k));
    }
    emit!(out, "%r = memref.load %p{size}[] : memref<i64>\nreturn %r : i64\n}}");
}

/// A nest of `scf.while`, each with its own counter.
fn nested_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        for k in 0..size {
            emit!(out, "{}\nscf.while : () -> () {{\nscf.condition(%c)\n}} do {{", set("p", k));
        }
        for k in (0..size).rev() {
            emit!(
                out,
                "{}\n{}\nscf.yield\n}}",
                add_to(&format!("%v{k}"), "next", k),
                add_to_sum(k)
            );
        }
    });
}

/// Two such nests in a row that share their counters, as branches.
fn nested_cf_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        for nest in ["p", "q"] {
            for k in 0..size {
                emit!(out, "{}\ncf.br ^{nest}_test{k}\n^{nest}_test{k}:", set(nest, k));
                emit!(out, "cf.cond_br %c, ^{nest}_body{k}, ^{nest}_end{k}\n^{nest}_body{k}:");
            }
            for k in (0..size).rev() {
                emit!(out, "{}", add_to(&format!("%v{k}"), nest, k));
                emit!(out, "{}", add_to("%sum", &format!("{nest}_sum"), k));
                emit!(out, "cf.br ^{nest}_test{k}\n^{nest}_end{k}:");
            }
        }
    });
}

/// A nest of loops that test at their ends, whose dominance frontiers have quadratic size.
fn nested_do_variables(out: &mut String, size: usize) {
    function(out, size, |out| {
        (0..size).for_each(|k| emit!(out, "{}\ncf.br ^loop{k}\n^loop{k}:", set("p", k)));
        for k in (0..size).rev() {
            emit!(out, "{}\n{}", add_to(&format!("%v{k}"), "next", k), add_to_sum(k));
            emit!(out, "cf.cond_br %c, ^loop{k}, ^end{k}\n^end{k}:");
        }
    });
}

/// One array, each of whose elements is stored and loaded.
fn array_variables(out: &mut String, size: usize) {
    let ty = format!("memref<{size}xi64>");
    emit!(out, "func.func @f(%a: i64) {{\n%array = memref.alloca() : {ty}");
    for k in 0..size {
        emit!(out, "%i{k} = arith.constant {k} : index\nmemref.store %a, %array[%i{k}] : {ty}");
        emit!(out, "%x{k} = memref.load %array[%i{k}] : {ty}\n\"t.use\"(%x{k}) : (i64) -> ()");
    }
    emit!(out, "return\n}}");
}

/// Arrays that are all operands of one op.
fn passed_arrays(out: &mut String, size: usize) {
    emit!(out, "func.func @f() {{");
    (0..size).for_each(|k| emit!(out, "%a{k} = memref.alloca() : memref<2xi64>"));
    let arrays = list(size, |k| format!("%a{k}"));
    let types = list(size, |_| "memref<2xi64>".to_string());
    emit!(out, "\"t.use\"({arrays}) : ({types}) -> ()\nreturn\n}}");
}
