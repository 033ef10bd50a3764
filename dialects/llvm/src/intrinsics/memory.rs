//! Intrinsics on memory, pointers, the stack and variadic arguments.

use regionir::Dict;
use regionir::prelude::*;
use regionir::transforms::lift::{AddressCast, BulkAccess, Marker};
use regionir::transforms::memory::Locate;
use regionir::transforms::sroa::Path;

use crate::attrs::{AccessGroupAttr, AliasScopeAttr, TBAATagAttr};
use crate::ops::checks::ensure;
use crate::ops::constraints::{DefaultPointer, IntegerOrVector, PointerOrVector};
use crate::ops::memory::memory_access;
use crate::types::PointerType;

/// Declares ops that write a run of bytes, each from the options of its `#[op]` and the fields that
/// say what it writes.
macro_rules! block_writes {
    ($($(#[$doc:meta])* $name:ident ($($options:tt)*) { $($fields:tt)* })*) => {$(
        memory_access! {
            $(#[$doc])*
            #[op($($options)*, implements(Effects, BulkAccess, Path, Locate))]
            pub struct $name {
                #[ty(PointerType)]
                dst: Operand,
                $($fields)*
                #[rename("isVolatile")]
                is_volatile: bool,
                /// A dictionary for each operand.
                arg_attrs: Option<Vec<Dict>>,
                res_attrs: Option<Vec<Dict>>,
            }
        }
    )*};
}

block_writes! {
    /// Copies `len` bytes. The two ranges must be disjoint or equal.
    MemcpyOp("llvm.intr.memcpy") {
        #[ty(PointerType)] src: Operand, #[ty(SignlessInteger)] len: Operand,
    }
    /// Copies `len` bytes between ranges that may overlap.
    MemmoveOp("llvm.intr.memmove") {
        #[ty(PointerType)] src: Operand, #[ty(SignlessInteger)] len: Operand,
    }
    /// Sets `len` bytes to `val`.
    MemsetOp("llvm.intr.memset") {
        #[ty(= I8)] val: Operand, #[ty(SignlessInteger)] len: Operand,
    }
    /// As [`MemcpyOp`], without a call of the C library. `len` is an integer attribute.
    MemcpyInlineOp("llvm.intr.memcpy.inline", verify = check_length) {
        #[ty(PointerType)] src: Operand, len: Attr,
    }
    /// As [`MemsetOp`], without a call of the C library. `len` is an integer attribute.
    MemsetInlineOp("llvm.intr.memset.inline", verify = check_length) {
        #[ty(= I8)] val: Operand, len: Attr,
    }
}

fn check_length(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let is_integer = op.attr(ir, "len").is_some_and(|len| len.as_int(ir).is_some());
    ensure!(is_integer, op, ir, "must have an integer as its 'len'");
    Ok(())
}

/// Declares ops whose one operand is a pointer, each from the first options of its `#[op]` and its
/// result, if it has one.
macro_rules! on_pointer {
    ($($(#[$doc:meta])* $name:ident ($($options:tt)*) $(-> $result:ident)?;)*) => {$(
        $(#[$doc])*
        #[op($($options)*, format = "$ptr attr-dict `:` type($ptr)")]
        pub struct $name {
            #[ty(PointerType)]
            ptr: Operand,
            $($result: OpResult,)?
        }
    )*};
}

on_pointer! {
    /// Starts the lifetime of a stack allocation. Its contents are undefined.
    LifetimeStartOp("llvm.intr.lifetime.start", implements(Effects, Marker));
    /// Ends the lifetime of a stack allocation.
    LifetimeEndOp("llvm.intr.lifetime.end", implements(Effects, Marker));
    /// The same address, as a pointer that starts a new invariant group.
    LaunderInvariantGroupOp("llvm.intr.launder.invariant.group", same_type, implements(AddressCast)) -> res;
    /// The same address, as a pointer that is in no invariant group.
    StripInvariantGroupOp("llvm.intr.strip.invariant.group", same_type, implements(AddressCast)) -> res;
    /// Frees the stack allocations that were made since a [`StackSaveOp`] gave the operand.
    StackRestoreOp("llvm.intr.stackrestore");
    /// Points a `va_list` at the first variadic argument of the function.
    VaStartOp("llvm.intr.vastart");
    /// Ends the use of a `va_list`.
    VaEndOp("llvm.intr.vaend");
}

/// Copies the position of one `va_list` to another.
#[op("llvm.intr.vacopy", format = "$src_list `to` $dest_list attr-dict `:` type(operands)")]
pub struct VaCopyOp {
    #[ty(PointerType)]
    dest_list: Operand,
    #[ty(PointerType)]
    src_list: Operand,
}

/// The state of the stack, for a [`StackRestoreOp`].
#[op("llvm.intr.stacksave", format = "attr-dict `:` type($res)")]
pub struct StackSaveOp {
    #[ty(PointerType)]
    res: OpResult,
}

/// Says that `size` bytes do not change until an [`InvariantEndOp`] uses the result.
#[op(
    "llvm.intr.invariant.start",
    format = "$size `,` $ptr attr-dict `:` type($ptr)",
    implements(Marker)
)]
pub struct InvariantStartOp {
    size: i64,
    #[ty(PointerType)]
    ptr: Operand,
    #[ty(= DefaultPointer)]
    res: OpResult,
}

/// Says that the bytes of an [`InvariantStartOp`] may change again.
#[op(
    "llvm.intr.invariant.end",
    format = "$start `,` $size `,` $ptr attr-dict `:` type($ptr)",
    implements(Marker)
)]
pub struct InvariantEndOp {
    #[ty(= DefaultPointer)]
    start: Operand,
    size: i64,
    #[ty(PointerType)]
    ptr: Operand,
}

/// Asks for memory to be brought into the cache.
#[op("llvm.intr.prefetch")]
pub struct PrefetchOp {
    #[ty(PointerType)]
    addr: Operand,
    /// 0 for a read, 1 for a write.
    rw: i32,
    /// How long to keep the memory in the cache, from 0 to 3.
    hint: i32,
    /// 0 for instructions, 1 for data.
    cache: i32,
}

/// The address of this thread's copy of a thread-local global.
#[op("llvm.intr.threadlocal.address", pure, same_type)]
pub struct ThreadlocalAddressOp {
    #[ty(PointerType)]
    global: Operand,
    res: OpResult,
}

/// Clears the bits of an address that are clear in a mask.
#[op(
    "llvm.intr.ptrmask",
    pure,
    format = "$ptr `,` $mask attr-dict `:` functional-type(operands, results)"
)]
pub struct PtrMaskOp {
    #[ty(PointerOrVector)]
    ptr: Operand,
    #[ty(IntegerOrVector)]
    mask: Operand,
    #[ty(= ptr)]
    res: OpResult,
}

/// Marks the place from which an alias scope holds.
#[op("llvm.intr.experimental.noalias.scope.decl", format = "$scope attr-dict", implements(Effects))]
pub struct NoAliasScopeDeclOp {
    scope: AttrOf<AliasScopeAttr>,
}
