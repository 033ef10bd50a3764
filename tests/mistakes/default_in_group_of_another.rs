use regionir::prelude::*;

#[derive(DialectType)]
#[dialect_type("t.bad", format = "(`<` $size^ `,` $space `>`)?")]
pub struct BadType {
    size: Option<u32>,
    #[default(0)]
    space: u32,
}

fn main() {}
