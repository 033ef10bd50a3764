//! Running ops that only move data on the integers that store quantized values.
//!
//! Such an op is *same-scale*: its operands and results must have the same scale and zero point.

use regionir::prelude::*;
use regionir::transforms::patterns::matchers;

use super::casts::{self, DEQUANTIZE, STORAGE_CAST, Side, TRAIT, quantized_element};
use super::options::OpSet;
use crate::checks::ensure;
use crate::quant::UniformType;
use crate::tf::{self, PartitionedCallOp};
use crate::tf_type;

const AVERAGE: &str = "tf.AvgPool";

fn is_same_scale(ir: &Ir, op: Op) -> bool {
    const NAMES: [&str; 17] = [
        "AvgPool",
        "Concat",
        "ConcatV2",
        "ExpandDims",
        "Identity",
        "IdentityN",
        "MaxPool",
        "PadV2",
        "Rank",
        "Reshape",
        "Select",
        "SelectV2",
        "Shape",
        "ShapeN",
        "Size",
        "Squeeze",
        "Transpose",
    ];
    op.name(ir).strip_prefix("tf.").is_some_and(|name| NAMES.contains(&name))
}

/// Rewrites the same-scale users of the `dcast` `root`, up to the first that needs floats. Returns
/// whether it rewrote any.
pub(super) fn rewrite_users(b: &mut OpBuilder<'_>, root: Op, target: OpSet) -> Result<bool> {
    if target == OpSet::UniformQuantized {
        return Ok(false);
    }
    let mut last_cast: Option<Op> = None;
    for op in casts::users(b, root) {
        if casts::is_boundary(b, op) {
            break;
        }
        if !is_same_scale(b, op) || (target == OpSet::Xla && !touches_quantized_code(b, op)) {
            continue;
        }
        let Some(sides) = Sides::of(b, op) else { break };
        if op.name(b) == AVERAGE {
            if let ([input], [output]) = (&sides.inputs[..], &sides.outputs[..])
                && let (Some(input), Some(output)) = (input.quantized, output.quantized)
            {
                check_average(b, op, input.ty(b), output.ty(b))?;
            }
        } else if !sides.have_same_scale(b, op) {
            continue;
        }
        let anchor = last_cast.and_then(|cast| cast.next_op(b)).unwrap_or(root);
        last_cast = Some(sides.rewrite(b, op, anchor)?);
    }
    Ok(last_cast.is_some())
}

/// Whether `later`, or an op that encloses it, is `first` or follows `first` in one block.
fn is_at_or_before(ir: &Ir, first: Op, later: Op) -> bool {
    let Some(region) = first.parent_region(ir) else { return false };
    let Some(sibling) = later.ancestor_in(ir, region) else { return false };
    sibling.parent_block(ir) == first.parent_block(ir) && !sibling.is_before(ir, first)
}

/// Whether `value` is available at `op`, judging by nesting and the order in blocks alone.
fn is_defined_at(ir: &Ir, value: Value, op: Op) -> bool {
    let start = match value.definition(ir) {
        Definition::Result(source) => source.next_op(ir),
        Definition::Argument(block) => block.first_op(ir),
    };
    start.is_some_and(|start| is_at_or_before(ir, start, op))
}

/// The operands and results of a same-scale op.
struct Sides {
    inputs: Vec<Side>,
    outputs: Vec<Side>,
}

impl Sides {
    /// `None` if an `f32` would be left, or if a cast has no quantized type on its far side.
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let inputs = Side::of_operands(ir, op);
        let outputs = Side::of_results(ir, op);
        let can_be_stored = |side: &Side| match side.quantized {
            Some(value) => quantized_element(ir, value.ty(ir)).is_some(),
            None => !side.stays_f32(ir),
        };
        inputs.iter().chain(&outputs).all(can_be_stored).then_some(Self { inputs, outputs })
    }

    /// Whether a stored integer stands for the same number in the operands and the results of `op`.
    fn have_same_scale(&self, ir: &Ir, op: Op) -> bool {
        let scale = |side: &Side| {
            let UniformType { storage, is_signed, scales, zero_points, .. } =
                quantized_element(ir, side.quantized?.ty(ir))?;
            Some((storage, is_signed, scales, zero_points))
        };
        match op.name(ir) {
            "tf.Rank" | "tf.Shape" | "tf.ShapeN" | "tf.Size" => true,
            "tf.IdentityN" => self.inputs.iter().map(scale).eq(self.outputs.iter().map(scale)),
            _ => {
                let of_result = self.outputs.first().and_then(scale);
                self.inputs.iter().filter_map(scale).all(|of_input| Some(of_input) == of_result)
            }
        }
    }

    /// Makes `op` work on stored integers. The storage casts of its operands go before `anchor`,
    /// and those of its results after `op`. Returns the last cast.
    fn rewrite(self, b: &mut OpBuilder<'_>, op: Op, anchor: Op) -> Result<Op> {
        for (index, input) in self.inputs.into_iter().enumerate() {
            let Some(source) = input.quantized else { continue };
            // TensorFlow uses the anchor even if that is after `op` or before `source`.
            let is_anchor_valid =
                is_at_or_before(b, anchor, op) && is_defined_at(b, source, anchor);
            b.set_insertion_point_before(if is_anchor_valid { anchor } else { op });
            let loc = input.value.loc(b);
            let ty = storage_type(b, source.ty(b));
            let stored = storage_cast(b, loc, source, ty).result_at(b, 0);
            b.set_operand(op, index, stored);
        }

        let mut last = op;
        for Side { value: result, quantized } in self.outputs {
            let old = quantized.unwrap_or(result);
            let loc = old.loc(b);
            let ty = old.ty(b);
            let stored = storage_type(b, ty);
            b.set_type(result, stored);
            b.set_insertion_point_after(last);
            last = storage_cast(b, loc, result, ty);
            let new = last.result_at(b, 0);
            b.replace_uses_if(old, new, |_, operand| operand.op != last);
            if let Some(cast) = quantized.and_then(|value| value.defining_op(b)) {
                b.erase_op(cast);
            }
        }

        // This cannot wait for the driver, which may first cancel the casts around a pool.
        average_in_float(b, last)?;
        Ok(last)
    }
}

