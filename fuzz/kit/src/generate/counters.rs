//! Making the loops of any dialect end.
//!
//! The last value that such a loop carries is made an integer, to which each region adds one. When
//! its third bit is set, the operands that steer the loop are set to leave it.

use regionir::Arity;
use regionir::dialects::arith::{CmpIPredicate, SelectOp};
use regionir::prelude::*;

use super::Site;
use super::table::Declared;

/// What one region does with the counter, which is its last argument.
pub(super) struct Counting {
    /// Whether the last operand of its exit is the counter too.
    pub(super) advances: bool,
    /// The positions of the exit's operands that decide whether to leave, with the number that does.
    steering: Vec<(usize, i32)>,
}

fn can_count(ctx: &Context, ty: Type) -> bool {
    SignlessInteger::accepts(ctx, ty) && ty.int_width(ctx) >= Some(8)
}

/// Whether control can come back to a region of `op`, and one of them decides when to leave.
pub(super) fn is_steered_loop(ir: &Ir, op: Op) -> bool {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return false };
    let goes_back = |edge: &Edge| match (edge.from, edge.to) {
        (Place::Region(from), Place::Region(to)) => to.index(ir) <= from.index(ir),
        _ => false,
    };
    flow.edges(ir).iter().any(goes_back)
        && op.regions(ir).any(|it| !steering(ir, &*flow, it).is_empty())
}

/// Whether the sketch of `op` has a counter in each region.
pub(super) fn has_counter(ir: &Ir, op: Op) -> bool {
    let mut lasts = op.regions(ir).map(|region| region.arguments(ir).types(ir).next_back());
    lasts.all(|ty| ty.is_some_and(|ty| can_count(ir, ty)))
}

fn is_carried(edges: &[Edge], region: Region, position: usize) -> bool {
    let mut edges = edges.iter().filter(|edge| edge.from == Place::Region(region));
    edges.any(|edge| edge.carries == Carries::Operands && edge.sources.contains(&position))
}

/// The integer operands of the exit of `region` that no edge carries, if it may leave the op. Zero
/// is taken to leave, unless the flow says that it stays.
fn steering(ir: &Ir, flow: &dyn RegionFlow, region: Region) -> Vec<(usize, i32)> {
    let edges = flow.edges(ir);
    let from = Place::Region(region);
    let may_leave = edges.iter().any(|edge| edge.from == from && edge.to == Place::Op);
    let Some(exit) = region.exits(ir).next().filter(|_| may_leave) else { return Vec::new() };
    let steers = |&(position, ty): &(usize, Type)| {
        SignlessIntegerOrIndex::accepts(ir, ty) && !is_carried(&edges, region, position)
    };
    let leaving = |(position, ty)| {
        let mut operands = vec![None; exit.operands(ir).len()];
        operands[position] = Some(ir.int_attr(ty, 0));
        (position, i32::from(flow.next(ir, from, &operands).is_some_and(|to| to != Place::Op)))
    };
    exit.operand_types(ir).enumerate().filter(steers).map(leaving).collect()
}

impl Counting {
    /// For a region that is still a sketch, of an op that [`has_counter`].
    pub(super) fn new(ir: &Ir, op: Op, region: Region) -> Option<Self> {
        let flow = op.interface::<dyn RegionFlow>(ir)?;
        let exit = region.exits(ir).next()?;
        let counter = region.arguments(ir).next_back()?;
        let advances = exit.operand_types(ir).enumerate().next_back().is_some_and(|(last, ty)| {
            ty == counter.ty(ir) && is_carried(&flow.edges(ir), region, last)
        });
        Some(Self { advances, steering: steering(ir, &*flow, region) })
    }
}

impl Site<'_> {
    /// A type for a counter that the op could carry, were it a loop.
    pub(super) fn counter_for(&self, declared: &Declared) -> Option<Type> {
        let mut fields = declared.schema.operands.iter().enumerate();
        let (field, _) = fields.rfind(|(_, field)| field.arity == Arity::Variadic)?;
        let is_possible = self.table.has_arith && !declared.schema.regions.is_empty();
        let mut types = declared.typing.candidates(field).iter().copied();
        types.find(|&ty| is_possible && can_count(self, ty))
    }

    /// Completes the `values` that a region ends with, which lack the counter so far.
    pub(super) fn count_turn(
        &mut self,
        counting: &Counting,
        counter: Value,
        values: &mut Vec<Value>,
    ) {
        if counting.advances {
            values.push(self.with_int("arith.addi", counter, 1));
        }
        for &(position, leaving) in &counting.steering {
            // Up to four regions may each add one in a turn without stepping over this.
            let bit = self.with_int("arith.andi", counter, 4);
            let zero = self.int(counter.ty(self), 0);
            let is_over = self.compare(CmpIPredicate::Ne, bit, zero);
            let leaving = self.int(values[position].ty(self), leaving);
            values[position] =
                self.add::<SelectOp>((is_over, leaving, values[position])).result(self);
        }
    }
}
