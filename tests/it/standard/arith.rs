//! The folds and patterns of `arith` keep what a function computes, and make nothing huge.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};
use regionir_testkit::{Datum, Interpreter};

use super::{canonicalize, fold};
use crate::support::{checked_text, parse};

/// The ops, without their dialect or the `return`, that are left of a function whose result is `%r`.
fn simplified(arguments: &str, ops: &str, result: &str) -> String {
    let (mut ir, module) = parse(&function(arguments, ops, result));
    canonicalize(&mut ir, module);
    let text = checked_text(&ir, module).replace("arith.", "");
    let lines = text.lines().filter_map(|line| line.split_once(" = ")).map(|(_, op)| op);
    lines.collect::<Vec<_>>().join("; ")
}

/// In `ops`, semicolons separate the ops and `arith.` is left out.
fn function(arguments: &str, ops: &str, result: &str) -> String {
    let ops = ops.replace(" = ", " = arith.").replace(';', "\n");
    format!("func.func @f({arguments}) -> {result} {{ {ops}\n return %r : {result} }}")
}

/// Checks that canonicalizing changes no result for any arguments of these types, except from poison.
fn check_for_all_arguments(ctx: &Context, types: &[&str], ops: &str, result: &str) {
    let arguments: Vec<_> =
        types.iter().zip(["a", "b"]).map(|(ty, name)| format!("%{name}: {ty}")).collect();
    let text = function(&arguments.join(", "), ops, result);
    let mut ir = Ir::new(ctx);
    let before = ir.parse(&text).unwrap();
    let after = ir.parse(&text).unwrap();
    canonicalize(&mut ir, after);
    if before.is_equivalent(&ir, &ir, after) {
        return;
    }

    // Each row is one combination of arguments.
    let mut rows: Vec<Vec<Datum>> = vec![Vec::new()];
    for ty in types {
        let values = all_values(ctx, ctx.parse_type(ty).unwrap());
        for row in std::mem::take(&mut rows) {
            for value in &values {
                rows.push([row.clone(), vec![value.clone()]].concat());
            }
        }
    }

    let interpreter = Interpreter::new();
    for row in rows {
        let [expected, found] = [before, after].map(|module| {
            interpreter.run(&ir, module.body(&ir).first_op(&ir).unwrap(), &row).outcome
        });
        let expected = expected.unwrap();
        let found = found.unwrap();
        assert!(
            found[0].refines(&expected[0]),
            "{text}\nbecame\n{}for {row:?}",
            after.display(&ir)
        );
    }
}

fn all_values(ctx: &Context, ty: Type) -> Vec<Datum> {
    let values: Vec<Datum> = match ty.float_format(ctx) {
        Some(format) => {
            (0..1 << format.width()).map(|bits| Float::from_bits(format, bits).into()).collect()
        }
        None => {
            (0..1 << ty.int_width(ctx).unwrap()).map(|bits| Datum::int(ctx, ty, bits)).collect()
        }
    };
    [values, vec![Datum::Poison]].concat()
}

const OVERFLOW_FLAGS: [&str; 3] = ["overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"];

#[test]
fn merged_sums_and_products_make_no_poison() {
    let ctx = Context::new(regionir::dialects::standard());
    let sums = ["addi X, K", "subi X, K", "subi K, X"];
    let pairs = sums.into_iter().flat_map(|first| sums.map(|second| (first, second)));
    for (first, second) in pairs.chain([("muli X, K", "muli X, K")]) {
        let first = first.replace('X', "%a").replace('K', "%j");
        let second = second.replace('X', "%m").replace('K', "%k");
        for (inner, outer) in (-4..4).flat_map(|inner| (-4..4).map(move |outer| (inner, outer))) {
            for flags in &OVERFLOW_FLAGS[..2] {
                let ops = format!(
                    "%j = constant {inner} : i3; %k = constant {outer} : i3; \
                     %m = {first} {flags} : i3; %r = {second} {flags} : i3"
                );
                check_for_all_arguments(&ctx, &["i3"], &ops, "i3");
            }
        }
    }
}

#[test]
fn other_integer_patterns_make_no_poison() {
    let ctx = Context::new(regionir::dialects::standard());
    let cases = [
        "%k = constant -1 : i3; %m = muli %b, %k FIRST : i3; %r = addi %a, %m SECOND : i3",
        "%m = subi %a, %b FIRST : i3; %r = subi %m, %a SECOND : i3",
        "%m = trunci %a FIRST : i3 to i2; %n = trunci %m SECOND : i2 to i1; %r = extui %n : i1 to i3",
        "%m = extsi %a : i3 to i5; %n = trunci %m SECOND : i5 to i2; %r = extui %n : i2 to i3",
        "%m = extui %a : i3 to i5; %n = trunci %m SECOND : i5 to i2; %r = extui %n : i2 to i3",
        "%k = constant 1 : i3; %m = shrsi %a, %k exact : i3; %n = trunci %m SECOND : i3 to i2; %r = extui %n : i2 to i3",
        "%c = cmpi eq, %a, %b : i3; %r = select %c, %a, %b : i3",
        "%k = constant false; %c = trunci %a FIRST : i3 to i1; %d = trunci %b SECOND : i3 to i1; \
         %m = select %c, %d, %k : i1; %r = extui %m : i1 to i3",
    ];
    for case in cases {
        for (first, second) in OVERFLOW_FLAGS
            .into_iter()
            .flat_map(|first| OVERFLOW_FLAGS.map(|second| (first, second)))
        {
            let ops = case.replace("FIRST", first).replace("SECOND", second);
            check_for_all_arguments(&ctx, &["i3", "i3"], &ops, "i3");
        }
    }
}

