use regionir::prelude::*;

#[derive(DialectType)]
#[dialect_type("t.array", format = "`<` $element `>`")]
pub struct ArrayType {
    element: Type,
    length: i64,
}

fn main() {}
