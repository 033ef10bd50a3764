//! What text defines outside the place where it is used: aliases, distinct numbers and resources.
//!
//! If anything may need them, the op is first *surveyed*: printed to nowhere, noting each type,
//! attribute and location. Three kinds of alias come of that:
//!
//! - those that MLIR makes, for affine maps, locations and the like;
//! - those that opaque text mentions, which keep their names;
//! - those that keep the output from exploding, where aliases doubled in the input.

use hashbrown::{HashMap, HashSet};

use super::Printer;
use crate::builtin::nested::{HEAVY, MAX_INLINE_TUPLE, Node};
use crate::builtin::opaque::MentionTarget;
use crate::parse::with_stack;
use crate::{Attr, AttrKind, Blob, Context, DistinctId, HandleMap, Ident, Opaque, TypeKind};

/// Sharing starts if the heavy things would otherwise take more than this in all.
pub(super) const MAX_EXPANSION: u32 = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aliases {
    AsMlir,
    IfNeeded,
}

/// How the survey comes to a node.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(super) aliases: Aliases,
    /// An op's own location may be defined after its use.
    pub(super) may_defer: bool,
}

#[derive(Clone, Default)]
struct Seen {
    references: u32,
    /// Its place in the order in which MLIR comes to things, once it has.
    mlir_order: Option<usize>,
    must_precede: bool,
    /// How deep MLIR's aliases nest in it, and how deep anything does.
    alias_depth: u32,
    height: u32,
    /// The names that opaque text has for it.
    names: Vec<Ident>,
}

#[derive(Default)]
struct Survey {
    seen: HandleMap<Node, Seen>,
    mlir_count: usize,
    expansion: u64,
}

struct Definition {
    name: Ident,
    node: Node,
    is_deferred: bool,
    /// An earlier name of the same node.
    same_as: Option<Ident>,
}

#[derive(Default)]
pub(super) struct Definitions {
    survey: Option<Survey>,
    /// Whether there has been a survey. If not, all the rest stays empty.
    pub(super) are_needed: bool,
    pub(super) aliases_wanted: Option<Aliases>,
    list: Vec<Definition>,
    /// The alias that is written in place of each node that has one.
    aliases: HashMap<Node, Ident>,
    /// What each name in opaque text becomes. It changes only if two texts disagree on its meaning.
    mentioned: HashMap<(Ident, Attr), Ident>,
    taken_names: HashSet<Ident>,
    next_suffixes: HashMap<Vec<u8>, usize>,
    distinct: HashMap<DistinctId, u64>,
    taken_numbers: HashSet<u64>,
    next_number: u64,
    resources: HandleMap<(Ident, Option<Blob>), Ident>,
    taken_keys: HashSet<Ident>,
}

/// The name of the aliases that MLIR gives to things like `node`.
fn mlir_alias(ctx: &Context, node: Node) -> Option<&'static str> {
    match node {
        Node::Loc(_) => Some("#loc"),
        Node::Type(ty) => {
            matches!(ty.kind(ctx), TypeKind::Tuple(it) if it.len() > MAX_INLINE_TUPLE)
                .then_some("!tuple")
        }
        Node::Attr(attr) => match attr.kind(ctx) {
            AttrKind::AffineMap(_) => Some("#map"),
            AttrKind::IntegerSet(_) => Some("#set"),
            AttrKind::Distinct { value, .. } if value != Attr::UNIT => Some("#distinct"),
            _ => None,
        },
    }
}

fn opaque_in(ctx: &Context, node: Node) -> Option<Opaque<'_>> {
    match node {
        Node::Type(ty) => {
            if let TypeKind::Opaque(opaque) = ty.kind(ctx) {
                Some(opaque)
            } else {
                None
            }
        }
        Node::Attr(attr) => {
            if let AttrKind::Opaque { value, .. } = attr.kind(ctx) {
                Some(value)
            } else {
                None
            }
        }
        Node::Loc(_) => None,
    }
}

impl Definitions {
    #[inline]
    pub(super) fn is_surveying(&self) -> bool {
        self.survey.is_some()
    }

    #[inline]
    pub(super) fn alias(&self, node: Node) -> Option<Ident> {
        if self.aliases.is_empty() { None } else { self.aliases.get(&node).copied() }
    }

    pub(super) fn mentioned(&self, name: Ident, value: Attr) -> Ident {
        self.mentioned.get(&(name, value)).copied().unwrap_or(name)
    }

