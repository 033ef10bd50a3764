//! Writing types and attributes one by one, for a format that stores each apart from the others.

use super::state::{Definitions, Printer};
use super::survey::for_each_written_child;
use crate::builtin::node::Node;
use crate::builtin::opaque::MentionTarget;
use crate::builtin::summary::HEAVY;
use crate::lexical::decimal;
use crate::{Attr, AttrKind, Blob, Context, DistinctId, HandleMap, HandleSet, Ident, Opaque};

/// How many bytes all fragments together may spend on repeating long parts.
const MAX_REPEATED_BYTES: u64 = 32 << 20;

/// A fragment that would nest deeper is broken up. A chain of attributes that their dialect prints
/// through aliases has no limit in text, but spelled out it would exceed the parser's.
const MAX_SPELLED_HEIGHT: u32 = 500;

/// The text of one type or attribute, with the meaning of the names that it does not define.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fragment {
    /// The text.
    pub text: Vec<u8>,
    /// Each alias in the text, with its sigil, and its value. A type is given as a type attribute.
    pub aliases: Vec<(Ident, Attr)>,
    /// Each number in a `distinct[number]` of the text, and the identity that it stands for.
    pub distinct_ids: Vec<(u64, DistinctId)>,
}

/// Writes [`Fragment`]s, for [`FragmentParser`](crate::FragmentParser) to read.
///
/// A fragment spells out its parts, as [`Attr::display`] does. That could take exponential space
/// where parts are shared, so once the fragments have repeated 32 MiB, long parts become aliases.
/// So do the long parts of a fragment that would nest hundreds of levels deep.
///
/// ```
/// # use regionir::{Context, Dialects, FragmentPrinter};
/// let ctx = Context::new(Dialects::new());
/// let fragment = FragmentPrinter::new(&ctx).print(ctx.parse_attr("[distinct[7]<>]")?);
/// assert_eq!(fragment.text, b"[distinct[0]<>]");
/// assert_eq!(fragment.distinct_ids.len(), 1);
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
pub struct FragmentPrinter<'a> {
    ctx: &'a Context,
    /// Only its resources last from one fragment to the next.
    definitions: Definitions,
    /// Each heavy node that has been met, with the length of its longest chain of heavy nodes.
    heights: HandleMap<Node, u32>,
    repeated_bytes: u64,
}

impl<'a> FragmentPrinter<'a> {
    /// A printer for the fragments of one file.
    pub fn new(ctx: &'a Context) -> Self {
        Self {
            ctx,
            definitions: Definitions::default(),
            heights: HandleMap::new(),
            repeated_bytes: 0,
        }
    }

    /// The fragment of `attr`. The text of a type attribute is that of its type.
    pub fn print(&mut self, attr: Attr) -> Fragment {
        let root = Node::of_attr(self.ctx, attr);
        self.definitions.forget_all_but_resources();
        let aliases = self.choose_aliases(root);

        let mut discard = |_: &[u8]| Ok(());
        let mut p = Printer::new(self.ctx, &mut discard);
        p.definitions = std::mem::take(&mut self.definitions);
        p.node(root);
        self.definitions = p.definitions;
        Fragment { text: p.out, aliases, distinct_ids: self.definitions.distinct_ids() }
    }

    /// The key that stands for a resource in all fragments. It is `key`, unless a different blob has
    /// that key.
    pub fn resource_key(&mut self, key: Ident, blob: Option<Blob>) -> Ident {
        self.definitions.resource_key(self.ctx, key, blob)
    }

    /// The blobs of the resources so far, each with its [key](Self::resource_key).
    pub fn blobs(&self) -> impl Iterator<Item = (Ident, Blob)> {
        self.definitions.blobs()
    }

    fn is_heavy(&self, node: Node) -> bool {
        node.summary(self.ctx).weight > HEAVY
    }

