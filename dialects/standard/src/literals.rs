//! A quirk of MLIR's integer literals that the custom parsers of several dialects share.

use regionir_ir::{OpParser, Result};

/// Reads `true` or `false`, if one comes next. Where MLIR expects an integer, it reads `true` as -1
/// and `false` as 0.
pub(crate) fn eat_bool_as_integer(p: &mut OpParser<'_>) -> Option<i64> {
    if p.eat("true") {
        Some(-1)
    } else if p.eat("false") {
        Some(0)
    } else {
        None
    }
}

/// Reads an integer, which may be spelled `true` or `false`.
pub(crate) fn parse_number(p: &mut OpParser<'_>) -> Result<i64> {
    match eat_bool_as_integer(p) {
        Some(number) => Ok(number),
        None => p.integer(),
    }
}
