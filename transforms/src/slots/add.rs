//! Adding [slots](super), such as a loop-carried value, and changing what flows through them.

use regionir_ir::interfaces::{Carries, Edge, Function, Place, RegionFlow, Signature};
use regionir_ir::{
    HandleMap, InsertionPoint, Ir, Op, OperationState, Region, Result, Type, Use, Value,
};

use super::growth::{Growth, Sender};
use crate::flow::returning_exits;

/// The types of the new values at each place.
type TypesByPlace = HandleMap<Place, Vec<Type>>;

/// The types of the new operands of each sender.
type TypesBySender = HandleMap<Sender, Vec<Type>>;

/// Threads each of `values` through `op` unchanged, after the values that its edges already carry.
/// Returns the new results, and the new arguments of each region and function.
///
/// Each exit (a terminator that leaves a region) passes on the new arguments of its region. If the
/// region gets none, the exit uses `values` directly. [`set_source`] makes it pass something else.
/// [Pinned](Edge::is_pinned) edges are left alone. The targets of an edge that is
/// [never taken](Edge::is_never_taken) grow like any others.
///
/// The time is linear in the lists of operands, arguments and results that grow. If an edge ends in
/// a function, the enclosing symbol table is walked too.
///
/// # Errors
///
/// Fails if:
///
/// - the edges disagree about where a list ends;
/// - a list has a fixed length;
/// - a region is empty, or ends in an op that is not a declared terminator;
/// - an edge ends in a function that is not private, or that has another user.
#[doc(alias = "replaceWithAdditionalYields")]
pub fn add_slots(
    ir: &mut Ir,
    op: impl Into<Op>,
    values: &[Value],
) -> Result<HandleMap<Place, Vec<Value>>> {
    let types: Vec<Type> = values.iter().map(|value| value.ty(ir)).collect();
    add_slots_with(ir, op, values, |_, index| types[index])
}

/// Like [`add_slots`], but `type_at(place, index)` gives the type of `values[index]` at each
/// [`Place`]. Where `op` does not accept a change of type along an edge, the dialect of `op` makes
/// a cast.
///
/// # Errors
///
/// In the same cases as [`add_slots`], and if the dialect has no such cast.
pub fn add_slots_with(
    ir: &mut Ir,
    op: impl Into<Op>,
    values: &[Value],
    type_at: impl FnMut(Place, usize) -> Type,
) -> Result<HandleMap<Place, Vec<Value>>> {
    add_slots_at(ir, op.into(), &|_| true, values, type_at)
}

/// Like [`add_slots_with`], but only the places that `grows` accepts get new values. It must accept
/// all or none of the places that receive the same values.
pub(crate) fn add_slots_at(
    ir: &mut Ir,
    op: Op,
    grows: &dyn Fn(Place) -> bool,
    values: &[Value],
    mut type_at: impl FnMut(Place, usize) -> Type,
) -> Result<HandleMap<Place, Vec<Value>>> {
    let growth = Growth::towards(ir, op, grows)?;
    let mut types = TypesByPlace::new();
    for place in growth.targets.keys() {
        types.insert(place, (0..values.len()).map(|index| type_at(place, index)).collect());
    }
    let sent = sent_types(ir, op, &growth, values, &types)?;

    // New arguments and results.
    let mut added = HandleMap::new();
    for (place, &index) in growth.targets.iter() {
        let list = match growth.regions.get(place).and_then(|region| region.entry(ir)) {
            Some(entry) => {
                ir.insert_arguments(entry, index, op.loc(ir), &types[place]);
                entry.arguments(ir)
            }
            None => {
                ir.insert_results(op, index, &types[place]);
                op.results(ir)
            }
        };
        added.insert(place, list.slice(index..index + values.len()).to_vec());
    }

    // New operands of the op and its exits.
    for (user, source) in growth.sources.iter() {
        let available: &[Value] = match added.get(source.sender.place) {
            Some(arguments) if source.sender.place != Place::Op => arguments,
            _ => values,
        };
        let mut operands = Vec::new();
        for (&value, &ty) in available.iter().zip(&sent[source.sender]) {
            operands.push(cast_if_needed(ir, op, value, ty, user)?);
        }
        ir.insert_operands(user, source.index, &operands);
    }

    // New inputs and results of functions.
    for (place, &body) in growth.regions.iter() {
        if let Place::Function(_) = place {
            let first_exit = returning_exits(ir, body).next();
            let source = first_exit.and_then(|exit| growth.sources.get(exit));
            let inputs = growth.targets.get(place).copied().zip(types.get(place));
            let results = source.map(|source| (source.index, &sent[source.sender]));
            widen_signature(ir, body, inputs, results);
        }
    }
    Ok(added)
}

