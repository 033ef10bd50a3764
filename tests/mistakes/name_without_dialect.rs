use regionir::prelude::*;

#[op("bad")]
pub struct BadOp {
    input: Operand,
}

fn main() {}
