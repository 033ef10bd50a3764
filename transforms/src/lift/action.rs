//! Recognizing a load, a store or a free of a variable, and replacing it by SSA values.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Op, Traits, Type, Value};

use super::interfaces::{AddressCast, Free, Load, Marker, Store};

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

/// The variable that `op` annotates, if it is a [`Marker`].
pub(crate) fn marked_variable(ir: &Ir, op: Op) -> Option<Value> {
    let variable_of = |op: Op| {
        let marker = op.interface::<dyn Marker>(ir)?;
        is_simple(ir, op).then(|| marker.variable(ir))
    };
    let variable = variable_of(op)?;
    let is_erased_too =
        |user: Op| user.results(ir).is_empty() && variable_of(user) == Some(variable);
    op.results(ir).flat_map(|result| result.users(ir)).all(is_erased_too).then_some(variable)
}

/// Tells `op`, if it is a [`Marker`], that it is about to be erased.
pub(crate) fn announce_erasure(ir: &mut Ir, op: Op) {
    if let Some(marker) = op.interface::<dyn Marker>(ir) {
        marker.before_erasure(&mut OpBuilder::before(ir, op));
    }
}

/// The address that `op` has as its result, if it is an [`AddressCast`].
pub(crate) fn cast_source(ir: &Ir, op: Op) -> Option<Value> {
    let source = op.interface::<dyn AddressCast>(ir)?.same_address(ir)?;
    (is_simple(ir, op) && op.results(ir).len() == 1).then_some(source)
}

/// The variable that `op` loads or stores to, with the type of the value that it moves.
pub(crate) fn typed_access(ir: &Ir, op: Op) -> Option<(Value, Type)> {
    match Action::of(ir, op)? {
        (variable, Action::Load(value) | Action::Store(value)) => Some((variable, value.ty(ir))),
        (_, Action::Free) => None,
    }
}

/// Whether erasing `op` leaves control flow as it is.
pub(crate) fn is_simple(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() == 0 && !op.has(ir, Traits::TERMINATOR)
}

/// Whether exactly one operand of `op` is `value`.
pub(crate) fn uses_once(ir: &Ir, op: Op, value: Value) -> bool {
    op.operands(ir).filter(|&operand| operand == value).count() == 1
}

impl Action {
    /// The variable on which `op` acts, and how.
    pub(super) fn of(ir: &Ir, op: Op) -> Option<(Value, Self)> {
        if !is_simple(ir, op) {
            return None;
        }
        match op.results(ir).len() {
            0 => match op.interface::<dyn Store>(ir) {
                Some(store) if !store.is_promotable(ir) => None,
                Some(store) => Some((store.variable(ir), Self::Store(store.stored(ir)))),
                None => Some((op.interface::<dyn Free>(ir)?.variable(ir), Self::Free)),
            },
            1 => {
                let load = op.interface::<dyn Load>(ir).filter(|load| load.is_promotable(ir))?;
                Some((load.variable(ir), Self::Load(op.result_at(ir, 0))))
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
