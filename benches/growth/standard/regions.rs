//! Many, wide and deeply nested loops and conditions.

use crate::{emit, list, repeated};

/// About `size` ops of nested loops with dead, invariant and repeated work.
pub(super) fn loops(out: &mut String, size: usize) {
    for f in 0..(size / 30).max(1) {
        let factor = f % 97 + 2;
        emit!(
            out,
            "func.func private @step{f}(%x: i64, %unused: i64) -> i64 {{
  %k = arith.constant {factor} : i64
  %y = arith.muli %x, %k : i64
  return %y : i64
}}
func.func @f{f}(%n: index, %a: i64, %b: i64) -> i64 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %two = arith.constant 2 : i64
  %four = arith.addi %two, %two : i64
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %a, %dead = %b) -> (i64, i64) {{
    %invariant = arith.muli %a, %b : i64
    %again = arith.muli %a, %b : i64
    %w:2 = scf.while (%x = %s, %y = %zero) : (i64, i64) -> (i64, i64) {{
      %more = arith.cmpi slt, %x, %invariant : i64
      scf.condition(%more) %x, %y : i64, i64
    }} do {{
    ^bb0(%x: i64, %y: i64):
      %delta = arith.xori %again, %four : i64
      %next = arith.addi %x, %delta : i64
      %same = arith.addi %next, %zero : i64
      %waste = arith.muli %y, %x : i64
      scf.yield %same, %waste : i64, i64
    }}
    %odd = arith.cmpi ugt, %w#0, %b : i64
    %p:2 = scf.if %odd -> (i64, i64) {{
      %t = func.call @step{f}(%w#0, %a) : (i64, i64) -> i64
      scf.yield %t, %a : i64, i64
    }} else {{
      %e = arith.subi %w#0, %again : i64
      scf.yield %e, %b : i64, i64
    }}
    %waste = arith.addi %dead, %p#1 : i64
    scf.yield %p#0, %waste : i64, i64
  }}
  return %r#0 : i64
}}"
        );
    }
}

const BOUNDS: &str = "  %c0 = arith.constant 0 : index\n  %c1 = arith.constant 1 : index";

/// One loop that carries `size` values from `%x<k>` to `%y<k>`, and returns the first `returned`.
fn wide_loop(out: &mut String, size: usize, returned: usize, step: impl Fn(usize) -> String) {
    let types = repeated(size, "i64");
    let results = repeated(returned, "i64");
    let inits = list(size, |k| format!("%x{k} = %a"));
    emit!(out, "func.func @wide(%n: index, %a: i64) -> ({results}) {{\n{BOUNDS}");
    emit!(out, "  %r:{size} = scf.for %i = %c0 to %n step %c1 iter_args({inits}) -> ({types}) {{");
    (0..size).for_each(|k| emit!(out, "    %y{k} = {} : i64", step(k)));
    emit!(out, "    scf.yield {} : {types}", list(size, |k| format!("%y{k}")));
    emit!(out, "  }}\n  return {} : {results}\n}}", list(returned, |k| format!("%r#{k}")));
}

/// Carried values that are all dead but the first, each feeding the next.
pub(super) fn wide(out: &mut String, size: usize) {
    wide_loop(out, size, 1, |k| format!("arith.muli %x{k}, %x{}", k.max(1) - 1));
}

/// Carried values that each turn out never to change, once their neighbour has.
pub(super) fn wide_ripple(out: &mut String, size: usize) {
    wide_loop(out, size, size, |k| match k {
        0 => "arith.andi %a, %a".into(),
        _ => format!("arith.andi %x{}, %a", k - 1),
    });
}

