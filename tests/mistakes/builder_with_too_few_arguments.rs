use regionir::prelude::*;

#[op("t.call")]
pub struct CallOp {
    callee: String,
    inputs: Vec<Operand>,
    result: OpResult,
}

pub fn build(b: &mut OpBuilder<'_>, input: Value) {
    b.create::<CallOp>(b.here(), ("f", [input]));
}

fn main() {}
