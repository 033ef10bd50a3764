//! Affine expressions, maps and sets.

use super::summary::{Summarized, Summary};
use crate::collections::post_order::post_order;
use crate::context::uniqued_handle;
use crate::{Context, HandleSet};

uniqued_handle! {
    /// An affine expression over dimensions and symbols. [`Context::affine_expr`] makes one.
    pub struct AffineExpr, common = 0
}

/// An operator in an affine expression. `a - b` is `a + b * -1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AffineOperator {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
    /// `mod`
    Mod,
}

/// The contents of an [`AffineExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AffineKind {
    /// `d0`
    Dim(u32),
    /// `s0`
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// An operator, with its left and right operands.
    Binary(AffineOperator, AffineExpr, AffineExpr),
}

/// `(d0, d1)[s0] -> (d0 + s0, d1)`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap<'a> {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// The results.
    pub results: &'a [AffineExpr],
}

/// `(d0)[s0] : (d0 >= 0, d0 - s0 == 0)`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet<'a> {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// What every point of the set satisfies.
    pub constraints: &'a [AffineConstraint],
}

/// `expr >= 0` or `expr == 0`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineConstraint {
    /// What is compared with zero.
    pub expr: AffineExpr,
    /// Whether `expr` must be zero, and not just at least zero.
    pub is_equality: bool,
}

impl AffineMap<'_> {
    /// Whether the results are the dimensions, in order.
    pub fn is_identity(self, ctx: &Context) -> bool {
        self.results.iter().map(|expr| expr.kind(ctx)).eq((0..self.dims).map(AffineKind::Dim))
    }
}

impl AffineOperator {
    /// The result for two constants, unless it overflows or is undefined.
    pub(super) fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::FloorDiv => {
                let truncated = lhs.checked_div(rhs)?;
                let was_rounded_up = lhs % rhs != 0 && (lhs < 0) != (rhs < 0);
                Some(truncated - i64::from(was_rounded_up))
            }
            Self::CeilDiv => {
                let truncated = lhs.checked_div(rhs)?;
                let was_rounded_down = lhs % rhs != 0 && (lhs < 0) == (rhs < 0);
                Some(truncated + i64::from(was_rounded_down))
            }
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
        }
    }
}

impl Context {
    /// The expression with these contents, simplified: constants are folded, and operands without
    /// dimensions move to the right.
    pub fn affine_expr(&self, kind: AffineKind) -> AffineExpr {
        if let AffineKind::Binary(operator, lhs, rhs) = kind
            && let Some(simpler) = self.simplify_affine(operator, lhs, rhs)
        {
            return simpler;
        }
        let position = self.tables(|_, tables| {
            let make = || Summarized { kind, summary: Summary::of_affine(self, kind) };
            tables.affine_exprs.intern(kind, |known| known.kind == kind, make)
        });
        AffineExpr::at(self, position)
    }

    /// The canonical form of a binary expression, unless it is in that form already.
    fn simplify_affine(
        &self,
        operator: AffineOperator,
        lhs: AffineExpr,
        rhs: AffineExpr,
    ) -> Option<AffineExpr> {
        use AffineKind::{Binary, Constant};
        use AffineOperator::{Add, CeilDiv, FloorDiv, Mul};

        let constant = |value| self.affine_expr(Constant(value));
        let swapped = || self.affine_expr(Binary(operator, rhs, lhs));
        let has_dims = |expr: AffineExpr| expr.summary(self).has_affine_dims;
        match (operator, lhs.kind(self), rhs.kind(self)) {
            (_, Constant(left), Constant(right)) => operator.apply(left, right).map(constant),
            (Add | Mul, Constant(_), _) => Some(swapped()),
            (Add | Mul, ..) if !has_dims(lhs) && has_dims(rhs) => Some(swapped()),
            (Add, _, Constant(0)) | (Mul | FloorDiv | CeilDiv, _, Constant(1)) => Some(lhs),
            (Mul, _, Constant(0)) => Some(rhs),
            // `(rest + 1) + 2` is `rest + 3`.
            (Add | Mul, Binary(inner, rest, first), Constant(second)) if inner == operator => {
                let folded = operator.apply(first.as_constant(self)?, second)?;
                Some(self.affine_expr(Binary(operator, rest, constant(folded))))
            }
            _ => None,
        }
    }
}

impl AffineExpr {
    /// The contents.
    pub fn kind(self, ctx: &Context) -> AffineKind {
        ctx.tables(|_, tables| tables.affine_exprs.get(self.position(ctx)).kind)
    }

    /// The value of a constant expression.
    pub fn as_constant(self, ctx: &Context) -> Option<i64> {
        if let AffineKind::Constant(value) = self.kind(ctx) { Some(value) } else { None }
    }

    /// This expression and its operands at any depth, each once and after its own operands. An
    /// operand that `is_done` accepts is left out.
    pub(crate) fn bottom_up(self, ctx: &Context, is_done: impl Fn(Self) -> bool) -> Vec<Self> {
        post_order(self, &mut |expr, operands| {
            if let AffineKind::Binary(_, lhs, rhs) = expr.kind(ctx) {
                operands.extend([lhs, rhs].into_iter().filter(|&operand| !is_done(operand)));
            }
        })
    }

    /// Whether this expression names only the first `dims` dimensions and the first `symbols`
    /// symbols.
    pub(crate) fn is_within(self, ctx: &Context, dims: u32, symbols: u32) -> bool {
        let mut pending = vec![self];
        let mut seen = HandleSet::new();
        while let Some(expr) = pending.pop() {
            match expr.kind(ctx) {
                AffineKind::Dim(dim) if dim >= dims => return false,
                AffineKind::Symbol(symbol) if symbol >= symbols => return false,
                AffineKind::Binary(_, lhs, rhs) if seen.insert(expr) => pending.extend([lhs, rhs]),
                _ => {}
            }
        }
        true
    }
}
