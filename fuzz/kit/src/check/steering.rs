//! Choosing seeds by what the pass did to earlier programs.
//!
//! A *target* is a rule that the pass can apply, or a [`Change`] that it has made. Two programs in
//! three aim at a target that has been rare so far. Such a program has many of the ops that the target
//! concerns. Its [`Profile`] is otherwise that of a program that reached the target, or differs
//! from that in one aspect. A target that no program has reached borrows the profile of another
//! target, since the same habits suit many patterns. Steering only chooses seeds, so each program
//! can be replayed alone.

use std::collections::{BTreeMap, VecDeque};

use regionir::RewriteRule;

use super::coverage::{Change, Coverage, is_standard_op};
use crate::Generator;
use crate::generate::{FocusIndex, Profile};
use crate::random::Random;

/// The first programs are not steered, so that there are several targets to choose from.
const UNSTEERED_PROGRAMS: u64 = 16;
/// How many of the profiles that reached a target are kept. The most productive ones tend to stay.
const MAX_PROFILES: usize = 6;
/// A program aims at the rarest of this many random targets.
const CONTESTANTS: usize = 3;
/// The names of the rules that the library applies, as opposed to the patterns of a user's pass.
const BUILT_IN_RULES: [&str; 4] = ["Fold", "Canonicalize", "commutative", "convert-to-llvm"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Rule(RewriteRule),
    Change(Change),
}

/// How much a target says about the pass under test, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// A pattern, or a fold of an op outside the standard dialects.
    OwnRule,
    /// A change to an op outside the standard dialects.
    OwnChange,
    /// The `Fold`, the `Canonicalize` or the built-in lowering of a standard op, which any
    /// pipeline may apply.
    StandardRule,
    StandardChange,
}

impl Target {
    /// The names of the ops that it concerns.
    fn ops(&self) -> Vec<&str> {
        match self {
            Self::Rule(rule) => rule.op_name.as_deref().into_iter().collect(),
            Self::Change(change) => {
                [&change.op].into_iter().chain(&change.neighbours).map(String::as_str).collect()
            }
        }
    }

    fn tier(&self) -> Tier {
        match self {
            Self::Rule(rule) => {
                let is_built_in = BUILT_IN_RULES.contains(&rule.name);
                let is_standard = is_built_in && rule.op_name.as_deref().is_none_or(is_standard_op);
                if is_standard { Tier::StandardRule } else { Tier::OwnRule }
            }
            Self::Change(change) if is_standard_op(&change.op) => Tier::StandardChange,
            Self::Change(_) => Tier::OwnChange,
        }
    }
}

#[derive(Default)]
struct Record {
    /// How many programs reached the target, or aimed at it.
    attention: u64,
    /// The profiles of the latest programs that reached it.
    profiles: VecDeque<Profile>,
}

type Tiers = BTreeMap<Tier, BTreeMap<Target, Record>>;

impl Record {
    fn add(&mut self, profile: Profile) {
        self.attention += 1;
        if self.profiles.len() == MAX_PROFILES {
            self.profiles.pop_front();
        }
        self.profiles.push_back(profile);
    }
}

pub(super) struct Steering<'a> {
    index: FocusIndex<'a>,
    tiers: Tiers,
    programs: u64,
}

impl<'a> Steering<'a> {
    pub(super) fn new(generator: &'a Generator) -> Self {
        Self { index: generator.focus_index(), tiers: BTreeMap::new(), programs: 0 }
    }

    /// The seed of the next program, given a random one.
    pub(super) fn steer(&mut self, seed: u64) -> u64 {
        let mut random = Random::Seeded(seed);
        if self.programs < UNSTEERED_PROGRAMS || random.one_in(3) {
            return seed;
        }
        let borrowed = any_known_profile(&self.tiers, &mut random);
        let Some((target, record)) = rare_target(&mut self.tiers, &mut random) else { return seed };
        record.attention += 1;

        let known = random.pick(record.profiles.make_contiguous()).or(borrowed);
        let profile = match known {
            Some(profile) if random.one_in(3) => profile,
            Some(profile) if !random.one_in(4) => profile.mutated(&mut random),
            _ => Profile::of_seed(seed),
        };
        self.index.focus_on(profile, &target.ops(), &mut random).any_seed(&mut random)
    }

    /// Notes what the pass did to the program of `seed`.
    pub(super) fn learn(&mut self, seed: u64, coverage: &Coverage) {
        self.programs += 1;
        let profile = Profile::of_seed(seed);
        for (rule, &has_fired) in &coverage.rules {
            if has_fired {
                self.record_of(Target::Rule(rule.clone())).add(profile);
            } else if rule.op_name.as_deref().is_some_and(|op| self.index.can_focus_on(op)) {
                // Without a profile that reaches it, a rule can be aimed at only through its op.
                self.record_of(Target::Rule(rule.clone()));
            }
        }
        for change in &coverage.changes {
            self.record_of(Target::Change(change.clone())).add(profile);
        }
    }

    fn record_of(&mut self, target: Target) -> &mut Record {
        self.tiers.entry(target.tier()).or_default().entry(target).or_default()
    }
}

/// A profile that reached a random target of the first tier, if that target has been reached.
fn any_known_profile(tiers: &Tiers, random: &mut Random<'_>) -> Option<Profile> {
    let records: Vec<_> = tiers.values().next()?.values().collect();
    random.pick(&records)?.profiles.back().copied()
}

fn rare_target<'t>(
    tiers: &'t mut Tiers,
    random: &mut Random<'_>,
) -> Option<(&'t Target, &'t mut Record)> {
    // Each tier is chosen three times as often as all later ones together.
    let mut index = 0;
    while index + 1 < tiers.len() && random.one_in(4) {
        index += 1;
    }
    let mut targets: Vec<_> = tiers.values_mut().nth(index)?.iter_mut().collect();
    let contestants = (0..CONTESTANTS).map(|_| random.up_to(targets.len() as u64 - 1) as usize);
    let rarest = contestants.min_by_key(|&position| targets[position].1.attention)?;
    Some(targets.swap_remove(rarest))
}
