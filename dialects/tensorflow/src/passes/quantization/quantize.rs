//! Making ops work on quantized values, in place of the floats that casts give them.

use std::cell::RefCell;

use regionir::prelude::*;
use regionir::transforms::pass::{Pass, PassContext, PassOption};
use regionir::transforms::patterns::{Patterns, matchers};

use super::same_scale;
use crate::passes::greedy;
use crate::quant::UniformType;
use crate::{tf, tf_type};

pub(super) const QUANTIZE: &str = "quantization.qcast";
pub(super) const DEQUANTIZE: &str = "quantization.dcast";
pub(super) const STORAGE_CAST: &str = "quantization.scast";
pub(super) const TRAIT: &str = "_tfl_quant_trait";

/// The ops that a quantized model may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpSet {
    /// Every op that only moves data runs on the stored integers.
    #[default]
    Tf,
    /// Such an op does only where it touches quantized code.
    Xla,
    /// No such op does.
    UniformQuantized,
}

/// How [`quantize`] works. It is also the pass `quant-quantize`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuantizeOptions {
    /// The option `target-opset`.
    pub target: OpSet,
    /// The option `weight-quantization`: whether ops keep their float operands and results.
    pub weights_only: bool,
}

/// `quant-quantize`: within `root`, makes ops that stand between a `quantization.dcast` and a
/// `quantization.qcast` work on quantized values, then removes the pairs of casts that are left.
///
/// As in TensorFlow, a quantized call keeps its callee, for a later pass to replace.
///
/// # Errors
///
/// If a `tf.AvgPool` would have different quantized types on its two sides.
#[doc(alias = "quant-quantize")]
pub fn quantize(ir: &mut Ir, root: impl Into<Op>, options: QuantizeOptions) -> Result<()> {
    let root = root.into();
    let outcome = RefCell::new(Ok(()));
    let note = |step: Result<bool>| {
        step.unwrap_or_else(|error| {
            *outcome.borrow_mut() = Err(error);
            false
        })
    };
    let folding = || Patterns::new().on_name(STORAGE_CAST, cancel_storage_casts);
    let mut patterns = folding().on_name(DEQUANTIZE, |b, cast| {
        users(b, cast).into_iter().take_while(|&op| absorb_casts(b, op, options)).count() > 0
    });
    if !options.weights_only {
        patterns = patterns
            .on_name(QUANTIZE, |b, cast| {
                let source = operand(b, cast).filter(|it| quantized(b, it.ty(b)).is_none());
                source
                    .and_then(|it| it.defining_op(b))
                    .is_some_and(|op| absorb_casts(b, op, options))
            })
            .on_name(DEQUANTIZE, |b, cast| note(same_scale::rewrite_users(b, cast, options.target)))
            .on_name(STORAGE_CAST, |b, cast| note(same_scale::average_in_float(b, cast)));
    }
    greedy::apply(ir, root, &patterns);
    drop(patterns);
    outcome.into_inner()?;
    if !(options.weights_only && options.target == OpSet::Xla) {
        greedy::apply(ir, root, &folding().on_name(DEQUANTIZE, cancel_round_trip));
    }
    Ok(())
}

/// The operand of a cast, if it has the form of one.
pub(super) fn operand(ir: &Ir, cast: Op) -> Option<Value> {
    cast.operands(ir).get(0).filter(|_| cast.operands(ir).len() == 1 && cast.results(ir).len() == 1)
}

/// The operand of the cast called `name` that defines `value`.
pub(super) fn cast_source(ir: &Ir, value: Value, name: &str) -> Option<Value> {
    operand(ir, matchers::defined_by_name(ir, value, name)?)
}

/// The result of the `qcast` that is the only use of `value`.
pub(super) fn requantized(ir: &Ir, value: Value) -> Option<Value> {
    let cast = matchers::only_use(ir, value)?.op;
    (cast.name(ir) == QUANTIZE && operand(ir, cast).is_some()).then(|| cast.result_at(ir, 0))
}

/// The users of the results of `cast`, in use order and each once.
pub(super) fn users(ir: &Ir, cast: Op) -> HandleSet<Op> {
    cast.results(ir).flat_map(|value| value.users(ir)).collect()
}

pub(super) fn quantized(ir: &Ir, ty: Type) -> Option<UniformType> {
    tf_type::element(ir, ty).downcast(ir)
}

