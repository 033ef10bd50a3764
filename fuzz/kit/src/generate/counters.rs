//! Making the loops of any dialect terminate.
//!
//! The last value that such a loop carries is a *counter*: an integer to which each region adds
//! one. A *control operand* is an integer operand of a region's terminator that no edge forwards,
//! such as a loop's condition. Once the counter has a certain bit set, each control operand is
//! replaced by the value that leaves the loop.

use regionir::Arity;
use regionir::dialects::arith::{CmpIPredicate, SelectOp};
use regionir::prelude::*;

use super::site::Site;
use super::table::OpTemplate;

/// The loop ends when the counter has this bit. The bit stays set for four increments, so up to
/// four regions may each add one in an iteration without skipping it.
const STOP_BIT: i32 = 4;

/// How one region handles the counter, which is its last argument.
pub(super) struct Counting {
    /// Whether the region passes the counter on, as the last operand of its exit.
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
    flow.edges(ir).iter().any(is_back_edge)
        && op.regions(ir).any(|region| !control_operands(ir, &*flow, region).is_empty())
}

/// Whether the last argument of each region of `op` can be a counter.
pub(super) fn has_counter(ir: &Ir, op: Op) -> bool {
    op.regions(ir).all(|region| {
        let last_argument = region.arguments(ir).next_back();
        last_argument.is_some_and(|argument| is_counter_type(ir, argument.ty(ir)))
    })
}

/// Whether an edge carries the operand `index` of the exit of `region`.
fn is_carried(edges: &[Edge], region: Region, index: usize) -> bool {
    let mut outgoing = edges.iter().filter(|edge| edge.from == Place::Region(region));
    outgoing.any(|edge| edge.carries == Carries::Operands && edge.sources.contains(&index))
}

/// The control operands of the exit of `region`, if control may leave the op from there.
fn control_operands(ir: &Ir, flow: &dyn RegionFlow, region: Region) -> Vec<ControlOperand> {
    let edges = flow.edges(ir);
    let from = Place::Region(region);
    if !edges.iter().any(|edge| edge.from == from && edge.to == Place::Op) {
        return Vec::new();
    }
    let Some(exit) = region.exits(ir).next() else { return Vec::new() };

    let mut controls = Vec::new();
    for (index, ty) in exit.operand_types(ir).enumerate() {
        if !SignlessIntegerOrIndex::accepts(ir, ty) || is_carried(&edges, region, index) {
            continue;
        }
        // Zero is assumed to leave the loop, unless the op says otherwise.
        let mut operands = vec![None; exit.operands(ir).len()];
        operands[index] = Some(ir.int_attr(ty, 0));
        let zero_stays = flow.next(ir, from, &operands).is_some_and(|to| to != Place::Op);
        controls.push(ControlOperand { index, exit_value: if zero_stays { 1 } else { 0 } });
    }
    controls
}

impl Counting {
    /// Examines the skeleton in `region`. `op` must [have a counter](has_counter).
    pub(super) fn new(ir: &Ir, op: Op, region: Region) -> Option<Self> {
        let flow = op.interface::<dyn RegionFlow>(ir)?;
        let exit = region.exits(ir).next()?;
        let counter = region.arguments(ir).next_back()?;
        let last_operand = exit.operand_types(ir).enumerate().next_back();
        let increments = last_operand.is_some_and(|(index, ty)| {
            ty == counter.ty(ir) && is_carried(&flow.edges(ir), region, index)
        });
        Some(Self { increments, controls: control_operands(ir, &*flow, region) })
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
            let stop_bit = self.apply_with_int("arith.andi", counter, STOP_BIT);
            let zero = self.int(counter.ty(self), 0);
            let must_stop = self.compare(CmpIPredicate::Ne, stop_bit, zero);
            let original = operands[index];
            let exit_value = self.int(original.ty(self), exit_value);
            operands[index] = self.add::<SelectOp>((must_stop, exit_value, original)).result(self);
        }
    }
}
