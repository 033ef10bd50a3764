//! The values that a region uses but does not define.
//!
//! Each function costs the ops within the regions that it is given.

use regionir_ir::{HandleSet, InsertionPoint, Ir, Mapping, Op, Region, Traits, Use, Value};

/// Each use, at any depth in `region`, of a value that is defined outside it, in post-order.
#[doc(alias = "visitUsedValuesDefinedAbove")]
pub fn uses_defined_above(ir: &Ir, region: Region) -> impl Iterator<Item = Use> {
    // One look-up in this set saves a climb through the ancestors for every operand.
    let nested = region.walk(ir).flat_map(|op| op.regions(ir));
    let inside: HandleSet<Region> = nested.chain([region]).collect();
    let uses = move |op: Op| (0..op.operands(ir).len()).map(move |index| Use { op, index });
    region.walk_post_order(ir).flat_map(uses).filter(move |operand| {
        !operand.value(ir).parent_region(ir).is_some_and(|home| inside.contains(home))
    })
}

/// The values that `regions` capture: region by region, in order of first use in a post-order walk.
///
/// ```
/// # use regionir_ir::*;
/// # use regionir_transforms::capture;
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
    let uses = regions.into_iter().flat_map(|region| uses_defined_above(ir, region));
    uses.map(|operand| operand.value(ir)).collect()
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
    let Some(entry) = region.entry(ir) else { return Vec::new() };
    let (mut copies, mut originals) = (Mapping::new(), Vec::new());
    for operand in uses_defined_above(ir, region).collect::<Vec<_>>() {
        let value = operand.value(ir);
        if copies.value(value).is_none()
            && let Some(op) = value.defining_op(ir)
            && op.has(ir, Traits::CONSTANT)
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
/// Says whether there were any.
pub fn sink_constants(ir: &mut Ir, region: Region, pick: impl FnMut(&Ir, Op) -> bool) -> bool {
    let originals = copy_constants(ir, region, pick);
    for &op in &originals {
        if !op.is_used(ir) {
            ir.erase_op(op);
        }
    }
    !originals.is_empty()
}

/// Turns what `region` captures into further arguments of its entry block, and returns the captured
/// values. It is up to the caller to pass them in.
#[doc(alias = "makeRegionIsolatedFromAbove")]
pub fn isolate(ir: &mut Ir, region: Region) -> Vec<Value> {
    let Some(entry) = region.entry(ir) else { return Vec::new() };
    let uses: Vec<Use> = uses_defined_above(ir, region).collect();
    let captured: HandleSet<Value> = uses.iter().map(|operand| operand.value(ir)).collect();

    let first = entry.arguments(ir).len();
    for value in captured.iter() {
        ir.add_argument(entry, value.loc(ir), value.ty(ir));
    }
    for operand in uses {
        let index = captured.index_of(operand.value(ir)).expect("it was collected from these uses");
        ir.set_operand(operand.op, operand.index, entry.argument_at(ir, first + index));
    }
    captured.to_vec()
}
