//! The ops that tell the rank, sizes, strides and address of a memref.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyMemRef, IndexType};
use regionir_ir::interfaces::{Fold, Speculation};
use regionir_ir::{Context, Ir, Result, Type, Value, Values};
use regionir_transforms::memory::{Address, Locate};
use regionir_transforms::patterns::{Canonicalize, matchers};

use super::building::strided_source;
use super::constraints::StridedMemRef;
use crate::checks::ensure;

/// The size of one dimension. An index beyond the rank is undefined behaviour.
///
/// ```mlir
/// %columns = memref.dim %matrix, %c1 : memref<4x?xf32>
/// ```
#[op("memref.dim", no_effects, verify = Self::check,
     implements(Speculation, Fold, Canonicalize, Locate),
     format = "attr-dict $source `,` $index `:` type($source)")]
pub struct DimOp {
    #[ty(AnyMemRef)]
    source: Operand,
    #[ty(= IndexType)]
    index: Operand,
    #[ty(= IndexType)]
    #[hint("dim")]
    result: OpResult,
}

impl DimOp {
    /// The dimension, if it is a constant below the known rank of the source.
    #[doc(alias = "getConstantIndex")]
    pub fn constant_index(self, ir: &Ir) -> Option<usize> {
        let rank = self.source(ir).ty(ir).shape(ir)?.len();
        matchers::integer(ir, self.index(ir))?.to().filter(|&dim| dim < rank)
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let is_scalar = self.source(ir).ty(ir).shape(ir).is_some_and(<[_]>::is_empty);
        ensure!(!is_scalar, self, ir, "needs a memref that has dimensions");
        Ok(())
    }
}

impl Speculation for DimOp {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.constant_index(ir).is_some()
    }
}

/// The number of dimensions.
///
/// ```mlir
/// %rank = memref.rank %any : memref<*xf32>
/// ```
#[op(
    "memref.rank",
    pure,
    implements(Fold, Canonicalize, Locate),
    format = "$source attr-dict `:` type($source)"
)]
pub struct RankOp {
    #[ty(AnyMemRef)]
    source: Operand,
    #[ty(= IndexType)]
    result: OpResult,
}

/// The address of a memref's buffer, without the memref's offset.
///
/// ```mlir
/// %address = memref.extract_aligned_pointer_as_index %list : memref<?xf32> -> index
/// ```
#[op(
    "memref.extract_aligned_pointer_as_index",
    pure,
    format = "$source `:` type($source) `->` type($address) attr-dict"
)]
pub struct ExtractAlignedPointerAsIndexOp {
    #[ty(AnyMemRef)]
    source: Operand,
    #[ty(= IndexType)]
    #[hint("intptr")]
    address: OpResult,
}

/// The buffer of a memref, as a memref of rank 0, and the memref's offset, sizes and strides.
///
/// ```mlir
/// %base, %offset, %size, %stride = memref.extract_strided_metadata %list
///   : memref<?xf32> -> memref<f32>, index, index, index
/// ```
#[op("memref.extract_strided_metadata", pure, value_names = Self::name_results,
     implements(Canonicalize, Address),
     format = "$source `:` type($source) `->` type(results) attr-dict")]
pub struct ExtractStridedMetadataOp {
    #[ty(StridedMemRef)]
    source: Operand,
    #[infer(buffer_type(source))]
    base_buffer: OpResult,
    #[ty(= IndexType)]
    offset: OpResult,
    #[infer(size_and_stride_types(source))]
    sizes_and_strides: Vec<OpResult>,
}

fn buffer_type(ctx: &Context, source: Type) -> Result<Type> {
    let (source, _) = strided_source(ctx, source)?;
    source.view_type(ctx, &[], None)
}

fn size_and_stride_types(ctx: &Context, source: Type) -> Result<Vec<Type>> {
    let (source, _) = strided_source(ctx, source)?;
    Ok(vec![ctx.index_type(); 2 * source.rank()])
}

impl ExtractStridedMetadataOp {
    /// The size of each dimension.
    pub fn sizes(self, ir: &Ir) -> Values<'_> {
        let both = self.sizes_and_strides(ir);
        both.slice(..both.len() / 2)
    }

    /// The stride of each dimension.
    pub fn strides(self, ir: &Ir) -> Values<'_> {
        let both = self.sizes_and_strides(ir);
        both.slice(both.len() / 2..)
    }

    fn name_results(self, ir: &Ir, set: &mut dyn FnMut(Value, &str)) {
        set(self.base_buffer(ir), "base_buffer");
        set(self.offset(ir), "offset");
        if let (Some(size), Some(stride)) = (self.sizes(ir).next(), self.strides(ir).next()) {
            set(size, "sizes");
            set(stride, "strides");
        }
    }
}
