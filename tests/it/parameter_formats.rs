//! Lists without brackets, and parameters with defaults, in the formats of types and attributes.

use regionir::prelude::*;

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.tuple", format = "`<` list($elements) `>`")]
struct TupleType {
    elements: Vec<Type>,
}

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.plain")]
struct PlainType {
    elements: Vec<Type>,
}

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.ptr", format = "(`<` $space^ `>`)?")]
struct PtrType {
    #[default(0)]
    space: u32,
}

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.target", format = "`<` $name (`(` list($types)^ `)`)? (`,` list($sizes)^)? `>`")]
struct TargetType {
    name: String,
    types: Option<Vec<Type>>,
    #[default]
    sizes: Vec<i64>,
}

#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr("t.file")]
struct FileAttr {
    #[default("a.c")]
    name: String,
    #[default(1)]
    line: u32,
    #[default(0.0)]
    weight: f64,
}

fn context() -> Context {
    let dialect = Dialect::new("t").ty::<TupleType>().ty::<PlainType>().ty::<PtrType>();
    Context::new(dialect.ty::<TargetType>().attr::<FileAttr>())
}

fn reprint(ctx: &Context, text: &str) -> String {
    ctx.parse_attr(text).unwrap().display(ctx).to_string()
}

#[test]
fn text_reads_back_as_itself() {
    let ctx = context();
    for text in [
        "!t.tuple<>",
        "!t.tuple<i64, i64>",
        "!t.tuple<!t.tuple<>, (i1) -> i1, !t.ptr, !t.tuple<!t.ptr<1>>>",
        "!t.plain<[i64, i64]>",
        r#"!t.target<"a">"#,
        r#"!t.target<"a"()>"#,
        r#"!t.target<"a"(i1, i8), 1, -2>"#,
        "#t.file<>",
        r#"#t.file<name = "b.c", line = 0>"#,
        "#t.file<weight = -0.000000e+00>",
    ] {
        assert_eq!(reprint(&ctx, text), text);
    }
}

#[test]
fn a_default_is_filled_in_and_left_out() {
    let ctx = context();
    assert_eq!(ctx.parse_type("!t.ptr").unwrap(), PtrType { space: 0 }.to_type(&ctx));
    assert_eq!(reprint(&ctx, "!t.ptr<0>"), "!t.ptr");
    let file = FileAttr { name: "a.c".into(), line: 7, weight: 0.0 };
    assert_eq!(ctx.parse_attr("#t.file<line = 7>").unwrap().downcast(&ctx), Some(file));
    assert_eq!(reprint(&ctx, r#"#t.file<line = 7, name = "a.c">"#), "#t.file<line = 7>");
}

#[test]
fn a_malformed_list_is_an_error() {
    let ctx = context();
    for text in [
        "!t.tuple",
        "!t.tuple<i1,>",
        "!t.tuple<,>",
        "!t.tuple<i1 i1>",
        "!t.tuple<[i1]>",
        "!t.tuple<)",
    ] {
        assert!(ctx.parse_type(text).unwrap_err().position().is_some(), "{text}");
    }
}
