//! Adding phis to the IR, as block arguments and as [slots](crate::slots).

use regionir_ir::interfaces::Place;
use regionir_ir::{HandleMap, Ir, Loc, Op, Result, Type, Value};

use super::carry::{Carrier, Groups};
use super::flow_graph::{Link, Start};

/// A phi to add.
pub(super) struct NewPhi {
    /// The number of its definition.
    pub(super) definition: usize,
    pub(super) variable: usize,
    pub(super) ty: Type,
    pub(super) loc: Loc,
    pub(super) start: Start,
    /// The definition that each reachable edge passes, and each unreachable branch.
    pub(super) operands: Vec<(Link, usize)>,
    /// The definition to pass where a slot needs an operand that no phi reads.
    pub(super) filler: usize,
}

/// For an op and the index of one of its groups, the phis of each variable. They share one slot.
type PhisBySlot<'p> = HandleMap<(Op, usize), HandleMap<usize, Vec<&'p NewPhi>>>;

/// Adds `phis`, and enters their values into `values`, which must have the value of every other
/// definition that they use. `groups` must have each op that gains a slot. `placeholder` makes a
/// temporary value of a type.
///
/// Fails if an operand is not of the type of its phi.
pub(super) fn add(
    ir: &mut Ir,
    phis: &[NewPhi],
    groups: &HandleMap<Op, Groups>,
    values: &mut [Option<Value>],
    mut placeholder: impl FnMut(&mut Ir, Type) -> Value,
) -> Result<()> {
    // Phis use each other, so all of them get their values before any gets its operands.
    let mut by_slot = PhisBySlot::new();
    for phi in phis {
        match phi.start {
            Start::Block(block) => {
                values[phi.definition] = Some(ir.add_argument(block, phi.loc, phi.ty));
            }
            Start::Place(op, place) => {
                let slots = by_slot.entry((op, groups[op].index[place])).or_default();
                slots.entry(phi.variable).or_default().push(phi);
            }
        }
    }
    let mut carriers = Vec::new();
    for ((op, group), slots) in by_slot.iter() {
        let types: Vec<Type> = slots.values().map(|members| members[0].ty).collect();
        let before: Vec<Value> = types.iter().map(|&ty| placeholder(ir, ty)).collect();
        let grows = |place: Place| groups[op].list[group].places.contains(place);
        let carrier = Carrier::new(ir, op, &grows, &before, &types)?;
        for (slot, members) in slots.values().enumerate() {
            for phi in members {
                if let Start::Place(_, place) = phi.start {
                    values[phi.definition] = carrier.value_at(place, slot);
                }
            }
        }
        carriers.push(carrier);
    }

    let value_of = |definition: usize| values[definition].expect("the definition is needed");
    for (((op, group), slots), carrier) in by_slot.iter().zip(&carriers) {
        for (slot, members) in slots.values().enumerate() {
            let sent: HandleMap<Link, usize> =
                members.iter().flat_map(|phi| phi.operands.iter().copied()).collect();
            for sender in groups[op].list[group].senders.iter() {
                let definition = sent.get(Link::Operands(sender)).unwrap_or(&members[0].filler);
                let operand = carrier.operand_of(sender, slot).expect("the sender has grown");
                ir.set_operand(sender, operand.index, value_of(*definition));
            }
        }
    }
    extend_branches(ir, phis, value_of)
}

/// Makes each branch pass the operands of the new block arguments.
fn extend_branches(ir: &mut Ir, phis: &[NewPhi], value_of: impl Fn(usize) -> Value) -> Result<()> {
    let mut additions = HandleMap::<Op, Vec<(usize, Vec<Value>)>>::new();
    for phi in phis {
        for &(link, definition) in &phi.operands {
            let Link::Branch(branch, index) = link else { continue };
            let value = value_of(definition);
            if value.ty(ir) != phi.ty {
                return Err(branch.error(ir, "cannot pass on a variable that changes its type"));
            }
            additions.entry(branch).or_default().push((index, vec![value]));
        }
    }
    additions.into_iter().try_for_each(|(branch, list)| ir.extend_successor_operands(branch, &list))
}
