use regionir::prelude::*;

#[derive(DialectType)]
#[dialect_type("t.bad", format = "`<` list($element) `>`")]
pub struct BadType {
    element: Type,
}

fn main() {}
