//! Arrays and structs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use regionir::prelude::*;

use super::function::FunctionType;
use super::nested::{parse_nested_type, print_nested_type};
use super::scalars::{LabelType, MetadataType, TokenType, VoidType};

/// `!llvm.array<4 x i32>`: a fixed number of elements of one type.
#[doc(alias = "LLVMArrayType")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectType)]
#[dialect_type(
    "llvm.array",
    readers,
    format = "`<` $num_elements `x` custom<NestedType>($element_type) `>`",
    verify = Self::check_element
)]
pub struct ArrayType {
    /// The type of each element.
    pub element_type: Type,
    /// The number of elements.
    pub num_elements: u64,
}

impl ArrayType {
    /// The array of `num_elements` elements.
    ///
    /// # Panics
    ///
    /// If `element_type` is `void`, a function, a label, a token or metadata.
    #[track_caller]
    pub fn get(ctx: &Context, element_type: Type, num_elements: u64) -> Type {
        Self { element_type, num_elements }.to_type(ctx)
    }

    fn check_element(&self, ctx: &Context) -> Result<()> {
        check_member(ctx, "an array", self.element_type)
    }
}

/// `!llvm.struct<(i32, ptr)>`: a sequence of fields.
///
/// | Kind | Text |
/// |---|---|
/// | literal | `!llvm.struct<(i8, i32)>` |
/// | packed: without padding | `!llvm.struct<packed (i8, i32)>` |
/// | identified: with a name | `!llvm.struct<"pair", (i8, i32)>` |
/// | opaque: with a name, and unknown fields | `!llvm.struct<"FILE", opaque>` |
///
/// One text must give each name one body. A struct that contains itself does so through a
/// [`StructRefType`], and has no size.
///
/// ```
/// use regionir::layout::DataLayout;
/// use regionir::prelude::*;
/// use regionir_llvm::{PointerType, StructType};
///
/// let ctx = Context::new(regionir_llvm::dialect());
/// let node = StructType::identified(&ctx, "node", &[ctx.int_type(32), PointerType::get(&ctx)]);
/// assert_eq!(node.display(&ctx).to_string(), r#"!llvm.struct<"node", (i32, ptr)>"#);
/// assert_eq!(StructType::body_of(&ctx, node).unwrap().get(0), Some(ctx.int_type(32)));
/// assert_eq!(DataLayout::default().layout(&ctx, node).unwrap().offset_of(1), Some(8));
/// ```
#[doc(alias = "LLVMStructType")]
#[derive(Clone, Debug, Default, PartialEq, Eq, DialectType)]
#[dialect_type("llvm.struct", readers, custom_syntax, verify = Self::check_body)]
pub struct StructType {
    /// The name of an identified or opaque struct.
    pub name: Option<Ident>,
    /// The types of the fields.
    pub body: Vec<Type>,
    /// Whether there is no padding between the fields.
    pub is_packed: bool,
    /// Whether the fields are unknown. Such a struct has a name and an empty body.
    pub is_opaque: bool,
}

/// `struct<"name">` within the struct of that name. MLIR accepts it, but LLVM IR has no such type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectType)]
#[dialect_type("llvm.struct", custom_syntax)]
pub struct StructRefType {
    /// The name of an enclosing struct.
    pub name: Ident,
}

/// The structs that one text has named so far.
#[derive(Default)]
struct NamedStructs {
    bodies: HashMap<Ident, StructType>,
    /// The names of the structs whose bodies are being read, outermost first.
    enclosing: Vec<Ident>,
    /// How many [`StructRefType`]s have been read.
    reference_count: usize,
}

impl StructType {
    /// The struct of these fields, without a name.
    ///
    /// # Panics
    ///
    /// If a field is `void`, a function, a label, a token or metadata.
    #[doc(alias = "getLiteral")]
    #[track_caller]
    pub fn literal(ctx: &Context, body: &[Type]) -> Type {
        Self { body: body.to_vec(), ..Self::default() }.to_type(ctx)
    }

    /// Like [`literal`](Self::literal), without padding.
    #[track_caller]
    pub fn packed(ctx: &Context, body: &[Type]) -> Type {
        Self { body: body.to_vec(), is_packed: true, ..Self::default() }.to_type(ctx)
    }

    /// Like [`literal`](Self::literal), with a name. Give each name one body within a module, or
    /// the module's text will not parse.
    #[doc(alias = "getIdentified", alias = "getNewIdentified")]
    #[track_caller]
    pub fn identified(ctx: &Context, name: impl AsRef<[u8]>, body: &[Type]) -> Type {
        Self { name: Some(ctx.ident(name)), body: body.to_vec(), ..Self::default() }.to_type(ctx)
    }

