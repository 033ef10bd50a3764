use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    #[default(1)]
    step: Option<i64>,
}

fn main() {}