/// `ty`, with quantized elements replaced by the integers that store them.
fn storage_type(ir: &Ir, ty: Type) -> Type {
    quantized_element(ir, ty).map_or(ty, |element| with_element(ir, ty, element.storage))
}

/// `ty` with another element type, or `element` itself if `ty` is a bare element type.
fn with_element(ir: &Ir, ty: Type, element: Type) -> Type {
    if tf_type::element(ir, ty) == ty { element } else { ty.with_element_type(ir, element) }
}

fn storage_cast(b: &mut OpBuilder<'_>, loc: Loc, value: Value, ty: Type) -> Op {
    let mut state = OperationState::new(b.op_name(STORAGE_CAST), loc);
    b.create_op(state.add_operands([value]).add_results([ty]))
}

/// Whether, beyond one of the casts of `op`, there is a quantized call or a storage cast of bytes.
fn touches_quantized_code(ir: &Ir, op: Op) -> bool {
    let is_byte = |ty| tf_type::element(ir, ty).int_width(ir) == Some(8);
    let is_quantized_code = |other: Op| {
        let mut types = other.operand_types(ir).chain(other.result_types(ir));
        (other.name(ir) == STORAGE_CAST && types.any(is_byte)) || is_quantized_call(ir, other)
    };
    let inputs = op.operands(ir).filter_map(|value| casts::cast_source(ir, value, DEQUANTIZE));
    let outputs = op.results(ir).filter_map(|value| casts::requantized(ir, value));
    let before = inputs.filter_map(|value| value.defining_op(ir));
    let after = outputs.flat_map(|value| value.users(ir));
    before.chain(after).any(is_quantized_code)
}

/// Whether `op` calls a composite function with quantized values and without floats.
fn is_quantized_call(ir: &Ir, op: Op) -> bool {
    let types = || op.operand_types(ir).chain(op.result_types(ir));
    let callee = op.attr(ir, "f").and_then(|attr| FlatSymbolRef::from_attr(ir, attr));
    op.is::<PartitionedCallOp>(ir)
        && op.attr(ir, TRAIT).is_some()
        && callee.is_some_and(|FlatSymbolRef(name)| name.as_bytes(ir).starts_with(b"composite_"))
        && types().all(|ty| tf_type::element(ir, ty).float_format(ir).is_none())
        && types().any(|ty| quantized_element(ir, ty).is_some())
}

fn check_average(ir: &Ir, pool: Op, input: Type, output: Type) -> Result<()> {
    let agree = tf_type::element(ir, input) == tf_type::element(ir, output);
    ensure!(agree, pool, ir, "must have the same quantized type for its operand and its result");
    Ok(())
}

/// Matches `scast`, `tf.AvgPool`, `scast`, of which `last` is the last. Returns the first cast and
/// the pool.
fn pool_between_casts(ir: &Ir, last: Op) -> Option<(Op, Op)> {
    let pool = matchers::defined_by_name(ir, casts::operand(ir, last)?, AVERAGE)?;
    let first = matchers::defined_by_name(ir, casts::operand(ir, pool)?, STORAGE_CAST)?;
    let input = casts::operand(ir, first)?;
    quantized_element(ir, input.ty(ir)).is_some().then_some((first, pool))
}

/// Makes an average pool on stored integers, whose result the `scast` `last` takes, compute in
/// `f32` and round. TensorFlow has no integer kernel for it. Returns whether there was such a pool.
pub(super) fn average_in_float(b: &mut OpBuilder<'_>, last: Op) -> Result<bool> {
    let Some((first, pool)) = pool_between_casts(b, last) else { return Ok(false) };
    let input = first.operand_at(b, 0).ty(b);
    check_average(b, pool, input, last.result_at(b, 0).ty(b))?;

    let stored = first.result_at(b, 0);
    let loc = pool.loc(b);
    let result_type = pool.result_at(b, 0).ty(b);
    let [wide_input, wide_result] =
        [input, result_type].map(|ty| with_element(b, ty, b.f32_type()));
    b.set_insertion_point_after(first);
    let wide = tf::cast(b, loc, stored, wide_input);
    let mut state = OperationState::like(b, pool);
    let average =
        b.create_op(state.add_operands([wide]).add_results([wide_result])).result_at(b, 0);
    let rounded = tf::create(b, "tf.Round", loc, [average], [wide_result], &[]).result_at(b, 0);
    let narrow = tf::cast(b, loc, rounded, result_type);
    b.replace_op(pool, [narrow]);
    Ok(true)
}
