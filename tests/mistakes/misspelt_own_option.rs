use regionir::prelude::*;

#[op("t.bad", same_typ)]
pub struct BadOp;

fn main() {}
