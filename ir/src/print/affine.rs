//! Writing affine maps and sets.

use super::state::Printer;
use crate::AffineKind::{Binary, Constant, Dim, Symbol};
use crate::AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::stack::with_stack;
use crate::{AffineExpr, AffineMap, IntegerSet};

impl Printer<'_> {
    /// Writes `(d0, d1)[s0]`.
    fn affine_inputs(&mut self, dims: u32, symbols: u32) -> &mut Self {
        self.text("(");
        self.list(0..dims, |p, dim| {
            p.text("d").number(dim);
        });
        self.text(")");
        if symbols > 0 {
            self.text("[");
            self.list(0..symbols, |p, symbol| {
                p.text("s").number(symbol);
            });
            self.text("]");
        }
        self
    }

    pub(super) fn affine_map(&mut self, map: AffineMap<'_>) -> &mut Self {
        self.text("affine_map<").affine_inputs(map.dims, map.symbols).text(" -> (");
        self.list(map.results, |p, &expr| {
            p.affine_expr(expr);
        });
        self.text(")>")
    }

    pub(super) fn integer_set(&mut self, set: IntegerSet<'_>) -> &mut Self {
        self.text("affine_set<").affine_inputs(set.dims, set.symbols).text(" : (");
        self.list(set.constraints, |p, constraint| {
            let relation = if constraint.is_equality { " == 0" } else { " >= 0" };
            p.affine_expr(constraint.expr).text(relation);
        });
        self.text(")>")
    }

    /// Writes an operand of anything but `+`.
    fn affine_factor(&mut self, expr: AffineExpr) -> &mut Self {
        match expr.kind(self.ctx) {
            Binary(..) => self.text("(").affine_expr(expr).text(")"),
            _ => self.affine_expr(expr),
        }
    }

    fn affine_expr(&mut self, expr: AffineExpr) -> &mut Self {
        with_stack(|| match expr.kind(self.ctx) {
            Dim(dim) => self.text("d").number(dim),
            Symbol(symbol) => self.text("s").number(symbol),
            // Its magnitude is too large for a literal.
            Constant(i64::MIN) => self.text("(").number(i64::MIN + 1).text(" - 1)"),
            Constant(value) => self.number(value),
            Binary(Add, lhs, rhs) => self.affine_expr(lhs).affine_term(rhs),
            Binary(Mul, lhs, rhs) if rhs.as_constant(self.ctx) == Some(-1) => {
                self.text("-").affine_factor(lhs)
            }
            Binary(Mul, lhs, rhs) => self.affine_factor(lhs).text(" * ").affine_factor(rhs),
            Binary(FloorDiv, lhs, rhs) => {
                self.affine_factor(lhs).text(" floordiv ").affine_factor(rhs)
            }
            Binary(CeilDiv, lhs, rhs) => {
                self.affine_factor(lhs).text(" ceildiv ").affine_factor(rhs)
            }
            Binary(Mod, lhs, rhs) => self.affine_factor(lhs).text(" mod ").affine_factor(rhs),
        })
    }

    /// Writes what is added to a sum, as a subtraction if it is negative.
    fn affine_term(&mut self, term: AffineExpr) -> &mut Self {
        let ctx = self.ctx;
        let magnitude_if_negative = |expr: AffineExpr| match expr.as_constant(ctx) {
            Some(value) if value < 0 => value.checked_neg(),
            _ => None,
        };
        if let Some(magnitude) = magnitude_if_negative(term) {
            return self.text(" - ").number(magnitude);
        }
        if let Binary(Mul, lhs, rhs) = term.kind(ctx)
            && let Some(magnitude) = magnitude_if_negative(rhs)
        {
            self.text(" - ");
            if magnitude == 1 {
                return self.affine_addend(lhs);
            }
            return self.affine_factor(lhs).text(" * ").number(magnitude);
        }
        self.text(" + ").affine_addend(term)
    }

    /// Writes the right operand of `+` or `-`.
    fn affine_addend(&mut self, expr: AffineExpr) -> &mut Self {
        // MLIR drops these parentheses after a `+`, but `a + b + c` would read back as another
        // tree.
        match expr.kind(self.ctx) {
            Binary(Add, ..) => self.affine_factor(expr),
            _ => self.affine_expr(expr),
        }
    }
}
