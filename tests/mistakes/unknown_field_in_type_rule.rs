use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    input: Operand,
    #[ty(= inpt)]
    output: OpResult,
}

fn main() {}
