//! Recognizing a load, a store or a free of a variable, and replacing it by SSA values.

use regionir_ir::{Ir, Op, Traits, Value};

use super::interfaces::{Free, Load, Store};

/// What an op does to a variable.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// The op loads into this result.
    Load(Value),
    /// The op stores this operand.
    Store(Value),
    Free,
}

/// The variable that `op` loads, stores to or frees.
pub(crate) fn accessed_variable(ir: &Ir, op: Op) -> Option<Value> {
    Action::of(ir, op).map(|(variable, _)| variable)
}

impl Action {
    /// The variable on which `op` acts, and how.
    pub(super) fn of(ir: &Ir, op: Op) -> Option<(Value, Self)> {
        if op.regions(ir).len() > 0 || op.has(ir, Traits::TERMINATOR) {
            return None;
        }
        match op.results(ir).len() {
            0 => match op.interface::<dyn Store>(ir) {
                Some(store) => Some((store.variable(ir), Self::Store(store.stored(ir)))),
                None => Some((op.interface::<dyn Free>(ir)?.variable(ir), Self::Free)),
            },
            1 => {
                let variable = op.interface::<dyn Load>(ir)?.variable(ir);
                Some((variable, Self::Load(op.result_at(ir, 0))))
            }
            _ => None,
        }
    }

    /// Erases `op`, whose action this is, given what its variable holds. A store updates `held`.
    pub(super) fn apply(self, ir: &mut Ir, op: Op, held: &mut Value) {
        match self {
            Self::Load(result) => ir.replace_all_uses(result, *held),
            Self::Store(value) => *held = value,
            Self::Free => {}
        }
        ir.erase_op(op);
    }
}
