//! Atomic updates of memory, and fences.

use regionir::prelude::*;

use super::checks::ensure;
use super::constraints::{FloatOrVector, IntegerOrPointer, literal_struct, vector_length};
use super::memory::{check_atomic_type, memory_access};
use crate::attrs::{AccessGroupAttr, AliasScopeAttr, AtomicBinOp, AtomicOrdering, TBAATagAttr};
use crate::types::PointerType;

memory_access! {
    /// Combines a value with one in memory, atomically, and gives the value that was there.
    ///
    /// ```mlir
    /// %old = llvm.atomicrmw add %p, %one monotonic : !llvm.ptr, i32
    /// ```
    #[op("llvm.atomicrmw", verify = Self::check,
         format = "(`volatile` $volatile^)? $bin_op $ptr `,` $val (`syncscope` `(` $syncscope^ `)`)?
                   $ordering attr-dict `:` type($ptr) `,` type($val)")]
    pub struct AtomicRMWOp {
        bin_op: AtomicBinOp,
        #[ty(PointerType)]
        ptr: Operand,
        val: Operand,
        ordering: AtomicOrdering,
        syncscope: Option<Ident>,
        alignment: Option<i64>,
        #[rename("volatile_")]
        volatile: Unit,
        #[ty(= val)]
        res: OpResult,
    }
}

impl AtomicRMWOp {
    fn check(self, ir: &Ir) -> Result<()> {
        use AtomicBinOp::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};

        let ty = self.val(ir).ty(ir);
        match self.bin_op(ir) {
            Xchg => check_atomic_type(ir, *self, ty)?,
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
                let is_fixed = vector_length(ir, ty).is_none_or(|length| !length.is_scalable);
                let fits = FloatOrVector::accepts(ir, ty) && is_fixed;
                ensure!(fits, self, ir, "needs a float, or a vector of floats of a fixed length");
            }
            _ => {
                let fits = SignlessInteger::accepts(ir, ty)
                    && matches!(ty.int_width(ir), Some(8 | 16 | 32 | 64));
                ensure!(fits, self, ir, "needs an integer of 8, 16, 32 or 64 bits");
            }
        }
        check_monotonic(ir, *self, self.ordering(ir))
    }
}

memory_access! {
    /// Stores `val` if the memory holds `cmp`, atomically. It gives a struct of the value that was
    /// there and whether the store happened.
    #[op("llvm.cmpxchg", verify = Self::check,
         format = "(`weak` $weak^)? (`volatile` $volatile^)? $ptr `,` $cmp `,` $val
                   (`syncscope` `(` $syncscope^ `)`)? $success_ordering $failure_ordering
                   attr-dict `:` type($ptr) `,` type($val)")]
    pub struct AtomicCmpXchgOp {
        #[ty(PointerType)]
        ptr: Operand,
        #[ty(= val)]
        cmp: Operand,
        #[ty(IntegerOrPointer)]
        val: Operand,
        success_ordering: AtomicOrdering,
        failure_ordering: AtomicOrdering,
        syncscope: Option<Ident>,
        alignment: Option<i64>,
        /// Whether the store may fail although the values are equal.
        weak: Unit,
        #[rename("volatile_")]
        volatile: Unit,
        #[infer(with_success_flag(val))]
        res: OpResult,
    }
}

fn with_success_flag(ctx: &Context, ty: Type) -> Result<Type> {
    literal_struct(ctx, &[ty, ctx.bool_type()])
}

impl AtomicCmpXchgOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_atomic_type(ir, *self, self.val(ir).ty(ir))?;
        let on_failure = self.failure_ordering(ir);
        check_monotonic(ir, *self, self.success_ordering(ir))?;
        check_monotonic(ir, *self, on_failure)?;
        ensure!(
            !matches!(on_failure, AtomicOrdering::Release | AtomicOrdering::AcqRel),
            self,
            ir,
            "cannot have the ordering '{}' on failure",
            on_failure.keyword()
        );
        Ok(())
    }
}

fn is_at_least_monotonic(ordering: AtomicOrdering) -> bool {
    !matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered)
}

fn check_monotonic(ir: &Ir, op: Op, ordering: AtomicOrdering) -> Result<()> {
    ensure!(is_at_least_monotonic(ordering), op, ir, "needs an ordering of at least 'monotonic'");
    Ok(())
}

/// Orders the memory accesses around it.
#[op("llvm.fence", verify = Self::check,
     format = "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict")]
pub struct FenceOp {
    ordering: AtomicOrdering,
    syncscope: Option<Ident>,
}

impl FenceOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let ordering = self.ordering(ir);
        let orders = is_at_least_monotonic(ordering) && ordering != AtomicOrdering::Monotonic;
        ensure!(orders, self, ir, "needs an ordering that is stronger than 'monotonic'");
        Ok(())
    }
}
