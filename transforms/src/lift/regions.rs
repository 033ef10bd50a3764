//! Taking the loads and stores of outer variables out of one op.

use regionir_ir::interfaces::{Place, RegionFlow};
use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Result, Type, Value};

use super::action::Action;
use super::carry::{Carrier, Exits, sequential_regions, successors};

/// A variable that [`out_of`] takes out of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// The operand by which loads and stores name the variable.
    pub handle: Value,
    /// The variable's value on entry to the op.
    pub before: Value,
    /// The type of the result that holds its value on exit. By default it is the type of `before`.
    pub result_type: Option<Type>,
}

impl Variable {
    /// The variable `handle`, which holds `before` when the op starts.
    pub fn new(handle: Value, before: Value) -> Self {
        Self { handle, before, result_type: None }
    }

    /// Sets [`result_type`](Self::result_type).
    #[must_use]
    pub fn with_result_type(self, ty: Type) -> Self {
        Self { result_type: Some(ty), ..self }
    }
}

/// Replaces the loads and stores of `variables` that are directly in the regions of `op` by SSA
/// values. Each variable that has a store gains a slot, in order, and its value on exit from `op`
/// is returned, for the caller to store.
///
/// The caller guarantees that nothing else within `op` touches them, at any depth or by any other
/// name, so process nested ops from the inside out. A load's users get the value as it is, even if
/// it has another type. It takes time linear in the ops directly in the regions, plus the new
/// slots.
///
/// # Errors
///
/// Fails if:
///
/// - a variable is listed twice, or is freed;
/// - a region without region flow uses a variable;
/// - `op` cannot carry a stored value, as [`variables`](super::variables) describes;
/// - a stored value needs a cast that the dialect of `op` lacks.
pub fn out_of(
    ir: &mut Ir,
    op: impl Into<Op>,
    variables: &[Variable],
) -> Result<Vec<Option<Value>>> {
    let op = op.into();
    let given: HandleMap<Value, Variable> =
        variables.iter().map(|variable| (variable.handle, *variable)).collect();
    if given.len() != variables.len() {
        return Err(op.error(ir, "cannot have the same variable lifted twice"));
    }
    let Writes { variables: written, blocks: writing } = check_accesses(ir, op, &given)?;
    let slots: Vec<&Variable> =
        variables.iter().filter(|variable| written.contains(variable.handle)).collect();
    let carrier = if slots.is_empty() { None } else { Some(add_slots(ir, op, &slots, &writing)?) };

    let mut held: HandleMap<Value, Value> =
        variables.iter().map(|variable| (variable.handle, variable.before)).collect();
    let set_held_at = |held: &mut HandleMap<Value, Value>, place| {
        let values = carrier.iter().flat_map(|carrier| carrier.held_at(place)).copied();
        held.extend(slots.iter().map(|variable| variable.handle).zip(values));
    };
    for region in op.regions(ir).collect::<Vec<_>>() {
        set_held_at(&mut held, Place::Region(region));
        for inner in region.ops(ir).collect::<Vec<_>>() {
            if let Some((variable, action)) = Action::of(ir, inner)
                && let Some(value) = held.get_mut(variable)
            {
                action.apply(ir, inner, value);
            }
        }
        if let Some(carrier) = &carrier {
            carrier.leave(ir, region, slots.iter().map(|variable| held[variable.handle]))?;
        }
    }
    set_held_at(&mut held, Place::Op);
    Ok(variables
        .iter()
        .map(|variable| written.contains(variable.handle).then(|| held[variable.handle]))
        .collect())
}

/// The stores that are directly in the regions of an op.
struct Writes {
    /// The variables that are stored to.
    variables: HandleSet<Value>,
    /// The blocks that store to them.
    blocks: HandleSet<Block>,
}

/// Checks that the accesses of the `given` variables in `op` can be replaced, and finds the stores.
fn check_accesses(ir: &Ir, op: Op, given: &HandleMap<Value, Variable>) -> Result<Writes> {
    let mut written = HandleSet::new();
    let mut writing = HandleSet::new();
    let sequential = sequential_regions(ir, op);
    let next = successors(ir, op);
    let flow = op.interface::<dyn RegionFlow>(ir);
    let can_pass_as = |value: Value, ty| {
        let dialect = op.op_name(ir).dialect(ir);
        value.ty(ir) == ty
            || flow.as_ref().is_some_and(|flow| flow.are_compatible(ir, value.ty(ir), ty))
            || dialect.is_some_and(|dialect| dialect.make_cast(ir, op.loc(ir), value, ty).is_some())
    };
    for region in op.regions(ir) {
        // The value of each load and of each variable after the rewrite. Only their types matter
        // here.
        let mut loaded = HandleMap::new();
        let mut stored = HandleMap::new();
        for inner in region.ops(ir) {
            let Some((handle, action)) = Action::of(ir, inner) else { continue };
            let Some(variable) = given.get(handle) else { continue };
            match action {
                Action::Load(result) if sequential.contains(region) => {
                    loaded.insert(result, stored.get(handle).copied().unwrap_or(variable.before))
                }
                Action::Store(value) if sequential.contains(region) => {
                    writing.extend(inner.parent_block(ir));
                    stored.insert(handle, loaded.get(value).copied().unwrap_or(value))
                }
                _ => return Err(op.error(ir, "uses a variable in a way that cannot be moved out")),
            };
        }
        for (handle, value) in stored {
            let Variable { before, result_type, .. } = given[handle];
            let type_at = |to| match result_type {
                Some(ty) if to == Place::Op => ty,
                _ => before.ty(ir),
            };
            if !next.get(region).into_iter().flatten().all(|&to| can_pass_as(value, type_at(to))) {
                return Err(op.error(ir, "stores a value that its dialect cannot cast"));
            }
            written.insert(handle);
        }
    }
    Ok(Writes { variables: written, blocks: writing })
}

/// Gives `op` a slot for each of `slots`, if values can leave each of the `writing` blocks.
fn add_slots(
    ir: &mut Ir,
    op: Op,
    slots: &[&Variable],
    writing: &HandleSet<Block>,
) -> Result<Carrier> {
    let exits = Exits::prepare(ir, op);
    let carrier = if writing.iter().all(|block| exits.can_leave(ir, block)) {
        let types: Vec<Type> = slots
            .iter()
            .map(|variable| variable.result_type.unwrap_or(variable.before.ty(ir)))
            .collect();
        Carrier::new(ir, op, slots.iter().map(|variable| variable.before).collect(), &types)
    } else {
        Err(op.error(ir, "cannot carry a stored value out of its region"))
    };
    if carrier.is_err() {
        exits.abandon(ir);
    }
    carrier
}
