//! What a pass is lent: somewhere to warn, and cached analyses.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use regionir_ir::{
    Block, Diagnostic, Edit, EditCursor, Ir, Op, SymbolTable, SymbolTables, SymbolUsers,
};

/// Facts about an op that passes can share, through [`PassContext::analysis`].
///
/// No pass says what it preserves: the edits that it made decide.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::pass::{self, Analysis};
///
/// struct Size(usize);
///
/// impl Analysis for Size {
///     fn compute(ir: &Ir, op: Op) -> Self {
///         Size(op.walk(ir).count())
///     }
/// }
///
/// let report = pass::from_fn("report-size", "Counts the ops", |ir, _, cx| {
///     let size = cx.analysis::<Size>(ir);
///     cx.warn(Diagnostic::new(format!("{} ops", size.0)));
///     Ok(())
/// });
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("func.func private @f()")?;
/// let warnings = Pipeline::on_any().then(report).run(&mut ir, module)?;
/// assert_eq!(warnings[0].message(), "2 ops");
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait Analysis: Any {
    /// Finds the facts about `op`.
    fn compute(ir: &Ir, op: Op) -> Self
    where
        Self: Sized;

    /// Whether the facts still hold after `edit`, whose handles may since have been erased.
    #[doc(alias = "isInvalidated")]
    fn survives(&self, ir: &Ir, edit: Edit) -> bool {
        let _ = (ir, edit);
        false
    }
}

impl Analysis for SymbolTable {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }

    fn survives(&self, ir: &Ir, edit: Edit) -> bool {
        let is_ours = |block: Block| ir.contains(block) && block.parent_op(ir) == Some(self.op());
        let holds = |op: Op| ir.contains(op) && op.parent_block(ir).is_some_and(is_ours);
        match edit {
            Edit::OpCreated(op) | Edit::OpChanged(op) => !holds(op),
            Edit::OpMoved { op, from } => !holds(op) && !from.is_some_and(is_ours),
            Edit::OpErased { parent, .. } => !parent.is_some_and(is_ours),
            Edit::UseRemoved(_) | Edit::TypeChanged(_) | Edit::ArgumentsChanged(_) => true,
            _ => false,
        }
    }
}

impl Analysis for SymbolUsers {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op, &mut SymbolTables::new())
    }
}

/// What the passes of a pipeline share while it runs on one op.
#[doc(alias = "AnalysisManager")]
pub struct PassContext {
    op: Op,
    analyses: Vec<Rc<dyn Analysis>>,
    /// It is there only while there are analyses, so that edits are not recorded in vain.
    cursor: Option<EditCursor>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) outer_symbols: SymbolTables,
}

impl PassContext {
    pub(super) fn new(op: Op, outer_symbols: SymbolTables) -> Self {
        Self { op, analyses: Vec::new(), cursor: None, warnings: Vec::new(), outer_symbols }
    }

    /// Reports `diagnostic` as a warning. The pass goes on.
    #[doc(alias = "emitWarning")]
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        self.warnings.push(diagnostic.into_warning());
    }

    /// The analysis `A` of the op that the pass runs on, as the IR is now. It is computed only if
    /// there is none that has survived the edits since.
    #[doc(alias = "getAnalysis")]
    pub fn analysis<A: Analysis>(&mut self, ir: &mut Ir) -> Rc<A> {
        self.forget_stale(ir);
        let cached =
            self.analyses.iter().find_map(|it| (Rc::clone(it) as Rc<dyn Any>).downcast().ok());
        cached.unwrap_or_else(|| {
            let analysis = Rc::new(A::compute(ir, self.op));
            self.analyses.push(analysis.clone());
            self.cursor.get_or_insert_with(|| ir.record_edits());
            analysis
        })
    }

    /// Tables in which to look up symbols outside the op that the pass runs on, such as a function's
    /// callees. The runs on its siblings share them, so each table is made only once.
    pub fn outer_symbols(&mut self) -> &mut SymbolTables {
        &mut self.outer_symbols
    }

    pub(super) fn forget_stale(&mut self, ir: &Ir) {
        while let Some(edit) = self.cursor.as_mut().and_then(|cursor| ir.next_edit(cursor)) {
            self.analyses.retain(|analysis| analysis.survives(ir, edit));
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
