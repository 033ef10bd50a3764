//! Small questions that patterns ask of values. They return an `Option`, to chain with `?`.
//!
//! [`Value::constant`] and [`Value::defined_by`] are two more.

use regionir_ir::{AttrValue, DeclaredOp, Int, Ir, Op, Traits, Use, Value};

/// The value of the constant that defines `value`, if it reads as a `T`.
#[doc(alias = "m_Constant")]
pub fn constant<T: AttrValue>(ir: &Ir, value: Value) -> Option<T> {
    T::from_attr(ir, value.constant(ir)?)
}

/// The value of the constant that defines `value`, if it is an integer of any type. An `index` is
/// [cut to its width](Op::read_integer).
#[doc(alias = "m_ConstantInt")]
pub fn integer(ir: &Ir, value: Value) -> Option<Int> {
    let op = value.defining_op(ir)?;
    op.read_integer(ir, op.constant_value(ir)?)
}

/// The op that defines `value`, if it is named `name`. For a declared op, use
/// [`Value::defined_by`].
#[doc(alias = "m_Op")]
pub fn defined_by_name(ir: &Ir, value: Value, name: &str) -> Option<Op> {
    value.defining_op(ir).filter(|op| op.name(ir) == name)
}

/// The use of `value`, if it has just one.
pub fn only_use(ir: &Ir, value: Value) -> Option<Use> {
    if value.has_one_use(ir) { value.uses(ir).next() } else { None }
}

/// The user of `value`, if it has just one use and that is by an `O`.
pub fn only_user<O: DeclaredOp>(ir: &Ir, value: Value) -> Option<O> {
    only_use(ir, value)?.op.cast(ir)
}

/// Tries `matcher` on the two operands of `op`: in order, and then swapped if `op` is commutative.
pub fn either_order<T>(
    ir: &Ir,
    op: impl Into<Op>,
    mut matcher: impl FnMut(Value, Value) -> Option<T>,
) -> Option<T> {
    let op = op.into();
    if op.operands(ir).len() != 2 {
        return None;
    }
    let left = op.operand_at(ir, 0);
    let right = op.operand_at(ir, 1);
    match matcher(left, right) {
        None if op.has(ir, Traits::COMMUTATIVE) => matcher(right, left),
        matched => matched,
    }
}
