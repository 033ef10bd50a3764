//! Inferring the types at the start and end of each region of an op, from its region flow.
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
    pub arguments: PartialTypes,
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

    // A type passes through each list at most once, unless the edges contradict each other.
    let list_count = 2 + 2 * inference.regions.len();
    for _ in 0..list_count {
        for (source, target) in &ends {
            inference.propagate(source, target);
            inference.propagate(target, source);
        }
    }
    inference.regions
}

/// The source and the target of `edge`, unless one of them is a function.
fn ends_of(ir: &Ir, edge: &Edge) -> Option<(EdgeEnd, EdgeEnd)> {
    let source = match (edge.from, edge.carries) {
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
    /// Copies the types at `from` to the unknown positions at `to`, whose list grows as needed.
    fn propagate(&mut self, from: &EdgeEnd, to: &EdgeEnd) {
        let source = match from.list {
            List::Operands => &self.operands,
            List::Results => &self.results,
            List::Arguments(region) => &self.regions[region].arguments,
            List::ExitOperands(region) => &self.regions[region].exit_operands,
        };
        // A range may reach beyond the end of its list.
        let in_range = source.iter().take(from.range.end).skip(from.range.start);
        let carried: PartialTypes = in_range.take(to.range.len()).copied().collect();

        let target = match to.list {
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
