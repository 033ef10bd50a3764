//! Writing regions and blocks.

use smallvec::SmallVec;

use super::ops::OpPrinter;
use crate::parse::with_stack;
use crate::{Block, Ir, Op, Region, Traits};

/// What [`OpPrinter::region`] writes of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    entry_arguments: bool,
    terminators: bool,
    is_generic: bool,
}

impl RegionStyle {
    /// Everything.
    pub const WHOLE: Self = Self { entry_arguments: true, terminators: true, is_generic: false };

    pub(super) const GENERIC: Self = Self { is_generic: true, ..Self::WHOLE };

    /// Leaves out the label and arguments of the entry block, which the op has written itself.
    #[must_use]
    pub const fn without_entry_arguments(self) -> Self {
        Self { entry_arguments: false, ..self }
    }

    /// Leaves out the terminator of the entry block, if it has no operands, results or attributes
    /// and nothing in its regions, so that the parser can put it back.
    #[must_use]
    pub const fn without_implicit_terminator(self) -> Self {
        Self { terminators: false, ..self }
    }
}

impl OpPrinter<'_> {
    /// Writes `{ ... }`.
    #[doc(alias = "printRegion")]
    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        let ir = self.ir;
        // Only the parser of a custom form sets the default dialect.
        let owner = region.parent_op(ir).filter(|_| !style.is_generic);
        let dialect = owner.and_then(|op| op.schema(ir)?.default_dialect);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, dialect);
        self.text("{");
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            let has_label = !is_entry
                || block.is_used(ir)
                || style.entry_arguments && !block.arguments(ir).is_empty()
                || style.is_generic && block.first_op(ir).is_none();
            if has_label {
                self.label(block);
            }
            let skipped = block
                .last_op(ir)
                .filter(|&op| is_entry && !style.terminators && is_implicit(ir, op));
            self.indented(|p| {
                if skipped.is_none() && p.on_threads(block) {
                    return;
                }
                with_stack(|| {
                    for op in block.ops(ir).filter(|&op| Some(op) != skipped) {
                        p.newline().op(op);
                        p.flush_if_full();
                    }
                })
            });
        }
        self.default_dialect = outer_dialect;
        self.newline().text("}")
    }

    fn label(&mut self, block: Block) {
        let ir = self.ir;
        self.newline().successor(block);
        if !block.arguments(ir).is_empty() {
            self.text("(")
                .list(block.arguments(ir), |p, argument| _ = p.argument(argument))
                .text(")");
        }
        self.text(":");
        // A detached op may still branch here, but it is no part of the text.
        let is_beside = |source: &Block| source.parent_region(ir) == block.parent_region(ir);
        let mut sources: SmallVec<[Block; 4]> = block.predecessors(ir).filter(is_beside).collect();
        sources.sort_by_key(|&source| self.names.blocks.get(source));
        match sources.len() {
            0 if block.is_entry(ir) => self,
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text("  // ").integer(count).text(" preds: "),
        }
        .list(sources, |p, source| _ = p.successor(source));
    }
}

/// Whether the parser could put `op` back, were it left out.
fn is_implicit(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::TERMINATOR)
        && op.operands(ir).len()
            + op.results(ir).len()
            + op.successors(ir).len()
            + op.discardable_attrs(ir).len()
            == 0
        && op.properties(ir) == op.op_name(ir).info(ir).properties.defaults
        && op.walk(ir).nth(1).is_none()
}
