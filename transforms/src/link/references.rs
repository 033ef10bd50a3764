//! The symbol references that do not resolve, and that linking must not give a meaning by accident.

use regionir_ir::{Attr, HandleMap, HandleSet, Ident, Ir, Op, SymbolTables, Traits};

use crate::analysis::references::{Scope, attr_values, types_with_references};

/// For each symbol table within `modules`, the names that are looked up in it but not found. An
/// unknown op may well refer to a symbol that its module does not declare.
pub(super) fn unresolved_names(ir: &Ir, modules: &[Op]) -> HandleMap<Op, Vec<Ident>> {
    let mut unresolved = HandleMap::<Op, Vec<Ident>>::new();
    let mut tables = SymbolTables::new();
    for &module in modules {
        let mut seen = HandleSet::new();
        for user in module.walk(ir) {
            // The attributes of a symbol table can also refer to its own symbols.
            let own_table = (user == module || user.has(ir, Traits::SYMBOL_TABLE)).then_some(user);
            let attrs = attr_values(ir, user).filter(|attr| attr.has_symbol_refs(ir));
            for attr in attrs.chain(types_with_references(ir, user)) {
                if user != module && !seen.insert((Scope::of(ir, &mut tables, user), attr)) {
                    continue;
                }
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
