use regionir::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Keyword)]
pub enum Mode {
    Fast,
    Careful(u8),
}

fn main() {}
