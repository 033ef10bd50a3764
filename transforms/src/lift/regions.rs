//! Taking the loads and stores of outer variables out of one op.

use regionir_ir::interfaces::{Place, RegionFlow};
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Region, Result, Type, Value};

use super::Action;
use super::carry::{Carrier, Exits, orderly_regions, successors};

/// A variable that [`out_of`] takes out of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// What the loads and stores name.
    pub handle: Value,
    /// What it holds before the op.
    pub before: Value,
    /// The type of the result that gives it after the op. By default it is that of `before`.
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
/// values. Each variable that has a store gains a slot, in order, and what it holds after `op` is
/// returned, for the caller to store.
///
/// The caller vouches that nothing else within `op` touches them, at any depth or by any other
/// name, so a nest is done from the inside out. A load's users get the value as it is, even if it
/// has another type. It costs the ops directly in the regions, plus the new slots.
///
/// # Errors
///
/// If a variable is given twice or freed, if a region that uses one has no region flow, or if `op`
/// cannot carry a stored value, as [`variables`](super::variables) describes, or has no cast for it.
pub fn out_of(
    ir: &mut Ir,
    op: impl Into<Op>,
    variables: &[Variable],
) -> Result<Vec<Option<Value>>> {
    let op = op.into();
    let given: HandleMap<Value, Variable> = variables.iter().map(|it| (it.handle, *it)).collect();
    if given.len() != variables.len() {
        return Err(op.error(ir, "cannot give up one variable twice"));
    }
    let (written, writing) = survey(ir, op, &given)?;
    let slots: Vec<&Variable> = variables.iter().filter(|it| written.contains(it.handle)).collect();
    let carrier = if slots.is_empty() { None } else { Some(open(ir, op, &slots, &writing)?) };

    let mut held: HandleMap<Value, Value> =
        variables.iter().map(|it| (it.handle, it.before)).collect();
    let arrive = |held: &mut HandleMap<Value, Value>, place| {
        let values = carrier.iter().flat_map(|it| it.held_at(place)).copied();
        held.extend(slots.iter().map(|it| it.handle).zip(values));
    };
    for region in op.regions(ir).collect::<Vec<_>>() {
        arrive(&mut held, Place::Region(region));
        for inner in region.ops(ir).collect::<Vec<_>>() {
            if let Some((variable, action)) = Action::of(ir, inner)
                && let Some(value) = held.get_mut(variable)
            {
                action.apply(ir, inner, value);
            }
        }
        if let Some(carrier) = &carrier {
            carrier.leave(ir, region, slots.iter().map(|it| held[it.handle]))?;
        }
    }
    arrive(&mut held, Place::Op);
    Ok(variables.iter().map(|it| written.contains(it.handle).then(|| held[it.handle])).collect())
}

/// The variables that are stored to, and the regions that do so.
fn survey(
    ir: &Ir,
    op: Op,
    given: &HandleMap<Value, Variable>,
) -> Result<(HandleSet<Value>, HandleSet<Region>)> {
    let mut written = HandleSet::new();
    let mut writing = HandleSet::new();
    let orderly = orderly_regions(ir, op);
    let next = successors(ir, op);
    let flow = op.interface::<dyn RegionFlow>(ir);
    let fits = |value: Value, ty| {
        let dialect = op.op_name(ir).dialect(ir);
        value.ty(ir) == ty
            || flow.as_ref().is_some_and(|flow| flow.are_compatible(ir, value.ty(ir), ty))
            || dialect.is_some_and(|it| it.make_cast(ir, op.loc(ir), value, ty).is_some())
    };
    for region in op.regions(ir) {
        // What each load will give, and each variable will hold, or a value of the same type.
        let mut loaded = HandleMap::new();
        let mut stored = HandleMap::new();
        for (handle, action) in region.ops(ir).filter_map(|inner| Action::of(ir, inner)) {
            let Some(variable) = given.get(handle) else { continue };
            match action {
                Action::Load(result) if orderly.contains(region) => {
                    loaded.insert(result, stored.get(handle).copied().unwrap_or(variable.before))
                }
                Action::Store(value) if orderly.contains(region) => {
                    stored.insert(handle, loaded.get(value).copied().unwrap_or(value))
                }
                _ => return Err(op.error(ir, "uses a variable in a way that cannot be moved out")),
            };
        }
        for (handle, value) in stored {
            let Variable { before, result_type, .. } = given[handle];
            let type_at = |to| result_type.filter(|_| to == Place::Op).unwrap_or(before.ty(ir));
            if !next.get(region).into_iter().flatten().all(|&to| fits(value, type_at(to))) {
                return Err(op.error(ir, "stores a value that its dialect cannot cast"));
            }
            written.insert(handle);
            writing.insert(region);
        }
    }
    Ok((written, writing))
}

fn open(ir: &mut Ir, op: Op, slots: &[&Variable], writing: &HandleSet<Region>) -> Result<Carrier> {
    let exits = Exits::prepare(ir, op);
    let carrier = if writing.iter().all(|region| exits.is_open(region)) {
        let types: Vec<Type> =
            slots.iter().map(|it| it.result_type.unwrap_or(it.before.ty(ir))).collect();
        Carrier::new(ir, op, slots.iter().map(|it| it.before).collect(), &types)
    } else {
        Err(op.error(ir, "cannot carry a stored value out of its region"))
    };
    carrier.inspect_err(|_| exits.abandon(ir))
}