pub(super) fn is_f32(ir: &Ir, value: Value) -> bool {
    tf_type::element(ir, value.ty(ir)) == ir.f32_type()
}

/// Gives a quantizable `op` the values beyond the casts round it, and says whether it did.
fn absorb_casts(b: &mut OpBuilder<'_>, op: Op, options: QuantizeOptions) -> bool {
    let is_quantizable = op.attr(b, TRAIT).and_then(|it| it.as_str(b)) == Some("fully_quantizable");
    if !is_quantizable || is_boundary(b, op) {
        return false;
    }
    let callee = op.attr(b, "f").and_then(|it| it.as_symbol_ref(b)).unwrap_or_default();
    let is_hybrid =
        options.weights_only || callee.iter().any(|it| it.to_str_lossy(b).contains("gather"));
    let inputs = op.operands(b).map(|value| (value, cast_source(b, value, DEQUANTIZE)));
    let outputs = op.results(b).map(|value| (value, requantized(b, value)));
    let (inputs, outputs): (Vec<_>, Vec<_>) = (inputs.collect(), outputs.collect());
    let mut all = inputs.iter().chain(&outputs);
    if all.clone().all(|it| it.1.is_none())
        || !is_hybrid && all.any(|&(value, beyond)| beyond.is_none() && is_f32(b, value))
    {
        return false;
    }
    for (index, (_, source)) in inputs.into_iter().enumerate() {
        source.inspect(|&source| b.set_operand(op, index, source));
    }
    for (result, beyond) in outputs {
        if let Some(cast) = beyond.and_then(|it| it.defining_op(b)) {
            let ty = cast.result_at(b, 0).ty(b);
            b.set_type(result, ty);
            b.replace_op(cast, [result]);
        }
    }
    true
}

/// Whether the search through the users of a `dcast` ends at `op`.
pub(super) fn is_boundary(ir: &Ir, op: Op) -> bool {
    matches!(op.name(ir), QUANTIZE | DEQUANTIZE) || op.has(ir, Traits::TERMINATOR)
}

fn cancel_storage_casts(b: &mut OpBuilder<'_>, cast: Op) -> bool {
    cancel(b, cast, STORAGE_CAST, |_, from, to| from == to)
}

fn cancel_round_trip(b: &mut OpBuilder<'_>, cast: Op) -> bool {
    cancel(b, cast, QUANTIZE, |ir, from, to| tf_type::are_compatible(ir, from, to))
}

/// Replaces `last` by the operand of the cast called `inverse` that it undoes, if the type `fits`.
/// Like pairs above it go first, or else the users of each would move once for each pair.
fn cancel(
    b: &mut OpBuilder<'_>,
    last: Op,
    inverse: &str,
    fits: fn(&Ir, Type, Type) -> bool,
) -> bool {
    let origin = |ir: &Ir, cast: Op| {
        let origin = cast_source(ir, operand(ir, cast)?, inverse)?;
        let is_alike = cast.op_name(ir) == last.op_name(ir);
        (is_alike && fits(ir, origin.ty(ir), cast.result_at(ir, 0).ty(ir))).then_some(origin)
    };
    let mut casts = HandleSet::new();
    let mut next = Some(last);
    while let Some((cast, value)) = next.and_then(|cast| Some((cast, origin(b, cast)?))) {
        next = casts.insert(cast).then(|| value.defining_op(b)).flatten();
    }
    for cast in casts.iter().rev() {
        // Only in a graph region can a cast be its own origin.
        let Some(value) = origin(b, cast).filter(|it| it.defining_op(b) != Some(cast)) else {
            continue;
        };
        let ty = cast.result_at(b, 0).ty(b);
        let loc = cast.loc(b);
        b.set_insertion_point_before(cast);
        let value = if value.ty(b) == ty { value } else { tf::cast(b, loc, value, ty) };
        b.replace_op(cast, [value]);
    }
    !casts.is_empty()
}

#[derive(Clone, Default)]
pub(super) struct QuantizePass(QuantizeOptions);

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
        let hybrid = "Whether ops keep their float operands and results";
        vec![
            PassOption::choice("target-opset", "The ops to use", &mut self.0.target, SETS),
            PassOption::new("weight-quantization", hybrid, &mut self.0.weights_only),
        ]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        quantize(ir, op, self.0)
    }
}
