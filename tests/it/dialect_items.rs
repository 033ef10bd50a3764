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
        p.expect(">").map(|()| Self { major })
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.text("<").integer(self.major).text(">");
    }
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
    for text in
        ["#t.layout<align = 4>", "#t.layout<size = 1, size = 2>", "#t.layout<size = 1, width = 2>"]
    {
        assert!(ctx.parse_attr(text).is_err(), "{text}");
    }
}

#[test]
fn attributes_print_in_one_form() {
    let ctx = Context::new(dialects());
    for (text, printed) in [
        ("#t.layout<align = 4, size = 8>", "#t.layout<size = 8, align = 4>"),
        ("#t.layout<size = 8>", "#t.layout<size = 8>"),
        ("#t.version<first>", "#t.version<1>"),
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
    let costs =
        module.walk(&ir).skip(2).map(|op| op.interface::<dyn Cost>(&ir).map(|it| it.cycles(&ir)));
    assert_eq!(costs.collect::<Vec<_>>(), [Some(8), Some(1), Some(101), None]);
}
