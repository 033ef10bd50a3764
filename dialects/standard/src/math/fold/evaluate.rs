//! Applying a rule on numbers to the constant operands of an op.

use regionir_ir::interfaces::Folded;
use regionir_ir::{Attr, Float, Int, Ir, Op};
use smallvec::SmallVec;

use crate::arith::{numbers, softfloat};

/// Implements `Fold` for each op from an expression, which names the `Ir`, the op and its operands
/// as the header does, and gives what the one result folds to.
macro_rules! folds {
    (|$ir:ident, $op:ident, $operands:ident| $($name:ident => $folded:expr,)*) => {$(
        impl Fold for $name {
            fn fold(&self, $ir: &Ir, $operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
                let $op = **self;
                Some(vec![$folded?])
            }
        }
    )*};
}
pub(super) use folds;

/// Applies `rule` element by element, to integers as signed values and to floats as bits.
pub(super) fn on_numbers(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    rule: &dyn Fn(&[Int]) -> Option<Int>,
) -> Option<Folded> {
    // Tensors of compatible shapes can have different numbers of elements.
    let input_type = op.operand_at(ir, 0).ty(ir);
    if op.operand_types(ir).any(|ty| ty != input_type) {
        return None;
    }
    numbers::map(ir, op, op.result_at(ir, 0).ty(ir), operands, rule).map(Folded::from)
}

/// Applies `rule` element by element to floats. It gives the bits of the result.
pub(super) fn on_floats_to_bits(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    rule: &dyn Fn(&[Float]) -> Option<Int>,
) -> Option<Folded> {
    let ty = op.operand_at(ir, 0).ty(ir);
    on_numbers(ir, op, operands, &|inputs| {
        let floats = inputs.iter().map(|bits| softfloat::decode(ir, ty, bits));
        rule(&floats.collect::<Option<SmallVec<[Float; 3]>>>()?)
    })
}

/// Applies `rule` element by element to floats.
pub(super) fn on_floats(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    rule: &dyn Fn(&[Float]) -> Option<Float>,
) -> Option<Folded> {
    on_floats_to_bits(ir, op, operands, &|inputs| Some(rule(inputs)?.to_bits().into()))
}