/// For each sender whose edges carry operands, the types of its new operands. A value keeps its type
/// if the first such edge accepts that, and is otherwise cast to the type at that edge's end.
///
/// It fails if some edge would then not verify, or if the dialect lacks one of the casts.
fn sent_types(
    ir: &mut Ir,
    op: Op,
    growth: &Growth,
    values: &[Value],
    types: &TypesByPlace,
) -> Result<TypesBySender> {
    let initial: Vec<Type> = values.iter().map(|value| value.ty(ir)).collect();
    let mut sent = TypesBySender::new();
    let mut casts = Vec::new();
    for edge in &growth.edges {
        let accepts = |from, to| !edge.is_checked || growth.flow.are_compatible(ir, from, to);
        let available = match types.get(edge.from) {
            Some(arguments) if edge.from != Place::Op => arguments,
            _ => &initial,
        };
        let wanted = &types[edge.to];
        let carries_operands = edge.carries == Carries::Operands;
        for sender in growth.senders(ir, op, edge) {
            if carries_operands && !sent.contains_key(sender) {
                let mut operands = available.clone();
                for (ty, &to) in operands.iter_mut().zip(wanted) {
                    if !accepts(*ty, to) {
                        casts.push((*ty, to));
                        *ty = to;
                    }
                }
                sent.insert(sender, operands);
            }

            let carried = if carries_operands { &sent[sender] } else { available };
            if !carried.iter().zip(wanted).all(|(&from, &to)| accepts(from, to)) {
                return Err(
                    op.error(ir, "cannot carry a value between the types that were asked for")
                );
            }
        }
    }
    for (from, to) in casts {
        check_cast(ir, op, from, to)?;
    }
    Ok(sent)
}

/// Whether [`add_slots`] would succeed.
pub(crate) fn can_add_slots(ir: &Ir, op: Op) -> bool {
    Growth::of(ir, op).is_ok()
}

/// Makes `value` an operand of `op`, or of an exit of one of its regions. If `op` does not accept
/// its type where that operand goes, the dialect of `op` casts it to the old operand's type.
///
/// # Errors
///
/// If the dialect has no such cast.
pub fn set_source(ir: &mut Ir, op: impl Into<Op>, operand: Use, value: Value) -> Result<()> {
    let op = op.into();
    let old_type = operand.value(ir).ty(ir);
    let source = if accepts_type(ir, op, operand, value.ty(ir)) {
        value
    } else {
        cast_if_needed(ir, op, value, old_type, operand.op)?
    };
    ir.set_operand(operand.op, operand.index, source);
    Ok(())
}

/// Whether edges of `op` carry `operand`, and would all verify if the operand had the type `ty`.
fn accepts_type(ir: &Ir, op: Op, operand: Use, ty: Type) -> bool {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return false };
    let from = match operand.op.parent_region(ir) {
        Some(region) if operand.op != op => Place::Region(region),
        _ => Place::Op,
    };
    let mut edges = flow.edges(ir);
    edges.retain(|edge| edge.from == from && edge.carries == Carries::Operands);
    edges.retain(|edge| edge.sources.contains(&operand.index) && edge.applies_to(ir, operand.op));

    let accepts = |edge: &Edge| {
        // A target in a function is not available here, so use the type of the current operand.
        let target = edge.target_values(ir, op).get(operand.index - edge.sources.start);
        flow.are_compatible(ir, ty, target.unwrap_or(operand.value(ir)).ty(ir))
    };
    !edges.is_empty() && edges.iter().all(accepts)
}

/// Returns `value` if it has the type `ty`. Otherwise the dialect of `op` casts it, just before
/// `user`.
fn cast_if_needed(ir: &mut Ir, op: Op, value: Value, ty: Type, user: Op) -> Result<Value> {
    if value.ty(ir) == ty {
        return Ok(value);
    }
    let cast = ir.create_op(&cast_state(ir, op, value, ty)?);
    ir.move_op(cast, InsertionPoint::Before(user));
    Ok(cast.result_at(ir, 0))
}

fn cast_state(ir: &Ir, op: Op, value: Value, ty: Type) -> Result<OperationState> {
    let dialect = op.op_name(ir).dialect(ir);
    dialect.and_then(|dialect| dialect.make_cast(ir, op.loc(ir), value, ty)).ok_or_else(|| {
        let from = value.ty(ir).display(ir);
        let to = ty.display(ir);
        op.error(ir, format!("needs a cast from '{from}' to '{to}', which its dialect lacks"))
    })
}

/// Fails unless the dialect of `op` has a cast between two types. The value to cast does not exist
/// yet, so a placeholder takes its place.
fn check_cast(ir: &mut Ir, op: Op, from: Type, to: Type) -> Result<()> {
    let scratch = ir.create_block(op.loc(ir), &[from]);
    let state = cast_state(ir, op, scratch.argument_at(ir, 0), to);
    ir.erase_block(scratch);
    state.map(drop)
}

/// An index in a list of types, and the types to insert there.
type Insertion<'a> = Option<(usize, &'a Vec<Type>)>;

/// Inserts types into the signature of the function that has `body`.
fn widen_signature(ir: &mut Ir, body: Region, inputs: Insertion, results: Insertion) {
    let function = body.parent_op(ir).and_then(|op| op.interface::<dyn Function>(ir));
    let function = function.expect("it is the body of a function");
    let (old_inputs, old_results) =
        function.function_type(ir).signature(ir).expect("a function has a function type");
    let widen = |old: &[Type], new: Insertion| {
        let mut list: Vec<_> =
            old.iter().enumerate().map(|(index, &ty)| (ty, Some(index))).collect();
        if let Some((index, types)) = new {
            list.splice(index..index, types.iter().map(|&ty| (ty, None)));
        }
        list
    };
    let signature =
        Signature { inputs: widen(old_inputs, inputs), results: widen(old_results, results) };
    function.set_signature(ir, &signature);
}
