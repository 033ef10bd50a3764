use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    inputs: Vec<Operand>,
    #[infer(pick(inputs))]
    output: OpResult,
}

fn pick(_: &Context, input: Type) -> Result<Type> {
    Ok(input)
}

fn main() {}
