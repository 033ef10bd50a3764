use regionir::prelude::*;

#[op("t.bad", format = "$input attr-dict `:` type($input)")]
pub struct BadOp {
    input: Operand,
    output: OpResult,
}

fn main() {}
