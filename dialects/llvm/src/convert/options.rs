//! The options of the conversion.

/// How to lower. The default is MLIR's.
#[doc(alias = "LowerToLLVMOptions")]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// The width of `index`, up to 128. With 0, it is the width that the module states, or else 64.
    pub index_bitwidth: u32,
    /// Whether a function takes and returns a memref as one pointer. The memref must then have a
    /// static shape and layout.
    pub use_bare_pointers: bool,
    /// Whether every heap allocation calls `aligned_alloc`, and not `malloc`.
    pub use_aligned_alloc: bool,
    /// Whether to call `_mlir_memref_to_llvm_alloc`, `_mlir_memref_to_llvm_aligned_alloc` and
    /// `_mlir_memref_to_llvm_free` in place of the C library's functions.
    pub use_generic_functions: bool,
    /// The dialects to lower. Ops of other dialects stay, behind unrealized casts. If the list is
    /// empty, every op must be lowered. Lowering `scf` creates ops of `cf` and `arith`.
    pub dialects: Vec<String>,
}
