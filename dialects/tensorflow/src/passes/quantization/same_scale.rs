//! Running ops that only move data on the integers that store quantized values.

use regionir::prelude::*;
use regionir::transforms::patterns::matchers;

use super::quantize::{
    DEQUANTIZE, OpSet, STORAGE_CAST, TRAIT, cast_source, is_boundary, is_f32, operand, quantized,
    requantized, users,
};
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

/// Rewrites the users of the `dcast` `root`, up to the first that needs floats.
pub(super) fn rewrite_users(b: &mut OpBuilder<'_>, root: Op, target: OpSet) -> Result<bool> {
    if target == OpSet::UniformQuantized {
        return Ok(false);
    }
    let mut last_made = None;
    for op in users(b, root) {
        if is_boundary(b, op) {
            break;
        }
        if !is_same_scale(b, op) || target == OpSet::Xla && !touches_quantized_code(b, op) {
            continue;
        }
        let Some(sides) = Sides::of(b, op) else { break };
        if op.name(b) == AVERAGE {
            if let ([Some(input)], [Some(output)]) = (&sides.inputs[..], &sides.outputs[..]) {
                check_average(b, op, input.ty(b), output.ty(b))?;
            }
        } else if !sides.agree(b, op) {
            continue;
        }
        let anchor = last_made.and_then(|it: Op| it.next_op(b)).unwrap_or(root);
        last_made = Some(sides.rewrite(b, op, anchor)?);
    }
    Ok(last_made.is_some())
}

/// Whether `later` is, follows, or is within an op that is or follows `first` in its block.
fn is_at_or_before(ir: &Ir, first: Op, later: Op) -> bool {
    let beside = first.parent_region(ir).and_then(|region| later.ancestor_in(ir, region));
    beside
        .is_some_and(|it| it.parent_block(ir) == first.parent_block(ir) && !it.is_before(ir, first))
}

/// Whether `value` is in sight at `op`, judging by nesting and the order in blocks alone.
fn is_defined_at(ir: &Ir, value: Value, op: Op) -> bool {
    let start = match value.definition(ir) {
        Definition::Result(source) => source.next_op(ir),
        Definition::Argument(block) => block.first_op(ir),
    };
    start.is_some_and(|start| is_at_or_before(ir, start, op))
}

/// For each operand and result of an op, the quantized value beyond its cast, if it has one.
struct Sides {
    inputs: Vec<Option<Value>>,
    outputs: Vec<Option<Value>>,
}

impl Sides {
    /// It is `None` if an f32 would be left.
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let side = |value, beyond: Option<Value>| match beyond {
            Some(beyond) => quantized(ir, beyond.ty(ir)).map(|_| Some(beyond)),
            None => (!is_f32(ir, value)).then_some(None),
        };
        let inputs = op.operands(ir).map(|it| side(it, cast_source(ir, it, DEQUANTIZE)));
        let outputs = op.results(ir).map(|it| side(it, requantized(ir, it)));
        Some(Self {
            inputs: inputs.collect::<Option<_>>()?,
            outputs: outputs.collect::<Option<_>>()?,
        })
    }

    /// Whether each stored integer means the same on both sides.
    fn agree(&self, ir: &Ir, op: Op) -> bool {
        let meaning = |value: &Option<Value>| {
            let UniformType { storage, is_signed, scales, zero_points, .. } =
                quantized(ir, (*value)?.ty(ir))?;
            Some((storage, is_signed, scales, zero_points))
        };
        match op.name(ir) {
            "tf.Rank" | "tf.Shape" | "tf.ShapeN" | "tf.Size" => true,
            "tf.IdentityN" => self.inputs.iter().map(meaning).eq(self.outputs.iter().map(meaning)),
            _ => {
                let result = self.outputs.first().and_then(meaning);
                self.inputs.iter().filter_map(meaning).all(|it| Some(it) == result)
            }
        }
    }

    /// Casts the operands of `op` before `anchor`, and its results after it. Returns the last cast.
    fn rewrite(self, b: &mut OpBuilder<'_>, op: Op, anchor: Op) -> Result<Op> {
        for (index, source) in self.inputs.into_iter().enumerate() {
            if let Some(source) = source {
                // TensorFlow keeps to the anchor even if that is after `op` or before `source`.
                let fits = is_at_or_before(b, anchor, op) && is_defined_at(b, source, anchor);
                b.set_insertion_point_before(if fits { anchor } else { op });
                let loc = op.operand_at(b, index).loc(b);
                let ty = storage_type(b, source.ty(b));
                let stored = storage_cast(b, loc, source, ty).result_at(b, 0);
                b.set_operand(op, index, stored);
            }
        }
        let mut last = op;
        for (result, beyond) in op.results(b).to_vec().into_iter().zip(self.outputs) {
            let old = beyond.unwrap_or(result);
            let loc = old.loc(b);
            let ty = old.ty(b);
            let stored = storage_type(b, ty);
            b.set_type(result, stored);
            b.set_insertion_point_after(last);
            last = storage_cast(b, loc, result, ty);
            let new = last.result_at(b, 0);
            b.replace_uses_if(old, new, |_, it| it.op != last);
            beyond.and_then(|it| it.defining_op(b)).inspect(|&cast| b.erase_op(cast));
        }
        // The casts round a pool could cancel against others before the driver came back to them.
        average_in_float(b, last)?;
        Ok(last)
    }
}

