use regionir::prelude::*;

#[op("t.bad", comutative)]
pub struct BadOp {
    input: Operand,
}

fn main() {}
