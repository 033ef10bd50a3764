//! The interpreter on memref, math, index and ub, with programs whose results are known.

use regionir::dialects;
use regionir::prelude::*;
use regionir_testkit::{Datum, Interpreter, Program, Run};

/// A module whose `@f` takes two memrefs, has the constants below, runs `body` and returns `%r`.
fn program(module_attrs: &str, result: &str, body: &str) -> Program {
    let text = format!(
        r#"module attributes {{{module_attrs}}} {{
          func.func @f(%in: memref<4xi32>, %other: memref<4xi32>) -> {result} {{
            %c0 = index.constant 0
            %c1 = index.constant 1
            %c2 = index.constant 2
            %x = arith.constant 5 : i32
            %y = arith.constant 258 : i32
            {body}
            return %r : {result}
          }}
          func.func private @dangling() -> memref<i32> {{
            %m = memref.alloca() : memref<i32>
            return %m : memref<i32>
          }}
          func.func private @nothing()
          func.func private @take(memref<i32>)
          memref.global constant @table : memref<2x3xi32> = dense<[[0, 1, 2], [3, 4, 5]]>
          memref.global @counter : memref<i32> = dense<9>
        }}"#
    );
    Program::parse(&Context::new(dialects::standard()), text)
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Runs `@f` with two arguments that alias.
fn run(program: &Program) -> Run {
    let ir = &program.ir;
    let argument = Datum::argument(ir, ir.parse_type("memref<4xi32>").unwrap(), 0);
    let function = program.entry_points().next().unwrap();
    Interpreter::new().run(ir, function, &[argument.clone(), argument])
}

#[track_caller]
fn assert_gives(result: &str, body: &str, expected: &str) {
    let program = program("", result, body);
    let outcome = run(&program).display(&program.ir).to_string();
    assert!(outcome.contains(expected), "{body}\n{outcome}");
}

const TABLE: &str = "%t = memref.get_global @table : memref<2x3xi32>";
const HEAP: &str = "%m = memref.alloc() : memref<i32>  memref.store %x, %m[] : memref<i32>";
const LOAD: &str = "%r = memref.load %m[] : memref<i32>";
const FREE: &str = "memref.dealloc %m : memref<i32>";

#[test]
fn views_select_elements() {
    let cases = [
        (
            "memref.subview %t[1, 0] [1, 2] [1, 2] : memref<2x3xi32> to",
            "2xi32, strided<[2], offset: 3>",
            "%c1",
            5,
        ),
        (
            "memref.transpose %t (i, j) -> (j, i) : memref<2x3xi32> to",
            "3x2xi32, strided<[1, 3]>",
            "%c2, %c0",
            2,
        ),
        ("memref.collapse_shape %t [[0, 1]] : memref<2x3xi32> into", "6xi32", "%c2", 2),
        (
            "memref.expand_shape %t [[0], [1, 2]] output_shape [2, 3, 1] : memref<2x3xi32> into",
            "2x3x1xi32",
            "%c1, %c1, %c0",
            4,
        ),
        (
            "memref.reinterpret_cast %t to offset: [1], sizes: [2], strides: [3] : memref<2x3xi32> to",
            "2xi32, strided<[3], offset: 1>",
            "%c1",
            4,
        ),
        ("memref.cast %t : memref<2x3xi32> to", "?x?xi32", "%c1, %c0", 3),
    ];
    for (view, ty, indices, expected) in cases {
        let load = format!("%r = memref.load %v[{indices}] : memref<{ty}>");
        let body = format!("{TABLE}  %v = {view} memref<{ty}>  {load}");
        assert_gives("i32", &body, &format!("returns ({expected})"));
    }
    let dim = format!("{TABLE}  %r = memref.dim %t, %c1 : memref<2x3xi32>");
    assert_gives("index", &dim, "returns (3)");
}

#[test]
fn a_view_of_bytes_is_little_endian() {
    let body = "%b = memref.alloca() : memref<8xi8>
        %v = memref.view %b[%c1][] : memref<8xi8> to memref<i32>
        memref.store %y, %v[] : memref<i32>
        %r = memref.load %b[%c1] : memref<8xi8>";
    assert_gives("i8", body, "returns (2)");
}

