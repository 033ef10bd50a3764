//! Ops on two tensors, which are written `tfl.add %a, %b : T` when all three types are T.

use regionir::prelude::*;

macro_rules! binary_ops {
    ($($name:ident $text:literal $doc:literal $($trait:ident)? { $($fields:tt)* })*) => {
        $(
            #[doc = $doc]
            #[op($text, custom_syntax $(, $trait)?)]
            pub struct $name {
                #[ty(AnyTensor)]
                lhs: Operand,
                #[ty(AnyTensor)]
                rhs: Operand,
                #[ty(AnyTensor)]
                result: OpResult,
                $($fields)*
            }

            impl $name {
                fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
                    parse(p, state)
                }

                fn print(self, p: &mut OpPrinter<'_>) {
                    print(*self, p);
                }
            }
        )*

        pub(super) fn add_to(dialect: Dialect) -> Dialect {
            dialect$(.op::<$name>())*
        }
    };
}

binary_ops! {
    AddOp "tfl.add" "Adds, element by element." commutative { fused_activation_function: Ident, }
    SubOp "tfl.sub" "Subtracts, element by element." { fused_activation_function: Ident, }
    MulOp "tfl.mul" "Multiplies, element by element." commutative { fused_activation_function: Ident, }
    DivOp "tfl.div" "Divides, element by element." { fused_activation_function: Ident, }
    FloorDivOp "tfl.floor_div" "Divides and rounds down, element by element." {}
    PowOp "tfl.pow" "Raises to a power, element by element." {}
    SquaredDifferenceOp "tfl.squared_difference" "Squares a difference, element by element." {}
    LessOp "tfl.less" "Compares with `<`, element by element." {}
    LessEqualOp "tfl.less_equal" "Compares with `<=`, element by element." {}
    GreaterOp "tfl.greater" "Compares with `>`, element by element." {}
    GreaterEqualOp "tfl.greater_equal" "Compares with `>=`, element by element." {}
    NotEqualOp "tfl.not_equal" "Compares with `!=`, element by element." commutative {}
    LogicalAndOp "tfl.logical_and" "Is true where both are, element by element." {}
    LogicalOrOp "tfl.logical_or" "Is true where either is, element by element." {}
}

fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
    if p.is_next("(") {
        return p.generic_rest(state);
    }
    let names = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let ty = p.ty()?;
    state.add_operands(p.resolve_all(&names, &[ty, ty])?).add_results([ty]);
    Ok(())
}

fn print(op: Op, p: &mut OpPrinter<'_>) {
    let ir = p.ir();
    let ty = op.result_at(ir, 0).ty(ir);
    if op.operand_types(ir).all(|operand_type| operand_type == ty) {
        p.text(" ").values(op.operands(ir)).attr_dict(op, &[]).text(" : ").ty(ty);
    } else {
        p.generic_rest(op);
    }
}
