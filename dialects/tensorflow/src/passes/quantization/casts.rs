//! Recognizing the casts between floats, quantized values and the integers that store them.

use regionir::prelude::*;
use regionir::transforms::patterns::matchers;

use crate::quant::UniformType;
use crate::tf_type;

/// The cast from floats to quantized values.
pub(super) const QUANTIZE: &str = "quantization.qcast";

/// The cast from quantized values to floats.
pub(super) const DEQUANTIZE: &str = "quantization.dcast";

/// The cast between quantized values and the integers that store them, in either direction.
pub(super) const STORAGE_CAST: &str = "quantization.scast";

/// The attribute that says whether an op can work on quantized values.
pub(super) const TRAIT: &str = "_tfl_quant_trait";

/// An operand or a result of an op that may be quantized.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) value: Value,
    /// The value on the far side of its cast, if it has one: the operand of the `dcast` that
    /// defines an operand, or the result of the `qcast` that is the only user of a result.
    pub(super) quantized: Option<Value>,
}

impl Side {
    pub(super) fn of_operands(ir: &Ir, op: Op) -> Vec<Self> {
        let side = |value| Self { value, quantized: cast_source(ir, value, DEQUANTIZE) };
        op.operands(ir).map(side).collect()
    }

    pub(super) fn of_results(ir: &Ir, op: Op) -> Vec<Self> {
        op.results(ir).map(|value| Self { value, quantized: requantized(ir, value) }).collect()
    }

    /// Whether it holds `f32`s and has no cast, so it would stay a float.
    pub(super) fn stays_f32(self, ir: &Ir) -> bool {
        self.quantized.is_none() && tf_type::element(ir, self.value.ty(ir)) == ir.f32_type()
    }
}

/// The operand of `op`, if it has one operand and one result. Nothing verifies that of a cast.
pub(super) fn operand(ir: &Ir, op: Op) -> Option<Value> {
    let is_unary = op.operands(ir).len() == 1 && op.results(ir).len() == 1;
    is_unary.then(|| op.operand_at(ir, 0))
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

/// Whether the search through the users of a `dcast` ends at `op`.
pub(super) fn is_boundary(ir: &Ir, op: Op) -> bool {
    matches!(op.name(ir), QUANTIZE | DEQUANTIZE) || op.has(ir, Traits::TERMINATOR)
}

/// The element type of `ty`, if that is quantized.
pub(super) fn quantized_element(ir: &Ir, ty: Type) -> Option<UniformType> {
    tf_type::element(ir, ty).downcast(ir)
}
