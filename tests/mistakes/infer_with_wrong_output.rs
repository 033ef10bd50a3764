use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    inputs: Vec<Operand>,
    #[infer(pick(inputs))]
    output: OpResult,
}

fn pick(_: &Context, inputs: &[Type]) -> Type {
    inputs[0]
}

fn main() {}
