//! The types and attributes of `tf_type` and `quant`.

use regionir_tensorflow::{quant, tf_type};

use crate::support::context;

/// Expands `R` and `V` to the resource and variant types, and `<` after `t` to a tensor.
fn expand(text: &str) -> String {
    text.replace("t<", "tensor<").replace('R', "!tf_type.resource").replace('V', "!tf_type.variant")
}

#[test]
fn types_and_attributes_read_back() {
    let ctx = context();
    for text in [
        "t<R>",
        "t<*xV<t<?xf32>, t<R<t<i1>>>>>",
        "t<2x!tf_type.quint8ref>",
        "!quant.uniform<u8:f32, 5.000000e-01:128>",
        "!quant.uniform<i8<-127:127>:f32:1, {2.500000e-01,5.000000e-01:-3}>",
        "!quant.uniform<i8:f32:{0:2}, {2.500000e-01, 5.000000e-01:-3}>",
        "t<4x2x!quant.uniform<u4<1:9>:f16:{0:2, 1:2}, {{{5.000000e-01:1}}, {{2.500000e-01}}}>>",
        "!quant.uniform<i8:f32:{}, {{1.000000e+00, 2.000000e+00}, {3.000000e+00, 4.000000e+00}}>",
    ] {
        let text = expand(text);
        assert_eq!(ctx.parse_type(&text).unwrap().display(&ctx).to_string(), text);
    }
    for text in [
        "#tf_type.shape<>",
        "#tf_type.shape<*>",
        "#tf_type.shape<0x?x3>",
        "#tf_type.func<@a::@b, {k = 1 : i32}>",
        r#"#tf_type.func<"", {}>"#,
        r#"#tf_type.placeholder<"T">"#,
        r#"#tf_type<tensor_proto : "0x0A">"#,
    ] {
        assert_eq!(ctx.parse_attr(text).unwrap().display(&ctx).to_string(), text);
    }
}

#[test]
fn bad_types_are_errors() {
    let ctx = context();
    for (text, problem) in [
        ("!tf_type.text", "is not declared"),
        ("R<>", "expected"),
        ("R<f32>", "a subtype must be a tensor"),
        ("V<t<index>>", "a subtype must be a tensor"),
        ("!quant.uniform<i64:f32, 1.0>", "expected a storage type"),
        ("!quant.uniform<i8<0:200>:f32, 1.0>", "range that fits"),
        ("!quant.uniform<i8:i8, 1.0>", "express a float"),
        ("!quant.uniform<i8:f16, 1.0e9>", "positive scales"),
        ("!quant.uniform<i8:f32:0, {}>", "have a scale"),
        ("!quant.uniform<i8:f32:{0:0}, {1.0}>", "positive block sizes"),
        ("!quant.uniform<i8:f32:{-1:1}, {1.0}>", "negative axis"),
        ("!quant.uniform<i8:f16:{0:1}, {65510.0}>", "in the range of its float"),
        ("!quant.uniform<i8:f32:{0:1}, {{1.0}, {1.0, 2.0}}>", "differ in length"),
        ("!quant.uniform<i8:f32:{0:1}, {{1.0}, 2.0}>", "expected '{'"),
    ] {
        let error = ctx.parse_type(expand(text)).unwrap_err();
        assert!(error.message().contains(problem), "{text}: {error}");
    }
}

#[test]
fn quantized_types_are_equal_however_they_are_written() {
    let ctx = context();
    let ty = ctx.parse_type("!quant.uniform<u8<0:255>:f32, 0.5:0>").unwrap();
    assert_eq!(ty, ctx.parse_type("!quant.uniform<u8:f32, 5.0e-1>").unwrap());
    assert_eq!(ty.downcast::<quant::UniformType>(&ctx).unwrap().storage, ctx.int_type(8));
}

#[test]
fn refinement_and_broadcasting() {
    let ctx = context();
    let ty = |text| ctx.parse_type(expand(text)).unwrap();
    for (a, b, refined, broadcasts) in [
        ("t<2x?xf32>", "t<?x3xf32>", Some("t<2x3xf32>"), true),
        ("t<*xf32>", "t<?xf32>", Some("t<?xf32>"), true),
        ("t<3xf32>", "t<2x1xf32>", None, true),
        ("t<3xf32>", "t<2xf32>", None, false),
        ("t<f32>", "t<i32>", None, false),
        ("t<f32>", "t<!tf_type.f32ref>", None, true),
        ("t<f32>", "f32", None, false),
        ("t<*xR>", "t<R<t<f32>>>", Some("t<R<t<f32>>>"), true),
        ("t<R<t<*xf32>>>", "t<*xR<t<2xf32>>>", Some("t<R<t<2xf32>>>"), true),
        ("t<R<t<f32>>>", "t<R<t<i32>>>", None, false),
        ("t<R<t<f32>>>", "t<R<t<f32>, t<f32>>>", None, true),
        ("t<*xV<t<f32>>>", "t<V<t<i32>>>", Some("t<V<t<f32>>>"), false),
    ] {
        assert_eq!(tf_type::refine(&ctx, ty(a), ty(b)), refined.map(ty), "{a} and {b}");
        assert_eq!(tf_type::are_compatible(&ctx, ty(b), ty(a)), refined.is_some(), "{b} and {a}");
        assert_eq!(tf_type::are_broadcastable(&ctx, ty(a), ty(b)), broadcasts, "{a} and {b}");
    }
}

#[test]
fn subtypes_that_double_at_each_level_take_linear_time() {
    use regionir::DialectType;
    let ctx = context();
    let [a, b] = ["tensor<?xf32>", "tensor<2xf32>"].map(|leaf| {
        (0..300).fold(ctx.parse_type(leaf).unwrap(), |ty, _| {
            ctx.tensor_type(&[], tf_type::ResourceType { subtypes: vec![ty, ty] }.to_type(&ctx))
        })
    });
    assert!(tf_type::refine(&ctx, a, b) == Some(b) && tf_type::are_broadcastable(&ctx, a, b));
}
