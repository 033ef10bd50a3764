//! Questions about control flow and nesting that several transforms ask.

use std::ops::Range;

use regionir_ir::interfaces::{Carries, Edge, Place, RegionFlow};
use regionir_ir::{HandleSet, Ir, Op, Region, Traits, Use, Value};

/// The edges of `op` if they are all *plain*: an edge is plain if neither end is a function, both
/// ends have the same number of values, and any exit that it starts from is a declared terminator.
pub(crate) fn plain_edges(ir: &Ir, op: Op) -> Option<Vec<Edge>> {
    let edges = op.interface::<dyn RegionFlow>(ir)?.edges(ir);
    let is_plain = |edge: &Edge| {
        let count = edge.target_values(ir, op).len();
        !enters_or_leaves_function(edge)
            && edge.source_values(ir, op).all(|(source, values)| {
                values.len() == count && (source == op || source.has(ir, Traits::TERMINATOR))
            })
    };
    edges.iter().all(is_plain).then_some(edges)
}

/// Whether either end of `edge` is the body of a function.
pub(crate) fn enters_or_leaves_function(edge: &Edge) -> bool {
    matches!(edge.from, Place::Function(_)) || matches!(edge.to, Place::Function(_))
}

/// Whether a new [slot](crate::slots) can be added along `edge`.
pub(crate) fn takes_slots(edge: &Edge) -> bool {
    !edge.is_control_only() && !edge.is_pinned
}

/// Whether one of `edges` starts in `region`, and only at certain terminators.
pub(crate) fn has_restricted_edge(edges: &[Edge], region: Region) -> bool {
    edges.iter().any(|edge| edge.is_restricted() && edge.from == Place::Region(region))
}

/// Those `edges` of `op` along which control can go while a new [slot](crate::slots) stays behind:
/// no edge that [takes slots](takes_slots) goes from the same exit to the same place.
pub(crate) fn edges_without_slots<'e>(ir: &Ir, op: Op, edges: &'e [Edge]) -> Vec<&'e Edge> {
    let mut from_places = HandleSet::new();
    let mut from_exits = HandleSet::new();
    for edge in edges.iter().filter(|edge| takes_slots(edge)) {
        if edge.is_restricted() {
            from_exits.extend(edge.source_values(ir, op).map(|(exit, _)| (exit, edge.to)));
        } else {
            from_places.insert((edge.from, edge.to));
        }
    }
    let is_covered = |edge: &Edge| {
        if from_places.contains((edge.from, edge.to)) || edge.is_never_taken(ir) {
            return true;
        }
        let mut exits = edge.source_values(ir, op).peekable();
        exits.peek().is_some() && exits.all(|(exit, _)| from_exits.contains((exit, edge.to)))
    };
    edges.iter().filter(|edge| !is_covered(edge)).collect()
}

/// The part of `range`, which may be open-ended, that lies within a list of length `len`.
pub(crate) fn clip(range: &Range<usize>, len: usize) -> Range<usize> {
    range.start.min(len)..range.end.min(len)
}

/// Whether every block of `region` ends in an op that is declared to be a terminator.
pub(crate) fn has_declared_terminators(ir: &Ir, region: Region) -> bool {
    let mut last_ops = region.blocks(ir).map(|block| block.last_op(ir));
    last_ops.all(|last| last.is_some_and(|op| op.has(ir, Traits::TERMINATOR)))
}

/// The terminators that return from `region`: its exits, except those that are `no_return`.
pub(crate) fn returning_exits(ir: &Ir, region: Region) -> impl Iterator<Item = Op> {
    region.exits(ir).filter(|exit| !exit.has(ir, Traits::NO_RETURN))
}

/// Whether the declaration of `op` allows it directly in an op named `parent`.
pub(crate) fn allows_parent(ir: &Ir, op: Op, parent: &str) -> bool {
    op.schema(ir).is_none_or(|schema| schema.parents.is_empty() || schema.parents.contains(&parent))
}

/// Replaces the uses of a value with an equal value, except where the value itself must stay.
///
/// It must stay in an *echoing exit*: a terminator that has to pass on the very arguments of its
/// region. An op declares that by edges that carry both those arguments and the exit's operands.
///
/// Each method takes the value's *owner*: the op that has it as a result or as a block argument.
#[derive(Default)]
pub(crate) struct ReplaceableUses {
    /// The owners whose echoing exits have been found.
    owners: HandleSet<Op>,
    echoing_exits: HandleSet<Op>,
}

impl ReplaceableUses {
    /// Whether `value` has a use that may be replaced.
    pub(crate) fn has_any(&mut self, ir: &Ir, owner: Op, value: Value) -> bool {
        let is_argument = value.defining_op(ir).is_none();
        if is_argument && value.is_used(ir) && self.owners.insert(owner) {
            self.echoing_exits.extend(echoing_exits(ir, owner));
        }
        value.uses(ir).any(|usage| self.is_replaceable(ir, value, usage))
    }

    /// Replaces the uses of `old` with `new`, if it has the same type. Returns whether it did.
    pub(crate) fn replace(&mut self, ir: &mut Ir, owner: Op, old: Value, new: Value) -> bool {
        if old == new || old.ty(ir) != new.ty(ir) || !self.has_any(ir, owner, old) {
            return false;
        }
        ir.replace_uses_if(old, new, |ir, usage| self.is_replaceable(ir, old, usage));
        true
    }

    fn is_replaceable(&self, ir: &Ir, value: Value, usage: Use) -> bool {
        let is_echoed = self.echoing_exits.contains(usage.op)
            && value.defining_op(ir).is_none()
            && usage.op.parent_block(ir) == value.parent_block(ir);
        !is_echoed
    }
}

fn echoing_exits(ir: &Ir, op: Op) -> Vec<Op> {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return Vec::new() };
    let edges = flow.edges(ir);
    let exits_that_carry = |carries: Carries| {
        let mut exits = HandleSet::new();
        for edge in edges.iter().filter(|edge| edge.carries == carries && !edge.is_control_only()) {
            if let Place::Region(region) = edge.from {
                exits.extend(region.exits(ir).filter(|&exit| edge.applies_to(ir, exit)));
            }
        }
        exits
    };
    let carry_arguments = exits_that_carry(Carries::Arguments);
    if carry_arguments.is_empty() {
        return Vec::new();
    }
    let carry_operands = exits_that_carry(Carries::Operands);
    carry_arguments.iter().filter(|&exit| carry_operands.contains(exit)).collect()
}
