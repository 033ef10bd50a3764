//! What types, attributes and locations hold of each other.

use hashbrown::HashSet;

use super::opaque::MentionTarget;
use crate::{
    AffineExpr, AffineKind, Attr, AttrKind, Context, Ident, Loc, LocKind, Opaque, Type, TypeKind,
};

/// Anything that an alias can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Type(Type),
    Attr(Attr),
    Loc(Loc),
}

/// Facts about a node and all that it holds, noted when it is interned.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    /// Roughly the length of its text with no alias used, saturating.
    pub(crate) weight: u32,
    /// Printing it needs definitions outside it: aliases, distinct numbers or resources.
    pub(crate) needs_definitions: bool,
    pub(crate) has_symbol_refs: bool,
    pub(crate) has_affine_dims: bool,
}

/// MLIR prints longer tuples through an alias.
pub(crate) const MAX_INLINE_TUPLE: usize = 16;

/// The printer counts the uses of what weighs more than this, and may share it through an alias.
pub(crate) const HEAVY: u32 = 1024;

impl Summary {
    /// Whether the printer must look at it before it writes anything.
    #[inline]
    pub(crate) fn is_notable(self) -> bool {
        self.needs_definitions || self.weight > HEAVY
    }

    fn leaf(weight: usize) -> Self {
        Self { weight: u32::try_from(weight + 4).unwrap_or(u32::MAX), ..Self::default() }
    }

    fn add(&mut self, other: Self) {
        self.weight = self.weight.saturating_add(other.weight);
        self.needs_definitions |= other.needs_definitions;
        self.has_symbol_refs |= other.has_symbol_refs;
        self.has_affine_dims |= other.has_affine_dims;
    }

    fn of_opaque(opaque: Opaque<'_>) -> Self {
        Self { needs_definitions: !opaque.mentions.is_empty(), ..Self::leaf(opaque.body.len()) }
    }

    pub(crate) fn of_type(ctx: &Context, kind: TypeKind<'_>) -> Self {
        let mut summary = match kind {
            TypeKind::Opaque(opaque) => Self::of_opaque(opaque),
            TypeKind::Vector { shape, .. }
            | TypeKind::Tensor { shape: Some(shape), .. }
            | TypeKind::MemRef { shape: Some(shape), .. } => Self::leaf(2 * shape.len()),
            _ => Self::leaf(0),
        };
        summary.needs_definitions |=
            matches!(kind, TypeKind::Tuple(it) if it.len() > MAX_INLINE_TUPLE);
        kind.for_each_child(&mut |child| summary.add(child.summary(ctx)));
        ctx.note_summary(summary)
    }

    pub(crate) fn of_attr(ctx: &Context, kind: AttrKind<'_>) -> Self {
        use AttrKind::*;
        let length = |text: &Ident| text.as_bytes(ctx).len();
        let expr_weight = |expr: AffineExpr| expr.summary(ctx).weight as usize;
        let mut summary = match kind {
            Opaque { value, .. } => Self::of_opaque(value),
            _ => Self::leaf(match kind {
                Int(int) => int.value().magnitude_bits() as usize / 4,
                String { value, .. } | DenseResource { key: value, .. } => length(&value),
                Dict(entries) => entries.iter().map(|entry| length(&entry.name)).sum(),
                SymbolRef(texts) | DenseStrings { values: texts, .. } => {
                    texts.iter().map(length).sum()
                }
                DenseArray(values) | Dense { values, .. } => 2 * values.as_bytes().len(),
                AffineMap(map) => map.results.iter().copied().map(expr_weight).sum(),
                IntegerSet(set) => set.constraints.iter().map(|it| expr_weight(it.expr)).sum(),
                Strided { strides, .. } => 2 * strides.len(),
                _ => 0,
            }),
        };
        summary.needs_definitions |=
            matches!(kind, AffineMap(_) | IntegerSet(_) | Distinct { .. } | DenseResource { .. });
        summary.has_symbol_refs = matches!(kind, SymbolRef(_));
        kind.for_each_child(&mut |child| summary.add(child.summary(ctx)));
        ctx.note_summary(summary)
    }

    pub(crate) fn of_loc(ctx: &Context, kind: LocKind<'_>) -> Self {
        let mut summary = Self::leaf(match kind {
            LocKind::File(crate::FileSpan { file: name, .. }) | LocKind::Name { name, .. } => {
                name.as_bytes(ctx).len()
            }
            _ => 0,
        });
        summary.needs_definitions = true;
        kind.for_each_child(&mut |child| summary.add(child.summary(ctx)));
        summary
    }

    pub(crate) fn of_affine(ctx: &Context, kind: AffineKind) -> Self {
        let mut summary =
            Self { has_affine_dims: matches!(kind, AffineKind::Dim(_)), ..Self::leaf(0) };
        if let AffineKind::Binary(_, lhs, rhs) = kind {
            summary.add(lhs.summary(ctx));
            summary.add(rhs.summary(ctx));
        }
        summary
    }
}

impl AffineExpr {
    pub(crate) fn summary(self, ctx: &Context) -> Summary {
        ctx.tables(|_, t| t.affine_exprs.get(self.position(ctx)).1)
    }
}

impl Node {
    /// An attribute that only wraps a type or a location has the same text as that.
    pub(crate) fn of_attr(ctx: &Context, attr: Attr) -> Self {
        match attr.kind(ctx) {
            AttrKind::Type(ty) => Self::Type(ty),
            AttrKind::Loc(loc) => Self::Loc(loc),
            _ => Self::Attr(attr),
        }
    }

