//! The attributes of TensorFlow's ops that are not built in.

use regionir::prelude::*;
use regionir::{Dict, Dim, Parametric, SymbolRef};

/// The shape of a tensor: `#tf_type.shape<2x?>`, `<>` for a scalar, or `<*>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeAttr {
    /// The sizes, if the rank is known.
    pub shape: Option<Vec<Dim>>,
}

// By hand, as a size that is not known is no attribute. It is stored as -1.
impl Parametric for ShapeAttr {
    const NAME: &'static str = "tf_type.shape";

    fn to_parameters(&self, ctx: &Context) -> Vec<Attr> {
        let sizes = |shape: &Vec<Dim>| shape.iter().map(|it| it.unwrap_or(-1)).collect::<Vec<_>>();
        self.shape.iter().map(|shape| sizes(shape).to_attr(ctx)).collect()
    }

    fn from_parameters(ctx: &Context, parameters: &[Attr]) -> Option<Self> {
        let sizes = parameters.first().and_then(|&it| Vec::<i64>::from_attr(ctx, it));
        let dims = |sizes: Vec<i64>| sizes.into_iter().map(|it| (it >= 0).then_some(it)).collect();
        Some(Self { shape: sizes.map(dims) })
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
        let name = match p.eat("\"\"") {
            true => SymbolRef(p.context().symbol_ref_attr("")),
            false => SymbolRef::parse(p)?,
        };
        p.expect(",")?;
        let attrs = Dict::parse(p)?;
        p.expect(">")?;
        Ok(Self { name, attrs })
    }

    fn print(&self, p: &mut Printer<'_>) {
        match self.name.0 == p.context().symbol_ref_attr("") {
            true => p.text("<\"\""),
            false => p.text("<").attr(self.name.0),
        };
        p.text(", ").attr(self.attrs.0).text(">");
    }
}

/// Stands for the attribute of this name on the function round the op: `#tf_type.placeholder<"T">`.
#[derive(DialectAttr, Clone, Debug, PartialEq, Eq)]
#[dialect_attr("tf_type.placeholder")]
pub struct PlaceholderAttr {
    /// The name.
    pub name: Ident,
}
