//! What one program is made of. This is *swarm testing*: the mix differs from program to program.
//!
//! A *broad* program uses all ops at their weights, so a shape of three particular ops is rare in
//! it. A *focused* program consists mostly of a few ops, and so has many of the shapes that those
//! can form.

use std::collections::HashMap;

use regionir::prelude::*;

use super::compound::inner_types;
use super::feature::Feature;
use super::profile::{MAX_FOCUS, Profile};
use super::table::{Recipe, Table, WeightedRecipe};
use crate::random::{Random, mix};

/// The features that a focused program may go without. They all add code of their own, which
/// separates the ops in focus.
const OPTIONAL_FEATURES: [Feature; 7] = [
    Feature::DeadSlots,
    Feature::DeadCode,
    Feature::Duplicates,
    Feature::Invariants,
    Feature::Recursion,
    Feature::Undefined,
    Feature::EndlessLoops,
];

#[derive(Default)]
pub(super) struct Mix<'a> {
    /// The recipes of most steps. It is empty in a broad program.
    focus: Vec<&'a WeightedRecipe>,
    /// About half of the preferred recipes, for most of the other steps.
    background: Vec<Recipe>,
    /// The types that the ops in focus take and give.
    pub types: Vec<Type>,
    /// The features that this program goes without, although they are on.
    pub omitted: Vec<Feature>,
    /// Decides which keywords the program prefers.
    keyword_seed: u64,
    pub habits: Habits,
}

/// How a program's operands, blocks and accesses are chosen. Each number is a probability in
/// eighths, on top of what happens by chance.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    /// An operand is a new constant.
    pub constant: usize,
    /// An operand is the same value as another operand of its op.
    pub repeated: usize,
    /// An operand is also an operand of the op that gives another operand, as in `(x + y) - y`.
    pub inherited: usize,
    /// An operand comes from a variation of the op that gives another operand.
    pub sibling: usize,
    /// An operand comes from an op that is made for that purpose.
    pub produced: usize,
    /// An operand is the newest value that fits, so that ops form chains.
    pub newest: usize,
    /// A condition is one that an earlier op has tested, or its negation.
    pub retested: usize,
    /// A block gets at most one step, so that it is empty, or its op is perfectly nested.
    pub sparse: usize,
    /// A constant is an edge case, or an operand is an argument, which often is one at run time.
    pub edge_case: usize,
    /// A variable escapes, or is accessed through an address from elsewhere.
    pub aliased: usize,
    /// A variable is not loaded just to make its stores matter, so that some stores are dead.
    pub unread: usize,
    /// A constant is 0, 1 or -1, which most identities are about.
    pub trivial: usize,
    /// An op on floats has a fast-math flag.
    pub flagged: usize,
    /// A block starts with the kind of step that made it, as in a loop nest or an else-if chain.
    pub nested: usize,
    /// A free result of an entry point shows a value that has other uses, which might hide a change.
    pub exposed: usize,
}

impl<'a> Mix<'a> {
    pub(super) fn new(ctx: &Context, table: &'a Table, profile: Profile) -> Self {
        if profile.is_broad(broad_quarters(table)) {
            return Self::default();
        }

        let in_focus = (0..MAX_FOCUS).filter_map(|slot| recipe_in_focus(table, profile, slot));
        let focus: Vec<_> = in_focus.collect();

        let mut random = profile.vocabulary();
        let keyword_seed = random.bits(64);
        let background = table.preferred().filter(|_| random.one_in(2)).collect();
        let types = types_for(ctx, table, &focus, &mut random);

        let mut random = profile.habits();
        let omitted = OPTIONAL_FEATURES.into_iter().filter(|_| random.one_in(2)).collect();
        let mut one_of = |eighths: &[usize]| random.pick(eighths).expect("there is a choice");
        let habits = Habits {
            constant: one_of(&[0, 4, 7]),
            repeated: one_of(&[0, 0, 3]),
            inherited: one_of(&[0, 0, 1, 5]),
            sibling: one_of(&[1, 1, 5]),
            produced: one_of(&[0, 3, 6]),
            newest: one_of(&[0, 3, 6]),
            retested: one_of(&[0, 0, 2, 6]),
            sparse: one_of(&[0, 0, 0, 0, 6]),
            edge_case: one_of(&[0, 4]),
            aliased: one_of(&[0, 4]),
            unread: one_of(&[0, 0, 8]),
            trivial: one_of(&[0, 0, 0, 5]),
            flagged: one_of(&[0, 0, 6]),
            nested: one_of(&[0, 0, 0, 6]),
            exposed: one_of(&[0, 0, 7]),
        };
        Self { focus, background, types, omitted, keyword_seed, habits }
    }

    pub(super) fn is_focused(&self) -> bool {
        !self.focus.is_empty()
    }

    /// Whether a recipe in focus needs memrefs.
    pub(super) fn needs_memref(&self) -> bool {
        let needs_memref = |entry: &&WeightedRecipe| match entry.recipe {
            Recipe::Standard(step) => step.needs_memref(),
            _ => false,
        };
        self.focus.iter().any(needs_memref)
    }

