//! Analyses that a pipeline caches between its passes.

use std::any::Any;

use regionir_ir::{Block, Edit, Ir, Op, SymbolTable, SymbolTables, SymbolUsers};

/// Facts about an op that passes can share, through
/// [`PassContext::analysis`](super::PassContext::analysis).
///
/// A pass does not declare what it preserves. Instead, [`survives`](Self::survives) is asked about
/// each edit.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::pass::{self, Analysis};
///
/// struct Size {
///     ops: usize,
/// }
///
/// impl Analysis for Size {
///     fn compute(ir: &Ir, op: Op) -> Self {
///         Size { ops: op.walk(ir).count() }
///     }
/// }
///
/// let report = pass::from_fn("report-size", "Counts the ops", |ir, _, cx| {
///     let size = cx.analysis::<Size>(ir);
///     cx.warn(Diagnostic::new(format!("{} ops", size.ops)));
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
        let is_table_block =
            |block: Block| ir.contains(block) && block.parent_op(ir) == Some(self.op());
        let is_in_table =
            |op: Op| ir.contains(op) && op.parent_block(ir).is_some_and(is_table_block);
        match edit {
            Edit::OpCreated(op) | Edit::OpChanged(op) => !is_in_table(op),
            Edit::OpMoved { op, from } => !is_in_table(op) && !from.is_some_and(is_table_block),
            Edit::OpErased { parent, .. } => !parent.is_some_and(is_table_block),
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
