//! Conversions between types. The builder of each takes the new type and the operand.

use regionir::prelude::*;
use regionir::transforms::lift::AddressCast;

use super::checks::ensure;
use super::constraints::{
    FloatOrVector, IntegerOrVector, NonAggregate, PointerOrVector, address_space, is_vector,
    scalar, vector_length,
};
use crate::attrs::{DereferenceableAttr, IntegerOverflowFlags, upgrade_overflow_flags};

/// Declares casts. It takes their format, their extra fields in braces, then for each op its name,
/// the first options of its `#[op]`, and the constraints on its operand and result.
macro_rules! casts {
    ($format:tt $fields:tt $($(#[$doc:meta])* $name:ident $options:tt $from:ident -> $to:ident;)*) => {
        $(casts! { @one $(#[$doc])* $name $options $from $to $format $fields })*
    };
    (@one $(#[$doc:meta])* $name:ident ($($options:tt)*) $from:ident $to:ident $format:tt
     { $($fields:tt)* }) => {
        $(#[$doc])*
        #[op($($options)*, pure, self_contained, format = $format)]
        pub struct $name {
            #[ty($from)]
            arg: Operand,
            #[ty($to)]
            res: OpResult,
            $($fields)*
        }
    };
}

casts! {
    "$arg attr-dict `:` type($arg) `to` type($res)" {}
    /// Gives the same bits another type.
    BitcastOp("llvm.bitcast", verify = check_bitcast, implements(Fold, Canonicalize, AddressCast))
        NonAggregate -> NonAggregate;
    /// Converts a pointer to another address space.
    AddrSpaceCastOp("llvm.addrspacecast", implements(Fold, AddressCast)) PointerOrVector -> PointerOrVector;
    /// The address of a pointer, truncated or extended with zeros.
    PtrToIntOp("llvm.ptrtoint", implements(Fold)) PointerOrVector -> IntegerOrVector;
    /// Widens an integer, copying the sign.
    SExtOp("llvm.sext", verify = check_extension, implements(Fold, Canonicalize))
        IntegerOrVector -> IntegerOrVector;
    /// Converts a signed integer to the nearest float.
    SIToFPOp("llvm.sitofp", implements(Fold)) IntegerOrVector -> FloatOrVector;
    /// Rounds a float toward zero, to a signed integer. A value out of range gives poison.
    FPToSIOp("llvm.fptosi", implements(Fold)) FloatOrVector -> IntegerOrVector;
    /// Rounds a float toward zero, to an unsigned integer. A value out of range gives poison.
    FPToUIOp("llvm.fptoui", implements(Fold)) FloatOrVector -> IntegerOrVector;
    /// Widens a float.
    FPExtOp("llvm.fpext", implements(Fold)) FloatOrVector -> FloatOrVector;
    /// Rounds a float to a narrower format.
    FPTruncOp("llvm.fptrunc", implements(Fold)) FloatOrVector -> FloatOrVector;
}

casts! {
    "(`nneg` $non_neg^)? $arg attr-dict `:` type($arg) `to` type($res)"
    {
        /// Whether an operand with its top bit set gives poison.
        #[rename("nonNeg")] non_neg: Unit,
    }
    /// Widens an integer, filling with zeros.
    ZExtOp("llvm.zext", verify = check_extension, implements(Fold, Canonicalize))
        IntegerOrVector -> IntegerOrVector;
    /// Converts an unsigned integer to the nearest float.
    UIToFPOp("llvm.uitofp", implements(Fold)) IntegerOrVector -> FloatOrVector;
}

casts! {
    "$arg (`overflow` `<` $overflow_flags^ `>`)? attr-dict `:` type($arg) `to` type($res)"
    {
        /// The ways of losing bits that give poison.
        #[native] #[upgrade(upgrade_overflow_flags)] #[default] #[rename("overflowFlags")]
        overflow_flags: IntegerOverflowFlags,
    }
    /// Keeps the low bits of an integer.
    TruncOp("llvm.trunc", implements(Fold, Canonicalize)) IntegerOrVector -> IntegerOrVector;
}

casts! {
    "$arg (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($arg) `to` type($res)"
    { dereferenceable: Option<DereferenceableAttr>, }
    /// A pointer to an address.
    IntToPtrOp("llvm.inttoptr", verify = check_int_to_ptr, implements(Fold))
        IntegerOrVector -> PointerOrVector;
}

fn check_bitcast(op: BitcastOp, ir: &Ir) -> Result<()> {
    let from = op.arg(ir).ty(ir);
    let to = op.res(ir).ty(ir);
    match (address_space(ir, scalar(ir, from)), address_space(ir, scalar(ir, to))) {
        (None, None) => Ok(()),
        (Some(from_space), Some(to_space)) => {
            ensure!(
                is_vector(ir, from) == is_vector(ir, to),
                op,
                ir,
                "cannot cast between a pointer and a vector of pointers"
            );
            ensure!(
                from_space == to_space,
                op,
                ir,
                "cannot change the address space: use 'llvm.addrspacecast'"
            );
            Ok(())
        }
        _ => Err(op.error(ir, "can cast a pointer only from and to a pointer")),
    }
}

fn check_int_to_ptr(op: IntToPtrOp, ir: &Ir) -> Result<()> {
    let conflicts = op.dereferenceable(ir).is_some() && is_vector(ir, op.res(ir).ty(ir));
    ensure!(!conflicts, op, ir, "must give one pointer to be 'dereferenceable'");
    Ok(())
}

fn check_extension(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let from = op.operand_at(ir, 0).ty(ir);
    let to = op.result_at(ir, 0).ty(ir);
    let keeps_shape = vector_length(ir, from) == vector_length(ir, to);
    ensure!(keeps_shape, op, ir, "must have an operand and a result of the same shape");
    let width = |ty| scalar(ir, ty).int_width(ir);
    ensure!(width(from) < width(to), op, ir, "must have a result that is wider than its operand");
    Ok(())
}
