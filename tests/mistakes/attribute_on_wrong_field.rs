use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    #[blocks(1)]
    input: Operand,
}

fn main() {}
