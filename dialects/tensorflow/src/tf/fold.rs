//! The folds of undeclared ops that run no kernel: they look only at types, and at constants that
//! are neutral. Each is exact, for signed zeros and NaNs too.

use regionir::prelude::*;

use super::{effects, facts};
use crate::tf_type;

pub(super) fn answer(ir: &Ir, op: Op) -> Option<Box<dyn Fold>> {
    let is_simple =
        op.results(ir).len() == 1 && !op.operands(ir).is_empty() && op.regions(ir).len() == 0;
    is_simple.then(|| Box::new(Folds(op)) as _)
}

struct Folds(Op);

impl Fold for Folds {
    fn fold(&self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = self.0;
        let ty = self.0.result_at(ir, 0).ty(ir);
        let folded: Folded = match same_value(ir, op, constants) {
            Some(value) => (value.ty(ir) == ty).then_some(value)?.into(),
            None => from_shape(ir, op)?.into(),
        };
        // What a reference holds, and even its shape, depends on when it is read.
        (!effects::takes_reference(ir, op)).then(|| vec![folded])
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
    let beside = |index: usize, number| {
        let fits = operands.len() == 2
            && is_all(index, number)
            && never_widens(ir, operands.get(index)?.ty(ir), ty);
        operands.get(1 - index).filter(|_| fits)
    };
    let is_same = match op.name(ir).strip_prefix("tf.")? {
        // Adding a positive zero turns a negative zero into a positive one.
        "AddV2" => return beside(1, -0.0).or_else(|| beside(0, -0.0)),
        "Mul" | "LogicalAnd" => return beside(1, 1.0).or_else(|| beside(0, 1.0)),
        "Sub" => return beside(1, 0.0),
        "Div" | "RealDiv" | "Pow" => return beside(1, 1.0),
        "AddN" => {
            let mut terms = (0..operands.len()).filter(|&index| !is_all(index, -0.0));
            let term = terms.next();
            let is_alone = terms.next().is_none();
            let is_known = operands.len() == 1 || is_static(ir, ty);
            return operands.get(term.unwrap_or(0)).filter(|_| is_alone && is_known);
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
                && wanted.iter().zip(found).all(|(a, b)| a.is_none() || a == b)
        }
        _ => {
            let inner = first.defining_op(ir).filter(|it| it.op_name(ir) == op.op_name(ir))?;
            return facts::of(op.name(ir)).find_map(|fact| match fact {
                // The sign of a complex number is a quotient, which is rounded each time.
                "idempotent" => Some(first).filter(|_| !is_complex(ir, ty)),
                "involution" => inner.operands(ir).get(0),
                _ => None,
            });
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

/// Whether every element of `constant` is `number`, a zero or one. Only floats have two zeros.
fn is_splat(ir: &Ir, constant: Option<Attr>, number: f64) -> bool {
    let Some(elements) = constant.and_then(|it| it.as_elements(ir)).filter(|it| it.is_splat())
    else {
        return false;
    };
    let width = elements.element_type().int_width(ir);
    let int = elements.ints().and_then(|mut all| Some(all.next()?.wrap_unsigned(width?)));
    let float = elements.floats().and_then(|mut all| all.next());
    int == Some((number as u8).into())
        || AnyFloat::accepts(ir, elements.element_type())
            && float.is_some_and(|it| it.to_f64().to_bits() == number.to_bits())
}

fn permutation(ir: &Ir, constant: Attr) -> Option<Vec<usize>> {
    let elements = constant.as_elements(ir).filter(|it| it.len() < 2 || !it.is_splat())?;
    elements.ints()?.map(|it| it.to()).collect()
}

/// What transposing `input` by `order` gives, if it changes nothing or undoes a transpose.
fn untransposed(ir: &Ir, input: Value, order: Attr) -> Option<Value> {
    let outer = permutation(ir, order)?;
    if outer.iter().copied().eq(0..outer.len()) {
        return Some(input);
    }
    let source = input.defining_op(ir).filter(|it| it.name(ir) == "tf.Transpose")?.operands(ir);
    let inner = permutation(ir, source.get(1)?.constant(ir)?)?;
    let cancels = outer.iter().map(|&at| inner.get(at).copied()).eq((0..inner.len()).map(Some));
    source.get(0).filter(|_| cancels)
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
    let fits = match ty.element_type(ir)?.int_width(ir)? {
        32 => numbers.iter().all(|&it| i32::try_from(it).is_ok()),
        width => width == 64,
    };
    let is_whole = AnyTensor::accepts(ir, ty) && ty.element_count(ir) == Some(numbers.len() as u64);
    (fits && is_whole).then(|| ir.dense_int_attr(ty, numbers).ok())?
}
