//! The transitive closure of symbol references.

use regionir_ir::__private::sort_by_key;
use regionir_ir::{HandleSet, Ir, NamedAttr, Op, SymbolTables};

use super::references::{References, Target, types_with_references, unnamed_properties};

/// `roots`, followed by the symbols that they refer to, the symbols that those refer to, and so on.
///
/// `list_users` is the policy. It is called once for each op of the result, and lists the ops whose
/// references count for that op: usually all the ops within it, and none if the search is to stop
/// there. The search is breadth-first, and takes the attributes of an op in order of name. `@a::@b`
/// refers to both symbols. Each attribute is traversed once, however many ops share it.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::analysis::reachable_symbols;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @main() { call @helper() : () -> ()  return }
///      func.func private @helper()
///      func.func private @unused()",
/// )?;
/// let functions: Vec<Op> = module.body(&ir).ops(&ir).collect();
/// let mut tables = SymbolTables::new();
/// let reached = reachable_symbols(&ir, [functions[0]], &mut tables, |symbol, users| {
///     users.extend(symbol.walk(&ir));
/// });
/// assert_eq!(reached.to_vec(), functions[..2]);
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn reachable_symbols(
    ir: &Ir,
    roots: impl IntoIterator<Item = Op>,
    tables: &mut SymbolTables,
    mut list_users: impl FnMut(Op, &mut Vec<Op>),
) -> HandleSet<Op> {
    reach_from(ir, roots.into_iter().collect(), tables, &mut list_users)
}

/// The part of `reachable_symbols` that is not generic.
fn reach_from(
    ir: &Ir,
    mut reached: HandleSet<Op>,
    tables: &mut SymbolTables,
    list_users: &mut dyn FnMut(Op, &mut Vec<Op>),
) -> HandleSet<Op> {
    let mut references = References::default();
    let mut seen_groups = HandleSet::new();
    let mut users = Vec::new();
    let mut pending = Vec::new();
    let mut searched = 0;
    while let Some(next) = reached.get(searched) {
        searched += 1;
        list_users(next, &mut users);
        for user in users.drain(..) {
            if references.is_user(ir, user) {
                let mut attrs: Vec<NamedAttr> = user.attrs(ir).collect();
                sort_by_key(&mut attrs, |attr| attr.name.as_bytes(ir));
                for attr in attrs.iter().map(|attr| attr.value).chain(unnamed_properties(ir, user))
                {
                    references.add_targets(ir, tables, user, attr, &mut pending);
                }
            }
            for ty in types_with_references(ir, user) {
                references.add_targets(ir, tables, user, ty, &mut pending);
            }

            // `pending` is a stack, so the first target goes on top.
            pending.reverse();
            while let Some(target) = pending.pop() {
                match target {
                    Target::Symbol(symbol) => {
                        reached.insert(symbol);
                    }
                    Target::Group(group) => {
                        if seen_groups.insert(group) {
                            pending.extend(references.members()[group].iter().rev());
                        }
                    }
                }
            }
        }
    }
    reached
}
