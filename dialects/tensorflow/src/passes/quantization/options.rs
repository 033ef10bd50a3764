//! The options of the pass `quant-quantize`.

/// The ops that a quantized model may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpSet {
    /// Every op that only moves data runs on the stored integers.
    #[default]
    Tf,
    /// An op that only moves data runs on the stored integers if it is next to quantized code.
    Xla,
    /// The ops that only move data keep running on floats.
    UniformQuantized,
}

/// The options of [`quantize`](fn@super::quantize), and of the pass `quant-quantize`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuantizeOptions {
    /// The option `target-opset`.
    pub target: OpSet,
    /// The option `weight-quantization`: whether ops keep their float operands and results.
    pub weights_only: bool,
}
