//! Giving a type, attribute or location of one context its meaning in another.

use super::declarations::Differences;
use crate::builtin::node::Node;
use crate::collections::post_order::post_order;
use crate::context::node_map::{ContextPair, NodeMap};
use crate::{Attr, Context, Diagnostic, Loc, Mapping, Result, Type};

/// An error quotes at most this many characters of a type or attribute.
const MAX_QUOTED_CHARS: usize = 80;

/// Copies nodes from the context `from` to the context `to`, each one once.
pub(super) struct Translator<'a> {
    pub(super) from: &'a Context,
    pub(super) to: &'a Context,
    map: &'a mut NodeMap,
    differences: Differences<'a>,
}

impl<'a> Translator<'a> {
    pub(super) fn new(from: &'a Context, to: &'a Context, mapping: &'a mut Mapping) -> Self {
        let ContextPair { map, facts } = mapping.nodes.between(from, to);
        Self { from, to, map, differences: Differences::new(from, to, facts) }
    }

    pub(super) fn ty(&mut self, ty: Type) -> Result<Type> {
        self.copy(Node::Type(ty))?;
        Ok(self.map.ty(ty))
    }

    pub(super) fn attr(&mut self, attr: Attr) -> Result<Attr> {
        self.copy(Node::Attr(attr))?;
        Ok(self.map.attr(attr))
    }

    pub(super) fn optional_attr(&mut self, attr: Option<Attr>) -> Result<Option<Attr>> {
        attr.map(|attr| self.attr(attr)).transpose()
    }

    pub(super) fn loc(&mut self, loc: Loc) -> Result<Loc> {
        self.copy(Node::Loc(loc))?;
        Ok(self.map.loc(loc))
    }

    /// Enters a copy of `root` into the map, unless it has one.
    fn copy(&mut self, root: Node) -> Result<()> {
        let has_copy = |node| self.map.copies.contains_key(node);
        if has_copy(root) {
            return Ok(());
        }
        let children_first = post_order(root, &mut |node, children| {
            if !self.differences.needs_text(node) {
                node.add_children(self.from, has_copy, children);
            }
        });
        for node in children_first {
            let copy = if self.differences.needs_text(node) {
                self.print_and_parse(node)?
            } else {
                self.map.rebuild(self.from, self.to, node)?
            };
            self.map.copies.insert(node, copy);
        }
        Ok(())
    }

    fn print_and_parse(&mut self, node: Node) -> Result<Node> {
        let text = match node {
            Node::Type(ty) => ty.display(self.from).to_string(),
            Node::Attr(attr) => attr.display(self.from).to_string(),
            Node::Loc(_) => unreachable!("no dialect declares a location"),
        };
        let refuse = |reason: &str| {
            let mut quoted: String = text.chars().take(MAX_QUOTED_CHARS).collect();
            if quoted.len() < text.len() {
                quoted.push_str("...");
            }
            Diagnostic::new(format_args!(
                "the two contexts declare '{quoted}' differently, and {reason}"
            ))
        };
        if !self.differences.is_self_contained(node) {
            return Err(refuse("it holds an alias, a distinct attribute or a resource"));
        }
        let parsed = match node {
            Node::Type(_) => self.to.parse_type(&text).map(Node::Type),
            _ => self.to.parse_attr(&text).map(Node::Attr),
        };
        parsed.map_err(|error| refuse(&format!("it does not parse: {}", error.message())))
    }
}
