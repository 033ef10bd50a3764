//! Text at the edges of what `func`, `arith` and `cf` accept.

use regionir::dialects;
use regionir::prelude::*;

use crate::support::{checked_text, parse};

fn in_function(op: &str) -> String {
    format!(
        "func.func @f(%a: i8, %c: i1, %x: f32, %wide: i96, %t: tensor<4xi8>, %d: tensor<?xi8>, \
         %u: tensor<*xi8>, %m: memref<3xi32>) {{\n{op}\n\"t.end\"() : () -> ()\n^end: return }}"
    )
}

/// A branch ends its block, so another must start after it.
fn in_block(branch: &str) -> String {
    in_function(&format!("{branch}\n^next:"))
}

#[test]
fn unusual_forms_are_read() {
    for (text, printed) in [
        (in_function(r#"%0 = arith.truncf %x "upward" : f32 to f16"#), "%arg2 upward :"),
        (
            in_function("%0 = arith.cmpi slt, %a, %a {predicate = 2} : i8"),
            "cmpi slt, %arg0, %arg0 :",
        ),
        (
            in_function("%0 = arith.addi %a, %a overflow #arith.overflow<nsw> {k} : i8"),
            "overflow<nsw> {k}",
        ),
        (
            in_function(r#""t.op"() {k = #arith.overflow<nsw> : i8} : () -> ()"#),
            "#arith.overflow<nsw>}",
        ),
        (
            r#"#a = #arith.overflow<nsw> : i8
            "t.op"() {a = #a, b = distinct[0]<#arith.overflow<nuw> : i8>} : () -> ()
                loc(fused<#arith.overflow<nuw> : i8>["f"])"#
                .into(),
            "a = #arith.overflow<nsw>,",
        ),
        (
            "func.func private @f(memref<2xi8, #arith.overflow<nsw> : i8>)".into(),
            "memref<2xi8, #arith.overflow<nsw>>",
        ),
        (in_function("%0 = arith.constant #t.elements<[3]> : tensor<1xi64>"), "#t.elements<[3]>"),
        (in_function("%0 = arith.constant dense<[3]> : !t.array<1xi64>"), "dense<[3]> : !t.array"),
        (
            in_function(
                r#"%0 = "arith.andi"(%t, %d) : (tensor<4xi8>, tensor<?xi8>) -> tensor<4xi8>"#,
            ),
            r#""arith.andi"(%arg4, %arg5) : (tensor<4xi8>, tensor<?xi8>)"#,
        ),
        (in_block("cf.switch %c : i1, [default: ^end, true: ^end]"), " 1: ^bb2"),
        (in_block("cf.switch %wide : i96, [default: ^end, -7: ^end]"), " -7: ^bb2"),
        (
            in_block("cf.switch %wide : i96, [default: ^end, 9223372036854775808: ^end]"),
            "case_values = dense<9223372036854775808> : vector<1xi96>",
        ),
        (
            in_block(
                r#""cf.cond_br"(%c)[^end, ^end] <{operand_segment_sizes = array<i32: 1, 0, 0>}> : (i1) -> ()"#,
            ),
            "cf.cond_br %arg1, ^bb2, ^bb2\n",
        ),
    ] {
        let (ir, module) = parse(&text);
        let found = checked_text(&ir, module);
        assert!(found.contains(printed), "{found}");
    }
}

#[test]
fn near_misses_are_refused() {
    let ctx = Context::new(dialects::standard());
    for (text, problem) in [
        (
            in_function("%0 = arith.cmpi slt, %a, %a {predicate = 0} : i8"),
            "'predicate' is given twice",
        ),
        (
            in_function(
                r#"%0 = "arith.cmpi"(%a, %a) <{predicate = 1}> {predicate = 2} : (i8, i8) -> i1"#,
            ),
            "'predicate' is given twice",
        ),
        (in_function("%0 = arith.constant {value = 2} 1"), "'value' is given twice"),
        (
            r#"module @a attributes {sym_name = "b"} { module @c {} }"#.into(),
            "'sym_name' is given twice",
        ),
        ("func.func private @f(i8 {t.a}) attributes {arg_attrs = [{t.b}]}".into(), "already given"),
        (in_function("%0 = arith.addi %a, %a overflow #arith.overflow<nsw> : i8"), "leave out"),
        (in_function(r#"%0 = "arith.andi"(%a, %a) <{}> : (i8, i8) -> i8"#), "takes no properties"),
        (in_function("%0 = arith.constant #t.number<3> : i64"), "an integer, a float or elements"),
        (
            in_function(
                r#"%0 = "arith.andi"(%t, %u) : (tensor<4xi8>, tensor<*xi8>) -> tensor<4xi8>"#,
            ),
            "'rhs' must have type",
        ),
        (
            in_function(
                r#"%0 = "arith.andi"(%t, %t) : (tensor<4xi8>, tensor<4xi8>) -> tensor<?xi8>"#,
            ),
            "'result' must have type",
        ),
        (
            in_block("cf.switch %a : i8, [default: ^end, 18446744073709551616: ^end]"),
            "out of range",
        ),
        (in_block("cf.switch %a : i8, [default: ^end()]"), "expected a value"),
        (
            in_block(&format!(
                "%0 = arith.constant 0 : i16000000  cf.switch %0 : i16000000, [default: ^end{}]",
                ", 1: ^end".repeat(40)
            )),
            "so many elements of over 4096 bits",
        ),
    ] {
        let error = Ir::new(&ctx).parse(&text).expect_err(&text);
        assert!(error.message().contains(problem), "{error}");
    }
}

#[test]
fn some_invalid_text_is_read_whole_without_verification() {
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    let mut options = ParseOptions::default();
    options.verify = false;
    for (text, problem, kept) in [
        (in_function("%0 = arith.extsi %u : tensor<*xi8> to tensor<*xi16>"), "unranked", "*xi16"),
        (
            in_function("%0 = arith.bitcast %m : memref<3xi32> to memref<*xf32>"),
            "unranked",
            "*xf32",
        ),
        (
            "{-# dialect_resources: { cf: { key: true } } #-}".into(),
            "has no resources",
            "key: true",
        ),
    ] {
        assert!(ir.parse(&text).unwrap_err().message().contains(problem), "{text}");
        let module = ir.parse_with(&text, &options).unwrap();
        assert!(module.display(&ir).to_string().contains(kept), "{text}");
    }
}
