//! The definitions that are printed apart from their uses: aliases, distinct numbers and resources.

use hashbrown::HashMap;

use crate::builtin::node::Node;
use crate::collections::sort::sort_by_key;
use crate::suffix::add_suffix_until_claimed;
use crate::{Attr, Blob, Context, DistinctId, HandleMap, HandleSet, Ident};

/// Where an alias is defined, relative to the op that is printed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    Before,
    /// Only the location of an op may be defined after its use.
    After,
}

/// A line `name = value`.
#[derive(Clone, Copy)]
pub(crate) struct AliasDefinition {
    pub(crate) name: Ident,
    pub(crate) node: Node,
    pub(crate) placement: Placement,
    /// An earlier name of the same node, which is written as the value.
    pub(crate) same_as: Option<Ident>,
}

#[derive(Clone, Default)]
pub(crate) struct Definitions {
    /// The definitions of aliases, each after those that it uses.
    pub(crate) alias_list: Vec<AliasDefinition>,
    /// The alias that is written in place of each node that has one.
    pub(crate) aliases: HandleMap<Node, Ident>,
    /// The output name of each alias in opaque text, by its original name and its value. The name
    /// changes only if two texts disagree on its value.
    pub(crate) mentioned: HandleMap<(Ident, Attr), Ident>,
    pub(crate) alias_names: UniqueNames,

    distinct_numbers: HandleMap<DistinctId, u64>,
    taken_numbers: HandleSet<u64>,
    /// Every number below this one is taken.
    next_number: u64,

    /// The key that is written for each resource, by its own key and its blob.
    resources: HandleMap<(Ident, Option<Blob>), Ident>,
    resource_keys: UniqueNames,
}

impl Definitions {
    #[inline]
    pub(crate) fn alias(&self, node: Node) -> Option<Ident> {
        // Most files have no aliases, and then nothing is hashed.
        if self.aliases.is_empty() { None } else { self.aliases.get(node).copied() }
    }

    /// The output name of the alias `name` in opaque text, where it stands for `value`.
    pub(crate) fn mentioned_name(&self, name: Ident, value: Attr) -> Ident {
        self.mentioned.get((name, value)).copied().unwrap_or(name)
    }

    /// Chooses the output name of the alias `name` in opaque text, where it stands for `value`. If
    /// `name` is taken, `value` gets another.
    pub(crate) fn claim_mentioned_name(
        &mut self,
        ctx: &Context,
        name: Ident,
        value: Attr,
    ) -> Ident {
        let new_name = if self.alias_names.claim(name) {
            name
        } else {
            // The underscore is needed because a name that starts with a digit has only digits.
            let (sigil, rest) = name.as_bytes(ctx).split_at(1);
            self.alias_names.claim_fresh(ctx, &[sigil, b"_", rest].concat(), "_")
        };
        self.mentioned.insert((name, value), new_name);
        new_name
    }

    /// Forgets the aliases and the distinct numbers.
    pub(crate) fn forget_all_but_resources(&mut self) {
        let Self { resources, resource_keys, .. } = std::mem::take(self);
        *self = Self { resources, resource_keys, ..Self::default() };
    }

    /// Each distinct number that was given out, in ascending order, with its identity.
    pub(crate) fn distinct_ids(&self) -> Vec<(u64, DistinctId)> {
        let mut ids: Vec<_> =
            self.distinct_numbers.iter().map(|(id, &number)| (number, id)).collect();
        sort_by_key(&mut ids, |&(number, _)| number);
        ids
    }

    /// How many distinct attributes and resources have been given a number or a key.
    pub(crate) fn named_count(&self) -> usize {
        self.distinct_numbers.len() + self.resources.len()
    }

    /// Whether any alias or blob is written after the op.
    pub(crate) fn has_any_after_op(&self) -> bool {
        self.blobs().next().is_some()
            || self.alias_list.iter().any(|alias| alias.placement == Placement::After)
    }

    /// The number of a distinct attribute. One that has none yet gets the lowest that is free.
    pub(crate) fn distinct_number(&mut self, id: DistinctId) -> u64 {
        *self.distinct_numbers.entry(id).or_insert_with(|| {
            while !self.taken_numbers.insert(self.next_number) {
                self.next_number += 1;
            }
            self.next_number
        })
    }

    /// Gives `id` this number, unless `id` has one already or the number is taken.
    pub(crate) fn propose_distinct_number(&mut self, id: DistinctId, number: u64) {
        if !self.distinct_numbers.contains_key(id) && self.taken_numbers.insert(number) {
            self.distinct_numbers.insert(id, number);
        }
    }

    /// The key to write for a resource. It is `key`, unless a different blob has that.
    pub(crate) fn resource_key(&mut self, ctx: &Context, key: Ident, blob: Option<Blob>) -> Ident {
        let fresh_key = || self.resource_keys.claim_fresh(ctx, key.as_bytes(ctx), "_");
        *self.resources.get_or_insert_with((key, blob), fresh_key)
    }

    /// The blobs that have been used, each with the key that was written for it.
    pub(crate) fn blobs(&self) -> impl Iterator<Item = (Ident, Blob)> {
        self.resources.iter().filter_map(|((_, blob), &key)| Some((key, blob?)))
    }
}

/// A set of names that are taken.
#[derive(Clone, Default)]
pub(crate) struct UniqueNames {
    taken: HandleSet<Ident>,
    /// For each base of a name, the number to try next.
    next_suffixes: HashMap<Vec<u8>, u32>,
}

impl UniqueNames {
    /// Takes `name`, and says whether it was free.
    pub(crate) fn claim(&mut self, name: Ident) -> bool {
        self.taken.insert(name)
    }

    /// Takes `base` if it is free, and otherwise `base` with `separator` and a number from 1 on.
    pub(crate) fn claim_fresh(&mut self, ctx: &Context, base: &[u8], separator: &str) -> Ident {
        let next_suffix = self.next_suffixes.entry_ref(base).or_insert(1);
        let mut name = base.to_vec();
        let claim = |candidate: &[u8]| self.taken.insert(ctx.ident(candidate));
        add_suffix_until_claimed(&mut name, separator, next_suffix, claim);
        ctx.ident(name)
    }
}
