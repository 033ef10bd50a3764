//! Reading affine maps and sets.

use hashbrown::HashMap;

use super::Parser;
use crate::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::{
    AffineConstraint, AffineExpr, AffineKind, AffineMap, Attr, AttrKind, IntegerSet, Result,
};

type Names<'a> = HashMap<&'a str, AffineExpr>;

impl<'a> Parser<'a> {
    /// Reads `<(dims)[symbols]`, and returns the names and how many there are of each kind.
    fn affine_names(&mut self) -> Result<(Names<'a>, u32, u32)> {
        self.expect("<")?;
        let mut names = Names::new();
        let mut declare = |p: &mut Self, open, close, kind: fn(u32) -> AffineKind| -> Result<u32> {
            let mut count = 0;
            p.list(open, close, |p| {
                let start = p.pos;
                let name = p.keyword()?;
                count += 1;
                match names.insert(name, p.ctx.affine_expr(kind(count - 1))) {
                    Some(_) => {
                        Err(p.error_at_offset(start, format_args!("redefinition of '{name}'")))
                    }
                    None => Ok(()),
                }
            })?;
            Ok(count)
        };
        let dims = declare(self, "(", ")", AffineKind::Dim)?;
        let symbols =
            if self.is_next("[") { declare(self, "[", "]", AffineKind::Symbol)? } else { 0 };
        Ok((names, dims, symbols))
    }

    pub(super) fn affine_map(&mut self) -> Result<Attr> {
        let (names, dims, symbols) = self.affine_names()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| p.affine_sum(&names))?;
        self.expect(">")?;
        Ok(self.ctx.intern_attr(AttrKind::AffineMap(AffineMap {
            dims,
            symbols,
            results: &results,
        })))
    }

    pub(super) fn affine_set(&mut self) -> Result<Attr> {
        let (names, dims, symbols) = self.affine_names()?;
        self.expect(":")?;
        let mut constraints = self.list("(", ")", |p| p.affine_constraint(&names))?;
        if constraints.is_empty() {
            constraints.push(AffineConstraint {
                expr: self.ctx.affine_expr(AffineKind::Constant(0)),
                is_equality: true,
            });
        }
        self.expect(">")?;
        Ok(self.ctx.intern_attr(AttrKind::IntegerSet(IntegerSet {
            dims,
            symbols,
            constraints: &constraints,
        })))
    }

    fn affine_constraint(&mut self, names: &Names<'_>) -> Result<AffineConstraint> {
        let lhs = self.affine_sum(names)?;
        let relation = self.peek();
        if !((self.eat(">") || self.eat("<") || self.eat("=")) && self.eat("=")) {
            return Err(self.error("expected '>=', '<=' or '==' in the constraint"));
        }
        let rhs = self.affine_sum(names)?;
        let (more, less) = if relation == b'<' { (rhs, lhs) } else { (lhs, rhs) };
        Ok(AffineConstraint {
            expr: self.combine(Add, more, self.negate(less)),
            is_equality: relation == b'=',
        })
    }

    fn combine(&self, operator: AffineOperator, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        self.ctx.affine_expr(AffineKind::Binary(operator, lhs, rhs))
    }

    fn negate(&self, expr: AffineExpr) -> AffineExpr {
        self.combine(Mul, expr, self.ctx.affine_expr(AffineKind::Constant(-1)))
    }

    fn affine_sum(&mut self, names: &Names<'_>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(names)?;
        while self.is_next("+") || self.is_next("-") {
            let is_minus = self.peek() == b'-';
            self.advance_to(self.pos + 1);
            let term = self.affine_product(names)?;
            sum = self.combine(Add, sum, if is_minus { self.negate(term) } else { term });
        }
        Ok(sum)
    }

    fn affine_product(&mut self, names: &Names<'_>) -> Result<AffineExpr> {
        let mut product = self.affine_operand(names)?;
        // A chain of these prints with a pair of parentheses for each, so it counts as nesting.
        for levels in 0.. {
            let operators =
                [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
            let start = self.pos;
            let Some((_, operator)) = operators.into_iter().find(|(token, _)| self.eat(token))
            else {
                break;
            };
            self.reach(start, levels)?;
            let mut factor = self.affine_operand(names)?;
            let has_dims = |expr: AffineExpr| expr.summary(self.ctx).has_affine_dims;
            if has_dims(factor) && (operator != Mul || has_dims(product)) {
                if let Some(symbolic) = factor.without_dims(self.ctx) {
                    factor = symbolic;
                } else if operator == Mul
                    && let Some(symbolic) = product.without_dims(self.ctx)
                {
                    product = symbolic;
                } else {
                    return Err(self.error_at_offset(
                        start,
                        "this is not affine: the right operand must be constant or symbolic",
                    ));
                }
            }
            product = self.combine(operator, product, factor);
        }
        Ok(product)
    }

    fn affine_operand(&mut self, names: &Names<'_>) -> Result<AffineExpr> {
        if self.eat("(") {
            let inner = self.nested(|p| p.affine_sum(names))?;
            self.expect(")")?;
            return Ok(inner);
        }
        if self.eat("-") {
            let inner = self.nested(|p| p.affine_operand(names))?;
            return Ok(self.negate(inner));
        }
        if self.peek().is_ascii_digit() {
            return Ok(self.ctx.affine_expr(AffineKind::Constant(self.integer()?)));
        }
        let start = self.pos;
        let name = self.keyword().map_err(|_| self.error("expected an affine expression"))?;
        names.get(name).copied().ok_or_else(|| {
            self.error_at_offset(start, format_args!("use of undeclared identifier '{name}'"))
        })
    }
}
