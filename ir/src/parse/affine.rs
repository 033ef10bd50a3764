//! Reading affine maps and sets.

use super::state::Parser;
use crate::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::{
    AffineConstraint, AffineExpr, AffineKind, AffineMap, Attr, AttrKind, HandleMap, IntegerSet,
    Result,
};

/// The dimensions and symbols of a map or set, by name.
type Names<'a> = HandleMap<&'a str, AffineExpr>;

/// The `(dims)[symbols]` of a map or set.
struct Inputs<'a> {
    names: Names<'a>,
    dims: u32,
    symbols: u32,
}

impl<'a> Parser<'a> {
    /// Reads `(dims)[symbols]`.
    fn affine_inputs(&mut self) -> Result<Inputs<'a>> {
        let mut names = Names::new();
        let dims = self.affine_names("(", ")", AffineKind::Dim, &mut names)?;
        let mut symbols = 0;
        if self.is_next("[") {
            symbols = self.affine_names("[", "]", AffineKind::Symbol, &mut names)?;
        }
        Ok(Inputs { names, dims, symbols })
    }

    /// Reads a list of new names into `names`, and returns their count. `kind` makes the expression
    /// for a position in the list.
    fn affine_names(
        &mut self,
        open: &str,
        close: &str,
        kind: fn(u32) -> AffineKind,
        names: &mut Names<'a>,
    ) -> Result<u32> {
        let mut count = 0;
        self.list(open, close, |p| {
            let start = p.pos;
            let name = p.keyword()?;
            if names.insert(name, p.ctx.affine_expr(kind(count))).is_some() {
                return Err(p.error_at_offset(start, format_args!("redefinition of '{name}'")));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// Reads what follows `affine_map`.
    pub(super) fn affine_map(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let map = self.bare_affine_map()?;
        self.expect(">")?;
        Ok(map)
    }

    /// Reads an affine map without its keyword and brackets: `(i, j) -> (j, i)`.
    #[doc(alias = "parseAffineMap")]
    pub fn bare_affine_map(&mut self) -> Result<Attr> {
        let Inputs { names, dims, symbols } = self.affine_inputs()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| p.affine_sum(&names))?;
        let map = AffineMap { dims, symbols, results: &results };
        Ok(self.ctx.intern_attr(AttrKind::AffineMap(map)))
    }

    /// Reads what follows `affine_set`.
    pub(super) fn affine_set(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let Inputs { names, dims, symbols } = self.affine_inputs()?;
        self.expect(":")?;
        let mut constraints = self.list("(", ")", |p| p.affine_constraint(&names))?;
        // As in MLIR, a set without constraints gets `0 == 0`.
        if constraints.is_empty() {
            constraints.push(AffineConstraint {
                expr: self.ctx.affine_expr(AffineKind::Constant(0)),
                is_equality: true,
            });
        }
        self.expect(">")?;
        let set = IntegerSet { dims, symbols, constraints: &constraints };
        Ok(self.ctx.intern_attr(AttrKind::IntegerSet(set)))
    }

    /// Reads a comparison, and rewrites it as a comparison with zero.
    fn affine_constraint(&mut self, names: &Names<'_>) -> Result<AffineConstraint> {
        let lhs = self.affine_sum(names)?;

        // As in MLIR, a relation is two tokens.
        let relation = self.peek();
        let has_first_token = self.eat(">") || self.eat("<") || self.eat("=");
        if !has_first_token || !self.eat("=") {
            return Err(self.error("expected '>=', '<=' or '==' in the constraint"));
        }

        let rhs = self.affine_sum(names)?;
        let (greater, lesser) = if relation == b'<' { (rhs, lhs) } else { (lhs, rhs) };
        let difference = self.combine(Add, greater, self.negate(lesser));
        Ok(AffineConstraint { expr: difference, is_equality: relation == b'=' })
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
        // A chain of operators prints with a pair of parentheses for each, so it counts as nesting.
        let mut levels = 0;
        loop {
            let start = self.pos;
            let Some(operator) = self.eat_product_operator() else { return Ok(product) };
            self.check_depth(start, levels)?;
            levels += 1;

            let factor = self.affine_operand(names)?;
            product = self.combine_if_affine(operator, product, factor).ok_or_else(|| {
                let problem = "this is not affine: the right operand must be constant or symbolic";
                self.error_at_offset(start, problem)
            })?;
        }
    }

    fn eat_product_operator(&mut self) -> Option<AffineOperator> {
        let operators = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
        for (token, operator) in operators {
            if self.eat(token) {
                return Some(operator);
            }
        }
        None
    }

    /// A product, quotient or remainder, if it is affine: a divisor must have no dimensions, and at
    /// most one factor may have any. Dimensions that cancel, as in `d1 - d1`, do not count.
    fn combine_if_affine(
        &self,
        operator: AffineOperator,
        lhs: AffineExpr,
        rhs: AffineExpr,
    ) -> Option<AffineExpr> {
        let has_dims = |expr: AffineExpr| expr.summary(self.ctx).has_affine_dims;
        if !has_dims(rhs) || (operator == Mul && !has_dims(lhs)) {
            return Some(self.combine(operator, lhs, rhs));
        }
        if let Some(rhs) = rhs.without_dims(self.ctx) {
            return Some(self.combine(operator, lhs, rhs));
        }
        if operator != Mul {
            return None;
        }
        Some(self.combine(Mul, lhs.without_dims(self.ctx)?, rhs))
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