#[test]
fn overflow_flags_stay_where_they_are_proven() {
    let both = "overflow<nsw, nuw>";
    for (name, inner, outer, expected) in [
        ("addi", 5, 7, "constant 12 : i8; addi %arg0, %c12_i8 overflow<nsw, nuw> : i8"),
        ("addi", 100, 100, "constant -56 : i8; addi %arg0, %c-56_i8 overflow<nuw> : i8"),
        ("subi", -1, 3, "constant 2 : i8; subi %arg0, %c2_i8 overflow<nsw> : i8"),
        ("muli", 3, 5, "constant 15 : i8; muli %arg0, %c15_i8 overflow<nsw, nuw> : i8"),
        ("muli", 64, 2, "constant -128 : i8; muli %arg0, %c-128_i8 overflow<nuw> : i8"),
    ] {
        let ops = format!(
            "%j = constant {inner} : i8; %k = constant {outer} : i8; \
             %m = {name} %a, %j {both} : i8; %r = {name} %m, %k {both} : i8"
        );
        assert_eq!(simplified("%a: i8", &ops, "i8"), expected);
    }
    let ops = "%k = constant 2 : i8; %m = addi %a, %k : i8; %r = addi %m, %k overflow<nsw> : i8";
    assert_eq!(simplified("%a: i8", ops, "i8"), "constant 4 : i8; addi %arg0, %c4_i8 : i8");
}

#[test]
fn chains_of_float_conversions_keep_their_results() {
    let ctx = Context::new(regionir::dialects::standard());
    let up_to = |width| FloatFormat::ALL.iter().filter(move |format| format.width() <= width);
    for between in up_to(19) {
        let middle = between.name();
        for to in up_to(between.width() - 1).map(|format| format.name()) {
            for from in up_to((between.width() - 1).min(8)).map(|format| format.name()) {
                let ops =
                    format!("%m = extf %a : {from} to {middle}; %r = truncf %m : {middle} to {to}");
                check_for_all_arguments(&ctx, &[from], &ops, to);
            }
            for (name, from) in
                [("sitofp", "i4"), ("uitofp", "i4"), ("sitofp", "i7"), ("uitofp", "i5")]
            {
                let ops = format!(
                    "%m = {name} %a : {from} to {middle}; %r = truncf %m : {middle} to {to}"
                );
                check_for_all_arguments(&ctx, &[from], &ops, to);
            }
        }
    }
}

#[test]
fn conversions_merge_if_the_first_is_exact() {
    for (from, first, middle, to, expected) in [
        ("i8", "uitofp", "f64", "f32", "uitofp %arg0 : i8 to f32"),
        ("i25", "sitofp", "f32", "bf16", "sitofp %arg0 : i25 to bf16"),
        ("i25", "uitofp", "f32", "bf16", "uitofp %arg0 : i25 to f32; truncf %0 : f32 to bf16"),
        ("i64", "sitofp", "f32", "f16", "sitofp %arg0 : i64 to f16"),
        ("f16", "extf", "f64", "f32", "extf %arg0 : f16 to f32"),
        ("f8E5M2", "extf", "f16", "f8E5M2", ""),
        ("bf16", "extf", "f32", "f16", "extf %arg0 : bf16 to f32; truncf %0 : f32 to f16"),
    ] {
        let ops =
            format!("%m = {first} %a : {from} to {middle}; %r = truncf %m : {middle} to {to}");
        assert_eq!(simplified(&format!("%a: {from}"), &ops, to), expected);
    }
    let ops = "%m = sitofp %a : i16 to f32; %r = truncf %m upward : f32 to f16";
    assert!(simplified("%a: i16", ops, "f16").contains("upward"));
}

