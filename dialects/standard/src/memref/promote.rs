//! What `mem2reg` and `sroa` ask of the memref ops.
//!
//! A stack allocation of one element is a variable. One of more elements is an aggregate, whose
//! fields are the elements in row-major order.

use regionir_builder::OpBuilder;
use regionir_ir::{Attr, Ir, Loc, OperationState, Type, TypeKind, Value, Values};
use regionir_transforms::lift::{AddressCast, Allocate, Load, Store};
use regionir_transforms::patterns::matchers;
use regionir_transforms::sroa::{Aggregate, Path, Step};

use super::access::{LoadOp, StoreOp};
use super::allocation::AllocaOp;
use super::casts::CastOp;
use crate::{arith, ub};

impl Allocate for AllocaOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.memref(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        self.memref(ir).ty(ir).element_type(ir).expect("the result is a memref")
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        let state = uninitialized(b, self.loc(b), self.value_type(b));
        b.create_op(&state.expect("the variable is promotable")).result_at(b, 0)
    }

    fn is_promotable(&self, ir: &Ir) -> bool {
        self.memref(ir).ty(ir).element_count(ir) == Some(1)
            && uninitialized(ir, self.loc(ir), self.value_type(ir)).is_some()
    }
}

/// An op that stands for uninitialized memory: zero if `ty` has one, and otherwise poison.
///
/// Compiled code finds arbitrary bits there, which a program may mask out, as when it sets a bit
/// field. Poison would spread to the result instead.
fn uninitialized(ir: &Ir, loc: Loc, ty: Type) -> Option<OperationState> {
    let constant = zero(ir, ty).and_then(|zero| arith::make_constant(ir, loc, zero, ty));
    constant.or_else(|| {
        ir.has_op::<ub::PoisonOp>().then(|| OperationState::of::<ub::PoisonOp>(ir, loc, ty))
    })
}

fn zero(ir: &Ir, ty: Type) -> Option<Attr> {
    match ty.kind(ir) {
        TypeKind::Int { .. } | TypeKind::Index => Some(ir.int_attr(ty, 0)),
        TypeKind::Float(_) => Some(ir.float_attr(ty, 0.0)),
        TypeKind::Vector { .. } => {
            ir.dense_int_attr(ty, [0]).or_else(|_| ir.dense_float_attr(ty, [0.0])).ok()
        }
        _ => None,
    }
}

impl Load for LoadOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.memref(ir)
    }

    fn is_promotable(&self, ir: &Ir) -> bool {
        is_only_element(ir, self.memref(ir), self.indices(ir))
    }
}

impl Store for StoreOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.memref(ir)
    }

    fn stored(&self, ir: &Ir) -> Value {
        self.value(ir)
    }

    fn is_promotable(&self, ir: &Ir) -> bool {
        is_only_element(ir, self.memref(ir), self.indices(ir))
    }
}

impl AddressCast for CastOp {
    fn same_address(&self, ir: &Ir) -> Option<Value> {
        Some(self.source(ir))
    }
}

/// Whether `memref` has one element, and `indices` select it. An index that is not a constant must
/// be zero, or the access is undefined.
fn is_only_element(ir: &Ir, memref: Value, mut indices: Values<'_>) -> bool {
    memref.ty(ir).element_count(ir) == Some(1)
        && indices.all(|index| index.constant(ir).is_none() || constant_index(ir, index) == Some(0))
}

fn constant_index(ir: &Ir, index: Value) -> Option<u64> {
    matchers::integer(ir, index)?.to()
}

impl Aggregate for AllocaOp {
    fn aggregate_type(&self, ir: &Ir) -> Type {
        self.memref(ir).ty(ir)
    }

    fn field_count(&self, ir: &Ir) -> Option<u64> {
        let ty = self.aggregate_type(ir);
        // Under a layout other than the identity, elements might overlap.
        let TypeKind::MemRef { shape: Some([_, ..]), layout: None, .. } = ty.kind(ir) else {
            return None;
        };
        ty.element_count(ir).filter(|&count| i64::try_from(count).is_ok())
    }

    fn allocate_field(&self, b: &mut OpBuilder<'_>, _: u64) -> Value {
        let mut kind = self.aggregate_type(b).kind(b);
        if let TypeKind::MemRef { shape, .. } = &mut kind {
            *shape = Some(&[]);
        }
        let ty = b.ty(kind);
        // The copy keeps the alignment, which an access may rely on.
        let field = b.clone_op(*self).memref(b);
        b.set_type(field, ty);
        field
    }
}

impl Path for LoadOp {
    fn step(&self, ir: &Ir, _: Value, pointee: Type) -> Option<Step> {
        step_to_element(ir, self.memref(ir), pointee, self.indices(ir))
    }

    fn redirect(&self, b: &mut OpBuilder<'_>, _: Value, field: Value) {
        b.set_operands(*self, &[field]);
    }
}

impl Path for StoreOp {
    fn step(&self, ir: &Ir, address: Value, pointee: Type) -> Option<Step> {
        if address != self.memref(ir) {
            return None;
        }
        step_to_element(ir, address, pointee, self.indices(ir))
    }

    fn redirect(&self, b: &mut OpBuilder<'_>, _: Value, field: Value) {
        let value = self.value(b);
        b.set_operands(*self, &[value, field]);
    }
}

/// The step to the element of `memref` at `indices`, if they are constants and in bounds.
fn step_to_element(ir: &Ir, memref: Value, pointee: Type, indices: Values<'_>) -> Option<Step> {
    let shape = pointee.shape(ir)?;
    if memref.ty(ir) != pointee || shape.len() != indices.len() {
        return None;
    }
    let mut field: u64 = 0;
    for (&size, index) in shape.iter().zip(indices) {
        let size = u64::try_from(size?).ok()?;
        let index = constant_index(ir, index).filter(|&index| index < size)?;
        field = field.checked_mul(size)?.checked_add(index)?;
    }
    Some(Step::field(field))
}
