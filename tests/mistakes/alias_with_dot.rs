use regionir::prelude::*;

#[derive(DialectAttr)]
#[dialect_attr("t.debug.file", alias)]
pub struct FileAttr {
    line: i64,
}

fn main() {}