    /// The struct of this name whose fields are unknown.
    #[doc(alias = "getOpaque")]
    pub fn opaque(ctx: &Context, name: impl AsRef<[u8]>) -> Type {
        Self { name: Some(ctx.ident(name)), is_opaque: true, ..Self::default() }.to_type(ctx)
    }

    fn check_body(&self, ctx: &Context) -> Result<()> {
        if self.is_opaque && self.name.is_none() {
            return Err(Diagnostic::new("an opaque struct must have a name"));
        }
        if self.is_opaque && (self.is_packed || !self.body.is_empty()) {
            return Err(Diagnostic::new("an opaque struct must not have fields or be packed"));
        }
        self.body.iter().try_for_each(|&field| check_member(ctx, "a struct", field))
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let start = p.mark();
        let mut parsed = Self::default();
        if p.is_next("\"") {
            parsed.name = Some(p.string()?);
            p.expect(",")?;
        }
        let earlier_references = p.notes::<NamedStructs>().reference_count;
        parsed.is_opaque = p.eat("opaque");
        if !parsed.is_opaque {
            parsed.is_packed = p.eat("packed");
            parsed.body = parse_body(p, parsed.name)?;
        }
        p.expect(">")?;
        // The spelling of a body within a cycle depends on where the text enters the cycle.
        let named = p.notes::<NamedStructs>();
        if named.reference_count == earlier_references && !named.admit(&parsed) {
            return Err(p.error_at(start, "an earlier struct has this name and another body"));
        }
        Ok(parsed)
    }

    fn print(&self, p: &mut Printer<'_>) {
        let ctx = p.context();
        p.text("<");
        if let Some(name) = self.name {
            p.string(name.as_bytes(ctx)).text(", ");
        }
        if self.is_opaque {
            p.text("opaque>");
        } else {
            p.text(if self.is_packed { "packed (" } else { "(" });
            p.list(&self.body, print_nested_type).text(")>");
        }
    }
}

/// Reads the fields of the struct `name`, with their parentheses.
fn parse_body(p: &mut Parser<'_>, name: Option<Ident>) -> Result<Vec<Type>> {
    let depth = p.notes::<NamedStructs>().enclosing.len();
    p.notes::<NamedStructs>().enclosing.extend(name);
    let body = p.list("(", ")", parse_nested_type);
    p.notes::<NamedStructs>().enclosing.truncate(depth);
    body
}

impl StructRefType {
    pub(super) fn is_next(p: &mut Parser<'_>) -> bool {
        p.eat("<") && p.is_next("\"") && p.string().is_ok() && p.is_next(">")
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.expect("<")?;
        let start = p.mark();
        let name = p.string()?;
        if !p.notes::<NamedStructs>().enclosing.contains(&name) {
            return Err(p.error_at(start, "a struct needs a body, except within itself"));
        }
        p.notes::<NamedStructs>().reference_count += 1;
        p.expect(">")?;
        Ok(Self { name })
    }

    fn print(&self, p: &mut Printer<'_>) {
        let name = self.name.as_bytes(p.context());
        p.text("<").string(name).text(">");
    }
}

impl NamedStructs {
    /// Notes `parsed`, and says whether it agrees with any earlier struct of its name.
    fn admit(&mut self, parsed: &StructType) -> bool {
        let Some(name) = parsed.name else { return true };
        match self.bodies.entry(name) {
            Entry::Occupied(earlier) => earlier.get() == parsed,
            Entry::Vacant(entry) => {
                entry.insert(parsed.clone());
                true
            }
        }
    }
}

/// Checks that `aggregate` may hold a `member`.
fn check_member(ctx: &Context, aggregate: &str, member: Type) -> Result<()> {
    let has_no_storage = member.is::<VoidType>(ctx)
        || member.is::<FunctionType>(ctx)
        || member.is::<LabelType>(ctx)
        || member.is::<TokenType>(ctx)
        || member.is::<MetadataType>(ctx);
    if has_no_storage {
        let member = member.display(ctx);
        return Err(Diagnostic::new(format_args!("{aggregate} cannot hold '{member}'")));
    }
    Ok(())
}

/// The number of fields of a struct, or of elements of an array. Returns `None` for any other type.
/// It is O(1).
pub fn member_count(ctx: &Context, ty: Type) -> Option<u64> {
    match StructType::body_of(ctx, ty) {
        Some(fields) => Some(fields.len() as u64),
        None => ArrayType::num_elements_of(ctx, ty),
    }
}

/// The type of the field or element `index` of a struct or an array. Returns `None` if there is no
/// such member. It is O(1).
#[doc(alias = "getTypeAtIndex")]
pub fn member_type(ctx: &Context, ty: Type, index: u64) -> Option<Type> {
    if let Some(fields) = StructType::body_of(ctx, ty) {
        return fields.get(usize::try_from(index).ok()?);
    }
    let ArrayType { element_type, num_elements } = ty.downcast(ctx)?;
    (index < num_elements).then_some(element_type)
}
