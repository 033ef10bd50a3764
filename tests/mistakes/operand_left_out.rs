use regionir::prelude::*;

#[op("t.bad", same_type, format = "$lhs attr-dict `:` type($lhs)")]
pub struct BadOp {
    lhs: Operand,
    rhs: Operand,
}

fn main() {}
