//! Taking the loads and stores of outer variables out of one op.

use regionir_ir::interfaces::Place;
use regionir_ir::{Diagnostic, HandleMap, HandleSet, Ir, Op, Region, Result, Type, Use, Value};

use super::action::Action;
use super::carry::{Carrier, Exits, sequential_regions};
use super::flow_graph::FlowGraph;
use super::reaching::Reaching;
use super::ssa::Ssa;
use crate::slots;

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
/// - a stored value needs a cast that the dialect of `op` lacks;
/// - a value of another type than [`before`](Variable::before) would go to a new block argument.
pub fn out_of(
    ir: &mut Ir,
    op: impl Into<Op>,
    variables: &[Variable],
) -> Result<Vec<Option<Value>>> {
    let op = op.into();
    let given: HandleSet<Value> = variables.iter().map(|variable| variable.handle).collect();
    if given.len() != variables.len() {
        return Err(op.error(ir, "cannot have the same variable lifted twice"));
    }
    let accesses = find_accesses(ir, op, &given)?;
    ir.transaction(|ir| replace_accesses(ir, op, variables, &accesses))
}

/// The loads and stores of each variable that are directly in each region.
type Accesses = HandleMap<(Region, Value), Vec<(Op, Action)>>;

fn find_accesses(ir: &Ir, op: Op, given: &HandleSet<Value>) -> Result<Accesses> {
    let sequential = sequential_regions(ir, op);
    let mut accesses = Accesses::new();
    for region in op.regions(ir) {
        for inner in region.ops(ir) {
            let Some((handle, action)) = Action::of(ir, inner) else { continue };
            if !given.contains(handle) {
                continue;
            }
            if matches!(action, Action::Free) || !sequential.contains(region) {
                return Err(op.error(ir, "uses a variable in a way that cannot be moved out"));
            }
            accesses.entry((region, handle)).or_default().push((inner, action));
        }
    }
    Ok(accesses)
}

fn has_store(accesses: &[(Op, Action)]) -> bool {
    accesses.iter().any(|(_, action)| matches!(action, Action::Store(_)))
}

fn cannot_carry(ir: &Ir, op: Op) -> Diagnostic {
    op.error(ir, "cannot carry a stored value out of its region")
}

/// The slots that an op has gained for the variables that it stores to.
struct NewSlots {
    carrier: Carrier,
    /// The handles of those variables, in the order of their slots.
    handles: HandleSet<Value>,
}

impl NewSlots {
    /// Adds the slots. Returns `None` if there is no store.
    fn add(
        ir: &mut Ir,
        op: Op,
        variables: &[Variable],
        accesses: &Accesses,
    ) -> Result<Option<Self>> {
        let storing = || accesses.iter().filter(|(_, list)| has_store(list)).map(|(key, _)| key);
        let written: HandleSet<Value> = storing().map(|(_, handle)| handle).collect();
        if written.is_empty() {
            return Ok(None);
        }
        let exits = Exits::prepare(ir, op);
        if !storing().all(|(region, _)| exits.can_leave(region)) {
            return Err(cannot_carry(ir, op));
        }
        let carried = || variables.iter().filter(|variable| written.contains(variable.handle));
        let before: Vec<Value> = carried().map(|variable| variable.before).collect();
        let after: Vec<Type> = carried()
            .map(|variable| variable.result_type.unwrap_or(variable.before.ty(ir)))
            .collect();
        let carrier = Carrier::new(ir, op, &|_| true, &before, &after)?;
        Ok(Some(Self { carrier, handles: carried().map(|variable| variable.handle).collect() }))
    }

    /// The value of `variable` at the start of a region, or after the op, if it has a slot.
    fn value_at(&self, place: Place, variable: &Variable) -> Option<Value> {
        let slot = self.handles.index_of(variable.handle)?;
        Some(self.carrier.value_at(place, slot).unwrap_or(variable.before))
    }

