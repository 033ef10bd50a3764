//! Moving a whole `Ir` to another context, which is how a context's garbage is collected.

use super::contents::Contents;
use super::translator::Translator;
use crate::{Context, Diagnostic, Ir, Mapping, Result};

impl Ir {
    /// Moves this `Ir` to a [fresh](Context::fresh) context, which gets only the types, attributes,
    /// locations and names that the `Ir` uses. The old context is freed when its last clone is
    /// dropped. [`move_to_context`](Self::move_to_context) says which handles stay valid.
    ///
    /// ```
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(Dialects::new()));
    /// let module = ir.parse("module @kept {}")?;
    /// ir.string_attr(vec![b'x'; 1 << 20]);
    ///
    /// ir.move_to_fresh_context();
    /// assert!(ir.allocated_bytes() < 1 << 16);
    /// assert_eq!(module.symbol_name(&ir), Some(ir.ident("kept")));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If a [transaction](Self::transaction) is open.
    #[doc(alias = "gc", alias = "collect_garbage")]
    #[track_caller]
    pub fn move_to_fresh_context(&mut self) {
        // With the same dialects on both sides, every translation succeeds.
        Diagnostic::or_panic(self.move_to_context(&self.ctx.fresh(), &mut Mapping::new()));
    }

    /// Makes `ctx` the context of this `Ir`, and copies there all that the `Ir` uses, in detached
    /// ops and blocks too. It takes time linear in the `Ir` and in what is copied.
    ///
    /// - Every `Op`, `Region`, `Block` and `Value` stays valid, and uses keep their order.
    /// - A `Type`, `Attr`, `Loc`, `Ident` or `OpName` that was read earlier still belongs to the
    ///   old context. So does any table that holds them, such as a `SymbolTable` or `Patterns`.
    ///   [`Context::import_attr`] and its like find the copies through `mapping`.
    /// - Each [`EditCursor`](crate::EditCursor) gets
    ///   [`Edit::ContextChanged`](crate::Edit::ContextChanged).
    ///
    /// `Ir`s that share `distinct` attributes must move with one `mapping` to go on sharing them.
    ///
    /// # Errors
    ///
    /// If the dialects of `ctx` differ, in the cases that [`try_import`](Self::try_import) lists.
    /// The `Ir` is unchanged then.
    ///
    /// # Panics
    ///
    /// If a [transaction](Self::transaction) is open.
    #[track_caller]
    pub fn move_to_context(&mut self, ctx: &Context, mapping: &mut Mapping) -> Result<()> {
        // A rollback would bring back handles of the old context.
        assert!(self.transaction_depth == 0, "an `Ir` cannot change its context in a transaction");
        if self.ctx == *ctx {
            return Ok(());
        }
        let ops = self.ops.iter().map(|(op, _)| op);
        let blocks = self.blocks.iter().map(|(block, _)| block);
        let translator = &mut Translator::new(&self.ctx, ctx, mapping);
        let contents = Contents::translate(self, ops, blocks, translator)?;

        contents.store(self, |op| op, |block| block);
        let old = std::mem::replace(&mut self.ctx, ctx.clone());
        self.shared_layouts.take();
        self.record.note_new_context(|name| ctx.op_name(name.as_bytes(&old)));
        Ok(())
    }
}
