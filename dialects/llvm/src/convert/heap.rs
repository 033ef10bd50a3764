//! Calling the allocator. Sizes are as wide as a pointer.

use regionir::prelude::*;

use super::lowering::Lowering;
use crate::intrinsics::TrapOp;
use crate::{AndOp, ICmpPredicate, PointerType, UnreachableOp, ZeroOp};

impl Lowering<'_> {
    pub(super) fn malloc(&mut self, bytes: Value) -> Result<Value> {
        self.allocate(self.allocator("malloc", "_mlir_memref_to_llvm_alloc"), &[bytes])
    }

    pub(super) fn aligned_alloc(&mut self, alignment: Value, bytes: Value) -> Result<Value> {
        let name = self.allocator("aligned_alloc", "_mlir_memref_to_llvm_aligned_alloc");
        self.allocate(name, &[alignment, bytes])
    }

    pub(super) fn free(&mut self, pointer: Value) -> Result<()> {
        let pointer = self.cast_pointer(pointer, PointerType::get(self));
        self.call_external(self.allocator("free", "_mlir_memref_to_llvm_free"), None, &[pointer])?;
        Ok(())
    }

    /// Calls the allocator `name`, whose last argument is the size. The program traps if the
    /// allocator fails, since an access at a large offset from null could reach other memory.
    fn allocate(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let pointer_type = PointerType::get(self);
        let pointer = self.call_external(name, Some(pointer_type), arguments)?;
        let pointer = pointer.expect("an allocator has a result");
        let null = self.emit::<ZeroOp>(pointer_type, &[]);
        let is_null = self.icmp(ICmpPredicate::Eq, pointer, null);
        // C allows null as the result for a size of 0.
        let has_size = self.icmp_with(ICmpPredicate::Ne, arguments[arguments.len() - 1], 0);
        let has_failed = self.binary::<AndOp>(is_null, has_size);
        self.trap_if(has_failed)?;
        Ok(pointer)
    }

    /// The branch is in a generated function, so that the current region can stay one block.
    fn trap_if(&mut self, condition: Value) -> Result<()> {
        let ty = condition.ty(self);
        self.call_generated("__regionir_trap_if", ty, None, &[condition], &|l, _, arguments| {
            let failure = l.block_after(l.current_block(), &[]);
            let success = l.block_after(failure, &[]);
            l.cond_br(arguments[0], (failure, &[]), (success, &[]));
            l.b.set_insertion_point_to_end(failure);
            l.b.create::<TrapOp>(l.loc, ());
            l.b.create::<UnreachableOp>(l.loc, ());
            l.b.set_insertion_point_to_end(success);
            l.ret(None);
            Ok(())
        })?;
        Ok(())
    }

    fn allocator(&self, standard: &'static str, generic: &'static str) -> &'static str {
        if self.options().use_generic_functions { generic } else { standard }
    }
}
