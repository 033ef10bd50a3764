//! Runs of edits that can be undone.

use crate::Ir;

/// What a [transaction](Ir::transaction) returns, which decides whether its edits stay.
pub trait Commit {
    /// Whether the edits stay: for `Ok`, `Some` and `true` they do.
    fn should_commit(&self) -> bool;
}

impl<T, E> Commit for Result<T, E> {
    fn should_commit(&self) -> bool {
        self.is_ok()
    }
}

impl<T> Commit for Option<T> {
    fn should_commit(&self) -> bool {
        self.is_some()
    }
}

impl Commit for bool {
    fn should_commit(&self) -> bool {
        *self
    }
}

impl Ir {
    /// Runs `edit`, and undoes all its edits if it panics or returns `Err`, `None` or `false`.
    ///
    /// A rollback is exact:
    ///
    /// - The handles of what was erased work again, and those of what was made are stale.
    /// - Ops, blocks and uses are in their old order, and [`revision`](Self::revision) has its old
    ///   value.
    /// - An [`EditCursor`](crate::EditCursor) skips the undone edits. If it has read any of them, it
    ///   gets [`Edit::RolledBack`](crate::Edit::RolledBack).
    ///
    /// Transactions nest, and the rollback of an outer one also undoes what inner ones have kept.
    ///
    /// Time and memory are linear in what the edits write, whatever the size of the `Ir`. A rollback
    /// also undoes amortized work, such as relabelling the ops around a crowded insertion point, so
    /// the next attempt there repeats it. The memory of what is erased is reused only after the
    /// outermost transaction.
    ///
    /// Types and attributes stay in the [`Context`](crate::Context). A clone of the `Ir` is in no
    /// transaction, so if `edit` replaces the whole `Ir` with a clone, nothing is undone.
    ///
    /// ```
    /// use regionir::dialects;
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module = ir.parse("func.func @f() { return }")?;
    /// let end = module.walk(&ir).last().unwrap();
    ///
    /// let outcome = ir.transaction(|ir| {
    ///     ir.erase_op(end);
    ///     module.verify(ir)
    /// });
    /// assert!(outcome.is_err());
    /// assert_eq!(end.name(&ir), "func.return");
    /// # Ok::<(), Diagnostic>(())
    /// ```
    #[doc(alias = "undo", alias = "rollback", alias = "checkpoint")]
    pub fn transaction<R: Commit>(&mut self, edit: impl FnOnce(&mut Ir) -> R) -> R {
        self.begin_transaction();
        let mut open = OpenTransaction { depth: self.transaction_depth, commits: false, ir: self };
        let outcome = edit(open.ir);
        open.commits = outcome.should_commit();
        outcome
    }
}

/// Ends a transaction when it is dropped, which a panic does too.
struct OpenTransaction<'a> {
    ir: &'a mut Ir,
    /// How many transactions are open, with this one.
    depth: usize,
    commits: bool,
}

impl Drop for OpenTransaction<'_> {
    fn drop(&mut self) {
        let is_ir_replaced = self.ir.transaction_depth != self.depth;
        if is_ir_replaced {
            return;
        }
        if self.commits {
            self.ir.commit_transaction();
        } else {
            self.ir.roll_back_transaction();
        }
    }
}