    /// The operands by which the exits of `region` pass on the variable `handle`.
    fn exit_operands(&self, ir: &Ir, region: Region, handle: Value) -> Vec<Use> {
        let slot = self.handles.index_of(handle).expect("a stored variable has a slot");
        region.exits(ir).filter_map(|exit| self.carrier.operand_of(exit, slot)).collect()
    }
}

/// An operand of an exit that is to pass on a variable.
struct Outgoing {
    operand: Use,
    /// The variable's value at the start of the region, which the exit passes on so far.
    entered: Value,
    /// The placeholder for the variable's value at the exit.
    placeholder: Value,
}

/// Treats each variable as local to each region: it starts with the value of its slot, and each exit
/// reads it.
fn replace_accesses(
    ir: &mut Ir,
    op: Op,
    variables: &[Variable],
    accesses: &Accesses,
) -> Result<Vec<Option<Value>>> {
    let slots = NewSlots::add(ir, op, variables, accesses)?;
    let by_handle: HandleMap<Value, &Variable> =
        variables.iter().map(|variable| (variable.handle, variable)).collect();
    let ops: HandleSet<Op> = accesses.values().flatten().map(|&(access, _)| access).collect();
    let mut graph = FlowGraph::new(ir, op, &ops, &[]);
    let mut ssa = Ssa::new(ir, op.loc(ir));
    let mut wanted = Vec::new();
    let mut outgoing = Vec::new();
    for ((region, handle), list) in accesses.iter() {
        let variable = by_handle[handle];
        let slot_value =
            slots.as_ref().and_then(|slots| slots.value_at(Place::Region(region), variable));
        let entered = slot_value.unwrap_or(variable.before);
        let ty = entered.ty(ir);
        let mut writes = vec![(graph.start_of(region), entered)];
        let mut reads = Vec::new();
        for &(access, action) in list {
            let position = graph.position(access).expect("the graph has every access");
            match action {
                Action::Load(result) => reads.push((position, result)),
                Action::Store(value) => writes.push((position, value)),
                Action::Free => {}
            }
        }
        let is_used = |result: &Value| result.users(ir).any(|user| !ops.contains(user));
        wanted.extend(reads.iter().map(|&(_, result)| result).filter(is_used));
        if let Some(slots) = slots.as_ref().filter(|_| has_store(list)) {
            for operand in slots.exit_operands(ir, region, handle) {
                let placeholder = ssa.placeholder(ir, ty);
                reads.push((graph.end_of(ir, operand.op), placeholder));
                wanted.push(placeholder);
                outgoing.push(Outgoing { operand, entered, placeholder });
            }
        }

        let (write_positions, written): (Vec<_>, Vec<_>) = writes.into_iter().unzip();
        let (read_positions, read): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
        let reaching = Reaching::find(&graph, &write_positions, &read_positions);
        if !reaching.can_be_built(ir, &mut graph, entered) {
            return Err(cannot_carry(ir, op));
        }
        ssa.add_variable(ty, op.loc(ir), reaching, &written, &read);
    }

    let built = ssa.build(ir, &graph, wanted, &HandleSet::new())?;
    for Outgoing { operand, entered, placeholder } in outgoing {
        let value = built.replacements[placeholder];
        if value != entered {
            pass_on(ir, op, operand, value)?;
        }
    }
    ir.erase_ops(ops.iter());
    ssa.finish(ir);
    Ok(variables.iter().map(|variable| slots.as_ref()?.value_at(Place::Op, variable)).collect())
}

/// Makes `value` an operand of an exit of `op`, with a cast if `op` needs one.
fn pass_on(ir: &mut Ir, op: Op, operand: Use, value: Value) -> Result<()> {
    if value.ty(ir) == operand.value(ir).ty(ir) {
        ir.set_operand(operand.op, operand.index, value);
        return Ok(());
    }
    slots::set_source(ir, op, operand, value)
        .map_err(|_| op.error(ir, "stores a value that its dialect cannot cast"))
}
