//! What a running pass gets besides the IR: lists for warnings and counts, and caches.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use regionir_ir::{Diagnostic, Edit, EditCursor, Ir, Op, SymbolTables};

use super::analysis::Analysis;
use super::statistics::Counter;

/// What the passes of a pipeline share while it runs on one op.
#[doc(alias = "AnalysisManager")]
pub struct PassContext {
    pub(super) op: Op,
    analyses: Vec<Rc<dyn Analysis>>,
    /// The edits since the analyses were last checked. Without analyses, no edits are recorded.
    cursor: Option<EditCursor>,
    /// The warnings and remarks of the current run. The manager collects them in the order of the
    /// runs, so no list is shared between the runs on different ops.
    pub(super) warnings: Vec<Diagnostic>,
    /// What the current run has counted. A counter appears at most once.
    pub(super) counts: Vec<(Counter, usize)>,
    pub(super) outer_symbols: SymbolTables,
    /// The `outer_symbols` of the pipelines that the current run starts itself.
    pub(super) inner_symbols: SymbolTables,
}

impl PassContext {
    pub(super) fn new(op: Op, outer_symbols: SymbolTables) -> Self {
        Self {
            op,
            analyses: Vec::new(),
            cursor: None,
            warnings: Vec::new(),
            counts: Vec::new(),
            outer_symbols,
            inner_symbols: SymbolTables::new(),
        }
    }

    /// Reports `diagnostic` as a warning. The pass continues.
    #[doc(alias = "emitWarning")]
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        self.warnings.push(diagnostic.into_warning());
    }

    /// Reports `diagnostic` as a remark, which is collected with the warnings.
    #[doc(alias = "emitRemark")]
    pub fn remark(&mut self, diagnostic: Diagnostic) {
        self.warnings.push(diagnostic.into_remark());
    }

    /// Adds `amount` to `counter` in the [`Statistics`](super::Statistics) of the pass.
    pub fn count(&mut self, counter: Counter, amount: usize) {
        match self.counts.iter_mut().find(|(known, _)| *known == counter) {
            Some((_, count)) => *count += amount,
            None => self.counts.push((counter, amount)),
        }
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

    pub(super) fn forget_analyses(&mut self) {
        self.analyses.clear();
        self.cursor = None;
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