#[test]
fn memory_holds_what_was_stored() {
    assert_gives("i32", &format!("{HEAP} {LOAD} {FREE}"), "returns (5)");
    assert_gives("i32", &format!("%m = memref.alloca() : memref<i32> {LOAD}"), "returns (poison)");
    let add = "%old = memref.atomic_rmw addi %y, %m[] : (i32, memref<i32>) -> i32";
    assert_gives("i32", &format!("{HEAP} {add} {LOAD}"), "returns (263)");
    let copy = "%g = memref.get_global @counter : memref<i32>
        memref.copy %g, %m : memref<i32> to memref<i32>";
    assert_gives("i32", &format!("{HEAP} {copy} {LOAD}"), "returns (9)");
    let aliased = "memref.store %x, %in[%c1] : memref<4xi32>
        %r = memref.load %other[%c1] : memref<4xi32>";
    assert_gives("i32", aliased, "returns (5)");
    let grown = "%a = memref.alloc() : memref<1xi32>
        memref.store %x, %a[%c0] : memref<1xi32>
        %b = memref.realloc %a : memref<1xi32> to memref<2xi32>
        %r = memref.load %b[%c0] : memref<2xi32>";
    assert_gives("i32", grown, "returns (5)");
}

#[test]
fn bad_accesses_are_undefined() {
    let scope = "%m = memref.alloca_scope -> memref<i32> {
          %a = memref.alloca() : memref<i32>
          memref.alloca_scope.return %a : memref<i32>
        }";
    let beyond = "%v = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1]
          : memref<i32> to memref<2xi32>
        %r = memref.load %v[%c1] : memref<2xi32>";
    let write = "memref.store %x, %t[%c0, %c0] : memref<2x3xi32>";
    let cases = [
        (format!("{TABLE}  %r = memref.load %t[%c2, %c0] : memref<2x3xi32>"), "out of bounds"),
        (format!("{HEAP} {beyond}"), "out of bounds"),
        (format!("{HEAP} {FREE} {LOAD}"), "lifetime has ended"),
        (format!("{HEAP} {LOAD} {FREE} {FREE}"), "frees memory whose"),
        (format!("%m = call @dangling() : () -> memref<i32> {LOAD}"), "lifetime has ended"),
        (format!("{scope} {LOAD}"), "lifetime has ended"),
        (format!("%m = memref.alloca() : memref<i32> {LOAD} {FREE}"), "not on the heap"),
        (format!("{TABLE} {write} {HEAP} {LOAD}"), "writes to a constant"),
        (format!("%m = ub.poison : memref<i32> {LOAD}"), "depends on poison"),
        (format!("ub.unreachable ^next: {HEAP} {LOAD}"), "is reached"),
    ];
    for (body, why) in cases {
        assert_gives("i32", &body, why);
    }
}

#[test]
fn a_memref_that_contradicts_its_type_is_not_interpreted() {
    let other_element = "%f = memref.alloca() : memref<f32>
        %m = builtin.unrealized_conversion_cast %f : memref<f32> to memref<i32>
        memref.store %x, %m[] : memref<i32>";
    assert_gives("i32", &format!("{other_element} {LOAD}"), "cannot be interpreted");
    let other_rank = "%m = builtin.unrealized_conversion_cast %in : memref<4xi32> to memref<2x2xi32>
        %v = memref.transpose %m (i, j) -> (j, i) : memref<2x2xi32> to memref<2x2xi32, strided<[1, 2]>>
        %r = memref.load %v[%c0, %c0] : memref<2x2xi32, strided<[1, 2]>>";
    assert_gives("i32", other_rank, "cannot be interpreted");
}

