//! Checking that IR is valid.

mod flow;
mod integrity;
pub(crate) mod schema;
mod symbols;
mod verifier;

use self::verifier::Verifier;
use crate::{Ir, Op, Result};

impl Op {
    /// Checks that each region ends in the op that its declaration names. The verifier does so
    /// after checking the nested ops. Call this from an op's own `verify` to report a wrong
    /// terminator before any error in a nested op.
    pub fn verify_terminators(self, ir: &Ir) -> Result<()> {
        self.schema(ir).map_or(Ok(()), |declared| schema::check_terminators(ir, self, declared))
    }

    /// Checks this op and everything nested in it, and returns the first problem.
    ///
    /// - Each op matches its declaration, passes its own checks, and is known to its dialect.
    /// - Each block ends in a terminator, unless its op needs none. Branches stay in their region,
    ///   and never go to its entry.
    /// - Each use is dominated by its definition, except in graph regions and unreachable blocks,
    ///   and does not cross an isolated op.
    /// - Types agree along region flow and branches.
    /// - Symbols are unique in their table, and references to them resolve. References are checked
    ///   along with their symbol table, so verifying a single function skips them.
    ///
    /// It takes linear time, and does not recurse.
    #[track_caller]
    pub fn verify(self, ir: &Ir) -> Result<()> {
        // Check the parent's fields first, since the op's own checks may rely on them.
        if let Some(parent) = self.parent_op(ir) {
            schema::check_fields(ir, parent)?;
        }
        schema::check_signature(ir, self)?;
        Verifier::new(ir, self).run()
    }
}
