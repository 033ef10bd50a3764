//! Comdats: groups of definitions of which the linker keeps one copy.

use regionir::SymbolRef;
use regionir::prelude::*;
use regionir::transforms::analysis::SymbolLinkage;

use super::checks::ensure;
use crate::attrs::Comdat;

/// A symbol table that holds the [selectors](ComdatSelectorOp) of a module. Its builder takes the
/// name, and adds an empty block.
///
/// ```mlir
/// llvm.comdat @comdats {
///   llvm.comdat_selector @f any
/// }
/// ```
#[op("llvm.comdat", symbol, symbol_table, no_terminator, no_region_arguments, no_builder,
     verify_regions = Self::check, format = "$sym_name $body attr-dict")]
pub struct ComdatOp {
    sym_name: SymbolName,
    #[blocks(1)]
    body: Region,
}

impl BuildArgs<ComdatOp> for &str {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        state.set_property(ir, ComdatOp::SYM_NAME, self).add_region_with_block();
    }
}

impl ComdatOp {
    fn check(self, ir: &Ir) -> Result<()> {
        match self.body(ir).ops(ir).find(|op| !op.is::<ComdatSelectorOp>(ir)) {
            Some(op) => {
                Err(op.error(ir, "cannot be in an 'llvm.comdat', which holds only selectors"))
            }
            None => Ok(()),
        }
    }
}

/// Declares a comdat, and how the linker chooses among its copies.
#[op(
    "llvm.comdat_selector",
    symbol,
    format = "$sym_name $comdat attr-dict",
    implements(SymbolLinkage)
)]
pub struct ComdatSelectorOp {
    sym_name: SymbolName,
    comdat: Comdat,
}

/// Checks that the `comdat` of a function or a global, if it has one, names a selector.
pub(super) fn check_comdat(
    ir: &Ir,
    user: Op,
    comdat: Option<SymbolRef>,
    tables: &mut SymbolTables,
) -> Result<()> {
    let Some(SymbolRef(reference)) = comdat else { return Ok(()) };
    ensure!(
        tables.resolve(ir, user, reference).is_some_and(|op| op.is::<ComdatSelectorOp>(ir)),
        user,
        ir,
        "refers to {}, which is not a comdat selector",
        reference.display(ir)
    );
    Ok(())
}