fn storage_type(ir: &Ir, ty: Type) -> Type {
    quantized(ir, ty).map_or(ty, |it| with_element(ir, ty, it.storage))
}

fn with_element(ir: &Ir, ty: Type, element: Type) -> Type {
    if tf_type::element(ir, ty) == ty { element } else { ty.with_element_type(ir, element) }
}

fn storage_cast(b: &mut OpBuilder<'_>, loc: Loc, value: Value, ty: Type) -> Op {
    let mut state = OperationState::new(b.op_name(STORAGE_CAST), loc);
    b.create_op(state.add_operands([value]).add_results([ty]))
}

fn touches_quantized_code(ir: &Ir, op: Op) -> bool {
    let is_byte = |ty| tf_type::element(ir, ty).int_width(ir) == Some(8);
    let is_quantized_code = |it: Op| {
        it.name(ir) == STORAGE_CAST && it.operand_types(ir).chain(it.result_types(ir)).any(is_byte)
            || is_quantized_call(ir, it)
    };
    let before = op.operands(ir).filter_map(|it| cast_source(ir, it, DEQUANTIZE)?.defining_op(ir));
    let after = op.results(ir).filter_map(|it| requantized(ir, it)).flat_map(|it| it.users(ir));
    before.chain(after).any(is_quantized_code)
}

fn is_quantized_call(ir: &Ir, op: Op) -> bool {
    let types = || op.operand_types(ir).chain(op.result_types(ir));
    let callee = op.attr(ir, "f").and_then(|it| FlatSymbolRef::from_attr(ir, it));
    op.is::<PartitionedCallOp>(ir)
        && op.attr(ir, TRAIT).is_some()
        && callee.is_some_and(|it| it.0.as_bytes(ir).starts_with(b"composite_"))
        && types().all(|ty| tf_type::element(ir, ty).float_format(ir).is_none())
        && types().any(|ty| quantized(ir, ty).is_some())
}

fn check_average(ir: &Ir, pool: Op, input: Type, output: Type) -> Result<()> {
    let agree = tf_type::element(ir, input) == tf_type::element(ir, output);
    ensure!(agree, pool, ir, "must have the same quantized type for its operand and its result");
    Ok(())
}

/// There is no integer kernel, so a pool between a storage cast and the storage cast `last`
/// averages in f32 and rounds.
pub(super) fn average_in_float(b: &mut OpBuilder<'_>, last: Op) -> Result<bool> {
    let matched = || {
        let pool = matchers::defined_by_name(b, operand(b, last)?, AVERAGE)?;
        let first = matchers::defined_by_name(b, operand(b, pool)?, STORAGE_CAST)?;
        let input = operand(b, first)?.ty(b);
        quantized(b, input).map(|_| (first, pool, input))
    };
    let Some((first, pool, input)) = matched() else { return Ok(false) };
    check_average(b, pool, input, last.result_at(b, 0).ty(b))?;

    let stored = first.result_at(b, 0);
    let loc = pool.loc(b);
    let result_type = pool.result_at(b, 0).ty(b);
    let [wide_input, wide_result] =
        [input, result_type].map(|it| with_element(b, it, b.f32_type()));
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