/// Likewise, but each step takes a pattern and not just a fold.
pub(super) fn wide_ripple_of_choices(out: &mut String, size: usize) {
    let types = repeated(size, "i1");
    let inits = list(size, |k| format!("%x{k} = %true"));
    emit!(out, "func.func @f(%n: index, %p: i1) -> i1 {{\n{BOUNDS}\n%true = arith.constant true");
    emit!(out, "%r:{size} = scf.for %i = %c0 to %n step %c1 iter_args({inits}) -> ({types}) {{");
    emit!(out, "%y0 = arith.constant true");
    for (previous, k) in (0..).zip(1..size) {
        emit!(out, "%y{k} = scf.if %x{previous} -> i1 {{\nscf.yield %true : i1\n}} else {{");
        emit!(out, "%z = arith.xori %x{k}, %p : i1\nscf.yield %z : i1\n}}");
    }
    emit!(out, "scf.yield {} : {types}\n}}", list(size, |k| format!("%y{k}")));
    emit!(out, "return %r#{} : i1\n}}", size - 1);
}

/// Likewise, but each step tests whether its neighbour still has its initial value.
pub(super) fn wide_ripple_of_tests(out: &mut String, size: usize) {
    let types = repeated(size, "i64");
    let inits = list(size, |k| format!("%x{k} = %a"));
    emit!(out, "func.func @f(%n: index, %a: i64) -> i64 {{\n{BOUNDS}");
    emit!(out, "%r:{size} = scf.for %i = %c0 to %n step %c1 iter_args({inits}) -> ({types}) {{");
    for k in 1..size {
        emit!(out, "%same{k} = arith.cmpi eq, %x{}, %a : i64", k - 1);
        emit!(out, "%y{k} = scf.if %same{k} -> i64 {{\nscf.yield %a : i64\n}} else {{");
        emit!(out, "%other = \"t.other\"() : () -> i64\nscf.yield %other : i64\n}}");
    }
    let next = list(size, |k| if k == 0 { "%a".into() } else { format!("%y{k}") });
    emit!(out, "scf.yield {next} : {types}\n}}\nreturn %r#{} : i64\n}}", size - 1);
}

/// Carried values that are all made from what is outside the loop.
pub(super) fn wide_invariant(out: &mut String, size: usize) {
    wide_loop(out, size, size, |k| match k {
        0 => "arith.muli %a, %a".into(),
        _ => format!("arith.muli %y{}, %a", k - 1),
    });
}

/// One condition with many results, whose users die one after another.
pub(super) fn wide_choice(out: &mut String, size: usize) {
    let types = repeated(size, "i64");
    emit!(out, "func.func @f(%c: i1, %s0: i64) -> i64 {{\n  %r:{size} = scf.if %c -> ({types}) {{");
    (0..size).for_each(|k| emit!(out, "    %s{} = arith.muli %s{k}, %s0 : i64", k + 1));
    emit!(out, "    scf.yield {} : {types}", list(size, |k| format!("%s{}", k + 1)));
    emit!(out, "  }} else {{\n    scf.yield {} : {types}\n  }}", repeated(size, "%s0"));
    emit!(out, "  %s1 = arith.muli %s0, %s0 : i64");
    (1..size).for_each(|k| emit!(out, "  %s{} = arith.muli %s{k}, %r#{k} : i64", k + 1));
    emit!(out, "  return %r#0 : i64\n}}");
}

/// Loops in a row, each of which passes one value on unchanged and works on another.
pub(super) fn loop_chain(out: &mut String, size: usize) {
    emit!(out, "func.func @f(%n: index, %v0: i64) -> i64 {{\n{BOUNDS}");
    emit!(out, "  %w0 = arith.muli %v0, %v0 : i64");
    for (k, next) in (0..size).zip(1..) {
        emit!(
            out,
            "  %v{next}, %w{next} = scf.for %i = %c0 to %n step %c1
      iter_args(%x = %v{k}, %y = %w{k}) -> (i64, i64) {{
    %z = arith.muli %x, %y : i64
    scf.yield %x, %z : i64, i64
  }}"
        );
    }
    emit!(out, "  return %w{size} : i64\n}}");
}

fn choices_on(out: &mut String, size: usize, condition: &str) {
    emit!(out, "func.func @f(%c: i1, %v0: i64) -> i64 {{\n  %true = arith.constant true");
    for (k, next) in (0..size).zip(1..) {
        emit!(
            out,
            "  %v{next} = scf.if {condition} -> i64 {{
    %x = arith.muli %v{k}, %v0 : i64
    scf.yield %x : i64
  }} else {{
    scf.yield %v{k} : i64
  }}"
        );
    }
    emit!(out, "  return %v{size} : i64\n}}");
}

