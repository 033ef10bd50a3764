//! Checking symbols and their tables.

use crate::interfaces::SymbolUser;
use crate::symbols::VISIBILITY;
use crate::{Diagnostic, Ident, Ir, Op, Result, SymbolTables, Traits, Visibility};

/// Checks the visibility and the parent of `op`, if it has a name.
pub(super) fn check_symbol(ir: &Ir, op: Op) -> Result<()> {
    if op.symbol_name(ir).is_none() {
        return Ok(());
    }
    if let Some(visibility) = op.attr(ir, VISIBILITY)
        && visibility.as_str(ir).and_then(Visibility::from_keyword).is_none()
    {
        return Err(op.error(ir, "must have the visibility \"public\", \"private\" or \"nested\""));
    }
    if op.parent_op(ir).is_some_and(|parent| !parent.might_have(ir, Traits::SYMBOL_TABLE)) {
        return Err(op.error(ir, "is a symbol, so it must stand directly in a symbol table"));
    }
    Ok(())
}

/// Checks that no two symbols of the table `op` have one name.
pub(super) fn check_table(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Result<()> {
    let table = tables.table(ir, op);
    if !table.has_clash {
        return Ok(());
    }
    for symbol in op.regions(ir).flat_map(|region| region.ops(ir)) {
        if let Some(name) = symbol.symbol_name(ir)
            && let Some(first) = table.get(ir, name).filter(|&first| first != symbol)
        {
            return Err(redefinition(ir, name, symbol, first));
        }
    }
    Ok(())
}

/// Checks the references that each of `users` has to symbols.
pub(super) fn check_uses(ir: &Ir, users: &[Op], tables: &mut SymbolTables) -> Result<()> {
    for user in users {
        if let Some(user) = user.interface::<dyn SymbolUser>(ir) {
            user.verify_symbol_uses(ir, tables)?;
        }
    }
    Ok(())
}

/// The error for `symbol`, whose `name` the earlier symbol `first` has too.
pub(super) fn redefinition(ir: &Ir, name: Ident, symbol: Op, first: Op) -> Diagnostic {
    let error =
        symbol.error(ir, format_args!("is a redefinition of the symbol '{}'", name.display(ir)));
    error.with_note(Diagnostic::new("it is first defined here").at(ir, first.loc(ir)))
}
