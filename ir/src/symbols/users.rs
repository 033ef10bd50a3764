//! The ops that refer to each symbol.

use crate::{HandleMap, Ir, Op, SymbolTables};

/// Which ops refer to each symbol, as things stood when it was made.
///
/// ```
/// use regionir::SymbolUsers;
/// use regionir::dialects::{self, func};
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func private @g()  func.func @f() { call @g() : () -> ()  return }",
/// )?;
/// let g = SymbolTable::new(&ir, module).lookup(&ir, "g").unwrap();
/// let call = module.walk_of::<func::CallOp>(&ir).next().unwrap();
/// assert_eq!(SymbolUsers::new(&ir, module, &mut SymbolTables::new()).of(g), [*call]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "SymbolUserMap")]
#[derive(Clone, Debug)]
pub struct SymbolUsers {
    users: HandleMap<Op, Vec<Op>>,
}

impl SymbolUsers {
    /// Finds the references of `root` and all the ops within it, in one walk. `@a::@b` is a use of
    /// both symbols.
    pub fn new(ir: &Ir, root: impl Into<Op>, tables: &mut SymbolTables) -> Self {
        let mut users = HandleMap::<Op, Vec<Op>>::new();
        for user in root.into().walk(ir) {
            user.for_each_symbol_ref(ir, |reference| {
                let Some(path) = reference.as_symbol_ref(ir) else { return };
                let mut add = |symbol| {
                    let users = users.get_or_insert_with(symbol, Vec::new);
                    if users.last() != Some(&user) {
                        users.push(user);
                    }
                };
                tables.resolve_path(ir, user, path).for_each(&mut add);
                tables.resolve_within(ir, user, reference).for_each(add);
            });
        }
        Self { users }
    }

    /// The ops that refer to `symbol`, in pre-order.
    pub fn of(&self, symbol: impl Into<Op>) -> &[Op] {
        self.users.get(symbol.into()).map_or(&[], Vec::as_slice)
    }
}
