//! Erasing symbols that nothing needs.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::symbol_dce;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @main() { return }
//!      func.func private @spin() { call @spin() : () -> ()  return }",
//! )?;
//! assert!(symbol_dce::run(&mut ir, module));
//! let symbols = SymbolTable::new(&ir, module);
//! assert!(symbols.lookup(&ir, "main").is_some() && symbols.lookup(&ir, "spin").is_none());
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::{HandleSet, Ir, Op, SymbolTables};

use crate::analysis::reachable_symbols;
use crate::analysis::references::is_internal;
use crate::pass_manager::{self, Counter, Pass};

/// Erases the symbols within `root` that nothing outside it can see and nothing live refers to,
/// cycles included, and returns whether there were any.
///
/// A reference in any attribute of any op counts. An op that is not declared to be a symbol, or
/// whose results are used, stays. It takes one walk.
#[doc(alias = "SymbolDCE")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    erase_dead(ir, root.into(), |_, _| true) > 0
}

/// Like [`run`], but the symbols that `may_erase` refuses count as live. Returns how many
/// symbols it erased.
pub(crate) fn erase_dead(ir: &mut Ir, root: Op, may_erase: impl Fn(&Ir, Op) -> bool) -> usize {
    let is_candidate = |op: Op| is_internal(ir, op, root) && !op.is_used(ir) && may_erase(ir, op);
    // Return early, so that running on each function does not build the enclosing symbol table each
    // time.
    if !root.walk(ir).any(is_candidate) {
        return 0;
    }

    // The candidates that are nested in live code. Their own references count only once they are
    // reached.
    let mut candidates = HandleSet::new();
    let live = reachable_symbols(ir, [root], &mut SymbolTables::new(), |symbol, users| {
        if symbol != root && !candidates.contains(symbol) {
            return;
        }
        let mut walk = symbol.walk(ir);
        while let Some(op) = walk.next() {
            if op != symbol && is_candidate(op) {
                candidates.insert(op);
                walk.skip_regions();
            } else {
                users.push(op);
            }
        }
    });

    let dead: Vec<Op> = candidates.iter().filter(|&symbol| !live.contains(symbol)).collect();
    ir.erase_ops(dead.iter().copied());
    dead.len()
}

/// The pass `symbol-dce`.
#[doc(alias = "createSymbolDCEPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn("symbol-dce", "Erase private symbols that nothing needs", |ir, op, cx| {
        let count = erase_dead(ir, op, |_, _| true);
        cx.count(Counter::new("num-dce'd", "Symbols that were erased"), count);
        Ok(())
    })
}
