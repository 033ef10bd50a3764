//! Steps that shorten lists of operands, results and arguments.

use regionir::prelude::*;
use regionir::transforms::prune;
use regionir::transforms::slots::{Position, Slot, Slots};
use regionir::{Arity, ValueSchema, Visibility};

use super::functions;
use super::plan::{Plan, blocks_of, ops_backward};
use super::stand_in::{Choice, StandIns};
use crate::Program;

/// Removes all that is dead, at once.
pub(super) fn prune(_: &Program) -> Plan {
    Plan::one_by_one([()], |Program { ir, module }, ()| {
        prune::dead_values(ir, *module).then_some(())
    })
}

pub(super) fn remove(program: &Program, choice: Choice) -> Plan {
    Plan::in_chunks(removable(program), move |program, slots| remove_all(program, slots, choice))
}

/// Removes one slot, with each kind of stand-in in turn.
pub(super) fn replace(program: &Program) -> Plan {
    let slots = removable(program).into_iter();
    let sites = slots.flat_map(|slot| Choice::others().map(move |choice| (slot, choice)));
    Plan::one_by_one(sites, |program, (slot, choice)| remove_all(program, &[slot], choice))
}

/// The slots of the program, as if no one outside could see its functions.
fn all_slots(program: &mut Program) -> Slots {
    let functions = functions::definitions(program);
    let ir = &mut program.ir;
    let visible = functions.into_iter().map(|(function, _)| (function, function.visibility(ir)));
    let visible: Vec<_> = visible.filter(|&(_, old)| old != Visibility::Private).collect();
    visible.iter().for_each(|&(function, _)| ir.set_visibility(function, Visibility::Private));
    let slots = Slots::within(ir, program.module);
    visible.into_iter().for_each(|(function, old)| ir.set_visibility(function, old));
    slots
}

/// For each slot that can go, a position that still names it after operands have been added.
fn removable(program: &Program) -> Vec<Position> {
    let slots = all_slots(&mut program.clone());
    let is_stable = |position: &Position| !matches!(position, Position::Operand(_));
    let free = slots.iter().filter(|&slot| !slots.is_pinned(slot));
    let mut found: Vec<_> = free.filter_map(|slot| slots.positions(slot).find(is_stable)).collect();
    found.reverse();
    found
}

fn remove_all(program: &mut Program, named: &[Position], choice: Choice) -> Option<()> {
    let find = |slots: &Slots| named.iter().map(|&it| slots.get(it)).collect::<Option<Vec<Slot>>>();
    let slots = all_slots(program);
    let doomed: HandleSet<Slot> = find(&slots)?.into_iter().collect();
    let ir = &mut program.ir;
    let mut stand_ins = StandIns::new(program.module, choice);
    let stays = |operand: Use| slots.get(operand).is_none_or(|slot| !doomed.contains(slot));
    let mut needed = Vec::new();
    for slot in doomed.iter() {
        let mut values = Vec::new();
        let mut sources = Vec::new();
        for position in slots.positions(slot) {
            match position {
                Position::Value(value) => values.push(value),
                Position::Operand(operand) => sources.push(operand.value(ir)),
                _ => {}
            }
        }
        stand_ins.doomed.extend(values.iter().copied());
        values.retain(|value| value.uses(ir).any(stays));
        needed.push((values, sources));
    }
    for (values, sources) in needed {
        values.into_iter().try_for_each(|value| stand_ins.replace(ir, value, &sources))?;
    }
    let slots = all_slots(program);
    let doomed = find(&slots)?;
    slots.remove(&mut program.ir, doomed, &[]).ok()
}

/// Whether an op with these fields, or with none declared, may have lists of several lengths.
fn may_vary(fields: Option<&[ValueSchema]>) -> bool {
    fields.is_none_or(|fields| fields.iter().any(|field| field.arity != Arity::One))
}

/// Removes one operand by itself, which suits the ops whose operands are in no slot.
pub(super) fn drop_operands(program: &Program) -> Plan {
    let ir = &program.ir;
    let ops = ops_backward(program).filter(|op| may_vary(op.schema(ir).map(|it| it.operands)));
    let sites = ops.flat_map(|op| (0..op.operands(ir).len()).rev().map(move |index| (op, index)));
    Plan::one_by_one(sites, |program, (op, index)| {
        program.ir.remove_operands(op, [index]);
        Some(())
    })
}

/// Likewise removes one result or block argument.
pub(super) fn drop_values(program: &Program) -> Plan {
    let ir = &program.ir;
    let values = ops_backward(program).flat_map(|op| {
        let results = op.results(ir).filter(move |_| may_vary(op.schema(ir).map(|it| it.results)));
        results.chain(blocks_of(ir, op).flat_map(|block| block.arguments(ir)))
    });
    Plan::one_by_one(values.filter(|it| !it.is_used(ir)), |Program { ir, .. }, value| {
        match value.definition(ir) {
            Definition::Result(op) => ir.remove_results(op, [value.index(ir)]),
            Definition::Argument(block) => ir.remove_arguments(block, [value.index(ir)]),
        }
        Some(())
    })
}
