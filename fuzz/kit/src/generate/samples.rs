//! Sample types and attributes. Each field of an op takes the samples that it accepts.

use regionir::OpSchema;
use regionir::prelude::*;

use super::options::source_dialects;

/// Guesses at what may follow the name of a dialect's type or attribute.
const PARAMETERS: [&str; 11] = [
    "",
    "<i32>",
    "<f32>",
    "<1>",
    "<4>",
    "<1, 4>",
    "<i32, 4>",
    "<4, i32>",
    "<i32, f32>",
    "<\"a\">",
    "<(i32) -> i32>",
];

/// The common scalar types, and a few instances of each dialect type.
pub(super) fn default_types(ctx: &Context) -> Vec<Type> {
    // `i32` is listed twice, to make it more likely.
    let mut types = [32, 64, 32, 8, 16, 1].map(|width| ctx.int_type(width)).to_vec();
    types.extend([ctx.index_type(), ctx.f32_type(), ctx.f64_type()]);
    for name in source_dialects(ctx).flat_map(Dialect::type_names) {
        let parse = |parameters: &str| ctx.parse_type(format!("!{name}{parameters}")).ok();
        let Some(pair) = parse("<i32, i32>") else {
            types.extend(PARAMETERS.into_iter().filter_map(parse).take(2));
            continue;
        };
        // A pass can confuse two parameters unnoticed only if they are equal, and can miscount them
        // only if one is nested.
        let nested = format!("<{}, i32>", pair.display(ctx));
        types.push(pair);
        types.extend(["", "<i32>", "<i32, f32>", &nested].into_iter().filter_map(parse));
    }
    types
}

/// Types for the ops that accept none of the default types.
pub(super) fn shaped_types(ctx: &Context) -> Vec<Type> {
    let texts =
        ["tensor<4xi32>", "tensor<4xf32>", "vector<4xi32>", "vector<4xf32>", "memref<4xi32>"];
    texts.iter().filter_map(|text| ctx.parse_type(text).ok()).collect()
}

/// A few attributes of each common kind, and of each kind that a dialect defines.
pub(super) fn attrs(ctx: &Context) -> Vec<Attr> {
    let mut texts = Vec::new();
    for ty in ["i64", "i32", "index", "i8", "i16", "ui8", "ui16", "ui32", "ui64", "si32", "si64"] {
        texts.extend(["0", "1", "2", "3", "7", "-1"].map(|number| format!("{number} : {ty}")));
    }
    for ty in ["f32", "f64"] {
        texts.extend(["0.0", "1.0", "-2.5"].map(|number| format!("{number} : {ty}")));
    }
    for ty in ["i64", "i32"] {
        let lists = ["", ": 0", ": 2", ": 0, 1", ": 3, 1"];
        texts.extend(lists.map(|items| format!("array<{ty}{items}>")));
    }
    let others = [
        r#""a""#,
        r#""b""#,
        r#""c""#,
        "i32",
        "f32",
        "[]",
        "[0]",
        "[1, 2]",
        r#"["a", "b"]"#,
        "{}",
        "dense<[1, 2]> : tensor<2xi32>",
        "affine_map<(i) -> (i)>",
    ];
    texts.extend(others.map(String::from));
    if ctx.dialect("index").is_some() {
        let predicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
        texts.extend(predicates.map(|name| format!("#index<cmp_predicate {name}>")));
    }
    for name in source_dialects(ctx).flat_map(Dialect::attr_names) {
        texts.extend(PARAMETERS.map(|parameters| format!("#{name}{parameters}")));
    }
    texts.into_iter().filter_map(|text| ctx.parse_attr(text).ok()).collect()
}

/// For each property of an op, the values that its schema lists, or else the `attrs` that it
/// accepts.
pub(super) fn for_properties(ctx: &Context, schema: &OpSchema, attrs: &[Attr]) -> Vec<Vec<Attr>> {
    let mut samples = Vec::new();
    for property in schema.properties {
        let mut values = (property.choices)(ctx);
        if values.is_empty() {
            values.extend(attrs.iter().filter(|&&attr| (property.accepts)(ctx, attr)));
        }
        samples.push(values);
    }
    samples
}
