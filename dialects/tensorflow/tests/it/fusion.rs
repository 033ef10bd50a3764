//! Fused kernels and composite functions.

use expect_test::expect;
use regionir::Diagnostic;
use regionir_tensorflow::passes;

use crate::support::{check, check_error, parse, print, run};

const FUSE: &str = "func.func(tf-fused-kernel-matcher)";
const COMPOSITES: &str = "tfl-prepare-composite-funcs-tf";

/// `op` with `attrs`, then a bias and `activation`, on elements of the type `element`.
fn layer(op: &str, attrs: &str, element: &str, activation: &str) -> String {
    format!(
        r#"!F = tensor<*x{element}>
        func.func @f(%x: !F, %w: !F) -> !F {{
          %p = "tf.{op}"(%x, %w) {{{attrs}}} : (!F, !F) -> !F
          %bias = "tf.Abs"(%w) : (!F) -> !F
          %s = "tf.BiasAdd"(%p, %bias) {{lost}} : (!F, !F) -> !F
          %y = "tf.{activation}"(%s) : (!F) -> !F
          return %y : !F
        }}"#
    )
}

/// The `fused_ops` that come of `input`.
fn fused(input: &str) -> Option<String> {
    let text = run(FUSE, input).unwrap();
    Some(text.split_once("fused_ops = [")?.1.split(']').next()?.replace('"', ""))
}

