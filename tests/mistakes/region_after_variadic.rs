use regionir::prelude::*;

#[op("t.bad")]
pub struct BadOp {
    cases: Vec<Region>,
    otherwise: Region,
}

fn main() {}
