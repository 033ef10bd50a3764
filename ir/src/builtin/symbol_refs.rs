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

    /// This attribute with each symbol reference in its arrays, dictionaries and dialect attributes
    /// replaced by what `replace` makes of it. Those in types, distinct attributes and the text of
    /// unknown attributes stay. It costs the distinct attributes within it.
    pub fn replace_symbol_refs(self, ctx: &Context, mut replace: impl FnMut(Attr) -> Attr) -> Attr {
        let mut done = HandleMap::new();
        let mut pending = vec![(self, false)];
        while let Some((attr, is_ready)) = pending.pop() {
            if done.contains_key(attr) {
                continue;
            }
            let kind = attr.kind(ctx);
            let parts = match kind {
                AttrKind::Array(items) => items.to_vec(),
                AttrKind::Dict(entries) => entries.iter().map(|entry| entry.value).collect(),
                AttrKind::Dialect(parameters) => parameters.values.to_vec(),
                _ => Vec::new(),
            };
            if !is_ready {
                pending.push((attr, true));
                pending.extend(parts.into_iter().map(|part| (part, false)));
                continue;
            }
            let values: Vec<Attr> = parts.iter().map(|&part| done[part]).collect();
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
            done.insert(attr, new);
        }
        done[self]
    }
}
