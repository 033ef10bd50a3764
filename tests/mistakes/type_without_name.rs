use regionir::prelude::*;

#[derive(DialectType)]
pub struct PtrType {
    pub pointee: Type,
}

fn main() {}
