//! Making ops work on quantized values, in place of the floats that casts give them.

use regionir::prelude::*;
use regionir::transforms::pass::{Pass, PassContext, PassOption};
use regionir::transforms::patterns::{self, Patterns};

use super::cancel::{cancel_round_trip, cancel_storage_casts};
use super::casts::{self, DEQUANTIZE, QUANTIZE, STORAGE_CAST, Side, TRAIT};
use super::options::{OpSet, QuantizeOptions};
use super::same_scale;
use crate::passes::greedy;

/// `quant-quantize`: within `root`, makes ops between a `quantization.dcast` and a
/// `quantization.qcast` work on quantized values, then removes the pairs of casts that are left.
///
/// As in TensorFlow, a quantized call keeps its callee, for a later pass to replace. Returns
/// whether anything changed.
///
/// # Errors
///
/// If a `tf.AvgPool` would have different quantized types on its two sides.
#[doc(alias = "quant-quantize")]
pub fn quantize(ir: &mut Ir, root: impl Into<Op>, options: QuantizeOptions) -> Result<bool> {
    let root = root.into();
    let mut patterns = Patterns::new()
        .fallible()
        .on_name(STORAGE_CAST, |b, cast| Ok(cancel_storage_casts(b, cast)))
        .on_name(DEQUANTIZE, |b, cast| Ok(quantize_users(b, cast, options)));
    if !options.weights_only {
        patterns = patterns
            .on_name(QUANTIZE, |b, cast| Ok(quantize_source(b, cast, options)))
            .on_name(DEQUANTIZE, |b, cast| same_scale::rewrite_users(b, cast, options.target))
            .on_name(STORAGE_CAST, same_scale::average_in_float);
    }
    let mut has_changed = patterns::apply_with(ir, root, &patterns, greedy::options())?.has_changed;

    let keeps_round_trips = options.weights_only && options.target == OpSet::Xla;
    if !keeps_round_trips {
        let cancelling = Patterns::new()
            .on_name(STORAGE_CAST, cancel_storage_casts)
            .on_name(DEQUANTIZE, cancel_round_trip);
        has_changed |= greedy::apply(ir, root, &cancelling);
    }
    Ok(has_changed)
}

/// Quantizes the users of the `dcast` `cast`, up to the first that cannot be quantized. Returns
/// whether any was.
fn quantize_users(b: &mut OpBuilder<'_>, cast: Op, options: QuantizeOptions) -> bool {
    let mut has_changed = false;
    for user in casts::users(b, cast) {
        if !absorb_casts(b, user, options) {
            break;
        }
        has_changed = true;
    }
    has_changed
}

/// Quantizes the op whose result the `qcast` `cast` takes. Returns whether it could.
fn quantize_source(b: &mut OpBuilder<'_>, cast: Op, options: QuantizeOptions) -> bool {
    let Some(input) = casts::operand(b, cast) else { return false };
    let Some(source) = input.defining_op(b) else { return false };
    if casts::quantized_element(b, input.ty(b)).is_some() {
        return false;
    }
    absorb_casts(b, source, options)
}

/// Makes a quantizable `op` take the operands of the `dcast`s before it, and give the results of
/// the `qcast`s after it. Returns whether it did.
fn absorb_casts(b: &mut OpBuilder<'_>, op: Op, options: QuantizeOptions) -> bool {
    let is_quantizable =
        op.attr(b, TRAIT).and_then(|attr| attr.as_str(b)) == Some("fully_quantizable");
    if !is_quantizable || casts::is_boundary(b, op) {
        return false;
    }

    let inputs = Side::of_operands(b, op);
    let outputs = Side::of_results(b, op);
    let has_cast = inputs.iter().chain(&outputs).any(|side| side.quantized.is_some());
    let keeps_float = inputs.iter().chain(&outputs).any(|side| side.stays_f32(b));
    let may_keep_float = options.weights_only || calls_gather(b, op);
    if !has_cast || (keeps_float && !may_keep_float) {
        return false;
    }

    for (index, input) in inputs.into_iter().enumerate() {
        if let Some(quantized) = input.quantized {
            b.set_operand(op, index, quantized);
        }
    }
    for output in outputs {
        if let Some(quantized) = output.quantized
            && let Some(cast) = quantized.defining_op(b)
        {
            let ty = quantized.ty(b);
            b.set_type(output.value, ty);
            b.replace_op(cast, [output.value]);
        }
    }
    true
}

/// Whether `op` calls a function with `gather` in its name. Such a call may mix floats and
/// quantized values.
fn calls_gather(ir: &Ir, op: Op) -> bool {
    const GATHER: &[u8] = b"gather";
    let path = op.attr(ir, "f").and_then(|callee| callee.as_symbol_ref(ir)).unwrap_or_default();
    path.iter().any(|name| name.as_bytes(ir).windows(GATHER.len()).any(|part| part == GATHER))
}

/// The pass `quant-quantize`.
#[derive(Clone, Default)]
pub(super) struct QuantizePass {
    options: QuantizeOptions,
}

impl Pass for QuantizePass {
    fn name(&self) -> &'static str {
        "quant-quantize"
    }

    fn summary(&self) -> &'static str {
        "Makes the ops between quantization casts work on quantized values"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("func.func")
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        const SETS: &[(&str, OpSet)] = &[
            ("TF", OpSet::Tf),
            ("XLA", OpSet::Xla),
            ("UNIFORM_QUANTIZED", OpSet::UniformQuantized),
        ];
        let weights_summary = "Whether ops keep their float operands and results";
        vec![
            PassOption::choice("target-opset", "The ops to use", &mut self.options.target, SETS),
            PassOption::new("weight-quantization", weights_summary, &mut self.options.weights_only),
        ]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        quantize(ir, op, self.options).map(drop)
    }
}
