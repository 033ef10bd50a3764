//! Finding where the new operands, arguments and results go when an op gets new [slots](super).

use std::ops::Range;

use regionir_ir::interfaces::{Carries, Edge, Place, RegionFlow};
use regionir_ir::{HandleMap, HandleSet, Ir, Op, OpName, Region, Result, Traits};

use super::functions::Functions;
use super::lists::{variadic_operands, variadic_results};
use crate::flow::{clip, has_declared_terminators, returning_exits, takes_slots};

/// Why an op cannot take more values.
type Refusal = &'static str;

const FIXED: Refusal = "a list has a fixed length";
const AMBIGUOUS: Refusal = "its edges disagree about where a list ends";

/// Where new operands go, in the op itself or in one of its exits.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub(super) sender: Sender,
    pub(super) index: usize,
}

/// The ops that take the same edges, and so pass on new operands of the same types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sender {
    /// The place whose edges carry the operands.
    pub(super) place: Place,
    /// The name of the ops, if the edges from `place` depend on the terminator.
    terminator: Option<OpName>,
}

/// Where each list of an op grows.
pub(super) struct Growth {
    pub(super) flow: Box<dyn RegionFlow>,
    /// The edges that will carry the new values.
    pub(super) edges: Vec<Edge>,
    /// The region of each place other than the op. For a function, it is the body.
    pub(super) regions: HandleMap<Place, Region>,
    /// For each place that an edge ends in, the index of its first new result or argument.
    pub(super) targets: HandleMap<Place, usize>,
    /// The ops that get new operands: the op itself, its exits, or both.
    pub(super) sources: HandleMap<Op, Source>,
    /// The places at which a restricted edge starts.
    restricted: HandleSet<Place>,
}

impl Growth {
    pub(super) fn of(ir: &Ir, op: Op) -> Result<Self> {
        Self::towards(ir, op, &|_| true)
    }

    /// The growth along the edges that end in a place that `grows` accepts.
    pub(super) fn towards(ir: &Ir, op: Op, grows: &dyn Fn(Place) -> bool) -> Result<Self> {
        Self::find(ir, op, grows)
            .map_err(|why| op.error(ir, format!("cannot take more values: {why}")))
    }

    fn find(ir: &Ir, op: Op, grows: &dyn Fn(Place) -> bool) -> Result<Self, Refusal> {
        let flow = op.interface::<dyn RegionFlow>(ir).ok_or("it has no region flow")?;
        let mut edges = flow.edges(ir);
        edges.retain(|edge| takes_slots(edge) && grows(edge.to));
        require(!edges.is_empty(), "all its edges are pinned or carry no values")?;

        let mut growth = Self {
            flow,
            edges: Vec::new(),
            regions: regions_of(ir, op, &edges)?,
            targets: HandleMap::new(),
            sources: HandleMap::new(),
            restricted: (edges.iter().filter(|edge| edge.is_restricted()))
                .map(|edge| edge.from)
                .collect(),
        };
        for edge in &edges {
            growth.note_target(ir, op, edge)?;
        }
        for edge in &edges {
            growth.note_sources(ir, op, edge)?;
        }
        Ok(Self { edges, ..growth })
    }

    /// The senders that take `edge`.
    pub(super) fn senders(&self, ir: &Ir, op: Op, edge: &Edge) -> HandleSet<Sender> {
        if self.restricted.contains(edge.from) {
            edge.source_values(ir, op).map(|(exit, _)| self.sender(ir, edge.from, exit)).collect()
        } else {
            [Sender { place: edge.from, terminator: None }].into_iter().collect()
        }
    }

    fn sender(&self, ir: &Ir, place: Place, user: Op) -> Sender {
        Sender { place, terminator: self.restricted.contains(place).then(|| user.op_name(ir)) }
    }

    fn target_range(&self, ir: &Ir, op: Op, edge: &Edge) -> Range<usize> {
        let list = self.regions.get(edge.to).map_or(op.results(ir), |region| region.arguments(ir));
        clip(&edge.targets, list.len())
    }

    fn note_target(&mut self, ir: &Ir, op: Op, edge: &Edge) -> Result<(), Refusal> {
        let index = self.target_range(ir, op, edge).end;
        let can_grow = match edge.to {
            Place::Op => touches(variadic_results(ir, op), index),
            Place::Region(_) => !op.has(ir, Traits::NO_REGION_ARGUMENTS),
            _ => true,
        };
        require(can_grow, FIXED)?;
        let noted = *self.targets.get_or_insert_with(edge.to, || index);
        require(noted == index, AMBIGUOUS)
    }

    fn note_sources(&mut self, ir: &Ir, op: Op, edge: &Edge) -> Result<(), Refusal> {
        let count = self.target_range(ir, op, edge).len();
        let users = match self.regions.get(edge.from) {
            None => vec![op],
            Some(region) if edge.carries == Carries::Arguments => {
                let range = clip(&edge.sources, region.arguments(ir).len());
                let agrees = self.targets.get(edge.from) == Some(&range.end);
                return require(agrees && range.len() == count, AMBIGUOUS);
            }
            Some(&region) => {
                let may_capture =
                    matches!(edge.from, Place::Region(_)) && !op.has(ir, Traits::ISOLATED);
                require(
                    may_capture || self.targets.contains_key(edge.from),
                    "no edge leads into one of its regions",
                )?;
                returning_exits(ir, region).filter(|&exit| edge.applies_to(ir, exit)).collect()
            }
        };
        for user in users {
            let range = clip(&edge.sources, user.operands(ir).len());
            require(touches(variadic_operands(ir, user), range.end), FIXED)?;
            let source = Source { sender: self.sender(ir, edge.from, user), index: range.end };
            let noted = self.sources.get_or_insert_with(user, || source);
            require(noted.index == range.end && range.len() == count, AMBIGUOUS)?;
        }
        Ok(())
    }
}

fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Whether an insertion at `index` extends one of `ranges`.
fn touches(mut ranges: impl Iterator<Item = Range<usize>>, index: usize) -> bool {
    ranges.any(|range| range.start <= index && index <= range.end)
}

/// The region of each place that `edges` name.
fn regions_of(ir: &Ir, op: Op, edges: &[Edge]) -> Result<HandleMap<Place, Region>, Refusal> {
    let mut regions = HandleMap::new();
    let mut functions = None;
    for place in edges.iter().flat_map(|edge| [edge.from, edge.to]) {
        let region = match place {
            _ if regions.contains_key(place) => continue,
            Place::Region(region) => region,
            Place::Function(name) => {
                let table = op.parent_symbol_table(ir).unwrap_or(op);
                let functions = functions.get_or_insert_with(|| Functions::within(ir, table));
                let callee = functions.callee(op, name);
                let own = callee.filter(|&function| functions.has_one_user(ir, function));
                own.and_then(|function| functions.body(function))
                    .ok_or("its function might have other users")?
            }
            _ => continue,
        };
        require(!region.is_empty(ir), "one of its regions is empty")?;
        require(has_declared_terminators(ir, region), "a terminator is not declared")?;
        regions.insert(place, region);
    }
    Ok(regions)
}