    #[inline]
    pub(crate) fn summary(self, ctx: &Context) -> Summary {
        match self {
            Self::Type(ty) => ctx.tables(|_, t| t.types.get(ty.position(ctx)).1),
            Self::Attr(attr) => ctx.tables(|_, t| t.attrs.get(attr.position(ctx)).1),
            Self::Loc(loc) if loc.is_packed() => Summary::of_loc(ctx, loc.kind(ctx)),
            Self::Loc(loc) => ctx.tables(|_, t| t.locs.get(loc.position(ctx)).1),
        }
    }

    #[inline]
    pub(crate) fn is_notable(self, ctx: &Context) -> bool {
        self.summary(ctx).is_notable()
    }

    pub(crate) fn for_each_child(self, ctx: &Context, visit: &mut impl FnMut(Node)) {
        match self {
            Self::Type(ty) => ty.kind(ctx).for_each_child(visit),
            Self::Attr(attr) => attr.kind(ctx).for_each_child(visit),
            Self::Loc(loc) => loc.kind(ctx).for_each_child(visit),
        }
    }
}

impl Attr {
    /// Calls `visit` once on each symbol reference in this attribute, at any depth.
    pub fn for_each_symbol_ref(self, ctx: &Context, mut visit: impl FnMut(Attr)) {
        if !Node::Attr(self).summary(ctx).has_symbol_refs {
            return;
        }
        let mut pending = vec![Node::Attr(self)];
        let mut seen = HashSet::new();
        while let Some(node) = pending.pop() {
            match node {
                Node::Attr(attr) if attr.as_symbol_ref(ctx).is_some() => visit(attr),
                _ => {
                    let start = pending.len();
                    node.for_each_child(ctx, &mut |child| {
                        if child.summary(ctx).has_symbol_refs && seen.insert(child) {
                            pending.push(child);
                        }
                    });
                    pending[start..].reverse();
                }
            }
        }
    }
}

impl Opaque<'_> {
    fn for_each_child(self, visit: &mut impl FnMut(Node)) {
        for mention in self.mentions {
            if let MentionTarget::Alias(Some(attr)) | MentionTarget::Symbol(attr) = mention.target {
                visit(Node::Attr(attr));
            }
        }
    }
}

impl TypeKind<'_> {
    fn for_each_child(self, visit: &mut impl FnMut(Node)) {
        let mut holds = |types: &[Type], attrs: &[Option<Attr>]| {
            types.iter().for_each(|&ty| visit(Node::Type(ty)));
            attrs.iter().flatten().for_each(|&attr| visit(Node::Attr(attr)));
        };
        match self {
            Self::Int { .. } | Self::Index | Self::Float(_) | Self::None => {}
            Self::Complex(element) | Self::Vector { element, .. } => holds(&[element], &[]),
            Self::Tuple(members) => holds(members, &[]),
            Self::Function { inputs, results } => {
                holds(inputs, &[]);
                holds(results, &[]);
            }
            Self::Tensor { element, encoding, .. } => holds(&[element], &[encoding]),
            Self::MemRef { element, layout, memory_space, .. } => {
                holds(&[element], &[layout, memory_space]);
            }
            Self::Dialect(parameters) => {
                parameters.values.iter().for_each(|&it| visit(Node::Attr(it)))
            }
            Self::Opaque(opaque) => opaque.for_each_child(visit),
        }
    }
}

impl AttrKind<'_> {
    fn for_each_child(self, visit: &mut impl FnMut(Node)) {
        let mut holds = |attrs: &[Attr], ty: Option<Type>| {
            attrs.iter().for_each(|&attr| visit(Node::Attr(attr)));
            ty.into_iter().for_each(|ty| visit(Node::Type(ty)));
        };
        match self {
            Self::Unit
            | Self::Int(_)
            | Self::Float(_)
            | Self::SymbolRef(_)
            | Self::DenseArray(_) => {}
            Self::AffineMap(_) | Self::IntegerSet(_) | Self::Strided { .. } => {}
            Self::String { ty, .. } => holds(&[], ty),
            Self::Type(ty)
            | Self::Dense { ty, .. }
            | Self::DenseStrings { ty, .. }
            | Self::DenseResource { ty, .. } => holds(&[], Some(ty)),
            Self::Array(items) => holds(items, None),
            Self::Dict(entries) => entries.iter().for_each(|entry| holds(&[entry.value], None)),
            Self::Sparse { ty, indices, values } => holds(&[indices, values], Some(ty)),
            Self::Distinct { value, .. } => holds(&[value], None),
            Self::Loc(loc) => visit(Node::Loc(loc)),
            Self::Dialect(parameters) => holds(parameters.values, None),
            Self::Opaque { value, ty } => {
                holds(&[], ty);
                value.for_each_child(visit);
            }
        }
    }
}

impl LocKind<'_> {
    fn for_each_child(self, visit: &mut impl FnMut(Node)) {
        match self {
            Self::Unknown | Self::File(_) | Self::Name { child: Loc::UNKNOWN, .. } => {}
            Self::Name { child, .. } => visit(Node::Loc(child)),
            Self::CallSite { callee, caller } => {
                [callee, caller].map(Node::Loc).into_iter().for_each(visit)
            }
            Self::Fused { parts, metadata } => {
                metadata.into_iter().for_each(|attr| visit(Node::Attr(attr)));
                parts.iter().for_each(|&part| visit(Node::Loc(part)));
            }
        }
    }
}
