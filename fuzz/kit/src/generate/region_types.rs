//! Inferring the types of each region's entry block arguments and terminator operands, from the
//! op's [`RegionFlow`] edges.
//!
//! The operands and results of the op have types already. An edge connects two lists of values, so
//! a type that is known at one end is known at the other.

use std::collections::BTreeMap;
use std::ops::Range;

use regionir::prelude::*;

use super::outgoing::{edges_from, named_terminators};

/// A list of types, of which some are unknown.
pub(super) type PartialTypes = Vec<Option<Type>>;

/// The name of a terminator, or `None` if the edges of its region do not depend on the name.
pub(super) type Terminator = Option<&'static str>;

/// What is known of the types of one region.
#[derive(Clone, Default)]
pub(super) struct RegionTypes {
    /// The arguments of the entry block.
    pub arguments: PartialTypes,
    /// The operands of each terminator.
    pub exit_operands: BTreeMap<Terminator, PartialTypes>,
}

/// A list of values at one end of an edge. A region is given by its index.
#[derive(Clone, Copy)]
enum List {
    Operands,
    Results,
    Arguments(usize),
    ExitOperands(usize, Terminator),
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
    let from_op = edges.iter().filter(|edge| edge.from == Place::Op);
    let mut ends: Vec<_> = from_op.filter_map(|edge| ends_of(ir, edge, None)).collect();
    let mut list_count = 2;
    for region in op.regions(ir) {
        let mut terminators: Vec<_> =
            named_terminators(edges, region).into_iter().map(Some).collect();
        if terminators.is_empty() {
            terminators.push(None);
        }
        list_count += 1 + terminators.len();
        for terminator in terminators {
            inference.regions[region.index(ir)].exit_operands.insert(terminator, Vec::new());
            let outgoing = edges_from(edges, region, terminator);
            ends.extend(outgoing.filter_map(|edge| ends_of(ir, edge, terminator)));
        }
    }

    // Each round carries a type at least one list further, so one round per list is enough. If
    // edges conflict, the first type to arrive wins.
    for _ in 0..list_count {
        for (source, target) in &ends {
            inference.propagate(source, target);
            inference.propagate(target, source);
        }
    }
    inference.regions
}

/// The source and the target of `edge`, when `terminator` takes it. Returns `None` if either is a
/// [`Place::Function`].
fn ends_of(ir: &Ir, edge: &Edge, terminator: Terminator) -> Option<(EdgeEnd, EdgeEnd)> {
    let source = match (edge.from, edge.carries) {
        // The region forwards its own block arguments, not its terminator's operands.
        (Place::Region(region), Carries::Arguments) => List::Arguments(region.index(ir)),
        (Place::Region(region), _) => List::ExitOperands(region.index(ir), terminator),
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
            List::ExitOperands(region, name) => &self.regions[region].exit_operands[&name],
        };
        // Slicing could panic: a range may be open-ended, and a region's list may still be short.
        let in_range = source.iter().take(from.range.end).skip(from.range.start);
        let carried: PartialTypes = in_range.take(to.range.len()).copied().collect();

        let target = match to.list {
            // The op's own types are all known already.
            List::Operands | List::Results => return,
            List::Arguments(region) => &mut self.regions[region].arguments,
            List::ExitOperands(region, name) => {
                self.regions[region].exit_operands.entry(name).or_default()
            }
        };
        target.resize(target.len().max(to.range.start + carried.len()), None);
        for (ty, carried_type) in target[to.range.start..].iter_mut().zip(carried) {
            if ty.is_none() {
                *ty = carried_type;
            }
        }
    }
}