    /// The recipe of the next step. Returns `None` if all weights are 0.
    pub(super) fn pick_recipe(&self, table: &Table, random: &mut Random<'_>) -> Option<Recipe> {
        if !self.is_focused() {
            return table.pick_recipe(random);
        }
        match random.up_to(7) {
            0..5 => random.pick(&self.focus).map(|entry| entry.recipe),
            5..7 if !self.background.is_empty() => random.pick(&self.background),
            _ => table.pick_recipe(random),
        }
    }

    /// The indices in [`Table::templates`] of the ops in focus that are made from their schemas.
    pub(super) fn ops_in_focus(&self) -> impl Iterator<Item = usize> {
        self.focus.iter().filter_map(|entry| match entry.recipe {
            Recipe::Op(index) => Some(index),
            _ => None,
        })
    }

    /// One of the keywords that the property `name` of `op` can have. An op in focus mostly has one
    /// of two.
    pub(super) fn pick_keyword(
        &self,
        op: &str,
        name: &str,
        keywords: &[Attr],
        random: &mut Random<'_>,
    ) -> Option<Attr> {
        if self.focus.iter().all(|entry| entry.name != op) || random.one_in(4) {
            return random.pick(keywords);
        }
        let seed = name.bytes().map(u64::from).fold(self.keyword_seed, mix);
        let is_second_favourite = random.one_in(4);
        Random::Seeded(mix(seed, is_second_favourite.into())).pick(keywords)
    }
}

/// The recipe that `profile` puts in `slot`. All slots but the first are sometimes empty.
fn recipe_in_focus(table: &Table, profile: Profile, slot: usize) -> Option<&WeightedRecipe> {
    let mut random = profile.focus(slot);
    if slot > 0 && random.one_in(4) { None } else { table.pick_focus(&mut random) }
}

/// How many quarters of all programs are broad.
fn broad_quarters(table: &Table) -> u64 {
    if table.has_user_recipes { 1 } else { 2 }
}

/// Finds the profiles that have given ops in focus.
pub(crate) struct FocusIndex<'a> {
    table: &'a Table,
    /// For a slot and the name of an op, the genes that put the op in the slot.
    genes: HashMap<(usize, &'a str), Vec<u64>>,
}

impl<'a> FocusIndex<'a> {
    pub(super) fn new(table: &'a Table) -> Self {
        let mut genes: HashMap<_, Vec<_>> = HashMap::new();
        for slot in 0..MAX_FOCUS {
            for gene in Profile::focus_genes(slot) {
                let profile = Profile::default().with_focus_gene(slot, gene);
                if let Some(entry) = recipe_in_focus(table, profile, slot) {
                    genes.entry((slot, entry.name.as_str())).or_default().push(gene);
                }
            }
        }
        Self { table, genes }
    }

    /// Whether some profile has the op `name` in focus.
    pub(crate) fn can_focus_on(&self, name: &str) -> bool {
        (0..MAX_FOCUS).any(|slot| self.genes.contains_key(&(slot, name)))
    }

    /// A profile like `profile`, which has the ops `names` in focus as far as that is possible.
    pub(crate) fn focus_on(
        &self,
        mut profile: Profile,
        names: &[&str],
        random: &mut Random<'_>,
    ) -> Profile {
        let name_in =
            |profile, slot| Some(recipe_in_focus(self.table, profile, slot)?.name.as_str());
        for &name in names {
            if (0..MAX_FOCUS).any(|slot| name_in(profile, slot) == Some(name)) {
                continue;
            }
            let is_free =
                |&slot: &usize| name_in(profile, slot).is_none_or(|other| !names.contains(&other));
            let mut choices = Vec::new();
            for slot in (0..MAX_FOCUS).filter(is_free) {
                let genes = self.genes.get(&(slot, name)).into_iter().flatten();
                choices.extend(genes.map(|&gene| profile.with_focus_gene(slot, gene)));
            }
            profile = random.pick(&choices).unwrap_or(profile);
        }
        profile.focused(broad_quarters(self.table))
    }
}

/// Types with which the ops in `focus` can feed each other.
fn types_for(
    ctx: &Context,
    table: &Table,
    focus: &[&WeightedRecipe],
    random: &mut Random<'_>,
) -> Vec<Type> {
    let mut types: Vec<Type> = Vec::new();
    for entry in focus {
        let (Recipe::Op(index) | Recipe::Variable(index, _)) = entry.recipe else { continue };
        let template = &table.templates[index];
        let mut built = table.types.clone();
        built.retain(|&ty| template.builds(ctx, ty));
        let mut wanted = Vec::from_iter(random.pick(&built));

        for class in &template.typing.classes {
            match class.fixed_type(ctx) {
                // Conditions are computed from the other types.
                Some(fixed) if fixed == ctx.bool_type() => {}
                Some(fixed) => wanted.push(fixed),
                None if !class.is_constrained() => {}
                None if types.iter().any(|&ty| class.accepts(ctx, ty)) => {}
                None => wanted.extend(random.pick(&class.candidates)),
            }
        }
        for ty in wanted.into_iter().flat_map(|ty| [ty].into_iter().chain(inner_types(ctx, ty))) {
            if table.types.contains(&ty) && !types.contains(&ty) {
                types.push(ty);
            }
        }
    }
    types
}
