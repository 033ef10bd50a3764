//! Writing attributes.

use super::state::Printer;
use crate::builtin::node::Node;
use crate::stack::with_stack;
use crate::{Attr, AttrKind, DistinctId, FloatFormat, NamedAttr, Type};

/// # Attributes
impl Printer<'_> {
    /// Writes an attribute.
    #[doc(alias = "printAttribute")]
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.node(Node::of_attr(self.ctx, attr))
    }

    /// Writes an attribute, but leaves out the type of dense, sparse and resource elements.
    /// [`Parser::elements_of_type`](crate::Parser::elements_of_type) reads it back.
    #[doc(alias = "printAttributeWithoutType")]
    pub fn elements_without_type(&mut self, attr: Attr) -> &mut Self {
        let kind = attr.kind(self.ctx);
        let is_elements = matches!(
            kind,
            AttrKind::Dense { .. }
                | AttrKind::DenseStrings { .. }
                | AttrKind::DenseResource { .. }
                | AttrKind::Sparse { .. }
        );
        if is_elements && !self.is_surveying() { self.attr_kind(kind) } else { self.attr(attr) }
    }

    /// Writes `{name = value, ...}`.
    pub fn dict(&mut self, entries: impl IntoIterator<Item = NamedAttr>) -> &mut Self {
        self.text("{").list(entries, |p, NamedAttr { name, value }| {
            p.keyword_or_string(name.as_bytes(p.ctx));
            if value != Attr::UNIT {
                p.text(" = ").attr(value);
            }
        });
        self.text("}")
    }

    /// Writes an attribute without `: i64` or `: f64`, which are the types that a bare number gets.
    /// MLIR does this in arrays and in memref types.
    pub(super) fn attr_without_default_type(&mut self, attr: Attr) -> &mut Self {
        match attr.kind(self.ctx) {
            AttrKind::Int(int) if int.ty() == Type::I64 => self.integer(int.value()),
            AttrKind::Float(float) if float.format() == FloatFormat::F64 => match float.decimal() {
                Some(text) => self.text(&text),
                None => self.attr(attr),
            },
            _ => self.attr(attr),
        }
    }

    pub(super) fn distinct_number(&mut self, id: DistinctId) -> &mut Self {
        let number = self.definitions.distinct_number(id);
        self.number(number)
    }

    /// Writes an attribute itself, even if it has an alias.
    pub(super) fn spell_attr(&mut self, attr: Attr) -> &mut Self {
        let ctx = self.ctx;
        match attr.kind(ctx) {
            AttrKind::Int(int) if int.ty() == Type::I1 => self.display(!int.value().is_zero()),
            // This is the commonest kind, and it nests no further.
            AttrKind::Int(int) => self.integer(int.value()).text(" : ").ty(int.ty()),
            kind => {
                with_stack(|| self.attr_kind(kind));
                if let Some(ty) = attr.ty(ctx) {
                    self.text(" : ").ty(ty);
                }
                self
            }
        }
    }

    /// Writes an attribute up to its type.
    fn attr_kind(&mut self, kind: AttrKind<'_>) -> &mut Self {
        let ctx = self.ctx;
        match kind {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Int(int) => self.integer(int.value()),
            AttrKind::Float(float) => self.display(float),
            AttrKind::String { value, .. } => self.string(value.as_bytes(ctx)),
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Loc(loc) => self.node(Node::Loc(loc)),
            AttrKind::Array(items) => {
                self.text("[");
                self.list(items, |p, &item| {
                    p.attr_without_default_type(item);
                });
                self.text("]")
            }
            AttrKind::Dict(entries) => self.dict(entries.iter().copied()),
            AttrKind::SymbolRef(path) => self.separated("::", path, |p, &name| {
                p.symbol_name(name);
            }),
            AttrKind::DenseArray(values) => self.dense_array(values),
            AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } | AttrKind::Sparse { .. }
                if self.elides(kind) =>
            {
                self.text("dense_resource<__elided__>")
            }
            AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } => {
                self.text("dense<").dense(kind).text(">")
            }
            AttrKind::Sparse { indices, values, .. } => {
                self.text("sparse<").sparse(indices, values).text(">")
            }
            AttrKind::DenseResource { key, blob, .. } => {
                let key = self.definitions.resource_key(ctx, key, blob);
                self.text("dense_resource<").keyword_or_string(key.as_bytes(ctx)).text(">")
            }
            AttrKind::AffineMap(map) => self.affine_map(map),
            AttrKind::IntegerSet(set) => self.integer_set(set),
            AttrKind::Strided { strides, offset } => {
                self.text("strided<[");
                self.list(strides, |p, &stride| {
                    p.dim(stride);
                });
                self.text("]");
                if offset != Some(0) {
                    self.text(", offset: ").dim(offset);
                }
                self.text(">")
            }
            AttrKind::Distinct { id, value } => {
                self.text("distinct[").distinct_number(id).text("]<");
                if value != Attr::UNIT {
                    self.attr(value);
                }
                self.text(">")
            }
            AttrKind::Dialect(parameters) => self.text("#").declared(parameters),
            // Dense or sparse elements that were kept as text.
            AttrKind::Opaque { value, .. } if value.dialect.as_bytes(ctx) == b"builtin" => {
                self.bytes(value.body)
            }
            AttrKind::Opaque { value, .. } => self.text("#").opaque(value),
        }
    }
}
