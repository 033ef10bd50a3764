//! Types, attributes and locations as the nodes of one graph, in which each holds its children.

use super::opaque::MentionTarget;
use crate::{Attr, AttrKind, Context, Loc, LocKind, Opaque, Type, TypeKind};

/// Anything that an alias can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Type(Type),
    Attr(Attr),
    Loc(Loc),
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

    pub(crate) fn for_each_child(self, ctx: &Context, visit: &mut impl FnMut(Node)) {
        match self {
            Self::Type(ty) => ty.kind(ctx).for_each_child(visit),
            Self::Attr(attr) => attr.kind(ctx).for_each_child(visit),
            Self::Loc(loc) => loc.kind(ctx).for_each_child(visit),
        }
    }
}

impl Opaque<'_> {
    pub(super) fn for_each_child(self, visit: &mut impl FnMut(Node)) {
        for mention in self.mentions {
            if let MentionTarget::Alias(Some(attr)) | MentionTarget::Symbol(attr) = mention.target {
                visit(Node::Attr(attr));
            }
        }
    }
}

impl TypeKind<'_> {
    pub(super) fn for_each_child(self, visit: &mut impl FnMut(Node)) {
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
    pub(super) fn for_each_child(self, visit: &mut impl FnMut(Node)) {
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
    pub(super) fn for_each_child(self, visit: &mut impl FnMut(Node)) {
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
