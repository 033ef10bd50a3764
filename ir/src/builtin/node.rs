//! Types, attributes and locations as the nodes of one graph, in which each holds its children.

use super::opaque::MentionTarget;
use crate::collections::post_order::post_order;
use crate::{Attr, AttrKind, Context, Loc, LocKind, Opaque, Parameters, Type, TypeKind};

/// A type, attribute or location: anything that an alias can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Type(Type),
    Attr(Attr),
    Loc(Loc),
}

impl Node {
    /// The node of `attr`. An attribute that only wraps a type or a location prints as that type or
    /// location, so its node is the wrapped one.
    pub(crate) fn of_attr(ctx: &Context, attr: Attr) -> Self {
        match attr.kind(ctx) {
            AttrKind::Type(ty) => Self::Type(ty),
            AttrKind::Loc(loc) => Self::Loc(loc),
            _ => Self::Attr(attr),
        }
    }

    /// The text of a type or attribute that no registered dialect declares.
    pub(crate) fn as_opaque(self, ctx: &Context) -> Option<Opaque<'_>> {
        match self {
            Self::Type(ty) => match ty.kind(ctx) {
                TypeKind::Opaque(opaque) => Some(opaque),
                _ => None,
            },
            Self::Attr(attr) => match attr.kind(ctx) {
                AttrKind::Opaque { value, .. } => Some(value),
                _ => None,
            },
            Self::Loc(_) => None,
        }
    }

    /// The stored form of a type or attribute that a dialect declares.
    pub(crate) fn as_declared(self, ctx: &Context) -> Option<Parameters<'_>> {
        match self {
            Self::Type(ty) => match ty.kind(ctx) {
                TypeKind::Dialect(parameters) => Some(parameters),
                _ => None,
            },
            Self::Attr(attr) => match attr.kind(ctx) {
                AttrKind::Dialect(parameters) => Some(parameters),
                _ => None,
            },
            Self::Loc(_) => None,
        }
    }

    /// The name, without its number, of the alias that this node's dialect gives it.
    pub(crate) fn dialect_alias(self, ctx: &Context) -> Option<&'static str> {
        self.as_declared(ctx)?.schema(ctx).alias
    }

    /// This node and its descendants, each once and after its children. A descendant that
    /// `is_done` accepts is left out, with all that only it leads to.
    pub(crate) fn bottom_up(self, ctx: &Context, is_done: impl Fn(Node) -> bool) -> Vec<Node> {
        post_order(self, &mut |node, children| node.add_children(ctx, &is_done, children))
    }

    /// Appends the children of this node that `is_done` refuses.
    pub(crate) fn add_children(
        self,
        ctx: &Context,
        is_done: impl Fn(Node) -> bool,
        children: &mut Vec<Node>,
    ) {
        self.for_each_child(ctx, &mut |child| {
            if !is_done(child) {
                children.push(child);
            }
        });
    }

    /// Calls `visit` on each node that this one holds directly.
    pub(crate) fn for_each_child(self, ctx: &Context, visit: &mut dyn FnMut(Node)) {
        match self {
            Self::Type(ty) => ty.kind(ctx).for_each_child(visit),
            Self::Attr(attr) => attr.kind(ctx).for_each_child(visit),
            Self::Loc(loc) => loc.kind(ctx).for_each_child(visit),
        }
    }
}

impl Opaque<'_> {
    pub(super) fn for_each_child(self, visit: &mut dyn FnMut(Node)) {
        for mention in self.mentions {
            if let MentionTarget::Alias(Some(attr)) | MentionTarget::Symbol(attr) = mention.target {
                visit(Node::Attr(attr));
            }
        }
    }
}

impl TypeKind<'_> {
    pub(super) fn for_each_child(self, visit: &mut dyn FnMut(Node)) {
        match self {
            Self::Int { .. } | Self::Index | Self::Float(_) | Self::None => {}
            Self::Complex(element) | Self::Vector { element, .. } => visit(Node::Type(element)),
            Self::Tuple(members) => visit_types(members, visit),
            Self::Function { inputs, results } => {
                visit_types(inputs, visit);
                visit_types(results, visit);
            }
            Self::Tensor { element, encoding, .. } => {
                visit(Node::Type(element));
                visit_attrs(encoding.as_slice(), visit);
            }
            Self::MemRef { element, layout, memory_space, .. } => {
                visit(Node::Type(element));
                visit_attrs(layout.as_slice(), visit);
                visit_attrs(memory_space.as_slice(), visit);
            }
            Self::Dialect(parameters) => visit_attrs(parameters.values, visit),
            Self::Opaque(opaque) => opaque.for_each_child(visit),
        }
    }
}

impl AttrKind<'_> {
    pub(super) fn for_each_child(self, visit: &mut dyn FnMut(Node)) {
        match self {
            Self::Unit
            | Self::Int(_)
            | Self::Float(_)
            | Self::SymbolRef(_)
            | Self::DenseArray(_)
            | Self::AffineMap(_)
            | Self::IntegerSet(_)
            | Self::Strided { .. } => {}
            Self::String { ty, .. } => visit_types(ty.as_slice(), visit),
            Self::Type(ty)
            | Self::Dense { ty, .. }
            | Self::DenseStrings { ty, .. }
            | Self::DenseResource { ty, .. } => visit(Node::Type(ty)),
            Self::Array(items) => visit_attrs(items, visit),
            Self::Dict(entries) => {
                for entry in entries {
                    visit(Node::Attr(entry.value));
                }
            }
            Self::Sparse { ty, indices, values } => {
                visit_attrs(&[indices, values], visit);
                visit(Node::Type(ty));
            }
            Self::Distinct { value, .. } => visit(Node::Attr(value)),
            Self::Loc(loc) => visit(Node::Loc(loc)),
            Self::Dialect(parameters) => visit_attrs(parameters.values, visit),
            Self::Opaque { value, ty } => {
                visit_types(ty.as_slice(), visit);
                value.for_each_child(visit);
            }
        }
    }
}

impl LocKind<'_> {
    pub(super) fn for_each_child(self, visit: &mut dyn FnMut(Node)) {
        match self {
            Self::Unknown | Self::File(_) | Self::Name { child: Loc::UNKNOWN, .. } => {}
            Self::Name { child, .. } => visit(Node::Loc(child)),
            Self::CallSite { callee, caller } => {
                visit(Node::Loc(callee));
                visit(Node::Loc(caller));
            }
            Self::Fused { parts, metadata } => {
                visit_attrs(metadata.as_slice(), visit);
                for &part in parts {
                    visit(Node::Loc(part));
                }
            }
        }
    }
}

fn visit_types(types: &[Type], visit: &mut dyn FnMut(Node)) {
    for &ty in types {
        visit(Node::Type(ty));
    }
}

fn visit_attrs(attrs: &[Attr], visit: &mut dyn FnMut(Node)) {
    for &attr in attrs {
        visit(Node::Attr(attr));
    }
}
