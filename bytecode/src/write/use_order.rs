//! Writing the order of a value's uses.
//!
//! By default the uses of a value are ordered from the last in the file to the first. Any other
//! order is stored as a permutation, which gives each of those uses its position.

use std::cmp::Reverse;

use regionir::{HandleSet, Ir, Op, Region, Value, Values};

use super::output::Output;

/// The order in the file of the ops that have operands, within one region.
#[derive(Default)]
pub(super) struct UserPositions(HandleSet<Op>);

/// The permutations of some results of one op, or of some arguments of one block.
pub(super) struct UseOrders {
    value_count: usize,
    /// The position of each such value among the results or arguments, and its permutation.
    permutations: Vec<(usize, Vec<usize>)>,
}

impl UserPositions {
    /// Forgets the positions, and finds those of the ops in `region`, at any depth.
    pub(super) fn move_to(&mut self, ir: &Ir, region: Region) {
        self.0.clear();
        self.0.extend(region.walk(ir).filter(|op| !op.operands(ir).is_empty()));
    }

    /// The orders of `values`, unless all have the default order.
    #[inline]
    pub(super) fn orders(&self, ir: &Ir, values: Values<'_>) -> Option<UseOrders> {
        let value_count = values.len();
        let mut permutations = Vec::new();
        for (index, value) in values.enumerate() {
            if !value.has_one_use(ir) && !self.places(ir, value).is_sorted_by_key(Reverse) {
                permutations.push((index, self.permutation(ir, value)));
            }
        }
        (!permutations.is_empty()).then_some(UseOrders { value_count, permutations })
    }

    /// For each use of `value`, a key that increases along the file. A use outside the region,
    /// which is invalid, is left out.
    fn places(&self, ir: &Ir, value: Value) -> impl Iterator<Item = (usize, usize)> {
        value.uses(ir).filter_map(|found| Some((self.0.index_of(found.op)?, found.index)))
    }

    fn permutation(&self, ir: &Ir, value: Value) -> Vec<usize> {
        let places: Vec<_> = self.places(ir, value).collect();
        let mut positions: Vec<usize> = (0..places.len()).collect();
        positions.sort_unstable_by_key(|&position| Reverse(places[position]));
        positions
    }
}

impl UseOrders {
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let is_single = self.value_count == 1;
        if !is_single {
            out.count(self.permutations.len());
        }
        for (index, positions) in &self.permutations {
            if !is_single {
                out.count(*index);
            }
            write_permutation(positions, out);
        }
    }
}

/// Writes the new position of each use or, if that is shorter, the old and the new position of each
/// use that moves.
fn write_permutation(positions: &[usize], out: &mut Vec<u8>) {
    let moves = || positions.iter().copied().enumerate().filter(|(old, new)| old != new);
    let pair_numbers = 2 * moves().count();
    if pair_numbers >= positions.len() {
        out.flagged(positions.len(), false);
        return positions.iter().for_each(|&position| out.count(position));
    }
    // MLIR 22 reads a pair in this order, although it writes one in the other.
    out.flagged(pair_numbers, true);
    for (old, new) in moves() {
        out.count(old);
        out.count(new);
    }
}
