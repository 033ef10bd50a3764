//! Choosing aliases, and writing them. The choice rests on a [survey](super::survey): a dry run of
//! the printer that notes each *node* (type, attribute or location). There are three kinds:
//!
//! - aliases that MLIR prints too, for affine maps, locations, and what a dialect names;
//! - aliases that the text of an unregistered type or attribute (*opaque text*) mentions, which
//!   keep their names;
//! - *shared* aliases, for *heavy* nodes, whose text is long. Without them the output could be
//!   exponential, as when each alias of the input uses the previous alias twice.

use super::state::{AliasDefinition, Definitions, Placement, Printer, Survey, Usage};
use crate::builtin::node::Node;
use crate::builtin::summary::{HEAVY, MAX_INLINE_TUPLE};
use crate::collections::sort::sort_by_key;
use crate::{Attr, AttrKind, Context, TypeKind};

/// Heavy nodes are shared if all their uses together would weigh more than this. A node's
/// *weight* is roughly the length of its text, in bytes.
pub(super) const MAX_UNSHARED_WEIGHT: u32 = 8 << 20;

/// The name, without its number, of the alias that MLIR gives to `node`.
pub(super) fn mlir_alias_base(ctx: &Context, node: Node) -> Option<&'static str> {
    match node {
        Node::Loc(_) => Some("#loc"),
        Node::Type(ty) => match ty.kind(ctx) {
            TypeKind::Tuple(members) if members.len() > MAX_INLINE_TUPLE => Some("!tuple"),
            _ => node.dialect_alias(ctx),
        },
        Node::Attr(attr) => match attr.kind(ctx) {
            AttrKind::AffineMap(_) => Some("#map"),
            AttrKind::IntegerSet(_) => Some("#set"),
            AttrKind::Distinct { value, .. } if value != Attr::UNIT => Some("#distinct"),
            _ => node.dialect_alias(ctx),
        },
    }
}

/// A node that gets a definition.
struct Chosen {
    node: Node,
    usage: Usage,
    /// The name, without its number, of the alias that is written in place of the node. It is
    /// `None` if only opaque text uses an alias for the node.
    base: Option<&'static str>,
}

/// Puts into `definitions` the aliases that the nodes of `survey` need.
pub(super) fn choose_aliases(ctx: &Context, survey: Survey, definitions: &mut Definitions) {
    let shares_heavy_nodes = survey.heavy_weight > MAX_UNSHARED_WEIGHT.into();
    let mut chosen = Vec::new();
    for (node, usage) in survey.nodes {
        let mut base = if usage.mlir_order.is_some() { mlir_alias_base(ctx, node) } else { None };
        let is_shared =
            shares_heavy_nodes && usage.references > 1 && node.summary(ctx).weight > HEAVY;
        if base.is_none() && is_shared {
            let shared = if let Node::Type(_) = node { "!shared" } else { "#shared" };
            base = Some(node.dialect_alias(ctx).unwrap_or(shared));
        }
        if base.is_some() || !usage.mentioned_as.is_empty() {
            chosen.push(Chosen { node, usage, base });
        }
    }

    // Sort by depth, so that each alias is defined before its uses. MLIR's depth only counts MLIR's
    // aliases, so use the full depth if there are others.
    let has_only_mlir_aliases = !shares_heavy_nodes && definitions.mentioned.is_empty();
    sort_by_key(&mut chosen, |Chosen { usage, base, .. }| {
        let depths = usage.depths;
        let depth = if has_only_mlir_aliases { depths.of_mlir_aliases } else { depths.of_all };
        (depth, *base, usage.mlir_order)
    });
    for choice in chosen {
        define(ctx, choice, definitions);
    }
}

/// Adds a definition for each name of a node. Each later name is an alias of the first.
fn define(ctx: &Context, Chosen { node, usage, base }: Chosen, definitions: &mut Definitions) {
    let mut names = usage.mentioned_as;
    if let Some(base) = base {
        if names.is_empty() {
            names.push(definitions.alias_names.claim_fresh(ctx, base.as_bytes(), ""));
        }
        definitions.aliases.insert(node, names[0]);
    }
    let placement = if usage.must_precede { Placement::Before } else { Placement::After };
    for (index, &name) in names.iter().enumerate() {
        let same_as = if index == 0 { None } else { Some(names[0]) };
        definitions.alias_list.push(AliasDefinition { name, node, placement, same_as });
    }
}

impl Printer<'_> {
    /// Writes a type, attribute or location, or else its alias.
    pub(super) fn node(&mut self, node: Node) -> &mut Self {
        if self.is_surveying() {
            return self.survey_use(node, Placement::Before);
        }
        match self.definitions.alias(node) {
            Some(alias) => self.ident(alias),
            None => self.spell_node(node),
        }
    }

    /// Whether it matters which nodes are written, beyond their text.
    #[inline]
    pub(crate) fn may_use_aliases(&self) -> bool {
        self.is_surveying() || !self.definitions.aliases.is_empty()
    }

    /// Writes a node itself, even if it has an alias.
    fn spell_node(&mut self, node: Node) -> &mut Self {
        match node {
            Node::Type(ty) => self.spell_type(ty),
            Node::Attr(attr) => self.spell_attr(attr),
            Node::Loc(loc) => self.text("loc(").spell_loc(loc).text(")"),
        }
    }

    /// Writes the alias definitions that have this `placement`.
    pub(super) fn alias_definitions(&mut self, placement: Placement) {
        for index in 0..self.definitions.alias_list.len() {
            let alias = self.definitions.alias_list[index];
            if alias.placement != placement {
                continue;
            }
            self.ident(alias.name).text(" = ");
            match alias.same_as {
                Some(first_name) => self.ident(first_name),
                None => self.spell_node(alias.node),
            };
            self.text("\n").flush_if_full();
        }
    }
}
