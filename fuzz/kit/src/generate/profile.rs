//! The part of a seed that decides what kind of program it stands for.
//!
//! A *profile* is a few small numbers, its *genes*. Each decides one aspect of the program's
//! [`Mix`](super::mix::Mix). Many seeds share a profile. So a checker can ask for more programs like
//! an earlier one, and each of them still has a seed that reproduces it.

use std::ops::Range;

use crate::random::{Random, mix};

/// How many recipes a program concentrates on, at most. Each has a *slot*, which is one gene.
pub(super) const MAX_FOCUS: usize = 4;
const VOCABULARY: usize = MAX_FOCUS;
const HABITS: usize = MAX_FOCUS + 1;
const GENE_COUNT: usize = MAX_FOCUS + 2;

/// The number of bits of each gene. The habits have many combinations, and so need many bits.
const WIDTHS: [u32; GENE_COUNT] = [10, 10, 9, 9, 7, 9];
/// The remaining bits of a seed, which tell the programs of one profile apart.
const VARIANT_BITS: u32 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Profile([u64; GENE_COUNT]);

impl Profile {
    /// The genes that `slot` can have.
    pub(super) fn focus_genes(slot: usize) -> Range<u64> {
        0..1 << WIDTHS[slot]
    }

    pub(crate) fn of_seed(seed: u64) -> Self {
        // The hash gives different profiles to small seeds too.
        let mut bits = (seed >> VARIANT_BITS) ^ mix(seed % (1 << VARIANT_BITS), 0);
        Self(WIDTHS.map(|width| {
            let gene = bits % (1 << width);
            bits >>= width;
            gene
        }))
    }

    /// The profile that the next bytes of a fuzzer give.
    pub(super) fn read(random: &mut Random<'_>) -> Self {
        Self(WIDTHS.map(|width| any_bits(random, width)))
    }

    /// A random one of the seeds that have this profile.
    pub(crate) fn any_seed(self, random: &mut Random<'_>) -> u64 {
        let genes = self.0.into_iter().zip(WIDTHS).rev();
        let bits = genes.fold(0, |bits, (gene, width)| bits << width | gene);
        let variant = any_bits(random, VARIANT_BITS);
        (bits ^ mix(variant, 0)) << VARIANT_BITS | variant
    }

    /// This profile, with one aspect decided anew.
    pub(crate) fn mutated(mut self, random: &mut Random<'_>) -> Self {
        let index = random.up_to(GENE_COUNT as u64 - 1) as usize;
        self.0[index] = any_bits(random, WIDTHS[index]);
        self
    }

    /// Whether the program uses all ops at their weights. That holds for this many `quarters` of
    /// the profiles, and when the bytes of a fuzzer have run out.
    pub(super) fn is_broad(self, quarters: u64) -> bool {
        self.0[HABITS] % 4 < quarters
    }

    /// This profile if it is not broad, and otherwise a similar one that is not.
    pub(super) fn focused(mut self, quarters: u64) -> Self {
        if self.is_broad(quarters) {
            self.0[HABITS] |= 3;
        }
        self
    }

    pub(super) fn with_focus_gene(mut self, slot: usize, gene: u64) -> Self {
        self.0[slot] = gene;
        self
    }

    /// The decisions about the recipe in `slot`.
    pub(super) fn focus(self, slot: usize) -> Random<'static> {
        self.decisions(slot)
    }

    /// The decisions about which other ops, types and keywords the program favours.
    pub(super) fn vocabulary(self) -> Random<'static> {
        self.decisions(VOCABULARY)
    }

    /// The decisions about features, and about how operands are chosen.
    pub(super) fn habits(self) -> Random<'static> {
        self.decisions(HABITS)
    }

    fn decisions(self, index: usize) -> Random<'static> {
        Random::Seeded(mix(index as u64, self.0[index]))
    }
}

fn any_bits(random: &mut Random<'_>, width: u32) -> u64 {
    random.bits(width) % (1 << width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_of_a_profile_has_that_profile() {
        assert_eq!(WIDTHS.iter().sum::<u32>() + VARIANT_BITS, u64::BITS);
        let mut random = Random::Seeded(0);
        for seed in 0..100 {
            let profile = Profile::of_seed(seed).mutated(&mut random);
            assert_eq!(Profile::of_seed(profile.any_seed(&mut random)), profile);
        }
    }
}
