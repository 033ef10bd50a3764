use regionir::prelude::*;

#[op("t.negate")]
pub struct NegateOp {
    #[native]
    input: Operand,
}

fn main() {}
