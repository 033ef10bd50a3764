//! The types, attributes and interfaces that a dialect declares.

use regionir::dialects::{self, arith};
use regionir::prelude::*;

use crate::support::parse_in;

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.token")]
struct TokenType;

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.array", verify = Self::check_length)]
struct ArrayType {
    element: Type,
    length: i64,
}

impl ArrayType {
    fn check_length(&self, _: &Context) -> Result<()> {
        if self.length < 0 { Err(Diagnostic::new("a length cannot be negative")) } else { Ok(()) }
    }
}

#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("t.ptr", format = "`<` $pointee (`,` qualified($space)^)? `>`")]
struct PtrType {
    pointee: Type,
    space: Option<u8>,
}

#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr("t.layout")]
struct LayoutAttr {
    size: u32,
    align: Option<u32>,
}

#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr("t.version", custom_syntax)]
struct VersionAttr {
    major: u8,
}

impl VersionAttr {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let major = if p.eat("first") { 1 } else { p.integer()? };
        p.expect(">")?;
        Ok(Self { major })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.text("<").integer(self.major).text(">");
    }
}

/// Has a custom directive, a group that starts with a field, and text in place of a group.
#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr(
    "t.window",
    format = "`<` custom<Span>($start, $end) ($title^):(`untitled`)? `:` `` struct($r, $g) `>`"
)]
struct WindowAttr {
    start: u32,
    end: Option<u32>,
    title: Option<String>,
    r: Option<u8>,
    g: Option<u8>,
}

fn parse_span(p: &mut Parser<'_>) -> Result<(u32, Option<u32>)> {
    let start = p.integer()?;
    let end = if p.eat("to") { Some(p.integer()?) } else { None };
    Ok((start, end))
}

fn print_span(p: &mut Printer<'_>, start: &u32, end: &Option<u32>) {
    p.integer(*start);
    if let Some(end) = end {
        p.text(" to ").integer(*end);
    }
}

/// Holds others of its own kind.
#[derive(Debug, PartialEq, DialectAttr)]
#[dialect_attr("t.tree")]
struct TreeAttr {
    r#type: Type,
    children: Option<Vec<Self>>,
}

#[op("t.load", implements(Cost), format = "$address $layout attr-dict `:` type($address)")]
struct LoadOp {
    #[ty(PtrType)]
    address: Operand,
    layout: LayoutAttr,
    #[ty(= TokenType)]
    done: OpResult,
}

trait Cost {
    fn cycles(&self, ir: &Ir) -> usize;
}

impl Cost for LoadOp {
    fn cycles(&self, ir: &Ir) -> usize {
        self.layout(ir).size as usize
    }
}

impl Cost for arith::AddIOp {
    fn cycles(&self, _: &Ir) -> usize {
        1
    }
}

struct Undeclared(Op);

impl Cost for Undeclared {
    fn cycles(&self, ir: &Ir) -> usize {
        100 + self.0.operands(ir).len()
    }
}

fn dialects() -> Dialects {
    let types = Dialect::new("t").ty::<TokenType>().ty::<ArrayType>().ty::<PtrType>();
    let own = types
        .attr::<LayoutAttr>()
        .attr::<VersionAttr>()
        .attr::<WindowAttr>()
        .attr::<TreeAttr>()
        .op::<LoadOp>()
        .undeclared_ops(|_| Traits::NONE);
    let own = own.answer::<dyn Cost>(|_, op| Some(Box::new(Undeclared(op))));
    dialects::standard().with(own).attach::<arith::AddIOp, dyn Cost>(|op| Box::new(op))
}

#[test]
fn types_are_uniqued_read_back_and_printed() {
    let ctx = Context::new(dialects());
    let array = ArrayType { element: TokenType.to_type(&ctx), length: 4 };
    for (space, text) in [
        (None, "!t.ptr<!t.array<!t.token, 4>>"),
        (Some(3), "!t.ptr<!t.array<!t.token, 4>, 3 : ui8>"),
    ] {
        let ptr = PtrType { pointee: array.to_type(&ctx), space };
        let ty = ctx.parse_type(text).unwrap();
        assert_eq!((ptr.to_type(&ctx), ty.display(&ctx).to_string()), (ty, text.into()));
        assert_eq!((ty.downcast(&ctx), ty.downcast::<ArrayType>(&ctx)), (Some(ptr), None));
    }
}

#[test]
fn invalid_parameters_are_errors() {
    let ctx = Context::new(dialects());
    assert!(ArrayType { element: ctx.f32_type(), length: -1 }.try_to_type(&ctx).is_err());
    assert!(ctx.parse_type("!t.array<f32, -1>").unwrap_err().message().contains("negative"));
    let not_a_member = "expected the name of a parameter that is not yet given";
    for (text, message) in [
        ("#t.layout<align = 4>", "expected a value for 'size'"),
        ("#t.layout<size = 1, size = 2>", not_a_member),
        ("#t.layout<size = 1, width = 2>", not_a_member),
        ("#t.layout<size = 1,>", not_a_member),
        ("#t.layout<width = 2>", "expected '>'"),
        ("#t.layout<size 1>", "expected '='"),
        ("#t.window<1 :>", "expected 'untitled'"),
        ("!t.array<f32 4>", "expected ','"),
        ("!t.ptr<f32, 3 : i8>", "expected an integer of type ui8"),
    ] {
        assert_eq!(ctx.parse_attr(text).unwrap_err().message(), message, "{text}");
    }
}

#[test]
fn undeclared_types_and_attributes_are_allowed_separately() {
    let ctx = Context::new(Dialect::new("t").undeclared_types());
    assert!(ctx.parse_type("!t.other").is_ok());
    assert!(ctx.parse_attr("#t.other").is_err());

    let ctx = Context::new(Dialect::new("t").undeclared_attrs());
    assert!(ctx.parse_type("!t.other").is_err());
    assert!(ctx.parse_attr("#t.other").is_ok());
}

#[test]
fn attributes_print_in_one_form() {
    let ctx = Context::new(dialects());
    for (text, printed) in [
        ("#t.layout<align = 4, size = 8>", "#t.layout<size = 8, align = 4>"),
        ("#t.layout<size = 8>", "#t.layout<size = 8>"),
        ("#t.version<first>", "#t.version<1>"),
        ("#t.window<1 untitled:>", "#t.window<1 untitled :>"),
        (r#"#t.window<1 to 2 "a": g = 4, r = 3>"#, r#"#t.window<1 to 2 "a" :r = 3, g = 4>"#),
        (
            "#t.tree<children = [#t.tree<type = i1>], type = i8>",
            "#t.tree<type = i8, children = [<type = i1>]>",
        ),
    ] {
        assert_eq!(ctx.parse_attr(text).unwrap().display(&ctx).to_string(), printed);
    }
}

#[test]
fn an_interface_is_declared_attached_or_answered_by_the_dialect() {
    let (ir, module) = parse_in(
        dialects(),
        r#"func.func @f(%p: !t.ptr<i8>, %x: i8) {
          %done = t.load %p <size = 8> : !t.ptr<i8>
          %sum = arith.addi %x, %x : i8
          "t.wait"(%done) : (!t.token) -> ()
          return
        }"#,
    );
    let cycles = |op: Op| op.interface::<dyn Cost>(&ir).map(|cost| cost.cycles(&ir));
    let costs = module.walk(&ir).skip(2).map(cycles);
    assert_eq!(costs.collect::<Vec<_>>(), [Some(8), Some(1), Some(101), None]);
}
