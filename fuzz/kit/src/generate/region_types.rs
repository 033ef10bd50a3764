//! Inferring the types of each region's entry block arguments and terminator operands, from the
//! op's [`RegionFlow`] edges.
//!
//! The operands and results of the op have types already. An edge connects two lists of values, so
//! a type that is known at one end is known at the other.

use std::ops::Range;

use regionir::prelude::*;

/// A list of types, of which some are unknown.
pub(super) type PartialTypes = Vec<Option<Type>>;

/// What is known of the types of one region.
#[derive(Clone, Default)]
pub(super) struct RegionTypes {
    /// The arguments of the entry block.
    pub arguments: PartialTypes,
    /// The operands of the terminator.
    pub exit_operands: PartialTypes,
}

/// A list of values at one end of an edge. A region is given by its index.
#[derive(Clone, Copy)]
enum List {
    Operands,
    Results,
    Arguments(usize),
    ExitOperands(usize),
}

/// The part of a list that an edge connects.
#[derive(Clone)]
struct EdgeEnd {
    list: List,
    range: Range<usize>,
}

/// The types of each region of `op`, as far as `edges` determine them.
pub(super) fn infer(ir: &Ir, op: Op, edges: &[Edge]) -> Vec<RegionTypes> {
    let mut inference = Inference {
        operands: op.operand_types(ir).map(Some).collect(),
        results: op.result_types(ir).map(Some).collect(),
        regions: vec![RegionTypes::default(); op.regions(ir).len()],
    };
    let ends: Vec<_> = edges.iter().filter_map(|edge| ends_of(ir, edge)).collect();

    // Each round carries a type at least one list further, so one round per list is enough. If
    // edges conflict, the first type to arrive wins.
    let list_count = 2 + 2 * inference.regions.len();
    for _ in 0..list_count {
        for (source, target) in &ends {
            inference.propagate(source, target);
            inference.propagate(target, source);
        }
    }
    inference.regions
}

/// The source and the target of `edge`. Returns `None` if either is a [`Place::Function`].
fn ends_of(ir: &Ir, edge: &Edge) -> Option<(EdgeEnd, EdgeEnd)> {
    let source = match (edge.from, edge.carries) {
        // The region forwards its own block arguments, not its terminator's operands.
        (Place::Region(region), Carries::Arguments) => List::Arguments(region.index(ir)),
        (Place::Region(region), _) => List::ExitOperands(region.index(ir)),
        (Place::Op, _) => List::Operands,
        _ => return None,
    };
    let target = match edge.to {
        Place::Region(region) => List::Arguments(region.index(ir)),
        Place::Op => List::Results,
        _ => return None,
    };
    Some((
        EdgeEnd { list: source, range: edge.sources.clone() },
        EdgeEnd { list: target, range: edge.targets.clone() },
    ))
}

struct Inference {
    operands: PartialTypes,
    results: PartialTypes,
    regions: Vec<RegionTypes>,
}

impl Inference {
    /// Fills the unknown types at `to` from `from`. Extends the target list if it is too short.
    fn propagate(&mut self, from: &EdgeEnd, to: &EdgeEnd) {
        let source = match from.list {
            List::Operands => &self.operands,
            List::Results => &self.results,
            List::Arguments(region) => &self.regions[region].arguments,
            List::ExitOperands(region) => &self.regions[region].exit_operands,
        };
        // Slicing could panic: a range may be open-ended, and a region's list may still be short.
        let in_range = source.iter().take(from.range.end).skip(from.range.start);
        let carried: PartialTypes = in_range.take(to.range.len()).copied().collect();

        let target = match to.list {
            // The op's own types are all known already.
            List::Operands | List::Results => return,
            List::Arguments(region) => &mut self.regions[region].arguments,
            List::ExitOperands(region) => &mut self.regions[region].exit_operands,
        };
        target.resize(target.len().max(to.range.start + carried.len()), None);
        for (ty, carried_type) in target[to.range.start..].iter_mut().zip(carried) {
            if ty.is_none() {
                *ty = carried_type;
            }
        }
    }
}
