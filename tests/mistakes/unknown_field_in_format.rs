use regionir::prelude::*;

#[op("t.bad", same_type, format = "$left `,` $righ attr-dict `:` type($left)")]
pub struct BadOp {
    left: Operand,
    right: Operand,
}

fn main() {}