/// Conditions in a row, all on one value.
pub(super) fn choices(out: &mut String, size: usize) {
    choices_on(out, size, "%c");
}

/// Conditions in a row, all on a constant.
pub(super) fn known_choices(out: &mut String, size: usize) {
    choices_on(out, size, "%true");
}

/// One op with many regions.
pub(super) fn cases(out: &mut String, size: usize) {
    emit!(out, "func.func @f(%n: index, %a: i64) -> i64 {{");
    (0..size).for_each(|k| emit!(out, "  %k{k} = arith.constant {k} : i64"));
    emit!(out, "  %r = scf.index_switch %n -> i64");
    for k in 0..size {
        emit!(
            out,
            "  case {k} {{\n    %x = arith.muli %a, %k{k} : i64\n    scf.yield %x : i64\n  }}"
        );
    }
    emit!(out, "  default {{\n    scf.yield %a : i64\n  }}\n  return %r : i64\n}}");
}

/// Loops within each other, as deep as the parser allows, with invariant work and a dead value at each depth.
pub(super) fn nested_loops(out: &mut String, size: usize) {
    emit!(out, "func.func @f(%n: index, %x0: i64, %y0: i64, %a0: i64) -> i64 {{\n{BOUNDS}");
    for (outer, k) in (0..size).zip(1..) {
        emit!(
            out,
            "%r{k}:2 = scf.for %i{k} = %c0 to %n step %c1
    iter_args(%x{k} = %x{outer}, %y{k} = %y{outer}) -> (i64, i64) {{
  %a{k} = arith.muli %a{outer}, %a0 : i64"
        );
    }
    emit!(out, "%s = arith.muli %x{size}, %a{size} : i64\nscf.yield %s, %y{size} : i64, i64\n}}");
    (2..=size).rev().for_each(|k| emit!(out, "scf.yield %r{k}#0, %r{k}#1 : i64, i64\n}}"));
    emit!(out, "return %r1#0 : i64\n}}");
}

/// Conditions within each other. `step` defines `%c<k>` and `%v<k>` from `%v<k - 1>`.
fn nest(out: &mut String, size: usize, step: impl Fn(usize) -> String) {
    emit!(out, "func.func private @g(%a: i64) -> i64 {{\n  return %a : i64\n}}");
    emit!(out, "func.func @f(%c: i1, %v0: i64) -> i64 {{");
    (1..=size).for_each(|k| emit!(out, "{}\n%r{k} = scf.if %c{k} -> i64 {{", step(k)));
    for k in (1..=size).rev() {
        let inner = if k == size { format!("%v{k}") } else { format!("%r{}", k + 1) };
        emit!(out, "scf.yield {inner} : i64\n}} else {{\nscf.yield %v{k} : i64\n}}");
    }
    emit!(out, "return %r1 : i64\n}}");
}

fn product(k: usize) -> String {
    format!("%v{k} = arith.muli %v{}, %v0 : i64", k - 1)
}

fn comparison(k: usize) -> String {
    format!("%c{k} = arith.cmpi slt, %v{k}, %v0 : i64")
}

/// Nested conditions, each on a value of its own.
pub(super) fn nested_choices(out: &mut String, size: usize) {
    nest(out, size, |k| format!("{}\n{}", product(k), comparison(k)));
}

/// Nested conditions that turn out to be on one value.
pub(super) fn nested_same_choices(out: &mut String, size: usize) {
    nest(out, size, |k| format!("{}\n%c{k} = arith.andi %c, %c : i1", product(k)));
}

/// Nested conditions on constants.
pub(super) fn nested_known_choices(out: &mut String, size: usize) {
    nest(out, size, |k| format!("{}\n%c{k} = arith.constant true", product(k)));
}

/// Nested conditions, with a call at each depth.
pub(super) fn nested_calls(out: &mut String, size: usize) {
    nest(out, size, |k| {
        format!("%v{k} = func.call @g(%v{}) : (i64) -> i64\n{}", k - 1, comparison(k))
    });
}
