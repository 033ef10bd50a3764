//! Intrinsics on vectors, other than the reductions.

use regionir::Dict;
use regionir::prelude::*;

use crate::ops::checks::{check_type, ensure};
use crate::ops::constraints::{
    Aggregate, IntegerVector, Mask, PointerVector, Vector, scalar, vector_length,
};
use crate::types::PointerType;

/// Loads the elements whose bit in the mask is set. The others come from `pass_thru`, or are poison.
#[op("llvm.intr.masked.load", format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct MaskedLoadOp {
    #[ty(PointerType)]
    data: Operand,
    #[ty(Mask)]
    mask: Operand,
    #[ty(Vector)]
    pass_thru: Option<Operand>,
    alignment: i32,
    nontemporal: Unit,
    #[ty(Vector)]
    res: OpResult,
}

/// Stores the elements whose bit in the mask is set.
#[op(
    "llvm.intr.masked.store",
    format = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)"
)]
pub struct MaskedStoreOp {
    #[ty(Vector)]
    value: Operand,
    #[ty(PointerType)]
    data: Operand,
    #[ty(Mask)]
    mask: Operand,
    alignment: i32,
}

/// As [`MaskedLoadOp`], with an address for each element.
#[op("llvm.intr.masked.gather", verify = Self::check,
     format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct MaskedGatherOp {
    #[ty(PointerVector)]
    ptrs: Operand,
    #[ty(Mask)]
    mask: Operand,
    #[ty(Vector)]
    pass_thru: Vec<Operand>,
    alignment: i32,
    #[ty(Vector)]
    res: OpResult,
}

impl MaskedGatherOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_address_count(ir, *self, self.ptrs(ir), self.res(ir))
    }
}

/// As [`MaskedStoreOp`], with an address for each element.
#[op("llvm.intr.masked.scatter", verify = Self::check,
     format = "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)")]
pub struct MaskedScatterOp {
    #[ty(Vector)]
    value: Operand,
    #[ty(PointerVector)]
    ptrs: Operand,
    #[ty(Mask)]
    mask: Operand,
    alignment: i32,
}

impl MaskedScatterOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_address_count(ir, *self, self.ptrs(ir), self.value(ir))
    }
}

fn check_address_count(ir: &Ir, op: Op, addresses: Value, elements: Value) -> Result<()> {
    let agrees = vector_length(ir, addresses.ty(ir)) == vector_length(ir, elements.ty(ir));
    ensure!(agrees, op, ir, "needs one address for each element");
    Ok(())
}

/// Loads consecutive values into the elements whose bit in the mask is set.
#[op("llvm.intr.masked.expandload")]
pub struct MaskedExpandLoadOp {
    #[ty(PointerType)]
    ptr: Operand,
    #[ty(Mask)]
    mask: Operand,
    #[ty(Vector)]
    passthru: Operand,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
    #[ty(= passthru)]
    res: OpResult,
}

/// Stores the elements whose bit in the mask is set, at consecutive addresses.
#[op("llvm.intr.masked.compressstore")]
pub struct MaskedCompressStoreOp {
    #[ty(Vector)]
    value: Operand,
    #[ty(PointerType)]
    ptr: Operand,
    #[ty(Mask)]
    mask: Operand,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
}

/// The mask whose element `i` is set if `base + i < n`.
#[op(
    "llvm.intr.get.active.lane.mask",
    pure,
    format = "$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)"
)]
pub struct GetActiveLaneMaskOp {
    #[ty(SignlessInteger)]
    base: Operand,
    #[ty(SignlessInteger)]
    n: Operand,
    #[ty(Mask)]
    res: OpResult,
}

/// The factor by which the length of a scalable vector is multiplied.
#[op("llvm.intr.vscale")]
pub struct VScaleOp {
    #[ty(SignlessInteger)]
    res: OpResult,
}

/// The vector 0, 1, 2 and so on.
#[op("llvm.intr.stepvector", pure, format = "attr-dict `:` type($res)")]
pub struct StepVectorOp {
    #[ty(IntegerVector)]
    res: OpResult,
}

/// A copy of `dstvec` with the elements from `pos` on replaced by those of `srcvec`.
#[op("llvm.intr.vector.insert", pure, verify = Self::check,
     format = "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)")]
pub struct VectorInsertOp {
    #[ty(Vector)]
    dstvec: Operand,
    #[ty(Vector)]
    srcvec: Operand,
    pos: i64,
    #[ty(= dstvec)]
    res: OpResult,
}

impl VectorInsertOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_subvector(ir, *self, self.srcvec(ir).ty(ir), self.dstvec(ir).ty(ir))
    }
}

/// The elements of a vector from `pos` on, as a shorter vector.
#[op("llvm.intr.vector.extract", pure, verify = Self::check,
     format = "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)")]
pub struct VectorExtractOp {
    #[ty(Vector)]
    srcvec: Operand,
    pos: i64,
    #[ty(Vector)]
    res: OpResult,
}

impl VectorExtractOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_subvector(ir, *self, self.res(ir).ty(ir), self.srcvec(ir).ty(ir))
    }
}

/// Checks that a vector of type `part` can lie within one of type `whole`.
fn check_subvector(ir: &Ir, op: Op, part: Type, whole: Type) -> Result<()> {
    const MAX_BITS: u64 = 1 << 17;
    for ty in [part, whole] {
        let element = scalar(ir, ty);
        let width = element.int_width(ir).or(element.float_format(ir).map(|format| format.width()));
        let count = vector_length(ir, ty).map_or(0, |length| length.count);
        let bits = count.saturating_mul(width.unwrap_or(0).into());
        ensure!(bits <= MAX_BITS, op, ir, "cannot have a vector of more than {MAX_BITS} bits");
    }
    let is_scalable = |ty| vector_length(ir, ty).is_some_and(|length| length.is_scalable);
    let fits = is_scalable(whole) || !is_scalable(part);
    ensure!(fits, op, ir, "cannot have a scalable vector within one of a fixed length");
    Ok(())
}

/// The elements of two vectors, in turns.
#[op("llvm.intr.vector.interleave2", pure, verify = Self::check)]
pub struct VectorInterleave2Op {
    #[ty(Vector)]
    vec1: Operand,
    #[ty(= vec1)]
    vec2: Operand,
    #[ty(Vector)]
    res: OpResult,
}

impl VectorInterleave2Op {
    fn check(self, ir: &Ir) -> Result<()> {
        let half = self.vec1(ir).ty(ir);
        let whole = self.res(ir).ty(ir);
        let doubled = vector_length(ir, half).map(|mut length| {
            length.count *= 2;
            length
        });
        ensure!(doubled == vector_length(ir, whole), self, ir, "must give twice as many elements");
        check_type(ir, *self, "the result's elements", scalar(ir, whole), scalar(ir, half))
    }
}

/// A struct of the even elements of a vector and its odd elements.
#[op("llvm.intr.vector.deinterleave2", pure)]
pub struct VectorDeinterleave2Op {
    #[ty(Vector)]
    vec: Operand,
    #[ty(Aggregate)]
    res: OpResult,
}
