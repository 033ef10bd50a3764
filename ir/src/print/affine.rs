//! Writing affine maps and sets.

use super::Printer;
use crate::AffineKind::{Binary, Constant, Dim, Symbol};
use crate::AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::parse::with_stack;
use crate::{AffineExpr, AffineMap, IntegerSet};

impl Printer<'_> {
    fn affine_names(&mut self, dims: u32, symbols: u32) -> &mut Self {
        self.text("(").list(0..dims, |p, dim| _ = p.text("d").number(dim)).text(")");
        if symbols > 0 {
            self.text("[").list(0..symbols, |p, symbol| _ = p.text("s").number(symbol)).text("]");
        }
        self
    }

    pub(super) fn affine_map(&mut self, map: AffineMap<'_>) -> &mut Self {
        self.text("affine_map<").affine_names(map.dims, map.symbols).text(" -> (");
        self.list(map.results, |p, &expr| _ = p.affine_expr(expr)).text(")>")
    }

    pub(super) fn integer_set(&mut self, set: IntegerSet<'_>) -> &mut Self {
        self.text("affine_set<").affine_names(set.dims, set.symbols).text(" : (");
        self.list(set.constraints, |p, it| {
            _ = p.affine_expr(it.expr).text(if it.is_equality { " == 0" } else { " >= 0" })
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
            // Its magnitude is no literal.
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
        let negated =
            |expr: AffineExpr| expr.as_constant(ctx).filter(|&value| value < 0)?.checked_neg();
        let (sign, term) = match (term.kind(ctx), negated(term)) {
            (_, Some(value)) => return self.text(" - ").number(value),
            (Binary(Mul, lhs, rhs), _) => match negated(rhs) {
                Some(1) => (" - ", lhs),
                Some(factor) => {
                    return self.text(" - ").affine_factor(lhs).text(" * ").number(factor);
                }
                None => (" + ", term),
            },
            _ => (" + ", term),
        };
        // MLIR drops these parentheses after a `+`, but `a + b + c` would read back as another tree.
        if matches!(term.kind(ctx), Binary(Add, ..)) {
            return self.text(sign).affine_factor(term);
        }
        self.text(sign).affine_expr(term)
    }
}
