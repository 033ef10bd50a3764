//! *Captures*: the values that a region uses but does not define.
//!
//! Each function takes time linear in the ops within the regions.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::capture;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     r#"%x = "t.make"() : () -> i32
//!        "t.closure"() ({ "t.use"(%x) : (i32) -> () }) : () -> ()"#,
//! )?;
//! let closure = module.body(&ir).last_op(&ir).unwrap();
//! let body = closure.region_at(&ir, 0);
//! let captured = capture::isolate(&mut ir, body);
//! ir.add_operands(closure, &captured);
//! assert!(module.display(&ir).to_string().contains(r#""t.use"(%arg0)"#));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::interfaces::{Edge, Place, RegionFlow};
use regionir_ir::{HandleSet, InsertionPoint, Ir, Mapping, Op, Region, Result, Traits, Use, Value};

use crate::flow::{edges_without_slots, takes_slots};
use crate::slots;

/// Each use, at any depth in `region`, of a value that is defined outside it, in post-order.
#[doc(alias = "visitUsedValuesDefinedAbove")]
pub fn uses_defined_above(ir: &Ir, region: Region) -> impl Iterator<Item = Use> {
    // One look-up in this set saves a climb through the ancestors for every operand.
    let nested = region.walk(ir).flat_map(|op| op.regions(ir));
    let inside: HandleSet<Region> = nested.chain([region]).collect();
    let uses = region.walk_post_order(ir).flat_map(|op| operand_uses(ir, op));
    uses.filter(move |&operand| !is_defined_in(ir, operand, &inside))
}

/// Each operand of `op`, as a use.
fn operand_uses(ir: &Ir, op: Op) -> impl DoubleEndedIterator<Item = Use> {
    (0..op.operands(ir).len()).map(move |index| Use { op, index })
}

/// Whether the value of `operand` is defined directly in one of `regions`.
fn is_defined_in(ir: &Ir, operand: Use, regions: &HandleSet<Region>) -> bool {
    operand.value(ir).parent_region(ir).is_some_and(|region| regions.contains(region))
}

