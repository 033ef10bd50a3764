//! Short ways to create the ops of the `llvm` dialect.

use regionir::dialects::memref::MixedIndex;
use regionir::prelude::*;

use super::lowering::Lowering;
use super::types::{scalar, scalar_width, with_scalar};
use crate::intrinsics::{Intrinsic, MemcpyOp};
use crate::*;

/// How an integer is widened.
#[derive(Clone, Copy)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

impl Lowering<'_> {
    pub(super) fn state<O: DeclaredOp>(&self, operands: &[Value]) -> OperationState {
        let mut state = OperationState::new(self.op_name_of::<O>(), self.loc);
        state.add_operands(operands.iter().copied());
        state
    }

    /// Creates an op with one result, of type `ty`.
    pub(super) fn finish(&mut self, mut state: OperationState, ty: Type) -> Value {
        self.b.create_op(state.add_results([ty])).result_at(self, 0)
    }

    /// Creates an op that requires no property.
    pub(super) fn emit<O: DeclaredOp>(&mut self, ty: Type, operands: &[Value]) -> Value {
        self.finish(self.state::<O>(operands), ty)
    }

    pub(super) fn binary<O: DeclaredOp>(&mut self, lhs: Value, rhs: Value) -> Value {
        self.emit::<O>(lhs.ty(self), &[lhs, rhs])
    }

    /// Creates an intrinsic whose result has the type of its first operand.
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let ty = operands[0].ty(self);
        intrinsic.call(&mut self.b, self.loc, ty, operands)
    }

    /// Has the op that defines `value` erased at the end, if nothing uses it.
    pub(super) fn speculative(&self, value: Value) -> Value {
        self.scope.speculative.borrow_mut().extend(value.defining_op(self));
        value
    }

    pub(super) fn constant(&mut self, ty: Type, value: Attr) -> Value {
        let mut state = self.state::<ConstantOp>(&[]);
        state.set_property(self, ConstantOp::VALUE, value);
        let constant = self.finish(state, ty);
        self.speculative(constant)
    }

    /// A constant integer, or a vector of equal ones. `number` wraps.
    pub(super) fn integer(&mut self, ty: Type, number: impl Into<Int>) -> Value {
        let number = number.into().wrap_signed(scalar_width(self, ty));
        let value = if scalar(self, ty) == ty {
            self.int_attr(ty, number)
        } else {
            self.dense_int_attr(ty, [number]).expect("one element is a splat")
        };
        self.constant(ty, value)
    }

    /// A constant float, or a vector of equal ones.
    pub(super) fn float(&mut self, ty: Type, number: f64) -> Value {
        let value = if scalar(self, ty) == ty {
            self.float_attr(ty, number)
        } else {
            self.dense_float_attr(ty, [number]).expect("one element is a splat")
        };
        self.constant(ty, value)
    }

    pub(super) fn with_constant<O: DeclaredOp>(&mut self, lhs: Value, rhs: i64) -> Value {
        let rhs = self.integer(lhs.ty(self), rhs);
        self.binary::<O>(lhs, rhs)
    }

    pub(super) fn icmp(&mut self, predicate: ICmpPredicate, lhs: Value, rhs: Value) -> Value {
        let mut state = self.state::<ICmpOp>(&[lhs, rhs]);
        state.set_property(self, ICmpOp::PREDICATE, predicate);
        self.finish(state, with_scalar(self, lhs.ty(self), self.bool_type()))
    }

    pub(super) fn icmp_with(&mut self, predicate: ICmpPredicate, lhs: Value, rhs: i64) -> Value {
        let rhs = self.integer(lhs.ty(self), rhs);
        self.icmp(predicate, lhs, rhs)
    }

    pub(super) fn fcmp(&mut self, predicate: FCmpPredicate, lhs: Value, rhs: Value) -> Value {
        let mut state = self.state::<FCmpOp>(&[lhs, rhs]);
        state.set_property(self, FCmpOp::PREDICATE, predicate);
        self.finish(state, with_scalar(self, lhs.ty(self), self.bool_type()))
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit::<SelectOp>(if_true.ty(self), &[condition, if_true, if_false])
    }

    /// Extends or truncates an integer to `ty`.
    pub(super) fn resize(&mut self, value: Value, ty: Type, sign: Sign) -> Value {
        if value.ty(self) == ty {
            return value;
        }
        match sign {
            _ if scalar_width(self, ty) < scalar_width(self, value.ty(self)) => {
                self.emit::<TruncOp>(ty, &[value])
            }
            Sign::Signed => self.emit::<SExtOp>(ty, &[value]),
            Sign::Unsigned => self.emit::<ZExtOp>(ty, &[value]),
        }
    }

    /// Extends or rounds a float to `ty`, which is its own type or has another width.
    pub(super) fn resize_float(&mut self, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty {
            value
        } else if scalar_width(self, ty) < scalar_width(self, value.ty(self)) {
            self.emit::<FPTruncOp>(ty, &[value])
        } else {
            self.emit::<FPExtOp>(ty, &[value])
        }
    }

    pub(super) fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty { value } else { self.emit::<BitcastOp>(ty, &[value]) }
    }

    /// The bits of a float, as an integer.
    pub(super) fn bits(&mut self, value: Value) -> Value {
        let ty = value.ty(self);
        self.bitcast(value, with_scalar(self, ty, self.int_type(scalar_width(self, ty))))
    }

    /// Moves a pointer to the address space of `ty`.
    pub(super) fn cast_pointer(&mut self, pointer: Value, ty: Type) -> Value {
        if pointer.ty(self) == ty { pointer } else { self.emit::<AddrSpaceCastOp>(ty, &[pointer]) }
    }

    pub(super) fn poison(&mut self, ty: Type) -> Value {
        let poison = self.emit::<PoisonOp>(ty, &[]);
        self.speculative(poison)
    }

    pub(super) fn extract(&mut self, container: Value, position: &[i64]) -> Value {
        let member = self.b.create::<ExtractValueOp>(self.loc, (container, position.to_vec()));
        self.speculative(member.res(self))
    }

    pub(super) fn insert_at(&mut self, container: Value, position: &[i64], value: Value) -> Value {
        let mut state = self.state::<InsertValueOp>(&[container, value]);
        state.set_property(self, InsertValueOp::POSITION, position.to_vec());
        let updated = self.finish(state, container.ty(self));
        self.speculative(updated)
    }

    /// A struct of type `ty` with these `members`.
    pub(super) fn pack(&mut self, ty: Type, members: &[Value]) -> Value {
        let empty = self.poison(ty);
        let members = members.iter().zip(0..);
        members.fold(empty, |packed, (&member, index)| self.insert_at(packed, &[index], member))
    }

    pub(super) fn load(&mut self, ty: Type, address: Value) -> Value {
        self.emit::<LoadOp>(ty, &[address])
    }

    pub(super) fn store(&mut self, value: Value, address: Value) -> Op {
        self.b.create_op(&self.state::<StoreOp>(&[value, address]))
    }

    pub(super) fn memcpy(&mut self, target: Value, source: Value, bytes: Value) {
        let mut state = self.state::<MemcpyOp>(&[target, source, bytes]);
        state.set_property(self, MemcpyOp::IS_VOLATILE, false);
        self.b.create_op(&state);
    }

    pub(super) fn gep(&mut self, base: Value, element: Type, indices: &[GepIndex]) -> Value {
        self.b.create::<GepOp>(self.loc, (base, element, indices.iter().copied())).res(self)
    }

    /// The address that is `count` elements after `base`.
    pub(super) fn advance(&mut self, base: Value, element: Type, count: MixedIndex) -> Value {
        if count == MixedIndex::Static(0) {
            return base;
        }
        let count = self.index(count);
        self.gep(base, element, &[count.into()])
    }

    pub(super) fn br(&mut self, target: Block, arguments: &[Value]) -> Op {
        *self.b.create::<BrOp>(self.loc, (arguments, target))
    }

    pub(super) fn cond_br(
        &mut self,
        condition: Value,
        (if_true, true_arguments): (Block, &[Value]),
        (if_false, false_arguments): (Block, &[Value]),
    ) -> Op {
        let arguments = (condition, true_arguments, false_arguments, if_true, if_false);
        *self.b.create::<CondBrOp>(self.loc, arguments)
    }

    pub(super) fn ret(&mut self, value: Option<Value>) {
        self.b.create_op(&self.state::<ReturnOp>(value.as_slice()));
    }

    /// The type of a function that is not variadic.
    pub(super) fn signature(&self, result: Option<Type>, parameters: &[Type]) -> Type {
        FunctionType::get(self, result.unwrap_or_else(|| VoidType.to_type(self)), parameters)
    }

    pub(super) fn call(&mut self, function: FuncOp, arguments: &[Value]) -> Option<Value> {
        self.b.create::<CallOp>(self.loc, (function, arguments)).results(self).next()
    }
}

