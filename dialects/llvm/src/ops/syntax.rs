//! Pieces of custom forms that several ops share.

use regionir::prelude::*;
use regionir::{Argument, SymbolRef};

/// Reads a keyword of `K`, if one comes next. A variant whose keyword is empty is never written.
pub(super) fn eat_keyword<K: Keyword>(p: &mut OpParser<'_>) -> Option<K> {
    let mut variants = K::VARIANTS.iter().map(|&(variant, _, _)| variant);
    variants.find(|variant| !variant.keyword().is_empty() && p.eat(variant.keyword()))
}

/// Writes a space and the keyword of `value`, unless `value` is the `default`.
pub(super) fn print_keyword<K: Keyword>(p: &mut OpPrinter<'_>, value: K, default: K) {
    if value != default {
        p.text(" ").text(value.keyword());
    }
}

/// Reads `comdat(@table::@selector)`, if that comes next.
pub(super) fn parse_comdat(p: &mut OpParser<'_>) -> Result<Option<SymbolRef>> {
    if !p.eat("comdat") {
        return Ok(None);
    }
    p.expect("(")?;
    let selector = SymbolRef::parse(p)?;
    p.expect(")")?;
    Ok(Some(selector))
}

pub(super) fn print_comdat(p: &mut OpPrinter<'_>, comdat: Option<SymbolRef>) {
    if let Some(SymbolRef(selector)) = comdat {
        p.text(" comdat(").attr(selector).text(")");
    }
}

/// Reads the region of a symbol if a brace comes next, and otherwise adds an empty one.
pub(super) fn parse_optional_region(
    p: &mut OpParser<'_>,
    state: &mut OperationState,
    arguments: &[Argument],
) -> Result<()> {
    if p.is_next("{") {
        state.add_region(p.region(arguments)?);
    } else {
        state.add_empty_regions(1);
    }
    Ok(())
}
