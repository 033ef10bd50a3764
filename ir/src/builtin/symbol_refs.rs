//! Finding and replacing the symbol references within an attribute.

use hashbrown::HashSet;

use super::node::Node;
use crate::collections::post_order::post_order;
use crate::{Attr, AttrKind, Context, HandleMap, NamedAttr, Parameters, Type};

impl Type {
    /// Whether this type holds a symbol reference at any depth. It takes constant time.
    pub fn has_symbol_refs(self, ctx: &Context) -> bool {
        Node::Type(self).summary(ctx).has_symbol_refs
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
        if !self.has_symbol_refs(ctx) {
            return;
        }
        let mut pending = vec![Node::Attr(self)];
        let mut seen = HashSet::new();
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
    /// dictionaries and dialect attributes. References in types, distinct attributes and opaque
    /// text are left unchanged. Each nested attribute is visited once, however often it occurs.
    pub fn replace_symbol_refs(self, ctx: &Context, mut replace: impl FnMut(Attr) -> Attr) -> Attr {
        let is_container = |attr: Attr| {
            matches!(attr.kind(ctx), AttrKind::Array(_) | AttrKind::Dict(_) | AttrKind::Dialect(_))
        };
        let parts_first = post_order(self, |attr, parts| {
            if is_container(attr) {
                Node::Attr(attr).for_each_child(ctx, &mut |child| match child {
                    Node::Attr(part) if child.summary(ctx).has_symbol_refs => parts.push(part),
                    _ => {}
                });
            }
        });

        let mut replaced = HandleMap::new();
        for attr in parts_first {
            let new_part = |&part: &Attr| replaced.get(part).copied().unwrap_or(part);
            let new_parts = |parts: &[Attr]| parts.iter().map(new_part).collect::<Vec<_>>();
            let new = match attr.kind(ctx) {
                AttrKind::SymbolRef(_) => replace(attr),
                AttrKind::Array(items) => ctx.array_attr(&new_parts(items)),
                AttrKind::Dict(entries) => {
                    let new_entry =
                        |entry: &NamedAttr| NamedAttr { value: new_part(&entry.value), ..*entry };
                    ctx.dict_attr(&entries.iter().map(new_entry).collect::<Vec<_>>())
                }
                AttrKind::Dialect(old) => ctx
                    .attr(AttrKind::Dialect(Parameters { values: &new_parts(old.values), ..old })),
                _ => attr,
            };
            replaced.insert(attr, new);
        }
        replaced[self]
    }
}
