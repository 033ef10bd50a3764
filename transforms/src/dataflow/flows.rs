//! What the solver records about control flow: the edges of ops, and the bodies of functions.

use std::cell::Cell;

use regionir_ir::__private::sort_by_key;
use regionir_ir::interfaces::{Call, Callee, Edge, Place, RegionFlow};
use regionir_ir::{HandleSet, Ir, Op, Region, Traits, Type};

use super::graph::Node;

/// Which of an op's successors, or of the places that its edges lead to, control has gone to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Taken {
    Nothing,
    Only(u32),
    All,
}

impl Taken {
    /// What is taken once control also goes to `only`, or anywhere if that is `None`.
    pub(super) fn join(self, only: Option<usize>) -> Self {
        let new = only.map_or(Self::All, |index| Self::Only(index as u32));
        if self == Self::Nothing || self == new { new } else { Self::All }
    }

    pub(super) fn contains(self, index: usize) -> bool {
        self == Self::All || self == Self::Only(index as u32)
    }
}

/// An edge, with the positions of its ends in [`Flow::places`].
pub(super) struct NumberedEdge {
    from: usize,
    pub(super) to: usize,
    pub(super) edge: Edge,
}

/// The edges of a call or of an op with region flow.
pub(super) struct Flow {
    pub(super) interface: Option<Box<dyn RegionFlow>>,
    pub(super) places: HandleSet<Place>,
    /// Sorted by their ends.
    edges: Vec<NumberedEdge>,
    /// For each place that has no exits to visit, whether control has already gone on from it.
    pub(super) is_passed: Vec<Cell<bool>>,
}

impl NumberedEdge {
    /// Whether control can take this edge from `source`: the op that has the edge, or the last op of
    /// a block. `None` stands for a function or an empty region.
    pub(super) fn starts_at(&self, ir: &Ir, source: Option<Op>) -> bool {
        source.map_or(!self.edge.is_restricted(), |source| self.edge.applies_to(ir, source))
    }
}

impl Flow {
    pub(super) fn of(ir: &Ir, op: Op) -> Option<Self> {
        let interface = op.interface::<dyn RegionFlow>(ir);
        let edges = match &interface {
            Some(flow) => flow.edges(ir),
            None => call_edges(ir, op)?,
        };
        let mut places = HandleSet::new();
        let number = |edge: Edge| {
            let from = places.index_or_insert(edge.from);
            let to = places.index_or_insert(edge.to);
            NumberedEdge { from, to, edge }
        };
        let mut edges: Vec<_> = edges.into_iter().map(number).collect();
        sort_by_key(&mut edges, |edge| (edge.from, edge.to));
        let is_passed = vec![Cell::new(false); places.len()];
        Some(Self { interface, places, edges, is_passed })
    }

    /// The edges that start at `place`.
    pub(super) fn edges_from(&self, place: Place) -> &[NumberedEdge] {
        let Some(from) = self.places.index_of(place) else { return &[] };
        let start = self.edges.partition_point(|edge| edge.from < from);
        let end = self.edges.partition_point(|edge| edge.from <= from);
        &self.edges[start..end]
    }

    /// The edges that start at `place`, in groups that end at the same place.
    pub(super) fn steps_from(&self, place: Place) -> impl Iterator<Item = &[NumberedEdge]> {
        self.edges_from(place).chunk_by(|first, second| first.to == second.to)
    }
}

/// The edges into and out of the function that `op` calls, if it calls a symbol.
fn call_edges(ir: &Ir, op: Op) -> Option<Vec<Edge>> {
    let call = op.interface::<dyn Call>(ir)?;
    let Callee::Symbol(name) = call.callee(ir) else { return None };
    let callee = Place::Function(name);
    let enter = Edge::new(Place::Op, callee).operands(call.argument_range(ir));
    Some(vec![enter, Edge::new(callee, Place::Op)])
}

/// A function within the root.
pub(super) struct Body {
    pub(super) region: Region,
    /// The node and the type of each result, if all the exits return values of those types.
    pub(super) results: Option<Vec<(Node, Type)>>,
    /// Whether the results may go where the solver does not follow them.
    pub(super) results_escape: bool,
    /// Whether states flow between the body and its calls. If not, a call treats the function as a
    /// declaration.
    pub(super) is_followed: bool,
}

/// Whether `last`, which ends a block, is known to do nothing but pass on its operands.
pub(super) fn is_declared_terminator(ir: &Ir, last: Op) -> bool {
    last.has(ir, Traits::TERMINATOR)
}

/// Whether control may leave the region from `last`, which ends one of its blocks.
pub(super) fn may_exit(ir: &Ir, last: Op) -> bool {
    let only_branches = last.successors(ir).len() > 0 && is_declared_terminator(ir, last);
    !last.has(ir, Traits::NO_RETURN) && !only_branches
}
