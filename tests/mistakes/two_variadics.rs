use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    inputs: Vec<Operand>,
    outputs: Vec<Operand>,
}

fn main() {}
