//! Comparisons, and `arith.select`.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{BoolLike, FloatLike, IntegerOrIndexLike};
use regionir_ir::interfaces::Fold;
use regionir_ir::{Ir, OpParser, OpPrinter, OperationState, Result, Value};
use regionir_transforms::memory::{Address, Origin};
use regionir_transforms::patterns::Canonicalize;

use super::types::bool_like;
use super::{CmpFPredicate, CmpIPredicate, FastMathAttr};
use crate::checks::ensure;

/// Compares integers.
///
/// ```mlir
/// %less = arith.cmpi slt, %a, %b : i32
/// ```
#[op(
    "arith.cmpi",
    pure,
    elementwise,
    format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
    implements(Fold, Canonicalize)
)]
pub struct CmpIOp {
    predicate: CmpIPredicate,
    #[ty(IntegerOrIndexLike)]
    lhs: Operand,
    #[ty(= lhs)]
    rhs: Operand,
    #[ty(= bool_like(lhs))]
    result: OpResult,
}

/// Compares floats.
#[op(
    "arith.cmpf",
    pure,
    elementwise,
    format = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
    implements(Fold, Canonicalize)
)]
pub struct CmpFOp {
    predicate: CmpFPredicate,
    #[ty(FloatLike)]
    lhs: Operand,
    #[ty(= lhs)]
    rhs: Operand,
    #[ty(= bool_like(lhs))]
    result: OpResult,
    #[default]
    fastmath: FastMathAttr,
}

/// Selects one of two values: as a whole if the condition is an `i1`, and else element by element.
#[op("arith.select", pure, custom_syntax, verify = Self::check,
     implements(Fold, Canonicalize, Address))]
pub struct SelectOp {
    #[ty(BoolLike)]
    condition: Operand,
    true_value: Operand,
    #[ty(= true_value)]
    false_value: Operand,
    #[ty(= true_value)]
    result: OpResult,
}

impl Address for SelectOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        Origin::OneOf(vec![self.true_value(ir), self.false_value(ir)])
    }
}

impl SelectOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let condition = self.condition(ir).ty(ir);
        let result = self.result(ir).ty(ir);
        let is_valid = condition == ir.bool_type() || condition == bool_like(ir, result);
        ensure!(
            is_valid,
            self,
            ir,
            "must have a condition that is i1, or has the shape of its result"
        );
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let start = p.mark();
        let names = p.operands()?;
        if names.len() != 3 {
            return Err(p.error_at(start, "expected a condition and two values"));
        }
        p.attr_dict(state)?;
        p.expect(":")?;
        // The type of the condition comes first, unless it is `i1`.
        let mut condition_type = p.context().bool_type();
        let mut ty = p.ty()?;
        if p.eat(",") {
            condition_type = ty;
            ty = p.ty()?;
        }
        state.add_operands(p.resolve_all(&names, &[condition_type, ty, ty])?).add_results([ty]);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let condition = self.condition(ir).ty(ir);
        p.text(" ");
        p.values(self.operands(ir)).attr_dict(self, &[]).text(" : ");
        if condition != ir.bool_type() {
            p.ty(condition).text(", ");
        }
        p.ty(self.result(ir).ty(ir));
    }
}
