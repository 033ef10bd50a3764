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
    let regions_that_carry = |carries: Carries| {
        edges.iter().filter_map(move |edge: &Edge| match edge.from {
            Place::Region(from) if edge.carries == carries && !edge.is_control_only() => Some(from),
            _ => None,
        })
    };
    let carry_operands: HandleSet<Region> = regions_that_carry(Carries::Operands).collect();
    regions_that_carry(Carries::Arguments)
        .filter(|&region| carry_operands.contains(region))
        .flat_map(|region| region.exits(ir))
        .collect()
}
