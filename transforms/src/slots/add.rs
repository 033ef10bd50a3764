//! Adding slots, and changing what flows through them.

use std::ops::Range;

use regionir_ir::interfaces::{Carries, Edge, Function, Place, RegionFlow, Signature};
use regionir_ir::{
    HandleMap, InsertionPoint, Ir, Op, OperationState, Region, Result, Traits, Type, Use, Value,
};

use super::find::{clip, has_known_ends, returning_exits, variadic_operands, variadic_results};
use super::functions::Functions;

/// Threads each of `values` through `op` unchanged, after the values that its edges already carry.
/// Returns the new results, and the new arguments of each region and function.
///
/// An exit passes on the new arguments of its region, or captures `values` if there are none;
/// [`set_source`] makes it pass something else. Pinned edges are left alone. It costs the lists
/// that grow and, if an edge ends in a function, the symbol table round `op`.
///
/// # Errors
///
/// If the edges disagree about where a list ends, if a list cannot grow, if a terminator is not
/// declared, or if an edge ends in a function that anything else may see.
#[doc(alias = "replaceWithAdditionalYields")]
pub fn add_slots(
    ir: &mut Ir,
    op: impl Into<Op>,
    values: &[Value],
) -> Result<HandleMap<Place, Vec<Value>>> {
    let types: Vec<Type> = values.iter().map(|value| value.ty(ir)).collect();
    add_slots_with(ir, op, values, |_, index| types[index])
}

/// As [`add_slots`], but `type_at` gives the type that each of `values`, by its index, has at each
/// place. Where `op` does not accept a change of type along an edge, its dialect makes a cast.
///
/// # Errors
///
/// Where [`add_slots`] does, and if the dialect has no such cast.
pub fn add_slots_with(
    ir: &mut Ir,
    op: impl Into<Op>,
    values: &[Value],
    mut type_at: impl FnMut(Place, usize) -> Type,
) -> Result<HandleMap<Place, Vec<Value>>> {
    let op = op.into();
    let plan = Plan::new(ir, op)?;
    let mut types_at = |place| (0..values.len()).map(|index| type_at(place, index)).collect();
    let types: HandleMap<Place, Vec<Type>> =
        plan.targets.keys().map(|place| (place, types_at(place))).collect();
    let given: Vec<Type> = values.iter().map(|value| value.ty(ir)).collect();

    // For each start of an edge, the types that it sends.
    let mut sent = HandleMap::<Place, Vec<Type>>::new();
    let mut casts = Vec::new();
    for edge in &plan.edges {
        let held = types.get(edge.from).filter(|_| edge.from != Place::Op).unwrap_or(&given);
        let fits = |ir: &Ir, from, to| !edge.is_checked || plan.flow.are_compatible(ir, from, to);
        let wanted = &types[edge.to];
        let sending = match edge.carries {
            Carries::Operands => &*sent.get_or_insert_with(edge.from, || {
                let pairs = held.iter().zip(wanted).map(|(&from, &to)| (from, to));
                casts.extend(pairs.clone().filter(|&(from, to)| !fits(ir, from, to)));
                pairs.map(|(from, to)| if fits(ir, from, to) { from } else { to }).collect()
            }),
            _ => held,
        };
        if !sending.iter().zip(wanted).all(|(&from, &to)| fits(ir, from, to)) {
            return Err(op.error(ir, "cannot carry a value between the types that were asked for"));
        }
    }
    check_casts(ir, op, &casts)?;

    let mut added = HandleMap::new();
    for (place, &index) in plan.targets.iter() {
        let types = &types[place];
        let range = index..index + values.len();
        let list = match plan.regions.get(place).and_then(|region| region.entry(ir)) {
            Some(entry) => {
                ir.insert_arguments(entry, index, op.loc(ir), types);
                entry.arguments(ir)
            }
            None => {
                ir.insert_results(op, index, types);
                op.results(ir)
            }
        };
        added.insert(place, list.slice(range).to_vec());
    }
    for (user, &(place, index)) in plan.sources.iter() {
        let held = added.get(place).filter(|_| place != Place::Op).map_or(values, Vec::as_slice);
        let pairs = held.iter().zip(&sent[place]);
        let operands = pairs.map(|(&value, &ty)| convert(ir, op, value, ty, user));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        ir.insert_operands(user, index, &operands);
    }
    for (place, region) in plan.regions.iter() {
        if let Place::Function(_) = place {
            let first_exit = returning_exits(ir, *region).next();
            let exit = first_exit.and_then(|exit| plan.sources.get(exit));
            let inputs = plan.targets.get(place).copied().zip(types.get(place));
            widen_signature(ir, *region, inputs, exit.map(|it| it.1).zip(sent.get(place)));
        }
    }
    Ok(added)
}

