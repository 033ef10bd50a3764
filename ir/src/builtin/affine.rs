//! Affine expressions, maps and sets.

use hashbrown::HashSet;

use super::summary::Summary;
use crate::Context;
use crate::context::uniqued_handle;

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
    /// Whether it must be zero, and not just at least zero.
    pub is_equality: bool,
}

impl AffineMap<'_> {
    /// Whether the results are the dimensions, in order.
    pub fn is_identity(self, ctx: &Context) -> bool {
        self.results.iter().map(|expr| expr.kind(ctx)).eq((0..self.dims).map(AffineKind::Dim))
    }
}

impl AffineOperator {
    pub(super) fn apply(self, a: i64, b: i64) -> Option<i64> {
        let is_inexact = || a % b != 0;
        match self {
            Self::Add => a.checked_add(b),
            Self::Mul => a.checked_mul(b),
            Self::FloorDiv => {
                Some(a.checked_div(b)? - i64::from(is_inexact() && (a < 0) != (b < 0)))
            }
            Self::CeilDiv => {
                Some(a.checked_div(b)? + i64::from(is_inexact() && (a < 0) == (b < 0)))
            }
            Self::Mod => (b > 0).then(|| a.rem_euclid(b)),
        }
    }
}

impl Context {
    /// The expression with these contents, after folding its constants, and moving them and what
    /// has only symbols to the right.
    pub fn affine_expr(&self, kind: AffineKind) -> AffineExpr {
        use AffineKind::{Binary, Constant};
        use AffineOperator::{Add, CeilDiv, FloorDiv, Mul};
        let constant = |value| self.affine_expr(Constant(value));
        let has_dims = |expr: AffineExpr| expr.summary(self).has_affine_dims;
        if let Binary(operator, lhs, rhs) = kind {
            match (operator, lhs.kind(self), rhs.kind(self)) {
                (_, Constant(a), Constant(b)) => {
                    if let Some(folded) = operator.apply(a, b) {
                        return constant(folded);
                    }
                }
                (Add | Mul, Constant(_), _) => return self.affine_expr(Binary(operator, rhs, lhs)),
                (Add | Mul, ..) if !has_dims(lhs) && has_dims(rhs) => {
                    return self.affine_expr(Binary(operator, rhs, lhs));
                }
                (Add, _, Constant(0)) | (Mul | FloorDiv | CeilDiv, _, Constant(1)) => return lhs,
                (Mul, _, Constant(0)) => return rhs,
                (Add | Mul, Binary(inner, rest, a), Constant(b)) if inner == operator => {
                    if let Some(folded) = a.as_constant(self).and_then(|a| operator.apply(a, b)) {
                        return self.affine_expr(Binary(operator, rest, constant(folded)));
                    }
                }
                _ => {}
            }
        }
        AffineExpr::at(
            self,
            self.tables(|_, t| {
                t.affine_exprs.intern(
                    kind,
                    |it| it.0 == kind,
                    || (kind, Summary::of_affine(self, kind)),
                )
            }),
        )
    }
}

impl AffineExpr {
    /// The contents.
    pub fn kind(self, ctx: &Context) -> AffineKind {
        ctx.tables(|_, t| t.affine_exprs.get(self.position(ctx)).0)
    }

    /// The value of a constant expression.
    pub fn as_constant(self, ctx: &Context) -> Option<i64> {
        if let AffineKind::Constant(value) = self.kind(ctx) { Some(value) } else { None }
    }

    /// Whether it names only the first `dims` dimensions and the first `symbols` symbols.
    pub(crate) fn is_within(self, ctx: &Context, dims: u32, symbols: u32) -> bool {
        let mut pending = vec![self];
        let mut seen = HashSet::new();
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
