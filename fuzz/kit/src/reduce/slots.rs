//! Steps that shorten lists of operands, results and arguments.
//!
//! A *slot* is a set of such positions that can only be removed together, such as a function's
//! argument and the matching operand of each call.

use regionir::prelude::*;
use regionir::transforms::prune;
use regionir::transforms::slots::{Position, Slot, Slots};
use regionir::{Arity, ValueSchema, Visibility};

use super::plan::Plan;
use super::replacement::{Preference, Replacements};
use super::traversal::{blocks_of, defined_functions, ops_backward};
use crate::Program;

/// Removes all that is dead, in one edit.
pub(super) fn prune(program: &Program) -> Plan {
    Plan::one_by_one([program.module], |program, module| {
        prune::dead_values(&mut program.ir, module)
    })
}

/// Removes slots, and replaces their values.
pub(super) fn remove(program: &Program) -> Plan {
    Plan::in_chunks(removable(program), |program, slots| {
        remove_all(program, slots, Preference::DEFAULT)
    })
}

/// Removes one slot, with each kind of replacement in turn.
pub(super) fn replace(program: &Program) -> Plan {
    let mut targets = Vec::new();
    for slot in removable(program) {
        targets.extend(Preference::alternatives().map(|preference| (slot, preference)));
    }
    Plan::one_by_one(targets, |program, (slot, preference)| {
        remove_all(program, &[slot], preference)
    })
}

/// The slots of the program, as if all its functions were private, so that their signatures may
/// change.
fn all_slots(program: &mut Program) -> Slots {
    let mut changed = Vec::new();
    for function in defined_functions(program) {
        let visibility = function.visibility(&program.ir);
        if visibility != Visibility::Private {
            program.ir.set_visibility(function, Visibility::Private);
            changed.push((function, visibility));
        }
    }
    let slots = Slots::within(&program.ir, program.module);
    for (function, visibility) in changed {
        program.ir.set_visibility(function, visibility);
    }
    slots
}

/// One position of each slot that can be removed. The position identifies the slot even after
/// operands have been added.
fn removable(program: &Program) -> Vec<Position> {
    let slots = all_slots(&mut program.clone());
    let is_stable = |position: &Position| !matches!(position, Position::Operand(_));
    let unpinned = slots.iter().filter(|&slot| !slots.is_pinned(slot));
    let mut positions: Vec<_> =
        unpinned.filter_map(|slot| slots.positions(slot).find(is_stable)).collect();
    positions.reverse();
    positions
}

fn slots_at(slots: &Slots, positions: &[Position]) -> Option<Vec<Slot>> {
    positions.iter().map(|&position| slots.get(position)).collect()
}

/// Removes the slots at `positions`, and returns whether that was possible.
fn remove_all(program: &mut Program, positions: &[Position], preference: Preference) -> bool {
    if !replace_values(program, positions, preference) {
        return false;
    }
    // A replacement may be a new argument, which is a new slot.
    let slots = all_slots(program);
    let Some(removed) = slots_at(&slots, positions) else { return false };
    slots.remove(&mut program.ir, removed, &[]).is_ok()
}

/// Replaces each value of the slots at `positions` that has a use outside those slots. Returns
/// whether each had a replacement.
fn replace_values(program: &mut Program, positions: &[Position], preference: Preference) -> bool {
    let slots = all_slots(program);
    let Some(removed) = slots_at(&slots, positions) else { return false };
    let removed: HandleSet<Slot> = removed.into_iter().collect();
    let is_kept = |operand: Use| slots.get(operand).is_none_or(|slot| !removed.contains(slot));

    let ir = &mut program.ir;
    let mut replacements = Replacements::new(program.module, preference);
    let mut pending = Vec::new();
    for slot in removed.iter() {
        let mut values = Vec::new();
        let mut sources = Vec::new();
        for position in slots.positions(slot) {
            match position {
                Position::Value(value) => values.push(value),
                Position::Operand(operand) => sources.push(operand.value(ir)),
                _ => {}
            }
        }
        replacements.to_be_erased.extend(values.iter().copied());
        values.retain(|value| value.uses(ir).any(is_kept));
        pending.push((values, sources));
    }

    for (values, sources) in pending {
        for value in values {
            if replacements.replace(ir, value, &sources).is_none() {
                return false;
            }
        }
    }
    true
}

/// Whether the number of values may vary, given the declared `fields` or `None` for an unregistered
/// op.
fn may_vary(fields: Option<&[ValueSchema]>) -> bool {
    fields.is_none_or(|fields| fields.iter().any(|field| field.arity != Arity::One))
}

/// Removes one operand by itself, which suits the ops whose operands are in no slot.
pub(super) fn drop_operands(program: &Program) -> Plan {
    let ir = &program.ir;
    let ops =
        ops_backward(program).filter(|op| may_vary(op.schema(ir).map(|schema| schema.operands)));
    let targets = ops.flat_map(|op| (0..op.operands(ir).len()).rev().map(move |index| (op, index)));
    Plan::one_by_one(targets, |program, (op, index)| {
        program.ir.remove_operands(op, [index]);
        true
    })
}

/// Removes one unused result or block argument by itself.
pub(super) fn drop_values(program: &Program) -> Plan {
    let ir = &program.ir;
    let values = ops_backward(program).flat_map(|op| {
        let results =
            op.results(ir).filter(move |_| may_vary(op.schema(ir).map(|schema| schema.results)));
        results.chain(blocks_of(ir, op).flat_map(|block| block.arguments(ir)))
    });
    Plan::one_by_one(values.filter(|value| !value.is_used(ir)), |Program { ir, .. }, value| {
        match value.definition(ir) {
            Definition::Result(op) => ir.remove_results(op, [value.index(ir)]),
            Definition::Argument(block) => ir.remove_arguments(block, [value.index(ir)]),
        }
        true
    })
}
