//! What a running pass gets besides the IR: a list for warnings, and caches.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use regionir_ir::{Diagnostic, Edit, EditCursor, Ir, Op, SymbolTables};

use super::analysis::Analysis;

/// What the passes of a pipeline share while it runs on one op.
#[doc(alias = "AnalysisManager")]
pub struct PassContext {
    pub(super) op: Op,
    analyses: Vec<Rc<dyn Analysis>>,
    /// The edits since the analyses were last checked. Without analyses, no edits are recorded.
    cursor: Option<EditCursor>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) outer_symbols: SymbolTables,
}

impl PassContext {
    pub(super) fn new(op: Op, outer_symbols: SymbolTables) -> Self {
        Self { op, analyses: Vec::new(), cursor: None, warnings: Vec::new(), outer_symbols }
    }

    /// Reports `diagnostic` as a warning. The pass continues.
    #[doc(alias = "emitWarning")]
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        self.warnings.push(diagnostic.into_warning());
    }

    /// The analysis `A` of the op that the pass runs on, as the IR is now. It is computed only if
    /// there is none that has survived the edits since.
    #[doc(alias = "getAnalysis")]
    pub fn analysis<A: Analysis>(&mut self, ir: &mut Ir) -> Rc<A> {
        self.forget_stale(ir);
        for cached in &self.analyses {
            let cached: Rc<dyn Any> = cached.clone();
            if let Ok(analysis) = cached.downcast() {
                return analysis;
            }
        }

        let analysis = Rc::new(A::compute(ir, self.op));
        self.analyses.push(analysis.clone());
        if self.cursor.is_none() {
            self.cursor = Some(ir.record_edits());
        }
        analysis
    }

    /// Tables in which to look up symbols outside the op that the pass runs on, such as a
    /// function's callees. The runs on its siblings share them, so each table is made only once.
    pub fn outer_symbols(&mut self) -> &mut SymbolTables {
        &mut self.outer_symbols
    }

    /// Drops the analyses that do not survive the edits since the last call.
    pub(super) fn forget_stale(&mut self, ir: &Ir) {
        while let Some(edit) = self.cursor.as_mut().and_then(|cursor| ir.next_edit(cursor)) {
            self.analyses.retain(|analysis| {
                !matches!(edit, Edit::RolledBack | Edit::ContextChanged)
                    && analysis.survives(ir, edit)
            });
            if self.analyses.is_empty() {
                self.cursor = None;
            }
        }
    }
}

impl fmt::Debug for PassContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PassContext").field("op", &self.op).finish_non_exhaustive()
    }
}
