//! Making the loops of any dialect terminate.
//!
//! The last value that such a loop carries is a *counter*: an integer to which each region adds
//! one. A *control operand* is an integer operand of a region's terminator that no edge forwards,
//! such as a loop's condition. Once the counter has a certain bit set, each control operand is
//! replaced by the value that leaves the loop. If the region has a terminator that always leaves,
//! such as `break`, control [branches to it](super::exits) instead.

use regionir::Arity;
use regionir::dialects::arith::{CmpIPredicate, SelectOp};
use regionir::prelude::*;

use super::outgoing::edges_from;
use super::site::Site;
use super::table::OpTemplate;

/// The loop ends when the counter has this bit. The bit stays set for four increments, so up to
/// four regions may each add one in an iteration without skipping it.
const STOP_BIT: i32 = 4;

/// How one exit handles the counter, which is the last argument of its region.
pub(super) struct Counting {
    /// Whether the exit passes the counter on, as its last operand.
    pub increments: bool,
    controls: Vec<ControlOperand>,
}

struct ControlOperand {
    /// The index among the operands of the exit.
    index: usize,
    /// The value that makes control leave the loop.
    exit_value: i32,
}

fn is_counter_type(ctx: &Context, ty: Type) -> bool {
    SignlessInteger::accepts(ctx, ty) && ty.int_width(ctx) >= Some(8)
}

/// Whether `op` has a back edge, and one of its regions decides when to leave.
pub(super) fn is_conditional_loop(ir: &Ir, op: Op) -> bool {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return false };
    let is_back_edge = |edge: &Edge| match (edge.from, edge.to) {
        (Place::Region(from), Place::Region(to)) => to.index(ir) <= from.index(ir),
        _ => false,
    };
    let edges = flow.edges(ir);
    let leaves_by_terminator = |edge: &Edge| edge.is_restricted() && edge.to == Place::Op;
    let mut exits = op.regions(ir).flat_map(|region| region.exits(ir));
    edges.iter().any(is_back_edge)
        && (edges.iter().any(leaves_by_terminator)
            || exits.any(|exit| !control_operands(ir, &*flow, exit).is_empty()))
}

/// Whether the last argument of each region of `op` can be a counter.
pub(super) fn has_counter(ir: &Ir, op: Op) -> bool {
    op.regions(ir).all(|region| {
        let last_argument = region.arguments(ir).next_back();
        last_argument.is_some_and(|argument| is_counter_type(ir, argument.ty(ir)))
    })
}

/// The edges of `flow` that `exit` takes.
fn edges_of_exit(ir: &Ir, flow: &dyn RegionFlow, exit: Op) -> Vec<Edge> {
    let region = exit.parent_region(ir).expect("an exit is in a region");
    edges_from(&flow.edges(ir), region, Some(exit.name(ir))).cloned().collect()
}

/// Whether one of the `edges` of an exit carries its operand `index`.
fn is_carried(edges: &[Edge], index: usize) -> bool {
    edges.iter().any(|edge| edge.carries == Carries::Operands && edge.sources.contains(&index))
}

/// The control operands of `exit`, if control may leave the op from there.
fn control_operands(ir: &Ir, flow: &dyn RegionFlow, exit: Op) -> Vec<ControlOperand> {
    let edges = edges_of_exit(ir, flow, exit);
    if !edges.iter().any(|edge| edge.to == Place::Op) {
        return Vec::new();
    }

    let mut controls = Vec::new();
    for (index, ty) in exit.operand_types(ir).enumerate() {
        if !SignlessIntegerOrIndex::accepts(ir, ty) || is_carried(&edges, index) {
            continue;
        }
        // Zero is assumed to leave the loop, unless the op says otherwise.
        let mut operands = vec![None; exit.operands(ir).len()];
        operands[index] = Some(ir.int_attr(ty, 0));
        let next = flow.place_after(ir, exit, edges.iter(), &operands);
        let zero_stays = next.is_some_and(|to| to != Place::Op);
        controls.push(ControlOperand { index, exit_value: if zero_stays { 1 } else { 0 } });
    }
    controls
}

impl Counting {
    /// Examines `exit`, which ends a skeleton. `op` must [have a counter](has_counter).
    pub(super) fn new(ir: &Ir, op: Op, exit: Op) -> Option<Self> {
        let flow = op.interface::<dyn RegionFlow>(ir)?;
        let counter = exit.parent_region(ir)?.arguments(ir).next_back()?;
        let last_operand = exit.operand_types(ir).enumerate().next_back();
        let increments = last_operand.is_some_and(|(index, ty)| {
            ty == counter.ty(ir) && is_carried(&edges_of_exit(ir, &*flow, exit), index)
        });
        Some(Self { increments, controls: control_operands(ir, &*flow, exit) })
    }
}

impl Site<'_> {
    /// A type for a counter that the op could carry, if it turns out to be a loop.
    pub(super) fn counter_type_for(&self, template: &OpTemplate) -> Option<Type> {
        let schema = template.schema;
        if !self.table.has_arith || schema.regions.is_empty() {
            return None;
        }
        let field = schema.operands.iter().rposition(|field| field.arity == Arity::Variadic)?;
        let candidates = &template.typing.operand_class(field).candidates;
        candidates.iter().copied().find(|&ty| is_counter_type(self, ty))
    }

    /// A condition that holds once `counter` says that the loop must end.
    pub(super) fn must_stop(&mut self, counter: Value) -> Value {
        let stop_bit = self.apply_with_int("arith.andi", counter, STOP_BIT);
        let zero = self.int(counter.ty(self), 0);
        self.compare(CmpIPredicate::Ne, stop_bit, zero)
    }

    /// Completes the `operands` of a region's exit: appends the next value of `counter`, and makes
    /// the control operands depend on the counter.
    pub(super) fn count_iteration(
        &mut self,
        counting: &Counting,
        counter: Value,
        operands: &mut Vec<Value>,
    ) {
        if counting.increments {
            operands.push(self.apply_with_int("arith.addi", counter, 1));
        }
        for &ControlOperand { index, exit_value } in &counting.controls {
            let must_stop = self.must_stop(counter);
            let original = operands[index];
            let exit_value = self.int(original.ty(self), exit_value);
            operands[index] = self.add::<SelectOp>((must_stop, exit_value, original)).result(self);
        }
    }
}
