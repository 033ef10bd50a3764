//! What the linker asks of a symbol.

use std::fmt::Display;

use regionir_ir::interfaces::{Function, Linkable};
use regionir_ir::{Block, Diagnostic, Ident, Ir, Op, Traits, Type, Visibility};

pub(super) fn is_declaration(ir: &Ir, symbol: Op) -> bool {
    if let Some(linkable) = symbol.interface::<dyn Linkable>(ir) {
        return linkable.is_declaration(ir);
    }
    symbol.interface::<dyn Function>(ir).is_some_and(|function| function.body(ir).is_empty(ir))
}

/// Whether other modules can neither refer to `symbol` nor define it. A private declaration is not
/// local: that is how MLIR spells an external symbol.
pub(super) fn is_local(ir: &Ir, symbol: Op) -> bool {
    symbol.visibility(ir) == Visibility::Private && !is_declaration(ir, symbol)
}

pub(super) fn symbol_type(ir: &Ir, symbol: Op) -> Option<Type> {
    if let Some(linkable) = symbol.interface::<dyn Linkable>(ir) {
        return Some(linkable.symbol_type(ir));
    }
    symbol.interface::<dyn Function>(ir).map(|function| function.function_type(ir))
}

/// Whether `symbol` is a symbol table that can be merged with others of its name.
pub(super) fn is_nested_module(ir: &Ir, symbol: Op) -> bool {
    symbol.has(ir, Traits::SYMBOL_TABLE) && body(ir, symbol).is_some()
}

/// The block of `table`, if it has exactly one.
pub(super) fn body(ir: &Ir, table: Op) -> Option<Block> {
    if table.regions(ir).len() == 1 { table.region_at(ir, 0).only_block(ir) } else { None }
}

/// The symbols that are directly in `table`, with their names.
pub(super) fn symbols_in(ir: &Ir, table: Op) -> impl Iterator<Item = (Op, Ident)> {
    table.region_at(ir, 0).ops(ir).filter_map(|op| Some((op, op.symbol_name(ir)?)))
}

/// An error at `op`, with a note that points at `other`.
pub(super) fn conflict(ir: &Ir, op: Op, other: Op, problem: impl Display) -> Diagnostic {
    let name = op.symbol_name(ir).map(|name| format!("@{} ", name.display(ir))).unwrap_or_default();
    let note = Diagnostic::new("the other one is here").at(ir, other.loc(ir));
    op.error(ir, format_args!("{name}cannot be linked: {problem}")).with_note(note)
}
