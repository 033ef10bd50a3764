//! The attributes of TensorFlow's ops that are not built in.

use regionir::prelude::*;
use regionir::{Dict, Dim, Parametric, SymbolRef};

/// The shape of a tensor: `#tf_type.shape<2x?>`, `<>` for a scalar, or `<*>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeAttr {
    /// The sizes, if the rank is known.
    pub shape: Option<Vec<Dim>>,
}

/// How a size that is not known is stored.
const UNKNOWN_SIZE: i64 = -1;

// This is not derived, because no attribute stands for a `Dim`.
impl Parametric for ShapeAttr {
    const NAME: &'static str = "tf_type.shape";

    fn to_parameters(&self, ctx: &Context) -> Vec<Attr> {
        let Some(shape) = &self.shape else { return Vec::new() };
        let sizes: Vec<i64> = shape.iter().map(|size| size.unwrap_or(UNKNOWN_SIZE)).collect();
        vec![sizes.to_attr(ctx)]
    }

    fn from_parameters(ctx: &Context, parameters: &[Attr]) -> Option<Self> {
        let sizes = parameters.first().and_then(|&list| Vec::<i64>::from_attr(ctx, list));
        let Some(sizes) = sizes else { return Some(Self { shape: None }) };
        let shape = sizes.into_iter().map(|size| (size >= 0).then_some(size)).collect();
        Some(Self { shape: Some(shape) })
    }

    fn parse_body(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let shape = if p.eat("*") { None } else { Some(p.shape()?) };
        p.expect(">")?;
        Ok(Self { shape })
    }

    fn print_body(&self, p: &mut Printer<'_>) {
        match &self.shape {
            Some(shape) => p.text("<").shape(shape).text(">"),
            None => p.text("<*>"),
        };
    }
}

impl DialectAttr for ShapeAttr {}

impl AttrValue for ShapeAttr {
    const DESCRIPTION: &'static str = "a #tf_type.shape";

    fn to_attr(&self, ctx: &Context) -> Attr {
        self.try_to_attr(ctx).expect("every shape is valid")
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        attr.downcast(ctx)
    }
}

/// A function with attributes: `#tf_type.func<@name, {key = 1}>`.
#[derive(DialectAttr, Clone, Debug, PartialEq, Eq)]
#[dialect_attr("tf_type.func", custom_syntax)]
pub struct FuncAttr {
    /// The function. Its name may be empty, which is written `""`.
    pub name: SymbolRef,
    /// The attributes.
    pub attrs: Dict,
}

impl FuncAttr {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let name = if p.eat("\"\"") {
            SymbolRef(p.context().symbol_ref_attr(""))
        } else {
            SymbolRef::parse(p)?
        };
        p.expect(",")?;
        let attrs = Dict::parse(p)?;
        p.expect(">")?;
        Ok(Self { name, attrs })
    }

    fn print(&self, p: &mut Printer<'_>) {
        let Self { name: SymbolRef(name), attrs: Dict(attrs) } = *self;
        if name == p.context().symbol_ref_attr("") {
            p.text("<\"\"");
        } else {
            p.text("<").attr(name);
        }
        p.text(", ").attr(attrs).text(">");
    }
}

/// Stands for the attribute of this name on the enclosing function: `#tf_type.placeholder<"T">`.
#[derive(DialectAttr, Clone, Debug, PartialEq, Eq)]
#[dialect_attr("tf_type.placeholder")]
pub struct PlaceholderAttr {
    /// The name.
    pub name: Ident,
}
