use regionir::prelude::*;

#[derive(DialectType)]
#[dialect_type("t.bad", format = "`<` list($elements) `,` $last `>`")]
pub struct BadType {
    elements: Vec<Type>,
    last: Type,
}

fn main() {}
