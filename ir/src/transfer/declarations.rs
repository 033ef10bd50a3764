//! Finding the types and attributes that two contexts declare differently.
//!
//! Such a node has another form in each context: fields in one and opaque text in the other, say.
//! Text is the only form that both understand, so the node is printed and parsed.

use crate::builtin::node::Node;
use crate::builtin::opaque::MentionTarget;
use crate::context::node_map::Facts;
use crate::lexical::is_bare;
use crate::schema::parametric::ParametricSchema;
use crate::{AttrKind, Context, HandleMap, Opaque, Parameters, TypeKind};

/// Compares the declarations of the contexts `from` and `to`, for the nodes of `from`.
pub(super) struct Differences<'a> {
    from: &'a Context,
    to: &'a Context,
    facts: &'a mut HandleMap<Node, Facts>,
}

impl<'a> Differences<'a> {
    pub(super) fn new(
        from: &'a Context,
        to: &'a Context,
        facts: &'a mut HandleMap<Node, Facts>,
    ) -> Self {
        Self { from, to, facts }
    }

    /// Whether `node` must be printed and parsed, as it cannot be rebuilt from its children.
    pub(super) fn needs_text(&mut self, node: Node) -> bool {
        // A dialect's parser may refuse a field that has changed its form.
        if self.parameters(node).is_some() {
            return self.facts(node).is_declared_differently;
        }
        self.is_declared_differently(node)
    }

    /// Whether the text of `node` alone has its whole meaning.
    pub(super) fn is_self_contained(&mut self, node: Node) -> bool {
        !self.facts(node).needs_its_file
    }

    fn facts(&mut self, root: Node) -> Facts {
        if let Some(&facts) = self.facts.get(root) {
            return facts;
        }
        for node in root.bottom_up(self.from, |node| self.facts.contains_key(node)) {
            let mut facts = Facts {
                is_declared_differently: self.is_declared_differently(node),
                needs_its_file: self.needs_its_file(node),
            };
            node.for_each_child(self.from, &mut |child| {
                let of_child = self.facts[child];
                facts.is_declared_differently |= of_child.is_declared_differently;
                facts.needs_its_file |= of_child.needs_its_file;
            });
            self.facts.insert(node, facts);
        }
        self.facts[root]
    }

    fn is_declared_differently(&self, node: Node) -> bool {
        if let Some(parameters) = self.parameters(node) {
            return !declares(self.to, parameters.schema(self.from));
        }
        let Some(opaque) = node.as_opaque(self.from) else { return false };
        let Some(dialect) = self.to.dialect(opaque.dialect.as_bytes(self.from)) else {
            return false;
        };
        if let Node::Attr(attr) = node
            && dialect.name() == "builtin"
        {
            // These are elements, which stay text only while the dialect of their type is unknown.
            let ty = attr.ty(self.from).and_then(|ty| Node::Type(ty).as_opaque(self.from));
            return ty.is_none_or(|ty| self.to.dialect(ty.dialect.as_bytes(self.from)).is_some());
        }

        let is_type = matches!(node, Node::Type(_));
        let allows_undeclared =
            if is_type { dialect.allows_undeclared_types } else { dialect.allows_undeclared_attrs };
        let may_be_opaque = allows_undeclared || dialect.has_unregistered_fallback;
        let is_new_declaration = |schema: &ParametricSchema| {
            schema.is_type == is_type
                && has_mnemonic(opaque, schema)
                && !declares(self.from, schema)
        };
        !may_be_opaque || dialect.parametrics.iter().any(is_new_declaration)
    }

    fn needs_its_file(&self, node: Node) -> bool {
        if let Some(opaque) = node.as_opaque(self.from) {
            let mut targets = opaque.mentions.iter().map(|mention| mention.target);
            return targets.any(|target| {
                !matches!(target, MentionTarget::Symbol(_) | MentionTarget::Alias(None))
            });
        }
        let Node::Attr(attr) = node else { return false };
        matches!(attr.kind(self.from), AttrKind::Distinct { .. } | AttrKind::DenseResource { .. })
    }

    fn parameters(&self, node: Node) -> Option<Parameters<'a>> {
        if let Node::Type(ty) = node
            && let TypeKind::Dialect(parameters) = ty.kind(self.from)
        {
            return Some(parameters);
        }
        if let Node::Attr(attr) = node
            && let AttrKind::Dialect(parameters) = attr.kind(self.from)
        {
            return Some(parameters);
        }
        None
    }
}

fn declares(ctx: &Context, schema: &ParametricSchema) -> bool {
    ctx.registry().parametric_by_rust_type.contains_key(&schema.rust_type)
}

/// Whether the body of `opaque` starts with the name of `schema`, without its dialect.
fn has_mnemonic(opaque: Opaque<'_>, schema: &ParametricSchema) -> bool {
    let first_word = opaque.body.trim_ascii_start().split(|&byte| !is_bare(byte)).next();
    schema.name.split_once('.').is_some_and(|(_, mnemonic)| first_word == Some(mnemonic.as_bytes()))
}