    /// Whether spelling out `root` stays within the limits. If so, what it repeats is counted.
    fn can_spell_out(&mut self, root: Node) -> bool {
        let ctx = self.ctx;
        if !self.is_heavy(root) {
            return true;
        }
        let weight = |node: Node| u64::from(node.summary(ctx).weight);
        let is_done = |node| !self.is_heavy(node) || self.heights.contains_key(node);
        let mut of_all_uses = 0;
        let mut of_first_uses = 0;
        for node in root.bottom_up(ctx, is_done) {
            let mut height = 0;
            node.for_each_child(ctx, &mut |child| {
                if let Some(&below) = self.heights.get(child) {
                    height = height.max(below + 1);
                    of_all_uses += weight(child);
                }
            });
            self.heights.insert(node, height);
            if node != root {
                of_first_uses += weight(node);
            }
        }

        let total = self.repeated_bytes + of_all_uses - of_first_uses;
        if total > MAX_REPEATED_BYTES || self.heights[root] > MAX_SPELLED_HEIGHT {
            return false;
        }
        self.repeated_bytes = total;
        true
    }

    /// Defines and returns the aliases that the text of `root` needs.
    fn choose_aliases(&mut self, root: Node) -> Vec<(Ident, Attr)> {
        let ctx = self.ctx;
        let spells_out_all = self.can_spell_out(root);
        let mut mentioned = Vec::new();
        let mut shared = Vec::new();
        let mut seen = HandleSet::new();
        let mut pending = Vec::from_iter(root.needs_survey(ctx).then_some(root));
        while let Some(node) = pending.pop() {
            let mut children = Vec::new();
            if let Some(opaque) = node.as_opaque(ctx) {
                self.note_mentions(opaque, &mut mentioned);
                if let Node::Attr(attr) = node {
                    children.extend(attr.ty(ctx).map(Node::Type));
                }
            } else {
                for_each_written_child(ctx, node, &mut |child| match child {
                    Node::Attr(attr) => children.push(Node::of_attr(ctx, attr)),
                    _ => children.push(child),
                });
            }
            for child in children.into_iter().filter(|&child| seen.insert(child)) {
                if !spells_out_all && self.is_heavy(child) {
                    shared.push(child);
                } else if child.summary(ctx).needs_definitions {
                    pending.push(child);
                }
            }
        }

        // The undefined names have been claimed, so none of these names can capture one.
        let mut aliases = Vec::new();
        for (name, value) in mentioned {
            if !self.definitions.mentioned.contains_key((name, value)) {
                let new_name = self.definitions.claim_mentioned_name(ctx, name, value);
                aliases.push((new_name, value));
            }
        }
        for node in shared {
            let (base, value) = match node {
                Node::Type(ty) => ("!shared", ctx.type_attr(ty)),
                Node::Attr(attr) => ("#shared", attr),
                Node::Loc(loc) => ("#shared", ctx.intern_attr(AttrKind::Loc(loc))),
            };
            let name = self.definitions.alias_names.claim_fresh(ctx, base.as_bytes(), "");
            self.definitions.aliases.insert(node, name);
            aliases.push((name, value));
        }
        aliases
    }

    /// Reserves the undefined names and the distinct numbers that `opaque` mentions, and adds its
    /// defined aliases to `mentioned`.
    fn note_mentions(&mut self, opaque: Opaque<'_>, mentioned: &mut Vec<(Ident, Attr)>) {
        for mention in opaque.mentions {
            let text = &opaque.body[mention.start..mention.end];
            match mention.target {
                MentionTarget::Alias(None) => {
                    self.definitions.alias_names.claim(self.ctx.ident(text));
                }
                MentionTarget::Alias(Some(value)) => mentioned.push((self.ctx.ident(text), value)),
                MentionTarget::Distinct(id) => {
                    if let Some(number) = decimal(text) {
                        self.definitions.propose_distinct_number(id, number);
                    }
                }
                MentionTarget::Resource(..) | MentionTarget::Symbol(_) => {}
            }
        }
    }
}

impl std::fmt::Debug for FragmentPrinter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FragmentPrinter").finish_non_exhaustive()
    }
}
