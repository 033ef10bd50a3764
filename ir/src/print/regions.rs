//! Writing regions and blocks.

use smallvec::SmallVec;

use super::properties::has_only_defaults;
use super::state::OpPrinter;
use crate::collections::sort::sort_by_key;
use crate::stack::with_stack;
use crate::{Block, Ir, Op, Region, Threads, Traits};

/// Which parts of a region [`OpPrinter::region`] writes.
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

    /// Leaves out the label and arguments of the entry block, for ops whose custom form prints the
    /// arguments elsewhere, such as `func.func`.
    #[must_use]
    pub const fn without_entry_arguments(self) -> Self {
        Self { entry_arguments: false, ..self }
    }

    /// Leaves out the terminator of the entry block, if the parser can recreate it: it has no
    /// operands, results, successors, nested ops or attributes other than defaults.
    #[must_use]
    pub const fn without_implicit_terminator(self) -> Self {
        Self { terminators: false, ..self }
    }

    /// Whether to print the label of `block`. Only the entry block's label can be omitted.
    fn shows_label(self, ir: &Ir, block: Block) -> bool {
        !block.is_entry(ir)
            || block.is_used(ir)
            || (self.entry_arguments && !block.arguments(ir).is_empty())
            || (self.is_generic && block.first_op(ir).is_none())
    }

    /// The terminator of `block`, if it is left out.
    fn omitted_terminator(self, ir: &Ir, block: Block) -> Option<Op> {
        if self.terminators || !block.is_entry(ir) {
            return None;
        }
        block.last_op(ir).filter(|&last| is_implicit_terminator(ir, last))
    }
}

/// # Regions
impl OpPrinter<'_> {
    /// Writes `{ ... }`.
    #[doc(alias = "printRegion")]
    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        let ir = self.ir;
        // In generic form the parser has no default dialect, so keep the prefixes of nested ops.
        let schema = region.parent_op(ir).and_then(|op| op.schema(ir));
        let dialect =
            if style.is_generic { None } else { schema.and_then(|schema| schema.default_dialect) };
        let outer_dialect = std::mem::replace(&mut self.default_dialect, dialect);

        self.text("{");
        for block in region.blocks(ir) {
            if style.shows_label(ir, block) {
                self.label(block);
            }
            let omitted = style.omitted_terminator(ir, block);
            self.indented(|p| p.ops(block, omitted));
        }

        self.default_dialect = outer_dialect;
        self.newline().text("}")
    }

    /// Writes the ops of `block` except for `omitted`, each on a new line.
    fn ops(&mut self, block: Block, omitted: Option<Op>) {
        if Threads::ARE_ENABLED
            && omitted.is_none()
            && let Some(units) = self.parallel_ops(block)
        {
            self.ops_on_threads(&units);
            return;
        }
        with_stack(|| {
            for op in block.ops(self.ir) {
                if Some(op) != omitted {
                    self.newline().op(op);
                    self.flush_if_full();
                }
            }
        });
    }

    /// Writes `^name(arguments):` on a new line, and a comment that lists the predecessors.
    fn label(&mut self, block: Block) {
        let ir = self.ir;
        self.newline().successor(block);
        if !block.arguments(ir).is_empty() {
            self.text("(").list(block.arguments(ir), |p, argument| {
                p.argument(argument);
            });
            self.text(")");
        }
        self.text(":");

        // Skip predecessors outside this region, such as detached blocks: they are not printed.
        let is_in_region = |source: &Block| source.parent_region(ir) == block.parent_region(ir);
        let mut sources: SmallVec<[Block; 4]> =
            block.predecessors(ir).filter(is_in_region).collect();
        sort_by_key(&mut sources, |&source| self.names.blocks.get(source).copied());
        match sources.len() {
            0 if block.is_entry(ir) => return,
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text("  // ").integer(count).text(" preds: "),
        };
        self.list(sources, |p, source| {
            p.successor(source);
        });
    }
}

/// Whether the parser could put `op` back if it were left out.
fn is_implicit_terminator(ir: &Ir, op: Op) -> bool {
    let holds_no_ops = || op.regions(ir).all(|region| region.ops(ir).next().is_none());
    op.has(ir, Traits::TERMINATOR)
        && op.operands(ir).is_empty()
        && op.results(ir).is_empty()
        && op.successors(ir).len() == 0
        && op.discardable_attrs(ir).is_empty()
        && has_only_defaults(ir, op)
        && holds_no_ops()
}