#[test]
fn a_comparison_of_a_converted_integer_keeps_its_result() {
    let ctx = Context::new(regionir::dialects::standard());
    // The greater integers become NaNs in the first format, and infinities in the second.
    for format in ["f8E4M3B11FNUZ", "f8E3M4", "f4E2M1FN", "f16"] {
        for name in ["sitofp", "uitofp"] {
            for predicate in ["olt", "ogt", "ueq", "uno"] {
                for limit in ["2.0", "-2.5", "1000.0"] {
                    let ops = format!(
                        "%k = constant {limit} : {format}; %m = {name} %a : i7 to {format}; \
                         %r = cmpf {predicate}, %m, %k : {format}"
                    );
                    check_for_all_arguments(&ctx, &["i7"], &ops, "i1");
                }
            }
        }
    }
    let ops =
        "%k = constant 1.0e30 : f32; %m = sitofp %a : i64 to f32; %r = cmpf olt, %m, %k : f32";
    assert_eq!(simplified("%a: i64", ops, "i1"), "constant true");
}

#[test]
fn no_fold_makes_a_constant_far_larger_than_its_operands() {
    let list =
        |count: i32| (0..count).map(|index| (index % 2).to_string()).collect::<Vec<_>>().join(", ");
    let dense = |element| format!("dense<[{}]> : tensor<2000x{element}>", list(2000));
    let widen = |to: &str| {
        let op = format!("extsi %0 : tensor<2000xi8> to tensor<2000x{to}>");
        fold(&[dense("i8")], &op, &format!("tensor<2000x{to}>"))
    };
    assert!(widen("i256").is_some());
    assert_eq!([widen("i512"), widen("i16000000")], [None, None]);

    let ty = "tensor<2000xi30000>";
    let constants = [dense("i1"), format!("dense<1> : {ty}"), format!("dense<2> : {ty}")];
    assert_eq!(fold(&constants, &format!("select %0, %1, %2 : tensor<2000xi1>, {ty}"), ty), None);

    let wide = |constants: [i32; 2], name: &str| {
        let constants = constants.map(|constant| format!("{constant} : i16000000"));
        fold(&constants, &format!("{name} %0, %1 : i16000000"), "i16000000")
    };
    assert_eq!(wide([-3, 5], "muli").unwrap(), "-15 : i16000000");
    assert_eq!(
        [wide([1, 15_000_000], "shli"), wide([-1, 3], "divui"), wide([-1, 1], "shrui")],
        [None, None, None]
    );
}

#[test]
fn operands_of_different_shapes_do_not_replace_each_other() {
    let text = r#"func.func @f(%a: tensor<4xi8>, %b: tensor<?xi8>) -> (tensor<?xi8>, tensor<4xi8>) {
        %zero = arith.constant dense<0> : tensor<4xi8>
        %0 = "arith.addi"(%b, %zero) : (tensor<?xi8>, tensor<4xi8>) -> tensor<?xi8>
        %1 = "arith.addi"(%a, %b) : (tensor<4xi8>, tensor<?xi8>) -> tensor<4xi8>
        %2 = arith.subi %1, %a : tensor<4xi8>
        return %0, %2 : tensor<?xi8>, tensor<4xi8>
    }"#;
    let (mut ir, module) = parse(text);
    let before = checked_text(&ir, module);
    canonicalize(&mut ir, module);
    assert_eq!(checked_text(&ir, module), before);

    let ops = "%m = bitcast %a : memref<4xi32> to memref<?xf32>; %r = bitcast %m : memref<?xf32> to memref<5xi32>";
    assert_eq!(simplified("%a: memref<4xi32>", ops, "memref<5xi32>").matches("bitcast").count(), 2);
}

#[test]
fn unrealized_casts_that_cancel_are_folded() {
    let casts_left = |second: &str, results: &str| {
        let (mut ir, module) = parse(&format!(
            "func.func @f(%a: i8, %b: i16) -> ({results}) {{
                %same = builtin.unrealized_conversion_cast %a : i8 to i8
                %m:2 = builtin.unrealized_conversion_cast %same, %b : i8, i16 to f32, f32
                %r:2 = builtin.unrealized_conversion_cast {second} : f32, f32 to {results}
                return %r#0, %r#1 : {results}
            }}"
        ));
        canonicalize(&mut ir, module);
        checked_text(&ir, module).matches("unrealized").count()
    };
    assert_eq!(casts_left("%m#0, %m#1", "i8, i16"), 0);
    assert_eq!(casts_left("%m#1, %m#0", "i8, i16"), 2);
    assert_eq!(casts_left("%m#0, %m#1", "i16, i8"), 2);
}

#[test]
fn a_constant_stays_first_where_it_gives_the_result_its_type() {
    let ops = r#"%k = arith.constant dense<[1, 2]> : tensor<2xi8>
        %r = "arith.addi"(%k, %a) : (tensor<2xi8>, tensor<?xi8>) -> tensor<2xi8>"#;
    let (mut ir, module) = parse(&format!(
        "func.func @f(%a: tensor<?xi8>) -> tensor<2xi8> {{ {ops}\n return %r : tensor<2xi8> }}"
    ));
    canonicalize(&mut ir, module);
    assert!(checked_text(&ir, module).contains("(%cst, %arg0)"));
}
