//! Proving that an op cannot fail, so that it can be speculated.
//!
//! An op may fail unless its row of the table names a rule, and that rule holds.

use regionir::Dim;
use regionir::prelude::*;

use super::{effects, facts, static_shapes};
use crate::tf_type;

/// TensorFlow's kernels broadcast tensors of at most this rank.
const MAX_BROADCAST_RANK: usize = 5;

pub(super) fn answer(_: &Ir, op: Op) -> Option<Box<dyn Speculation>> {
    Some(Box::new(Proof(op)))
}

/// An op whose [`Speculation`] is decided by the rule in its row.
struct Proof(Op);

impl Speculation for Proof {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        if effects::is_stateless_call(ir, self.0) {
            return !effects::call_may_fail(ir, self.0, is_safe);
        }
        is_safe(ir, self.0)
    }
}

/// Whether the rule in the row of `op` holds.
pub(super) fn is_safe(ir: &Ir, op: Op) -> bool {
    is_safe_as(ir, op, op.name(ir))
}

/// Whether the rule of the op `name` holds for `op`, which takes the same operands.
pub(crate) fn is_safe_as(ir: &Ir, op: Op, name: &str) -> bool {
    let Some(rule) = facts::row(name).and_then(|row| row.safety_rule) else {
        return false;
    };
    if op.regions(ir).len() > 0 || effects::runs_functions(ir, op) {
        return false;
    }
    if rule == "always" {
        let only_measures = matches!(name, "tf.Rank" | "tf.Shape" | "tf.ShapeN" | "tf.Size");
        let mut pairs = op.operand_types(ir).zip(op.result_types(ir));
        return only_measures || pairs.all(|(operand, result)| implies(ir, operand, result));
    }
    let mut types = op.operand_types(ir).chain(op.result_types(ir));
    if !types.all(|ty| holds_numbers(ir, ty)) {
        return false;
    }
    match rule {
        "elementwise" => always_broadcasts(ir, op),
        // Dividing the least integer by -1 overflows.
        "division" => {
            always_broadcasts(ir, op)
                && is_right_operand(ir, op, |divisor| !matches!(divisor, -1 | 0))
        }
        "power" => always_broadcasts(ir, op) && is_right_operand(ir, op, |exponent| exponent >= 0),
        "same_shapes" => static_shapes::are_equal(ir, op),
        "reduction" => static_shapes::can_reduce(ir, op, name),
        "shapes" => static_shapes::pass_checks(ir, op, name),
        _ => false,
    }
}

/// Whether `ty` is a tensor of plain numbers. Strings, variants and quantized values give kernels
/// more ways to fail.
fn holds_numbers(ir: &Ir, ty: Type) -> bool {
    let element = tf_type::element(ir, ty);
    let is_number = matches!(element.kind(ir), TypeKind::Int { .. } | TypeKind::Complex(_));
    AnyTensor::accepts(ir, ty) && (is_number || AnyFloat::accepts(ir, element))
}

/// Whether each tensor of the type `known` has the shape of `claimed`. A more precise result type
/// might be right only at the op's present position, and the op's users rely on it.
fn implies(ir: &Ir, known: Type, claimed: Type) -> bool {
    shape_implies(known.shape(ir), claimed.shape(ir))
}

fn shape_implies(known: Option<&[Dim]>, claimed: Option<&[Dim]>) -> bool {
    let Some(claimed) = claimed else { return true };
    known.is_some_and(|known| {
        known.len() == claimed.len()
            && known.iter().zip(claimed).all(|(size, claim)| claim.is_none() || size == claim)
    })
}

/// Whether the operands of `op` broadcast to the shape of its result, whatever their dynamic sizes.
fn always_broadcasts(ir: &Ir, op: Op) -> bool {
    let is_scalar = |value: &Value| value.ty(ir).shape(ir) == Some(&[]);
    let tensors: HandleSet<Value> = op.operands(ir).filter(|value| !is_scalar(value)).collect();
    if tensors.len() == 1 {
        return op.result_types(ir).all(|result| implies(ir, tensors[0].ty(ir), result));
    }
    let mut whole = Vec::new();
    for tensor in tensors.iter() {
        let shape = tensor.ty(ir).shape(ir).filter(|shape| shape.len() <= MAX_BROADCAST_RANK);
        let Some(wider) = shape.and_then(|shape| static_shapes::broadcast(&whole, shape)) else {
            return false;
        };
        whole = wider;
    }
    op.result_types(ir).all(|result| shape_implies(Some(&whole), result.shape(ir)))
}

/// Whether the second operand of `op` holds no integers, or is a constant whose elements all pass
/// `accept`.
fn is_right_operand(ir: &Ir, op: Op, accept: impl Fn(i64) -> bool) -> bool {
    op.operands(ir).get(1).is_some_and(|operand| {
        tf_type::element(ir, operand.ty(ir)).int_width(ir).is_none()
            || static_shapes::all_integers(ir, operand, accept)
    })
}