/// Whether [`add_slots`] would succeed.
pub(crate) fn can_add_slots(ir: &Ir, op: Op) -> bool {
    Plan::new(ir, op).is_ok()
}

/// Makes `value` an operand of `op`, or of an exit of one of its regions. If `op` does not accept
/// its type where that operand goes, the dialect of `op` casts it to the old operand's type.
///
/// # Errors
///
/// If the dialect has no such cast.
pub fn set_source(ir: &mut Ir, op: impl Into<Op>, operand: Use, value: Value) -> Result<()> {
    let op = op.into();
    let old = operand.value(ir).ty(ir);
    let from = match operand.op.parent_region(ir) {
        Some(region) if operand.op != op => Place::Region(region),
        _ => Place::Op,
    };
    let fits = op.interface::<dyn RegionFlow>(ir).is_some_and(|flow| {
        let mut edges = flow.edges(ir);
        edges.retain(|it| it.from == from && it.carries == Carries::Operands);
        edges.retain(|it| it.sources.contains(&operand.index));
        let accepts = |edge: &Edge| {
            let target = edge.target_values(ir, op).get(operand.index - edge.sources.start);
            flow.are_compatible(ir, value.ty(ir), target.map_or(old, |it| it.ty(ir)))
        };
        !edges.is_empty() && edges.iter().all(accepts)
    });
    let value = if fits { value } else { convert(ir, op, value, old, operand.op)? };
    ir.set_operand(operand.op, operand.index, value);
    Ok(())
}

/// `value` as a `ty`, through a cast of the dialect of `op` just before `user` if need be.
fn convert(ir: &mut Ir, op: Op, value: Value, ty: Type, user: Op) -> Result<Value> {
    if value.ty(ir) == ty {
        return Ok(value);
    }
    let cast = ir.create_op(&cast_state(ir, op, value, ty)?);
    ir.move_op(cast, InsertionPoint::Before(user));
    Ok(cast.result_at(ir, 0))
}

fn cast_state(ir: &Ir, op: Op, value: Value, ty: Type) -> Result<OperationState> {
    let dialect = op.op_name(ir).dialect(ir);
    dialect.and_then(|it| it.make_cast(ir, op.loc(ir), value, ty)).ok_or_else(|| {
        let from = value.ty(ir).display(ir);
        let to = ty.display(ir);
        op.error(ir, format!("needs a cast from '{from}' to '{to}', which its dialect lacks"))
    })
}

/// The dialect is asked about stand-ins, since the values to cast do not exist yet.
fn check_casts(ir: &mut Ir, op: Op, casts: &[(Type, Type)]) -> Result<()> {
    casts.iter().try_for_each(|&(from, to)| {
        let scratch = ir.create_block(op.loc(ir), &[from]);
        let state = cast_state(ir, op, scratch.argument_at(ir, 0), to);
        ir.erase_block(scratch);
        state.map(drop)
    })
}

type Insertion<'a> = Option<(usize, &'a Vec<Type>)>;

fn widen_signature(ir: &mut Ir, body: Region, inputs: Insertion, results: Insertion) {
    let function = body.parent_op(ir).and_then(|op| op.interface::<dyn Function>(ir));
    let function = function.expect("it is the body of a function");
    let old = function.function_type(ir).signature(ir).expect("a function has a function type");
    let widen = |old: &[Type], new: Insertion| {
        let mut list: Vec<_> = old.iter().enumerate().map(|(at, &ty)| (ty, Some(at))).collect();
        if let Some((index, types)) = new {
            list.splice(index..index, types.iter().map(|&ty| (ty, None)));
        }
        list
    };
    let signature = Signature { inputs: widen(old.0, inputs), results: widen(old.1, results) };
    function.set_signature(ir, &signature);
}

/// Where each list of an op grows.
struct Plan {
    flow: Box<dyn RegionFlow>,
    edges: Vec<Edge>,
    /// The blocks of each place other than the op.
    regions: HandleMap<Place, Region>,
    /// The index among the results or arguments.
    targets: HandleMap<Place, usize>,
    /// For the op and each exit, the place that it starts and the index among its operands.
    sources: HandleMap<Op, (Place, usize)>,
}