    pub(super) fn has_trailer(&self) -> bool {
        self.blobs().next().is_some() || self.list.iter().any(|it| it.is_deferred)
    }

    pub(super) fn blobs(&self) -> impl Iterator<Item = (Ident, Blob)> {
        self.resources.iter().filter_map(|((_, blob), &key)| Some((key, blob?)))
    }

    pub(super) fn distinct_number(&mut self, id: DistinctId) -> u64 {
        *self.distinct.entry(id).or_insert_with(|| {
            while !self.taken_numbers.insert(self.next_number) {
                self.next_number += 1;
            }
            self.next_number
        })
    }

    /// The key of a resource, which is another if a different blob has `key`.
    pub(super) fn resource_key(&mut self, ctx: &Context, key: Ident, blob: Option<Blob>) -> Ident {
        let taken = &mut self.taken_keys;
        let suffixes = &mut self.next_suffixes;
        *self.resources.get_or_insert_with((key, blob), || {
            unique(ctx, key.as_bytes(ctx), "_", taken, suffixes)
        })
    }

    fn new_name(&mut self, ctx: &Context, base: &[u8], separator: &str) -> Ident {
        unique(ctx, base, separator, &mut self.taken_names, &mut self.next_suffixes)
    }

    /// Notes `node` and what it holds, and returns its alias depth and its height.
    fn visit(
        &mut self,
        ctx: &Context,
        node: Node,
        visit: Visit,
        is_new_reference: bool,
    ) -> (u32, u32) {
        let Some(survey) = &mut self.survey else { return (0, 0) };
        let seen = survey.seen.get_or_insert_with(node, Seen::default);
        let is_first = seen.references == 0;
        seen.references = seen.references.saturating_add(is_new_reference.into()).max(1);
        let joins_mlir_order = visit.aliases == Aliases::AsMlir && seen.mlir_order.is_none();
        let starts_to_precede =
            !visit.may_defer && !std::mem::replace(&mut seen.must_precede, true);
        if !(is_first || joins_mlir_order || starts_to_precede) {
            return (seen.alias_depth, seen.height);
        }
        if joins_mlir_order {
            seen.mlir_order = Some(survey.mlir_count);
            survey.mlir_count += 1;
        }
        let opaque = opaque_in(ctx, node);
        let mut depth = 0;
        let mut height = 0;
        if let Some(opaque) = opaque.filter(|_| is_first) {
            self.note_mentions(ctx, opaque);
        }
        let may_defer = visit.may_defer && matches!(node, Node::Loc(_));
        node.for_each_child(ctx, &mut |child| {
            let child = if let Node::Attr(attr) = child { Node::of_attr(ctx, attr) } else { child };
            if opaque.is_some() || child.is_notable(ctx) {
                let below =
                    with_stack(|| self.visit(ctx, child, Visit { may_defer, ..visit }, is_first));
                (depth, height) = (depth.max(below.0), height.max(below.1));
            }
        });
        let depth = if depth > 0 { depth + 1 } else { mlir_alias(ctx, node).is_some().into() };
        if let Some(seen) = self.survey.as_mut().and_then(|survey| survey.seen.get_mut(node)) {
            (seen.alias_depth, seen.height) = (depth, height + 1);
        }
        (depth, height + 1)
    }

    fn note_mentions(&mut self, ctx: &Context, opaque: Opaque<'_>) {
        for mention in opaque.mentions {
            let text = &opaque.body[mention.start..mention.end];
            match mention.target {
                MentionTarget::Alias(None) => _ = self.taken_names.insert(ctx.ident(text)),
                MentionTarget::Alias(Some(value))
                    if !self.mentioned.contains_key(&(ctx.ident(text), value)) =>
                {
                    let name = if self.taken_names.insert(ctx.ident(text)) {
                        ctx.ident(text)
                    } else {
                        self.new_name(ctx, &[&text[..1], b"_", &text[1..]].concat(), "_")
                    };
                    self.mentioned.insert((ctx.ident(text), value), name);
                    if let Some(survey) = &mut self.survey {
                        survey
                            .seen
                            .get_or_insert_with(Node::of_attr(ctx, value), Seen::default)
                            .names
                            .push(name);
                    }
                }
                MentionTarget::Distinct(id) if !self.distinct.contains_key(&id) => {
                    let number = str::from_utf8(text).ok().and_then(|digits| digits.parse().ok());
                    self.distinct.extend(
                        number.filter(|&it| self.taken_numbers.insert(it)).map(|it| (id, it)),
                    );
                }
                _ => {}
            }
        }
    }

