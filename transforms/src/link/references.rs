//! The symbol references that renaming does not rewrite, but whose meaning linking could change.

use regionir_ir::{Attr, HandleMap, HandleSet, Ident, Ir, Op, Result, SymbolTables, Traits, Type};

use crate::analysis::references::unnamed_properties;

/// For each symbol table within `modules`, the names that are looked up in it but not found. An
/// unknown op may well refer to a symbol that its module does not declare.
pub(super) fn unresolved_names(ir: &Ir, modules: &[Op]) -> HandleMap<Op, Vec<Ident>> {
    let mut unresolved = HandleMap::<Op, Vec<Ident>>::new();
    let mut tables = SymbolTables::new();
    let mut seen = HandleSet::new();
    let mut type_attrs = HandleMap::new();
    for &module in modules {
        for user in module.walk(ir) {
            // The attributes of a symbol table can also refer to its own symbols.
            let own_table = (user == module || user.has(ir, Traits::SYMBOL_TABLE)).then_some(user);
            let scope = [user.parent_op(ir), own_table];
            let attrs = user.attrs(ir).map(|attr| attr.value).chain(unnamed_properties(ir, user));
            let types = defined_types(ir, user)
                .map(|ty| *type_attrs.get_or_insert_with(ty, || ir.type_attr(ty)));
            for attr in attrs.chain(types).filter(|&attr| seen.insert((scope, attr))) {
                attr.for_each_symbol_ref(ir, |reference| {
                    if let Some((table, name)) =
                        missing_name(ir, &mut tables, module, user, reference)
                    {
                        for table in own_table.into_iter().chain([table]) {
                            unresolved.entry(table).or_default().push(name);
                        }
                    }
                });
            }
        }
    }
    unresolved
}

/// The table in which the look-up of `reference` fails, and the name that the table lacks.
fn missing_name(
    ir: &Ir,
    tables: &mut SymbolTables,
    module: Op,
    user: Op,
    reference: Attr,
) -> Option<(Op, Ident)> {
    let path = reference.as_symbol_ref(ir)?;
    let mut found: Vec<Op> = tables.resolve_within(ir, user, reference).collect();
    if found.is_empty() && user != module {
        found.extend(tables.resolve_path(ir, user, path));
    }
    let name = *path.get(found.len())?;
    let table = match found.last() {
        Some(&table) => table,
        None if user == module => module,
        None => user.parent_symbol_table(ir).unwrap_or(module),
    };
    Some((table, name))
}

/// Checks that no type of a value in `module` refers to a symbol that is to be renamed.
pub(super) fn check_value_types(ir: &Ir, module: Op, new_names: &[(Op, Ident)]) -> Result<()> {
    if new_names.is_empty() {
        return Ok(());
    }
    let renamed: HandleSet<Op> = new_names.iter().map(|&(symbol, _)| symbol).collect();
    let mut tables = SymbolTables::new();
    let mut seen = HandleSet::new();
    for user in module.walk(ir) {
        for ty in defined_types(ir, user).filter(|&ty| seen.insert((user.parent_op(ir), ty))) {
            let mut targets = Vec::new();
            ir.type_attr(ty).for_each_symbol_ref(ir, |reference| {
                let Some(path) = reference.as_symbol_ref(ir) else { return };
                targets.extend(tables.resolve_path(ir, user, path));
            });
            targets.retain(|&symbol| renamed.contains(symbol));
            if let Some(name) = targets.first().and_then(|symbol| symbol.symbol_name(ir)) {
                let name = name.display(ir);
                return Err(user.error(ir, format!("refers to @{name} where it cannot be renamed")));
            }
        }
    }
    Ok(())
}

/// The types of the results of `op`, and of the arguments of its blocks.
fn defined_types(ir: &Ir, op: Op) -> impl Iterator<Item = Type> {
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    let arguments = blocks.flat_map(|block| block.arguments(ir));
    op.results(ir).chain(arguments).map(|value| value.ty(ir))
}
