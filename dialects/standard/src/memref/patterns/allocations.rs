//! Patterns on allocations and their scopes.

use regionir::OpBuilder;
use regionir_ir::interfaces::{EffectKind, Function};
use regionir_ir::{Ir, Op, OperationState, Traits, Use};
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::patterns::region_flow::{inline_certain_path, simplify_values};

use super::retype::{replace_with_state, with_constant_sizes};
use crate::memref::access::StoreOp;
use crate::memref::allocation::{AllocOp, AllocaOp, DeallocOp, ReallocOp};
use crate::memref::scope::AllocaScopeOp;

impl Canonicalize for AllocOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let size_count = self.dynamic_sizes(b).len();
        erase_if_never_read(b, **self) || fold_constant_sizes(b, **self, size_count)
    }
}

impl Canonicalize for AllocaOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let size_count = self.dynamic_sizes(b).len();
        erase_if_never_read(b, **self) || fold_constant_sizes(b, **self, size_count)
    }
}

impl Canonicalize for ReallocOp {
    /// If nothing reads the new memory, the op only has to free the old one.
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let Some(users) = stores_and_deallocs(b, **self) else { return false };
        b.erase_ops(users);
        b.set_insertion_point_before(*self);
        b.create::<DeallocOp>(self.loc(b), self.source(b));
        b.erase_op(*self);
        true
    }
}

/// The users of `allocation`, if each only stores into it or frees it.
fn stores_and_deallocs(ir: &Ir, allocation: Op) -> Option<Vec<Op>> {
    let user = |Use { op, index, .. }| {
        let is_stored_into = op.is::<StoreOp>(ir) && index == 1;
        (is_stored_into || op.is::<DeallocOp>(ir)).then_some(op)
    };
    allocation.result_at(ir, 0).uses(ir).map(user).collect()
}

/// Erases an allocation that is only stored into and freed, along with its users.
fn erase_if_never_read(b: &mut OpBuilder<'_>, allocation: Op) -> bool {
    let Some(users) = stores_and_deallocs(b, allocation) else { return false };
    b.erase_ops(users);
    b.erase_op(allocation);
    true
}

/// Moves constant sizes into the type. The first `size_count` operands are the dynamic sizes.
fn fold_constant_sizes(b: &mut OpBuilder<'_>, op: Op, size_count: usize) -> bool {
    if size_count == 0 {
        return false;
    }
    let Some((ty, sizes)) = with_constant_sizes(b, op, op.operands(b).slice(..size_count)) else {
        return false;
    };
    let symbols = op.operands(b).slice(size_count..);
    let mut state = OperationState::like(b, op);
    state.set_operand_segments(b, &[sizes.len(), symbols.len()]);
    state.add_operands(sizes).add_operands(symbols).add_results([ty]);
    replace_with_state(b, op, &state)
}

impl Canonicalize for AllocaScopeOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let is_needless = ends_enclosing_frame(b, *self) || !may_allocate_on_stack(b, *self);
        (is_needless && inline_certain_path(b, *self)) || simplify_values(b, *self)
    }
}

/// Whether the function or scope that directly holds `scope` is left right after it.
fn ends_enclosing_frame(ir: &Ir, scope: AllocaScopeOp) -> bool {
    let is_frame =
        |op: Op| op.has(ir, Traits::STACK_FRAME) || op.interface::<dyn Function>(ir).is_some();
    let is_exit = |op: Op| op.has(ir, Traits::TERMINATOR) && op.successors(ir).len() == 0;
    scope.next_op(ir).is_some_and(is_exit) && scope.parent_op(ir).is_some_and(is_frame)
}

/// Whether an op in `scope` might allocate memory that the scope frees.
fn may_allocate_on_stack(ir: &Ir, scope: AllocaScopeOp) -> bool {
    let mut walk = scope.walk(ir);
    walk.next();
    while let Some(op) = walk.next() {
        if op.has(ir, Traits::STACK_FRAME) {
            walk.skip_regions();
        } else if !op.has(ir, Traits::FRAME_INDEPENDENT) && may_allocate(ir, op) {
            return true;
        }
    }
    false
}

/// A call counts, since inlining it would bring the allocations of the callee into the scope.
fn may_allocate(ir: &Ir, op: Op) -> bool {
    op.own_effects(ir)
        .is_none_or(|effects| effects.iter().any(|effect| effect.kind == EffectKind::Allocate))
}
