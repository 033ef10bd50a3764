//! The folds of undeclared ops that run no kernel: they look only at types, and at constants that
//! are neutral. Each is exact, for signed zeros and NaNs too.

use regionir::prelude::*;

use super::{effects, facts};
use crate::tf_type;

pub(super) fn answer(ir: &Ir, op: Op) -> Option<Box<dyn Fold>> {
    let is_simple =
        op.results(ir).len() == 1 && !op.operands(ir).is_empty() && op.regions(ir).len() == 0;
    if is_simple { Some(Box::new(Folds(op))) } else { None }
}

/// An undeclared op with operands, one result and no regions.
struct Folds(Op);

impl Fold for Folds {
    fn fold(&self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = self.0;
        let folded: Folded = match same_value(ir, op, constants) {
            Some(value) if value.ty(ir) == op.result_at(ir, 0).ty(ir) => value.into(),
            Some(_) => return None,
            None => from_shape(ir, op)?.into(),
        };
        // Do not fold: the value behind a reference, and even its shape, depends on when it is
        // read.
        if effects::takes_reference(ir, op) {
            return None;
        }
        Some(vec![folded])
    }
}

/// The value that the result of `op` equals, provided that the two have one type.
fn same_value(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Value> {
    let operands = op.operands(ir);
    let ty = op.result_at(ir, 0).ty(ir);
    let first = operands.get(0)?;
    let second = constants.get(1).copied().flatten();
    let is_all =
        |index: usize, number: f64| is_splat(ir, constants.get(index).copied().flatten(), number);
    // Returns the other operand of a binary op, if the operand at `index` is the `neutral` element.
    let other_operand = |index: usize, neutral: f64| {
        if operands.len() != 2 || !is_all(index, neutral) {
            return None;
        }
        let keeps_shape = never_widens(ir, op.operand_at(ir, index).ty(ir), ty);
        keeps_shape.then(|| op.operand_at(ir, 1 - index))
    };
    let is_same = match op.name(ir).strip_prefix("tf.")? {
        // Only -0.0 is neutral, since adding 0.0 turns -0.0 into 0.0.
        "AddV2" => return other_operand(1, -0.0).or_else(|| other_operand(0, -0.0)),
        "Mul" | "LogicalAnd" => return other_operand(1, 1.0).or_else(|| other_operand(0, 1.0)),
        "Sub" => return other_operand(1, 0.0),
        "Div" | "RealDiv" | "Pow" => return other_operand(1, 1.0),
        "AddN" => {
            let mut terms = (0..operands.len()).filter(|&index| !is_all(index, -0.0));
            let term = terms.next().unwrap_or(0);
            let has_other_terms = terms.next().is_some();
            let is_shape_known = operands.len() == 1 || is_static(ir, ty);
            return if is_shape_known && !has_other_terms { operands.get(term) } else { None };
        }
        "Transpose" => return untransposed(ir, first, second?),
        "Cast" => true,
        "BroadcastTo" | "Reshape" => is_static(ir, ty),
        "Tile" => is_all(1, 1.0),
        "LeakyRelu" => op.attr(ir, "alpha")?.as_float(ir)?.to_f64() == 1.0,
        "Sum" => operands.get(1)?.ty(ir).element_count(ir) == Some(0),
        "EnsureShape" => {
            let wanted = op.attr(ir, "shape")?.downcast::<tf_type::ShapeAttr>(ir)?.shape?;
            let found = first.ty(ir).shape(ir)?;
            wanted.len() == found.len()
                && wanted
                    .iter()
                    .zip(found)
                    .all(|(wanted, found)| wanted.is_none() || wanted == found)
        }
        _ => {
            let inner =
                first.defining_op(ir).filter(|inner| inner.op_name(ir) == op.op_name(ir))?;
            let row = facts::row(op.name(ir))?;
            if row.is_involution {
                return inner.operands(ir).get(0);
            }
            // Complex `Sign` is not idempotent, since it divides and rounds each time.
            row.is_idempotent && !is_complex(ir, ty)
        }
    };
    is_same.then_some(first)
}

fn is_complex(ir: &Ir, ty: Type) -> bool {
    matches!(tf_type::element(ir, ty).kind(ir), TypeKind::Complex(_))
}

fn is_static(ir: &Ir, ty: Type) -> bool {
    ty.element_count(ir).is_some()
}

/// Whether broadcasting against an `operand` is sure to leave the shape of `result` as it is.
fn never_widens(ir: &Ir, operand: Type, result: Type) -> bool {
    operand.shape(ir) == Some(&[])
        || is_static(ir, operand)
            && is_static(ir, result)
            && tf_type::do_shapes_broadcast(ir, operand, result)
}

/// Whether every element of `constant` is `number`, which is a zero or one. The sign of a zero
/// matters only for floats.
fn is_splat(ir: &Ir, constant: Option<Attr>, number: f64) -> bool {
    let Some(elements) = constant.and_then(|constant| constant.as_elements(ir)) else {
        return false;
    };
    if !elements.is_splat() {
        return false;
    }
    if AnyFloat::accepts(ir, elements.element_type()) {
        let first = elements.floats().and_then(|mut floats| floats.next());
        return first.is_some_and(|float| float.to_f64().to_bits() == number.to_bits());
    }
    let Some(width) = elements.element_type().int_width(ir) else { return false };
    let first = elements.ints().and_then(|mut ints| ints.next());
    first.is_some_and(|int| int.wrap_unsigned(width) == (number as u8).into())
}

/// The axes that the `constant` operand of a transpose lists.
fn permutation(ir: &Ir, constant: Attr) -> Option<Vec<usize>> {
    let elements = constant.as_elements(ir)?;
    // Reject a splat without listing it: it repeats an axis, and might be huge.
    if elements.is_splat() && elements.len() > 1 {
        return None;
    }
    elements.ints()?.map(|axis| axis.to()).collect()
}

/// The result of transposing `input` by `order`, if that is the identity or undoes an earlier
/// transpose.
fn untransposed(ir: &Ir, input: Value, order: Attr) -> Option<Value> {
    let outer = permutation(ir, order)?;
    if outer.iter().copied().eq(0..outer.len()) {
        return Some(input);
    }
    let transpose = input.defining_op(ir).filter(|source| source.name(ir) == "tf.Transpose")?;
    let inner = permutation(ir, transpose.operands(ir).get(1)?.constant(ir)?)?;
    let composed = outer.iter().map(|&axis| inner.get(axis).copied());
    let is_identity = composed.eq((0..inner.len()).map(Some));
    is_identity.then(|| transpose.operand_at(ir, 0))
}

/// The constant that `op` gives, if the type of its operand decides that.
fn from_shape(ir: &Ir, op: Op) -> Option<Attr> {
    let input = op.operand_at(ir, 0).ty(ir);
    let ty = op.result_at(ir, 0).ty(ir);
    let sizes = |ty: Type| ty.shape(ir)?.iter().copied().collect::<Option<Vec<i64>>>();
    let numbers = match op.name(ir).strip_prefix("tf.")? {
        "Shape" => sizes(input)?,
        "VariableShape" => sizes(*tf_type::subtypes(ir, input).first()?)?,
        "Rank" => vec![input.shape(ir)?.len() as i64],
        "Size" => vec![input.element_count(ir)?.try_into().ok()?],
        _ => return None,
    };
    let is_in_range = match ty.element_type(ir)?.int_width(ir)? {
        32 => numbers.iter().all(|&number| i32::try_from(number).is_ok()),
        width => width == 64,
    };
    let has_right_shape =
        AnyTensor::accepts(ir, ty) && ty.element_count(ir) == Some(numbers.len() as u64);
    if !is_in_range || !has_right_shape {
        return None;
    }
    ir.dense_int_attr(ty, numbers).ok()
}
