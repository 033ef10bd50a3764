//! The ops that refer to each symbol.

use crate::{HandleMap, Ir, Op, SymbolTables};

/// Which ops refer to each symbol, at the time when this map was made.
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
                    let known = users.entry(symbol).or_default();
                    if known.last() != Some(&user) {
                        known.push(user);
                    }
                };
                for symbol in tables.resolve_path(ir, user, path) {
                    add(symbol);
                }
                for symbol in tables.resolve_within(ir, user, reference) {
                    add(symbol);
                }
            });
        }
        Self { users }
    }

    /// The ops that refer to `symbol`, in pre-order.
    pub fn of(&self, symbol: impl Into<Op>) -> &[Op] {
        self.users.get(symbol.into()).map_or(&[], Vec::as_slice)
    }
}
