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

use regionir_ir::{HandleMap, HandleSet, Ir, Op, SymbolTables, Traits};

use crate::analysis::reachable_symbols;
use crate::analysis::references::{is_discardable, linkage_group};
use crate::pass_manager::{self, Counter, Pass};

/// Erases the symbols within `root` that nothing outside it can see and nothing live refers to,
/// cycles included, and returns whether there were any.
///
/// A reference in any attribute of any op counts. An op that is not declared to be a symbol, or
/// whose results are used, stays. A symbol can also say that it is
/// [discardable](crate::analysis::SymbolLinkage). It takes linear time.
#[doc(alias = "SymbolDCE")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    erase_dead(ir, root.into(), |_, _| true) > 0
}

/// Like [`run`], but the symbols that `may_erase` refuses count as live. Returns how many
/// symbols it erased.
pub(crate) fn erase_dead(ir: &mut Ir, root: Op, may_erase: fn(&Ir, Op) -> bool) -> usize {
    let is_candidate =
        |op: Op| is_discardable(ir, op, root) && !op.is_used(ir) && may_erase(ir, op);
    // Return early, so that running on each function does not build the enclosing symbol table each
    // time.
    if !root.walk(ir).any(is_candidate) {
        return 0;
    }

    let mut tables = SymbolTables::new();
    let mut members = HandleMap::<Op, Vec<Op>>::new();
    for op in root.walk(ir).filter(|op| op.has(ir, Traits::SYMBOL)) {
        if let Some(group) = linkage_group(ir, op).and_then(|name| tables.resolve(ir, op, name)) {
            members.get_or_insert_with(group, Vec::new).push(op);
        }
    }

    // The candidates that are nested in live code. Their own references count only once they are
    // reached.
    let mut candidates = HandleSet::new();
    let mut kept_by_group = HandleSet::new();
    let live = reachable_symbols(ir, [root], &mut tables, |reached, users| {
        let own_members = members.get(reached).map_or(&[][..], Vec::as_slice);
        kept_by_group.extend(own_members.iter().copied());
        for &symbol in own_members.iter().chain([&reached]) {
            if symbol != root && !candidates.contains(symbol) {
                continue;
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
        }
    });

    let is_dead = |&symbol: &Op| !live.contains(symbol) && !kept_by_group.contains(symbol);
    let dead: Vec<Op> = candidates.iter().filter(is_dead).collect();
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