    fn name_aliases(&mut self, ctx: &Context, survey: Survey) {
        let shares = survey.expansion > MAX_EXPANSION.into();
        let mut wanted: Vec<_> = (survey.seen.into_iter())
            .map(|(node, seen)| {
                let is_shared = shares && seen.references > 1 && node.summary(ctx).weight > HEAVY;
                let shared = is_shared.then_some(if let Node::Type(_) = node {
                    "!shared"
                } else {
                    "#shared"
                });
                (mlir_alias(ctx, node).filter(|_| seen.mlir_order.is_some()).or(shared), node, seen)
            })
            .filter(|(base, _, seen)| base.is_some() || !seen.names.is_empty())
            .collect();
        // Either order puts each definition after those that it uses; the first is MLIR's.
        let is_as_mlir = !shares && self.mentioned.is_empty();
        wanted.sort_by_key(|(base, _, seen)| {
            (if is_as_mlir { seen.alias_depth } else { seen.height }, *base, seen.mlir_order)
        });
        for (base, node, Seen { mut names, must_precede, .. }) in wanted {
            if let Some(base) = base {
                if names.is_empty() {
                    names.push(self.new_name(ctx, base.as_bytes(), ""));
                }
                self.aliases.insert(node, names[0]);
            }
            for (index, &name) in names.iter().enumerate() {
                self.list.push(Definition {
                    name,
                    node,
                    is_deferred: !must_precede,
                    same_as: (index > 0).then(|| names[0]),
                });
            }
        }
    }
}

/// The first of `base`, `base1`, `base2` and so on that is not taken, which it then is.
fn unique(
    ctx: &Context,
    base: &[u8],
    separator: &str,
    taken: &mut HashSet<Ident>,
    next_suffixes: &mut HashMap<Vec<u8>, usize>,
) -> Ident {
    let mut name = ctx.ident(base);
    let suffix = next_suffixes.entry_ref(base).or_insert(0);
    while !taken.insert(name) {
        *suffix += 1;
        name = ctx.ident([base, format!("{separator}{suffix}").as_bytes()].concat());
    }
    name
}

impl Printer<'_> {
    pub(super) fn begin_survey(&mut self, aliases: Aliases) {
        (self.definitions.survey, self.definitions.aliases_wanted) =
            (Some(Survey::default()), Some(aliases));
    }

    pub(super) fn end_survey(&mut self) {
        self.out.clear();
        if let Some(survey) = self.definitions.survey.take() {
            self.definitions.name_aliases(self.ctx, survey);
        }
    }

    /// Notes a use of `node`, in place of writing it.
    pub(super) fn survey(&mut self, node: Node, may_defer: bool) -> &mut Self {
        let weight = node.summary(self.ctx).weight;
        let aliases = self.definitions.aliases_wanted;
        if let (Some(survey), Some(aliases)) = (&mut self.definitions.survey, aliases)
            && node.is_notable(self.ctx)
        {
            survey.expansion += if weight > HEAVY { weight.into() } else { 0 };
            self.definitions.visit(self.ctx, node, Visit { aliases, may_defer }, true);
        }
        self
    }

    /// Writes a type, attribute or location, or else its alias.
    #[inline]
    pub(super) fn node(&mut self, node: Node) -> &mut Self {
        if self.definitions.is_surveying() {
            return self.survey(node, false);
        }
        match self.definitions.alias(node) {
            Some(alias) => self.bytes(alias.as_bytes(self.ctx)),
            None => self.spell_out(node),
        }
    }

    #[inline]
    fn spell_out(&mut self, node: Node) -> &mut Self {
        match node {
            Node::Type(ty) => self.spell_type(ty),
            Node::Attr(attr) => self.spell_attr(attr),
            Node::Loc(loc) => self.text("loc(").spell_loc(loc).text(")"),
        }
    }

    /// Writes the definitions that go before the op, or those that go after it.
    pub(super) fn alias_definitions(&mut self, deferred: bool) {
        for index in 0..self.definitions.list.len() {
            let Definition { name, node, is_deferred, same_as } = self.definitions.list[index];
            if is_deferred == deferred {
                self.bytes(name.as_bytes(self.ctx)).text(" = ");
                match same_as {
                    Some(first) => self.bytes(first.as_bytes(self.ctx)),
                    None => self.spell_out(node),
                };
                self.text("\n").flush_if_full();
            }
        }
    }
}
