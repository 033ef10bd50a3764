//! The intrinsics that only annotate a variable, and what becomes of them when it leaves memory.

use regionir::prelude::*;
use regionir::transforms::lift::Marker;

use super::fields::Fields;
use crate::debug::{
    DIBasicTypeAttr, DICompositeTypeAttr, DIDerivedTypeAttr, DIExpressionAttr,
    DIExpressionElemAttr, dwarf::DW_OP_LLVM_fragment,
};
use crate::intrinsics::{
    DbgDeclareOp, DbgValueOp, InvariantEndOp, InvariantStartOp, LifetimeEndOp, LifetimeStartOp,
};
use crate::ops::{LandingpadOp, PoisonOp};

/// Implements `Marker` for ops that leave nothing behind.
macro_rules! markers {
    ($($name:ident),*) => {$(
        impl Marker for $name {
            fn variable(&self, ir: &Ir) -> Value {
                self.ptr(ir)
            }
        }
    )*};
}
markers!(LifetimeStartOp, LifetimeEndOp, InvariantStartOp, InvariantEndOp);

/// A source variable that points to a promoted variable has no value that a debugger could show.
impl Marker for DbgValueOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.value(ir)
    }

    fn before_erasure(&self, b: &mut OpBuilder<'_>) {
        let poison = b.create::<PoisonOp>(self.loc(b), self.value(b).ty(b)).res(b);
        let copy = b.clone_op(*self);
        b.set_operand(copy, 0, poison);
    }
}

impl Marker for DbgDeclareOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.addr(ir)
    }

    /// Any other operation computes with the address, which the value cannot stand for.
    fn observes_values(&self, ir: &Ir) -> bool {
        self.location_expr(ir)
            .operations
            .iter()
            .all(|operation| operation.opcode == DW_OP_LLVM_fragment)
    }

    fn observe(&self, b: &mut OpBuilder<'_>, value: Value) {
        // A landing pad must stay first in its block.
        if let Some((_, Some(next))) = b.insertion_point().map(|point| point.resolve(b))
            && next.is::<LandingpadOp>(b)
        {
            b.set_insertion_point_after(next);
        }
        let new = b.create::<DbgValueOp>(self.loc(b), (value, self.var_info(b)));
        let expression = self.location_expr(b);
        b.set_property(new, DbgValueOp::LOCATION_EXPR, expression);
    }

    fn mark_field(&self, b: &mut OpBuilder<'_>, field: u64, address: Value) {
        let Some(expression) = field_expression(b, *self, field) else { return };
        let new = b.create::<Self>(self.loc(b), (address, self.var_info(b)));
        b.set_property(new, Self::LOCATION_EXPR, expression);
    }
}

/// The expression that says which fragment of its source variable a `field` of the allocation of
/// `declare` holds. Returns `None` if the field is not known to hold one.
fn field_expression(ir: &Ir, declare: DbgDeclareOp, field: u64) -> Option<DIExpressionAttr> {
    if Fields::is_padding(field) {
        return None;
    }
    let old = declare.location_expr(ir);
    let (old_start, old_size) = match &old.operations[..] {
        [] => (0, size_in_bits(ir, declare.var_info(ir).get(ir).ty?.attr())?),
        [only] if only.opcode == DW_OP_LLVM_fragment => {
            (*only.arguments.first()?, *only.arguments.get(1)?)
        }
        _ => return None,
    };
    let bytes = Fields::at(ir, declare.addr(ir))?.range(ir, field);
    let start = 8 * bytes.start;
    let size = old_size.min(8 * bytes.end).checked_sub(start).filter(|&size| size > 0)?;
    // LLVM refuses a fragment that is the whole variable.
    if size == old_size {
        return Some(old);
    }
    let arguments = vec![old_start.checked_add(start)?, size];
    Some(DIExpressionAttr {
        operations: vec![DIExpressionElemAttr { opcode: DW_OP_LLVM_fragment, arguments }],
    })
}

/// The size of the source type `ty`, looking through typedefs and qualifiers.
fn size_in_bits(ctx: &Context, mut ty: Attr) -> Option<u64> {
    while let Some(derived) = ty.downcast::<DIDerivedTypeAttr>(ctx) {
        if derived.size_in_bits > 0 {
            return Some(derived.size_in_bits);
        }
        ty = derived.base_type?.attr();
    }
    let basic = || Some(ty.downcast::<DIBasicTypeAttr>(ctx)?.size_in_bits);
    DICompositeTypeAttr::size_in_bits_of(ctx, ty).or_else(basic)
}
