use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    inputs: Vec<Operand>,
    #[infer(pick(inputs, 1))]
    output: OpResult,
}

fn main() {}
