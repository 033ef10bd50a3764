//! Finding and replacing the symbol references within an attribute.

use super::node::Node;
use crate::collections::post_order::post_order;
use crate::{
    Attr, AttrKind, Context, HandleMap, HandleSet, Loc, LocKind, NamedAttr, Parameters, Type,
};

impl Type {
    /// Whether this type holds a symbol reference at any depth. It takes constant time.
    pub fn has_symbol_refs(self, ctx: &Context) -> bool {
        Node::Type(self).summary(ctx).has_symbol_refs
    }
}

impl Loc {
    /// Whether the metadata of this location, or of one within it, holds a symbol reference. It takes
    /// constant time.
    pub fn has_symbol_refs(self, ctx: &Context) -> bool {
        !self.is_packed() && Node::Loc(self).summary(ctx).has_symbol_refs
    }
}

impl Attr {
    /// Whether this attribute is a symbol reference, or holds one at any depth. It takes constant
    /// time.
    pub fn has_symbol_refs(self, ctx: &Context) -> bool {
        Node::Attr(self).summary(ctx).has_symbol_refs
    }

    /// Calls `visit` once on each symbol reference in this attribute, at any depth.
    pub fn for_each_symbol_ref(self, ctx: &Context, mut visit: impl FnMut(Attr)) {
        if self.has_symbol_refs(ctx) {
            self.visit_symbol_refs(ctx, &mut visit);
        }
    }

    /// The part of `for_each_symbol_ref` that is not generic.
    fn visit_symbol_refs(self, ctx: &Context, visit: &mut dyn FnMut(Attr)) {
        let mut pending = vec![Node::Attr(self)];
        let mut seen = HandleSet::new();
        while let Some(node) = pending.pop() {
            if let Node::Attr(attr) = node
                && attr.as_symbol_ref(ctx).is_some()
            {
                visit(attr);
                continue;
            }
            let start = pending.len();
            node.for_each_child(ctx, &mut |child| {
                if child.summary(ctx).has_symbol_refs && seen.insert(child) {
                    pending.push(child);
                }
            });
            // The first child is to be popped first.
            pending[start..].reverse();
        }
    }

    /// Returns this attribute with `replace` applied to each symbol reference in its arrays,
    /// dictionaries, dialect attributes and locations. References in types, distinct attributes and
    /// opaque text are left unchanged. Each nested attribute is visited once, however often it occurs.
    pub fn replace_symbol_refs(self, ctx: &Context, mut replace: impl FnMut(Attr) -> Attr) -> Attr {
        self.rebuild_with_refs(ctx, &mut replace)
    }

    /// The part of `replace_symbol_refs` that is not generic.
    fn rebuild_with_refs(self, ctx: &Context, replace: &mut dyn FnMut(Attr) -> Attr) -> Attr {
        let parts_first = post_order(Node::Attr(self), &mut |node, parts| {
            if is_rebuilt_from_parts(ctx, node) {
                node.add_children(ctx, |child| !child.summary(ctx).has_symbol_refs, parts);
            }
        });

        let mut replaced = Replaced::default();
        for node in parts_first {
            match node {
                Node::Attr(attr) => {
                    let is_reference = attr.as_symbol_ref(ctx).is_some();
                    let new =
                        if is_reference { replace(attr) } else { replaced.rebuild_attr(ctx, attr) };
                    replaced.attrs.insert(attr, new);
                }
                Node::Loc(loc) => {
                    let new = replaced.rebuild_loc(ctx, loc);
                    replaced.locs.insert(loc, new);
                }
                Node::Type(_) => {}
            }
        }
        replaced.attr(self)
    }
}

/// Whether the symbol references within `node` can be replaced.
fn is_rebuilt_from_parts(ctx: &Context, node: Node) -> bool {
    match node {
        Node::Attr(attr) => matches!(
            attr.kind(ctx),
            AttrKind::Array(_) | AttrKind::Dict(_) | AttrKind::Dialect(_) | AttrKind::Loc(_)
        ),
        Node::Loc(_) => true,
        Node::Type(_) => false,
    }
}

/// What the attributes and locations that hold symbol references have become. All others stay.
#[derive(Default)]
struct Replaced {
    attrs: HandleMap<Attr, Attr>,
    locs: HandleMap<Loc, Loc>,
}

impl Replaced {
    fn attr(&self, old: Attr) -> Attr {
        self.attrs.get(old).copied().unwrap_or(old)
    }

    fn loc(&self, old: Loc) -> Loc {
        self.locs.get(old).copied().unwrap_or(old)
    }

    /// `attr`, with its parts replaced.
    fn rebuild_attr(&self, ctx: &Context, attr: Attr) -> Attr {
        let new_parts =
            |parts: &[Attr]| parts.iter().map(|&part| self.attr(part)).collect::<Vec<_>>();
        match attr.kind(ctx) {
            AttrKind::Array(items) => ctx.array_attr(&new_parts(items)),
            AttrKind::Dict(entries) => {
                let new_entry =
                    |entry: &NamedAttr| NamedAttr { value: self.attr(entry.value), ..*entry };
                ctx.dict_attr(&entries.iter().map(new_entry).collect::<Vec<_>>())
            }
            AttrKind::Dialect(old) => {
                ctx.attr(AttrKind::Dialect(Parameters { values: &new_parts(old.values), ..old }))
            }
            AttrKind::Loc(loc) => ctx.attr(AttrKind::Loc(self.loc(loc))),
            _ => attr,
        }
    }

    /// `loc`, with its parts and its metadata replaced.
    fn rebuild_loc(&self, ctx: &Context, loc: Loc) -> Loc {
        match loc.kind(ctx) {
            LocKind::Unknown | LocKind::File(_) => loc,
            LocKind::Name { name, child } => {
                ctx.loc(LocKind::Name { name, child: self.loc(child) })
            }
            LocKind::CallSite { callee, caller } => {
                ctx.loc(LocKind::CallSite { callee: self.loc(callee), caller: self.loc(caller) })
            }
            LocKind::Fused { parts, metadata } => {
                let parts: Vec<Loc> = parts.iter().map(|&part| self.loc(part)).collect();
                ctx.fused_loc(&parts, metadata.map(|metadata| self.attr(metadata)))
            }
        }
    }
}