impl Plan {
    fn new(ir: &Ir, op: Op) -> Result<Self> {
        let refuse = |why: &str| op.error(ir, format!("cannot take more values: {why}"));
        let flow = op.interface::<dyn RegionFlow>(ir).ok_or_else(|| refuse("it has no flow"))?;
        let mut edges = flow.edges(ir);
        edges.retain(|edge| !edge.is_control_only() && !edge.is_pinned);
        let regions = regions_of(ir, op, &edges).map_err(refuse)?;
        let targets = HandleMap::new();
        let sources = HandleMap::new();
        let mut plan = Self { flow, edges: Vec::new(), regions, targets, sources };
        if edges.is_empty() {
            return Err(refuse("none of its edges is open"));
        }
        edges.iter().try_for_each(|edge| plan.note_target(ir, op, edge)).map_err(refuse)?;
        edges.iter().try_for_each(|edge| plan.note_sources(ir, op, edge)).map_err(refuse)?;
        Ok(Self { edges, ..plan })
    }

    fn target_range(&self, ir: &Ir, op: Op, edge: &Edge) -> Range<usize> {
        let list = self.regions.get(edge.to).map_or(op.results(ir), |it| it.arguments(ir));
        clip(&edge.targets, list.len())
    }

    fn note_target(&mut self, ir: &Ir, op: Op, edge: &Edge) -> Result<(), &'static str> {
        let index = self.target_range(ir, op, edge).end;
        let can_grow = match edge.to {
            Place::Op => touches(variadic_results(ir, op), index),
            Place::Region(_) => !op.has(ir, Traits::NO_REGION_ARGUMENTS),
            _ => true,
        };
        require(can_grow, FIXED)?;
        require(*self.targets.get_or_insert_with(edge.to, || index) == index, AMBIGUOUS)
    }

    fn note_sources(&mut self, ir: &Ir, op: Op, edge: &Edge) -> Result<(), &'static str> {
        let count = self.target_range(ir, op, edge).len();
        let users = match self.regions.get(edge.from) {
            None => vec![op],
            Some(region) if edge.carries == Carries::Arguments => {
                let range = clip(&edge.sources, region.arguments(ir).len());
                let agrees = self.targets.get(edge.from) == Some(&range.end);
                return require(agrees && range.len() == count, AMBIGUOUS);
            }
            Some(&region) => {
                let may_capture =
                    matches!(edge.from, Place::Region(_)) && !op.has(ir, Traits::ISOLATED);
                require(may_capture || self.targets.contains_key(edge.from), "nothing can enter")?;
                returning_exits(ir, region).collect()
            }
        };
        for user in users {
            let range = clip(&edge.sources, user.operands(ir).len());
            require(touches(variadic_operands(ir, user), range.end), FIXED)?;
            let (_, index) = *self.sources.get_or_insert_with(user, || (edge.from, range.end));
            require(index == range.end && range.len() == count, AMBIGUOUS)?;
        }
        Ok(())
    }
}

const FIXED: &str = "a list has a fixed length";
const AMBIGUOUS: &str = "its edges disagree about where a list ends";

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn touches(mut ranges: impl Iterator<Item = Range<usize>>, index: usize) -> bool {
    ranges.any(|range| range.start <= index && index <= range.end)
}

fn regions_of(ir: &Ir, op: Op, edges: &[Edge]) -> Result<HandleMap<Place, Region>, &'static str> {
    let mut regions = HandleMap::new();
    let mut functions = None;
    for place in edges.iter().flat_map(|edge| [edge.from, edge.to]) {
        let region = match place {
            _ if regions.contains_key(place) => continue,
            Place::Region(region) => region,
            Place::Function(name) => {
                let table = op.parent_symbol_table(ir).unwrap_or(op);
                let functions = functions.get_or_insert_with(|| Functions::within(ir, table));
                let is_ours = |&function: &Op| {
                    let mut runs = functions.runs().filter(|run| run.1 == function);
                    functions.is_hidden(ir, function) && runs.nth(1).is_none()
                };
                let function = functions.callee(op, name).filter(is_ours);
                function.and_then(|it| functions.body(it)).ok_or("others may see its function")?
            }
            _ => continue,
        };
        require(!region.is_empty(ir), "one of its regions is empty")?;
        require(has_known_ends(ir, region), "a terminator is not declared")?;
        regions.insert(place, region);
    }
    Ok(regions)
}