#[test]
fn a_fused_op_stands_at_the_bias_and_has_the_attributes_of_the_contraction() {
    let attrs = r#"padding = "SAME", strides = [1, 1, 1, 1], device = "/cpu:0""#;
    check(
        FUSE,
        &layer("Conv2D", attrs, "f64", "Elu"),
        expect![[r#"
        module {
          func.func @f(%arg0: tensor<*xf64>, %arg1: tensor<*xf64>) -> tensor<*xf64> {
            %0 = "tf.Abs"(%arg1) : (tensor<*xf64>) -> tensor<*xf64>
            %1 = "tf._FusedConv2D"(%arg0, %arg1, %0) <{epsilon = 0.000000e+00 : f32, fused_ops = ["BiasAdd", "Elu"], num_args = 1 : i64, operandSegmentSizes = array<i32: 1, 1, 1, 0>, padding = "SAME", strides = [1, 1, 1, 1]}> {TArgs = [f64], device = "/cpu:0"} : (tensor<*xf64>, tensor<*xf64>, tensor<*xf64>) -> tensor<*xf64>
            return %1 : tensor<*xf64>
          }
        }
    "#]],
    );
    check(
        FUSE,
        &layer("MatMul", "grad_a = false, transpose_b = true", "bf16", "Tanh"),
        expect![[r#"
        module {
          func.func @f(%arg0: tensor<*xbf16>, %arg1: tensor<*xbf16>) -> tensor<*xbf16> {
            %0 = "tf.Abs"(%arg1) : (tensor<*xbf16>) -> tensor<*xbf16>
            %1 = "tf._FusedMatMul"(%arg0, %arg1, %0) <{epsilon = 0.000000e+00 : f32, fused_ops = ["BiasAdd"], transpose_b = true}> {grad_a = false} : (tensor<*xbf16>, tensor<*xbf16>, tensor<*xbf16>) -> tensor<*xbf16>
            %2 = "tf.Tanh"(%1) : (tensor<*xbf16>) -> tensor<*xbf16>
            return %2 : tensor<*xbf16>
          }
        }
    "#]],
    );
}

#[test]
fn types_attributes_and_devices_decide_what_is_fused() {
    let gpu = r#"device = "/job:w/device:GPU:1""#;
    for (op, attrs, element, activation, expected) in [
        ("Conv2D", "", "bf16", "Relu", None),
        ("MatMul", "", "f64", "Relu", None),
        ("Conv2D", r#"data_format = "NCHW""#, "f32", "Relu", None),
        ("Conv2D", r#"data_format = "NHWC""#, "f32", "Relu6", Some("BiasAdd, Relu6")),
        ("MatMul", "grad_b = true", "f32", "Relu", None),
        ("MatMul", gpu, "f32", "Relu", None),
        ("Conv2D", gpu, "f32", "Elu", None),
        ("Conv2D", gpu, "f32", "Relu", Some("BiasAdd, Relu")),
        ("MatMul", r#"device = "GPU""#, "f32", "Elu", Some("BiasAdd, Elu")),
    ] {
        assert_eq!(fused(&layer(op, attrs, element, activation)).as_deref(), expected, "{attrs}");
    }
}

#[test]
fn only_a_sole_use_directly_in_a_function_is_fused() {
    let input = layer("MatMul", "", "f32", "Relu");
    let keeping =
        |value| input.replace("return", &format!(r#""tf.Use"({value}) : (!F) -> () return"#));
    assert_eq!(fused(&keeping("%s")).as_deref(), Some("BiasAdd"));
    assert_eq!(fused(&keeping("%p")), None);
    assert_eq!(fused(&input.replace("(%p, %bias)", "(%bias, %p)")), None);
    let nested = input
        .replace("%p =", r#"%r = "tf_device.cluster"() ({ %p ="#)
        .replace("return %y", "tf_device.return %y : !F }) : () -> !F return %r");
    assert_eq!(fused(&nested), None);
}

fn composite(name: &str, attrs: &str) -> String {
    format!(
        r#"func.func @f(%a: !T, %b: !T) -> !T
             attributes {{tf._implements = #tf_type.func<{name}, {{{attrs}}}>}} {{
          %r = "tf.Add"(%a, %b) : (!T, !T) -> !T
          return %r : !T
        }}"#
    )
}

const UNPOOLING: &str = r#"@"addons:MaxUnpooling2D""#;

#[test]
fn unpooling_gets_a_struct_with_widths_first() {
    let attrs = r#"padding = "VALID", pool_size = [3, 4], strides = [5, 258]"#;
    check(
        COMPOSITES,
        &composite(UNPOOLING, attrs),
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: !T) -> !T attributes {tf._implements = "MaxUnpooling2D"} {
            %0 = "tfl.custom"(%arg0, %arg1) <{custom_code = "MaxUnpooling2D", custom_option = #tfl<const_bytes : "0x02000000020100000500000004000000030000000000000000000000000000000000000000000000">}> : (!T, !T) -> !T
            return %0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn a_fusable_op_gets_a_flexbuffers_map() {
    let options = |attrs: &str| {
        let input = composite("@library::@kernel", &format!("tfl_fusable_op = true{attrs}"));
        let text = run(COMPOSITES, &input).unwrap();
        assert!(text.contains(r#"custom_code = "kernel""#));
        text.split_once("\"0x").unwrap().1.split('"').next().unwrap().to_owned()
    };
    let hex = |fields: &str| fields.replace(' ', "");
    assert_eq!(options(""), hex("00 000100 002401"));
    assert_eq!(options(", a = true"), hex("6100 0103 010101 FF 04 022401"));
    assert_eq!(options(", a = 300"), hex("6100 0103 0100 0100 0100 2C01 05 032501"));
    assert_eq!(
        options(r#", a = 1.5 : f64, b = "x""#),
        hex(
            "6100 6200 017800 020807 0000 04000000 01000000 02000000 0000C03F 17000000 0E14 0A2601"
        )
    );
    check_error(
        COMPOSITES,
        &composite("@k", "tfl_fusable_op = true, a = [1]"),
        expect![
            "'func.func' op failed to fuse for op: its option 'a' is not a 64-bit integer, a float or text"
        ],
    );
}

#[test]
fn other_composites_stay_with_a_warning() {
    let named = |attr| format!("func.func private @f() attributes {{{attr}}}");
    let inputs = [
        composite(UNPOOLING, r#"padding = "FULL", pool_size = [2, 2], strides = [2, 2]"#),
        composite(UNPOOLING, r#"padding = "SAME", pool_size = [2, 2], strides = [2]"#),
        composite(UNPOOLING, "").replace("%b: !T", "%b: !T, %c: !T"),
        composite("@k", "tfl_fusable_op = false"),
        composite(r#"@"tftext:Ngrams""#, "tfl_fusable_op = true"),
        named(r#"tf._implements = "embedding_matmul""#),
        named(r#"tf.api_implements = "lstm""#),
    ];
    let mut messages = String::new();
    for input in inputs {
        let (mut ir, module) = parse(&input).unwrap();
        let before = print(&ir, module);
        let warn = |warning: Diagnostic| messages += &format!("{}\n", warning.message());
        assert!(!passes::fuse_composites(&mut ir, module, warn).unwrap());
        assert_eq!(print(&ir, module), before);
    }
    expect![[r#"
        'func.func' op is not fused: 'padding' must be "SAME" or "VALID"
        'func.func' op is not fused: 'strides' must be an array of two 32-bit integers
        'func.func' op is not fused: MaxUnpooling2D has two arguments and one result
        'func.func' op is not fused: there is no rewrite for the composite "k"
        'func.func' op is not fused: there is no rewrite for the composite "tftext:Ngrams"
        'func.func' op is not fused: there is no rewrite for the composite "embedding_matmul"
        'func.func' op is not fused: there is no rewrite for the composite "lstm"
    "#]]
    .assert_eq(&messages);
}
