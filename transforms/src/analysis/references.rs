//! Who can see a symbol, and which symbols an op refers to.

use regionir_ir::{Ir, Op, SymbolTables, Traits, Visibility};

/// Whether only ops within `root` can refer to `symbol`, which is `root` or lies within it.
pub(crate) fn is_internal(ir: &Ir, symbol: Op, root: Op) -> bool {
    let is_symbol = symbol != root
        && symbol.has(ir, Traits::SYMBOL)
        && symbol.symbol_name(ir).is_some()
        && symbol.parent_op(ir).is_some_and(|table| table.has(ir, Traits::SYMBOL_TABLE));
    is_symbol
        && match symbol.visibility(ir) {
            Visibility::Public => false,
            Visibility::Private => true,
            Visibility::Nested => root.parent_block(ir).is_none() || root.symbol_name(ir).is_none(),
        }
}

/// Calls `visit` on each symbol that the attributes of `user` name. `@a::@b` names both.
pub(crate) fn for_each_referenced(
    ir: &Ir,
    tables: &mut SymbolTables,
    user: Op,
    mut visit: impl FnMut(Op),
) {
    user.for_each_symbol_ref(ir, |reference| {
        let Some(path) = reference.as_symbol_ref(ir) else { return };
        tables.resolve_path(ir, user, path).for_each(&mut visit);
        tables.resolve_within(ir, user, reference).for_each(&mut visit);
    });
}