/// Each use, by `op` or an op within it, of a value that is not defined within it, in post-order.
/// These are the values that `op` needs wherever it moves.
///
/// ```
/// # use regionir::*;
/// use regionir::transforms::capture;
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(
///     r#"%x, %y = "t.make"() : () -> (i32, i32)
///        "t.scope"(%x) ({ ^b(%own: i32): "t.use"(%own, %y) : (i32, i32) -> () }) : (i32) -> ()"#,
/// )?;
/// let scope = module.body(&ir).last_op(&ir).unwrap();
/// let uses = capture::uses_from_outside(&ir, scope);
/// assert_eq!(uses.map(|used| used.value(&ir).index(&ir)).collect::<Vec<_>>(), [1, 0]);
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn uses_from_outside(ir: &Ir, op: impl Into<Op>) -> impl Iterator<Item = Use> {
    let op = op.into();
    let captured = op.regions(ir).flat_map(|region| uses_defined_above(ir, region));
    captured.chain(operand_uses(ir, op))
}

/// The values that `regions` capture: region by region, in order of first use in a post-order walk.
///
/// ```
/// # use regionir::*;
/// use regionir::transforms::capture;
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(
///     r#"%x = "t.make"() : () -> i32
///        "t.scope"() ({ "t.use"(%x, %x) : (i32, i32) -> () }) : () -> ()"#,
/// )?;
/// let [make, scope] = module.body(&ir).ops(&ir).collect::<Vec<_>>()[..] else { panic!() };
/// let captured = capture::values_defined_above(&ir, scope.regions(&ir));
/// assert_eq!(captured.to_vec(), [make.result_at(&ir, 0)]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "getUsedValuesDefinedAbove")]
pub fn values_defined_above(
    ir: &Ir,
    regions: impl IntoIterator<Item = Region>,
) -> HandleSet<Value> {
    let mut values = HandleSet::new();
    for region in regions {
        add_values_defined_above(ir, region, &mut values);
    }
    values
}

/// The part of `values_defined_above` that is not generic.
fn add_values_defined_above(ir: &Ir, region: Region, values: &mut HandleSet<Value>) {
    values.extend(uses_defined_above(ir, region).map(|operand| operand.value(ir)));
}

/// Gives `region` its own copy of each captured constant that `pick` accepts, and returns the
/// originals, which stay.
///
/// Each copy goes to the very start, so they end up in reverse order of first use.
pub fn copy_constants(
    ir: &mut Ir,
    region: Region,
    mut pick: impl FnMut(&Ir, Op) -> bool,
) -> Vec<Op> {
    copy_leaves(ir, region, |ir, op| op.has(ir, Traits::CONSTANT) && pick(ir, op))
}

/// Like [`copy_constants`], but `pick` may accept any op without operands and regions. The caller
/// must make sure that it is safe to run such an op again.
pub fn copy_leaves(ir: &mut Ir, region: Region, mut pick: impl FnMut(&Ir, Op) -> bool) -> Vec<Op> {
    let uses = uses_defined_above(ir, region).collect();
    copy_for_uses(ir, region, uses, &mut pick)
}

/// Copies into `region` each op without operands and regions that defines a value of `uses` and
/// that `pick` accepts. Redirects those uses to the copies, and returns the originals.
fn copy_for_uses(
    ir: &mut Ir,
    region: Region,
    uses: Vec<Use>,
    pick: &mut dyn FnMut(&Ir, Op) -> bool,
) -> Vec<Op> {
    let Some(entry) = region.entry(ir) else { return Vec::new() };
    let mut copies = Mapping::new();
    let mut originals = Vec::new();
    for operand in uses {
        let value = operand.value(ir);
        if copies.value(value).is_none()
            && let Some(op) = value.defining_op(ir)
            && op.operands(ir).is_empty()
            && op.regions(ir).len() == 0
            && pick(ir, op)
        {
            let copy = ir.clone_op_with(op, &mut copies);
            ir.move_op(copy, InsertionPoint::Start(entry));
            originals.push(op);
        }
        if let Some(copy) = copies.value(value) {
            ir.set_operand(operand.op, operand.index, copy);
        }
    }
    originals
}

/// [Copies constants](copy_constants) into `region`, and erases the originals that are then unused.
/// Returns whether there were any to copy.
pub fn sink_constants(ir: &mut Ir, region: Region, pick: impl FnMut(&Ir, Op) -> bool) -> bool {
    let originals = copy_constants(ir, region, pick);
    erase_unused(ir, &originals);
    !originals.is_empty()
}

/// [`sink_constants`] for each region within `root` that `is_target` accepts, inner ones first. It
/// takes time linear in the ops of `root`, however deeply the targets nest.
pub fn sink_constants_into_each(
    ir: &mut Ir,
    root: impl Into<Op>,
    is_target: impl Fn(&Ir, Region) -> bool,
    mut pick: impl FnMut(&Ir, Op) -> bool,
) -> bool {
    let all = root.into().walk_post_order(ir).flat_map(|op| op.regions(ir));
    let targets: Vec<Region> = all.filter(|&region| is_target(ir, region)).collect();
    let mut pick = |ir: &Ir, op: Op| op.has(ir, Traits::CONSTANT) && pick(ir, op);
    let mut has_changed = false;
    for region in targets {
        // Skip inner targets: they have their own constants by now.
        let uses = uses_from_above_except(ir, region, |inner| is_target(ir, inner));
        let originals = copy_for_uses(ir, region, uses, &mut pick);
        erase_unused(ir, &originals);
        has_changed |= !originals.is_empty();
    }
    has_changed
}

/// [`uses_defined_above`], without those in the nested regions that `skip` accepts.
fn uses_from_above_except(ir: &Ir, region: Region, skip: impl Fn(Region) -> bool) -> Vec<Use> {
    // Taking the last op first, and reversing the list at the end, gives post-order.
    let mut inside = HandleSet::from_iter([region]);
    let mut uses = Vec::new();
    let mut pending: Vec<Op> = region.ops(ir).collect();
    while let Some(op) = pending.pop() {
        let own = operand_uses(ir, op).rev();
        uses.extend(own.filter(|&operand| !is_defined_in(ir, operand, &inside)));
        for inner in op.regions(ir).filter(|&inner| !skip(inner)) {
            inside.insert(inner);
            pending.extend(inner.ops(ir));
        }
    }
    uses.reverse();
    uses
}

fn erase_unused(ir: &mut Ir, ops: &[Op]) {
    for &op in ops {
        if !op.is_used(ir) {
            ir.erase_op(op);
        }
    }
}

/// Turns what `region` captures into further arguments of its entry block, and returns the captured
/// values. It is up to the caller to pass them in.
#[doc(alias = "makeRegionIsolatedFromAbove")]
pub fn isolate(ir: &mut Ir, region: Region) -> Vec<Value> {
    isolate_together(ir, &[region], [])
}

/// Like [`isolate`], but each of `regions` gets the same further arguments: one for each distinct
/// value of `first`, used or not, and then one for each other value that any of them captures.
pub fn isolate_together(
    ir: &mut Ir,
    regions: &[Region],
    first: impl IntoIterator<Item = Value>,
) -> Vec<Value> {
    let captures = Captures::new(ir, regions.iter().copied(), first.into_iter().collect());
    for RegionUses { region, uses } in &captures.by_region {
        let Some(entry) = region.entry(ir) else { continue };
        let add = |value: Value| ir.add_argument(entry, value.loc(ir), value.ty(ir));
        let arguments: Vec<Value> = captures.values.iter().map(add).collect();
        redirect(ir, uses, &arguments);
    }
    captures.values.to_vec()
}

/// Threads what the regions of `op` capture through it as [new slots](slots::add_slots), so that
/// they capture nothing. Returns the values, in the order of [`values_defined_above`].
///
/// # Errors
///
/// In the same cases as [`slots::add_slots`], and if control can enter a region without bringing
/// values along.
pub fn into_slots(ir: &mut Ir, op: impl Into<Op>) -> Result<Vec<Value>> {
    let op = op.into();
    let captures = Captures::new(ir, op.regions(ir), HandleSet::new());
    let values = captures.values.to_vec();
    if values.is_empty() {
        return Ok(values);
    }
    let edges = op.interface::<dyn RegionFlow>(ir).map_or(Vec::new(), |flow| flow.edges(ir));
    let open = edges.iter().filter(|edge| takes_slots(edge));
    let entered: HandleSet<Place> = open.map(|edge| edge.to).collect();
    let enters_region = |edge: &&Edge| matches!(edge.to, Place::Region(_));
    if !op.regions(ir).all(|region| entered.contains(Place::Region(region)))
        || edges_without_slots(ir, op, &edges).iter().any(enters_region)
    {
        return Err(op.error(ir, "cannot pass what it captures into each of its regions"));
    }
    let added = slots::add_slots(ir, op, &values)?;
    for RegionUses { region, uses } in &captures.by_region {
        let arguments = &added[Place::Region(*region)];
        if uses.iter().any(|captured| captured.operand.op.has(ir, Traits::TERMINATOR)) {
            // The new operands of an exit may have shifted its old ones, so the uses are found
            // anew.
            let again = Captures::new(ir, [*region], captures.values.clone());
            redirect(ir, &again.by_region[0].uses, arguments);
        } else {
            redirect(ir, uses, arguments);
        }
    }
    Ok(values)
}

/// What some regions capture.
struct Captures {
    values: HandleSet<Value>,
    by_region: Vec<RegionUses>,
}

/// The uses of captured values in one region.
struct RegionUses {
    region: Region,
    uses: Vec<CapturedUse>,
}

struct CapturedUse {
    operand: Use,
    /// The index of its value in [`Captures::values`].
    value_index: usize,
}

impl Captures {
    /// Finds what `regions` capture. New values are numbered after those already in `values`.
    fn new(
        ir: &Ir,
        regions: impl IntoIterator<Item = Region>,
        mut values: HandleSet<Value>,
    ) -> Self {
        let mut by_region = Vec::new();
        for region in regions {
            let mut uses = Vec::new();
            for operand in uses_defined_above(ir, region) {
                let value_index = values.index_or_insert(operand.value(ir));
                uses.push(CapturedUse { operand, value_index });
            }
            by_region.push(RegionUses { region, uses });
        }
        Self { values, by_region }
    }
}

/// Makes `uses` take `replacements`, of which there is one for each captured value.
fn redirect(ir: &mut Ir, uses: &[CapturedUse], replacements: &[Value]) {
    for &CapturedUse { operand, value_index } in uses {
        ir.set_operand(operand.op, operand.index, replacements[value_index]);
    }
}
