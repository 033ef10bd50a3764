//! What arithmetic ops fold to. An op whose result is undefined or poison is left alone, unless
//! it has an obvious value.

mod casts;
mod compare;
pub(super) mod float;
mod integer;

use regionir_ir::interfaces::Folded;
use regionir_ir::{Attr, Int, Ir, Op, Traits, Type, Value};

use super::matchers::{binary_operands, input_of, operands_of, other_operand_of as partner_in};
use super::numbers;

/// An op with two operands, as its folds see it. If it is commutative, a lone constant is `rhs`.
struct Binary<'a> {
    ir: &'a Ir,
    op: Op,
    lhs: Value,
    rhs: Value,
    constants: [Option<Attr>; 2],
    /// The number that `rhs` is throughout, if it is known.
    right: Option<Int>,
    /// The width of the operands.
    width: u32,
}

impl<'a> Binary<'a> {
    fn new(ir: &'a Ir, op: Op, constants: &[Option<Attr>]) -> Option<Self> {
        let mut constants: [_; 2] = constants.try_into().ok()?;
        let mut values: [_; 2] = binary_operands(ir, op)?.into();
        if constants[0].is_some() && constants[1].is_none() && op.has(ir, Traits::COMMUTATIVE) {
            constants.reverse();
            values.reverse();
        }
        let [lhs, rhs] = values;
        let right = numbers::uniform(ir, constants[1]);
        Some(Self { ir, op, lhs, rhs, constants, right, width: numbers::width(ir, lhs.ty(ir)) })
    }

    fn ty(&self) -> Type {
        self.op.result_at(self.ir, 0).ty(self.ir)
    }

    /// Whether `rhs` is known to have the bits of `number`.
    fn right_is(&self, number: impl Into<Int>) -> bool {
        self.right.as_ref().is_some_and(|right| *right == number.into().wrap_signed(self.width))
    }

    fn lhs_if(&self, holds: bool) -> Option<Folded> {
        holds.then_some(self.lhs.into())
    }

    fn number_if(&self, holds: bool, number: impl Into<Int>) -> Option<Folded> {
        holds.then(|| numbers::splat(self.ir, self.ty(), number))?.map(Folded::from)
    }

    /// The result of `rule` on two constants.
    fn compute(&self, rule: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
        numbers::map(self.ir, self.ty(), &self.constants, &|row| rule(&row[0], &row[1]))
            .map(Folded::from)
    }

    /// Like [`compute`](Self::compute), with the operands read as unsigned.
    fn compute_unsigned(&self, rule: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
        self.compute(|a, b| {
            rule(&numbers::unsigned(a, self.width)?, &numbers::unsigned(b, self.width)?)
        })
    }

    /// Tries `rule` on the operands in both orders.
    fn either_way<T>(&self, rule: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
        rule(self.lhs, self.rhs).or_else(|| rule(self.rhs, self.lhs))
    }
}

/// Implements `Fold` for ops of two operands and one result: the first rule that applies decides.
macro_rules! binary_folds {
    ($($name:ident |$it:ident| $($rule:expr),+;)*) => {$(
        impl regionir_ir::interfaces::Fold for $name {
            fn fold(&self, ir: &Ir, operands: &[Option<regionir_ir::Attr>]) -> Option<Vec<Folded>> {
                let $it = &Binary::new(ir, **self, operands)?;
                $(if let Some(folded) = $rule {
                    return Some(vec![folded.into()]);
                })+
                None
            }
        }
    )*};
}
use binary_folds;
