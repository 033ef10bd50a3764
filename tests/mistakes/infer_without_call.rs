use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    inputs: Vec<Operand>,
    #[infer(inputs)]
    output: OpResult,
}

fn main() {}
