use regionir::prelude::*;

#[derive(DialectType)]
#[dialect_type("t.ptr", format = "`<` $space `>`")]
pub struct PtrType {
    space: Option<u32>,
}

fn main() {}
