use regionir::prelude::*;

#[op("t.yield")]
pub struct BadOp {
    results: Vec<Operand>,
}

fn main() {}
