use regionir::prelude::*;

#[op("t.bad", format = "($inputs `:` type($inputs))? attr-dict")]
pub struct BadOp {
    inputs: Vec<Operand>,
}

fn main() {}