#[test]
fn storing_a_narrow_index_that_was_just_loaded_changes_nothing() {
    let text = "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
          func.func @f() {
            %g = memref.get_global @large : memref<index>
            %v = memref.load %g[] : memref<index>
            memref.store %v, %g[] : memref<index>
            return
          }
          memref.global @large : memref<index> = dense<4294967295>
        }";
    let program = Program::parse(&Context::new(dialects::standard()), text).unwrap();
    let function = program.entry_points().next().unwrap();
    let run = Interpreter::new().run(&program.ir, function, &[]);
    assert_eq!(run.display(&program.ir).to_string(), "returns ()");
}

/// Whether a pass may turn the body `before` into `after`.
fn may_become(before: &str, after: &str) -> bool {
    let with_result = |body| program("", "i1", &format!("{body}  %r = arith.constant true"));
    let original = run(&with_result(before));
    assert!(original.is_binding(), "{before}");
    let after = with_result(after);
    run(&after).deviation_from(&after.ir, &original).is_none()
}

#[test]
fn only_what_a_caller_can_observe_is_compared() {
    let global = "%g = memref.get_global @counter : memref<i32>";
    let set_global = "memref.store %x, %g[] : memref<i32>";
    let set_again = "memref.store %y, %m[] : memref<i32>";
    let nothing = "call @nothing() : () -> ()";
    let take = "call @take(%m) : (memref<i32>) -> ()";

    assert!(may_become(HEAP, ""));
    assert!(may_become(&format!("{HEAP} {nothing}"), nothing));
    assert!(may_become(&format!("{global} {nothing}"), nothing));
    let restore = "%v = memref.load %g[] : memref<i32>  memref.store %v, %g[] : memref<i32>";
    assert!(may_become(&format!("{global} {restore} {nothing}"), nothing));

    assert!(!may_become("memref.store %x, %in[%c0] : memref<4xi32>", ""));
    assert!(!may_become("memref.dealloc %in : memref<4xi32>", ""));
    assert!(!may_become(&format!("{global} {set_global}"), ""));
    assert!(!may_become(
        &format!("{global} {set_global} {nothing} {set_global}"),
        &format!("{global} {nothing} {set_global}"),
    ));
    assert!(!may_become(&format!("{HEAP} {set_again} {take}"), &format!("{HEAP} {take}")));
    assert!(!may_become(&format!("{HEAP} {take} {set_again}"), &format!("{HEAP} {take}")));
}

#[test]
fn math_has_semantics() {
    let cases = [
        ("i32", "math.ctlz %x : i32", "(29)"),
        ("i32", "math.cttz %y : i32", "(1)"),
        ("i32", "math.ipowi %x, %x : i32", "(3125)"),
        ("f32", "math.roundeven %f : f32", "(-2.000000e+00)"),
        ("f32", "math.round %f : f32", "(-3.000000e+00)"),
        ("f32", "math.fma %f, %f, %f : f32", "(3.750000e+00)"),
        ("f32", "math.fpowi %f, %x : f32, i32", "(-97.65625)"),
        ("i1", "math.isnormal %f : f32", "(1)"),
    ];
    for (ty, op, expected) in cases {
        assert_gives(ty, &format!("%f = arith.constant -2.5 : f32  %r = {op}"), expected);
    }
}

#[test]
fn index_has_the_stated_width() {
    let narrow = "dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>";
    let large = "%l = index.constant 2147483648";
    let cases = [
        ("index.sizeof", "64", "32"),
        ("index.add %l, %l", "(4294967296)", "(0)"),
        ("arith.shrsi %l, %c1 : index", "(1073741824)", "(-1073741824)"),
        ("math.ctlz %c1 : index", "63", "31"),
        (
            "scf.for %i = %l to %c0 step %c1 iter_args(%a = %c0) -> index {
               %no = arith.constant false
               cf.assert %no, \"ran\"
               scf.yield %a : index
             }",
            "(0)",
            "ran",
        ),
    ];
    for (op, wide_result, narrow_result) in cases {
        for (attrs, expected) in [("", wide_result), (narrow, narrow_result)] {
            let program = program(attrs, "index", &format!("{large}  %r = {op}"));
            let outcome = run(&program).display(&program.ir).to_string();
            assert!(outcome.contains(expected), "{op}: {outcome}");
        }
    }
}
