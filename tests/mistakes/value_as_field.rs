use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    input: Value,
}

fn main() {}
