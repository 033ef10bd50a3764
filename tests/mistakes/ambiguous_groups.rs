use regionir::prelude::*;

#[derive(DialectType)]
#[dialect_type("t.bad", format = "`<` $element (`,` $size^)? (`,` $space^)? `>`")]
pub struct BadType {
    element: Type,
    #[default(1)]
    size: u32,
    #[default(0)]
    space: u32,
}

fn main() {}
