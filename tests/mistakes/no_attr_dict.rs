use regionir::prelude::*;

#[op("t.bad", format = "$input `:` type($input)")]
pub struct BadOp {
    input: Operand,
}

fn main() {}
