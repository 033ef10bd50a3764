//! Expanding the ops that fill or copy a variable into loads and stores.

use regionir_builder::OpBuilder;
use regionir_ir::{HandleSet, Ir, Op, Type, Value};

use super::action::{Action, cast_source, is_simple, marked_variable, uses_once};
use super::interfaces::{BulkAccess, Load, Store};
use super::uses::allocated_type;
use crate::graph;

/// Expands those of the bulk `accesses` that are the only obstacle to promoting one of the
/// `allocations`. Returns whether there were any.
pub(super) fn expand_accesses(ir: &mut Ir, accesses: &[Op], allocations: &[Op]) -> bool {
    // The operands, and the addresses that they are casts of.
    let mut addresses: HandleSet<Value> = accesses.iter().flat_map(|op| op.operands(ir)).collect();
    let mut searched = 0;
    while let Some(address) = addresses.get(searched) {
        searched += 1;
        addresses.extend(address.defining_op(ir).and_then(|op| cast_source(ir, op)));
    }

    let mut changed = false;
    for &allocation in allocations {
        let variable = allocation.result_at(ir, 0);
        if !addresses.contains(variable) {
            continue;
        }
        let Some(held) = allocated_type(ir, allocation) else { continue };
        for (op, address) in obstacles(ir, variable, held).unwrap_or_default() {
            let access = op.interface::<dyn BulkAccess>(ir).expect("the op is a bulk access");
            access.expand(&mut OpBuilder::before(ir, op), address, held);
            ir.erase_op(op);
            changed = true;
        }
    }
    changed
}

/// The bulk accesses of `variable`, each with the address that it uses. Returns `None` if one cannot
/// be expanded, or if the variable has another use that cannot be promoted.
fn obstacles(ir: &Ir, variable: Value, held: Type) -> Option<Vec<(Op, Value)>> {
    let mut found = Vec::new();
    let mut seen = HandleSet::new();
    let mut addresses = vec![variable];
    while let Some(address) = addresses.pop() {
        for user in address.users(ir) {
            if cast_source(ir, user) == Some(address) {
                addresses.push(user.result_at(ir, 0));
            } else if can_expand(ir, user, address, held) {
                found.push((user, address));
            } else if !is_promotable_use(ir, user, address, held) {
                return None;
            }
            if !uses_once(ir, user, address) || !seen.insert(user) {
                return None;
            }
        }
    }
    Some(found)
}

fn can_expand(ir: &Ir, op: Op, address: Value, held: Type) -> bool {
    op.interface::<dyn BulkAccess>(ir).is_some_and(|access| access.can_expand(ir, address, held))
        && is_simple(ir, op)
        && op.results(ir).is_empty()
        && !graph::is_node(ir, op)
}

fn is_promotable_use(ir: &Ir, op: Op, address: Value, held: Type) -> bool {
    match Action::of(ir, op) {
        Some((variable, _)) if variable != address => false,
        Some((_, Action::Load(value))) => {
            value.ty(ir) == held
                || op.interface::<dyn Load>(ir).is_some_and(|load| load.can_convert(ir, held))
        }
        Some((_, Action::Store(value))) => {
            value.ty(ir) == held
                || op.interface::<dyn Store>(ir).is_some_and(|store| store.can_convert(ir, held))
        }
        Some((_, Action::Free)) => true,
        None => marked_variable(ir, op) == Some(address),
    }
}