/// # Indices
///
/// A [`MixedIndex`] here is a number, or a value of the type that `index` becomes.
impl Lowering<'_> {
    /// `index` as a value.
    pub fn index(&mut self, index: MixedIndex) -> Value {
        match index {
            MixedIndex::Static(number) => self.integer(self.types().index_type(), number),
            MixedIndex::Dynamic(value) => value,
        }
    }

    /// Lowers an `index` of the op, to a number if it is a constant.
    pub(super) fn lower_index(&mut self, index: MixedIndex) -> Result<MixedIndex> {
        let MixedIndex::Dynamic(value) = index else { return Ok(index) };
        let value = self.value(value)?;
        Ok(self.as_index(value))
    }

    pub(super) fn lower_indices(&mut self, indices: &[MixedIndex]) -> Result<Vec<MixedIndex>> {
        indices.iter().map(|&index| self.lower_index(index)).collect()
    }

    /// A lowered `value` as a number, if it is a constant.
    pub(super) fn as_index(&self, value: Value) -> MixedIndex {
        let constant = value.defined_by::<ConstantOp>(self);
        let number = constant.and_then(|constant| constant.value(self).as_int(self));
        let number = number.and_then(|number| number.wrap_signed(self.types().index_width()).to());
        number.map_or(MixedIndex::Dynamic(value), MixedIndex::Static)
    }

    pub(super) fn add(&mut self, lhs: MixedIndex, rhs: MixedIndex) -> MixedIndex {
        match (lhs, rhs) {
            (MixedIndex::Static(lhs), MixedIndex::Static(rhs)) => lhs.wrapping_add(rhs).into(),
            (MixedIndex::Static(0), other) | (other, MixedIndex::Static(0)) => other,
            _ => self.combine::<AddOp>(lhs, rhs),
        }
    }

    pub(super) fn mul(&mut self, lhs: MixedIndex, rhs: MixedIndex) -> MixedIndex {
        match (lhs, rhs) {
            (MixedIndex::Static(lhs), MixedIndex::Static(rhs)) => lhs.wrapping_mul(rhs).into(),
            (MixedIndex::Static(0), _) | (_, MixedIndex::Static(0)) => MixedIndex::Static(0),
            (MixedIndex::Static(1), other) | (other, MixedIndex::Static(1)) => other,
            _ => self.combine::<MulOp>(lhs, rhs),
        }
    }

    pub(super) fn product(&mut self, factors: &[MixedIndex]) -> MixedIndex {
        factors.iter().fold(MixedIndex::Static(1), |product, &factor| self.mul(product, factor))
    }

    /// The strides of a contiguous array with these `sizes`, whose last dimension has `stride`.
    pub(super) fn row_major(
        &mut self,
        sizes: &[MixedIndex],
        stride: MixedIndex,
    ) -> Vec<MixedIndex> {
        let mut strides = vec![stride; sizes.len()];
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.mul(strides[dim], sizes[dim]);
        }
        strides
    }

    fn combine<O: DeclaredOp>(&mut self, lhs: MixedIndex, rhs: MixedIndex) -> MixedIndex {
        let [lhs, rhs] = [lhs, rhs].map(|operand| self.index(operand));
        let result = self.binary::<O>(lhs, rhs);
        MixedIndex::Dynamic(self.speculative(result))
    }
}
