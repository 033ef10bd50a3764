//! Comparing and choosing.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{BoolLike, FloatLike, IntegerOrIndexLike};
use regionir_ir::interfaces::Fold;
use regionir_ir::{Context, Ir, OpParser, OpPrinter, OperationState, Result, Type};
use regionir_transforms::patterns::Canonicalize;

use super::{CmpFPredicate, CmpIPredicate, FastMathAttr};
use crate::ensure;

/// The type with the shape of `ty` whose elements are `i1`.
pub(super) fn bool_like(ctx: &Context, ty: Type) -> Type {
    ty.with_element_type(ctx, ctx.bool_type())
}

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

/// Chooses one of two values: whole if the condition is an `i1`, and else element by element.
#[op("arith.select", pure, custom_syntax, verify = Self::check,
     implements(Fold, Canonicalize))]
pub struct SelectOp {
    #[ty(BoolLike)]
    condition: Operand,
    true_value: Operand,
    #[ty(= true_value)]
    false_value: Operand,
    #[ty(= true_value)]
    result: OpResult,
}

impl SelectOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let condition = self.condition(ir).ty(ir);
        let result = self.result(ir).ty(ir);
        let fits = condition == ir.bool_type() || condition == bool_like(ir, result);
        ensure!(fits, self, ir, "must have a condition that is i1, or has the shape of its result");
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
        let first = p.ty()?;
        let (condition, ty) =
            if p.eat(",") { (first, p.ty()?) } else { (p.context().bool_type(), first) };
        state.add_operands(p.resolve_all(&names, &[condition, ty, ty])?).add_results([ty]);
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
