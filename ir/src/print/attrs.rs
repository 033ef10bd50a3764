//! Writing attributes.

use super::Printer;
use crate::builtin::nested::Node;
use crate::parse::with_stack;
use crate::{Attr, AttrKind, DistinctId, FloatFormat, NamedAttr, Type};

/// # Attributes
impl Printer<'_> {
    /// Writes an attribute.
    #[doc(alias = "printAttribute")]
    #[inline]
    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        self.node(Node::of_attr(self.ctx, attr))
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

    /// Where MLIR does so: leaves out `: i64` and `: f64`, which are what a bare number gets.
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

    pub(super) fn spell_attr(&mut self, attr: Attr) -> &mut Self {
        let ctx = self.ctx;
        match attr.kind(ctx) {
            AttrKind::Int(int) if int.ty() == Type::I1 => {
                return self.display(!int.value().is_zero());
            }
            AttrKind::Int(int) => return self.integer(int.value()).text(" : ").ty(int.ty()),
            kind => with_stack(|| self.attr_kind(kind)),
        };
        match attr.ty(ctx) {
            Some(ty) => self.text(" : ").ty(ty),
            None => self,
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
            AttrKind::Array(items) => self
                .text("[")
                .list(items, |p, &item| _ = p.attr_without_default_type(item))
                .text("]"),
            AttrKind::Dict(entries) => self.dict(entries.iter().copied()),
            AttrKind::SymbolRef(path) => {
                self.separated("::", path, |p, &name| _ = p.symbol_name(name))
            }
            AttrKind::DenseArray(values) => self.dense_array(values),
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
                self.text("strided<[").list(strides, |p, &stride| _ = p.dim(stride)).text("]");
                if offset != Some(0) { self.text(", offset: ").dim(offset) } else { self }.text(">")
            }
            AttrKind::Distinct { id, value } => {
                self.text("distinct[").distinct_number(id).text("]<");
                if value != Attr::UNIT { self.attr(value) } else { self }.text(">")
            }
            AttrKind::Dialect(parameters) => self.text("#").declared(parameters),
            AttrKind::Opaque { value, .. } if value.dialect.as_bytes(ctx) == b"builtin" => {
                self.bytes(value.body)
            }
            AttrKind::Opaque { value, .. } => self.text("#").opaque(value),
        }
    }
}
