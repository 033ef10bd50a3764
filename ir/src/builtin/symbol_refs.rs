//! Finding and replacing the symbol references within an attribute.

use hashbrown::HashSet;

use super::node::Node;
use crate::{Attr, AttrKind, Context, HandleMap, NamedAttr, Parameters};

impl Attr {
    /// Calls `visit` once on each symbol reference in this attribute, at any depth.
    pub fn for_each_symbol_ref(self, ctx: &Context, mut visit: impl FnMut(Attr)) {
        if !Node::Attr(self).summary(ctx).has_symbol_refs {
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
        let mut replaced = HandleMap::new();
        let mut pending = vec![self];
        while let Some(attr) = pending.pop() {
            if replaced.contains_key(attr) {
                continue;
            }
            let kind = attr.kind(ctx);
            let parts = match kind {
                AttrKind::Array(items) => items.to_vec(),
                AttrKind::Dict(entries) => entries.iter().map(|entry| entry.value).collect(),
                AttrKind::Dialect(parameters) => parameters.values.to_vec(),
                _ => Vec::new(),
            };
            if !parts.iter().all(|&part| replaced.contains_key(part)) {
                // Come back to `attr` after its parts.
                pending.push(attr);
                pending.extend(parts);
                continue;
            }

            let values: Vec<Attr> = parts.iter().map(|&part| replaced[part]).collect();
            let new = match kind {
                AttrKind::SymbolRef(_) => replace(attr),
                _ if values == parts => attr,
                AttrKind::Dict(entries) => {
                    let pairs = entries.iter().zip(values);
                    let entries = pairs.map(|(&entry, value)| NamedAttr { value, ..entry });
                    ctx.dict_attr(&entries.collect::<Vec<_>>())
                }
                AttrKind::Dialect(old) => {
                    ctx.attr(AttrKind::Dialect(Parameters { schema: old.schema, values: &values }))
                }
                _ => ctx.array_attr(&values),
            };
            replaced.insert(attr, new);
        }
        replaced[self]
    }
}
