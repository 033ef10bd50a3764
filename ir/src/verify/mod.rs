//! Checking that IR is valid.

mod all_errors;
mod flow;
mod integrity;
pub(crate) mod schema;
mod symbols;
mod valid_signatures;
mod verifier;

use self::verifier::Verifier;
use crate::{Diagnostic, Ir, Op, Result};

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

    /// Like [`verify`](Self::verify), but returns one error for each invalid function of a module.
    /// The list is empty if the IR is valid.
    ///
    /// - Each op directly in a symbol table gives its first error. A nested module is searched in
    ///   the same way. If this op is not a symbol table, the list has at most one error.
    /// - The error of `verify` comes first. The others follow in the order of the IR, for any number
    ///   of threads.
    /// - A check that may rely on an invalid op is skipped: a reference to an invalid or redefined
    ///   symbol, the ops that may use an invalid op's results, and the `verify_regions` of an
    ///   enclosing op. So correcting these errors can reveal others.
    ///
    /// On valid IR it is as fast as `verify`. On invalid IR it walks a second time, on one thread.
    ///
    /// ```
    /// use regionir::dialects;
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let mut options = ParseOptions::default();
    /// options.verify = false;
    /// let text = "func.func @f() -> i8 { return }  func.func @g() -> i1 { return }";
    /// let module = ir.parse_with(text, &options)?;
    /// assert_eq!(module.verify_all(&ir).len(), 2);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    #[must_use]
    #[track_caller]
    pub fn verify_all(self, ir: &Ir) -> Vec<Diagnostic> {
        let Err(first) = self.verify(ir) else { return Vec::new() };
        let mut errors = all_errors::find(ir, self);
        let is_first =
            |error: &Diagnostic| error.op() == first.op() && error.message() == first.message();
        if let Some(index) = errors.iter().position(is_first) {
            errors.remove(index);
        }
        errors.insert(0, first);
        errors
    }
}
