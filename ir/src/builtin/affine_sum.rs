//! Affine expressions as sums of terms, in which dimensions can be seen to cancel.

use crate::AffineKind::{Binary, Constant};
use crate::AffineOperator::{self, Add, Mod, Mul};
use crate::stack::with_stack;
use crate::{AffineExpr, Context, HandleMap};

/// A constant, plus a multiple of each of some expressions.
#[derive(Default)]
struct Sum {
    /// Each expression, with its coefficient.
    terms: HandleMap<AffineExpr, i64>,
    constant: i64,
}

impl AffineExpr {
    /// An equal expression that names no dimension, if they all cancel, as in `d0 + s0 - d0`.
    pub(crate) fn without_dims(self, ctx: &Context) -> Option<Self> {
        let simplified = Sum::of(ctx, self)?.to_expr(ctx);
        if simplified.summary(ctx).has_affine_dims { None } else { Some(simplified) }
    }
}

impl Sum {
    /// The terms of `expr`, unless a coefficient overflows.
    fn of(ctx: &Context, expr: AffineExpr) -> Option<Self> {
        let mut sum = Self::default();
        let mut pending = vec![(expr, 1i64)];
        while let Some((expr, scale)) = pending.pop() {
            sum = match expr.kind(ctx) {
                Constant(value) => sum.plus_constant(value.checked_mul(scale)?)?,
                Binary(Add, lhs, rhs) => {
                    pending.extend([(rhs, scale), (lhs, scale)]);
                    continue;
                }
                Binary(operator, lhs, rhs) => {
                    let terms = with_stack(|| Self::of_binary(ctx, operator, lhs, rhs))?;
                    sum.plus(&terms, scale)?
                }
                _ => sum.plus_term(expr, scale)?,
            };
        }
        Some(sum)
    }

    /// The terms of a product, quotient or remainder.
    fn of_binary(
        ctx: &Context,
        operator: AffineOperator,
        lhs: AffineExpr,
        rhs: AffineExpr,
    ) -> Option<Self> {
        let left = Self::of(ctx, lhs)?;
        let right = Self::of(ctx, rhs)?.to_expr(ctx);
        match right.as_constant(ctx) {
            Some(factor) if operator == Mul => return Self::default().plus(&left, factor),
            // If the divisor divides every coefficient, the terms leave no remainder.
            Some(divisor @ 1..) if left.terms.iter().all(|(_, scale)| scale % divisor == 0) => {
                let mut result =
                    Self::default().plus_constant(operator.apply(left.constant, divisor)?)?;
                if operator != Mod {
                    for (term, scale) in left.terms.iter() {
                        result.terms.insert(term, scale / divisor);
                    }
                }
                return Some(result);
            }
            _ => {}
        }

        // Otherwise the whole expression is one term.
        let whole = ctx.affine_expr(Binary(operator, left.to_expr(ctx), right));
        match whole.as_constant(ctx) {
            Some(value) => Self::default().plus_constant(value),
            None => Self::default().plus_term(whole, 1),
        }
    }

    fn plus_constant(mut self, value: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(value)?;
        Some(self)
    }

    fn plus_term(mut self, term: AffineExpr, scale: i64) -> Option<Self> {
        let total = self.terms.get(term).copied().unwrap_or(0).checked_add(scale)?;
        self.terms.insert(term, total);
        Some(self)
    }

    /// This sum plus `factor` times `other`. Like `plus_constant` and `plus_term`, it returns
    /// `None` on overflow.
    fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        for (term, scale) in other.terms.iter() {
            self = self.plus_term(term, scale.checked_mul(factor)?)?;
        }
        self.plus_constant(other.constant.checked_mul(factor)?)
    }

    fn to_expr(&self, ctx: &Context) -> AffineExpr {
        let constant = |value| ctx.affine_expr(Constant(value));
        let mut expr = constant(0);
        for (term, &scale) in self.terms.iter() {
            let multiple = ctx.affine_expr(Binary(Mul, term, constant(scale)));
            expr = ctx.affine_expr(Binary(Add, expr, multiple));
        }
        ctx.affine_expr(Binary(Add, expr, constant(self.constant)))
    }
}
