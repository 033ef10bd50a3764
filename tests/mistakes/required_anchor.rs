use regionir::prelude::*;

#[op("t.bad", format = "(`by` $step^)? attr-dict")]
pub struct BadOp {
    step: i64,
}

fn main() {}
