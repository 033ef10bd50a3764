//! A walk during which anything may be edited.

use crate::{Block, Ir, Op, Region};

/// A walk that borrows nothing between steps.
///
/// On entering an op it notes the blocks there, and on entering a block the ops there. It skips
/// those since erased or moved out, and does not visit those added.
///
/// ```
/// # use regionir_ir::{Context, Dialects, Ir};
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#""t.note"() : () -> ()  "t.work"() : () -> ()"#)?;
/// let mut walker = module.walker();
/// while let Some(op) = walker.next(&ir) {
///     if op.name(&ir) == "t.note" {
///         ir.erase_op(op);
///     }
/// }
/// assert_eq!(module.body(&ir).ops(&ir).count(), 1);
/// # Ok::<(), regionir_ir::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walker {
    /// What is left to do, last first.
    steps: Vec<Step>,
    /// In pre-order, the op returned last, whose blocks are yet to be noted.
    to_enter: Option<Op>,
    is_post_order: bool,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// An op, and the block that it must still be in unless it is the root.
    Op(Op, Option<Block>),
    /// In post-order, such an op once all within it is done.
    Leave(Op, Option<Block>),
    /// A block, and the region that it must still be in unless it is the root.
    Block(Block, Option<Region>),
    Region(Region),
}

impl Walker {
    fn new(root: Step) -> Self {
        Self { steps: vec![root], to_enter: None, is_post_order: false }
    }

    /// Makes it return each op after the ops within it. Call it before the first step.
    #[must_use]
    pub fn post_order(self) -> Self {
        Self { is_post_order: true, ..self }
    }

    /// In pre-order, leaves out the ops within the one returned last.
    #[inline]
    pub fn skip_regions(&mut self) {
        self.to_enter = None;
    }

    /// The next op.
    #[inline]
    pub fn next(&mut self, ir: &Ir) -> Option<Op> {
        if let Some(op) = self.to_enter.take() {
            self.note_blocks(ir, op);
        }
        loop {
            match self.steps.pop()? {
                step @ (Step::Op(op, home) | Step::Leave(op, home)) => {
                    let Some(data) =
                        ir.ops.get(op).filter(|data| home.is_none() || data.parent == home)
                    else {
                        continue;
                    };
                    if ir.regions_of(data).is_empty() || matches!(step, Step::Leave(..)) {
                        return Some(op);
                    }
                    if !self.is_post_order {
                        self.to_enter = Some(op);
                        return Some(op);
                    }
                    self.steps.push(Step::Leave(op, home));
                    self.note_blocks(ir, op);
                }
                Step::Block(block, home) => self.note_ops(ir, block, home),
                Step::Region(region) => self.note_region(ir, region),
            }
        }
    }

    /// The next op that is an `O`.
    #[inline]
    pub fn next_of<O: crate::DeclaredOp>(&mut self, ir: &Ir) -> Option<O> {
        std::iter::from_fn(|| self.next(ir)).find_map(|op| op.cast(ir))
    }

    fn note_blocks(&mut self, ir: &Ir, op: Op) {
        if ir.contains(op) {
            op.regions(ir).rev().for_each(|region| self.note_region(ir, region));
        }
    }

    fn note_region(&mut self, ir: &Ir, region: Region) {
        if ir.contains(region) {
            self.steps
                .extend(region.blocks(ir).rev().map(|block| Step::Block(block, Some(region))));
        }
    }

    fn note_ops(&mut self, ir: &Ir, block: Block, home: Option<Region>) {
        if ir.blocks.get(block).is_some_and(|data| home.is_none() || data.parent == home) {
            self.steps.extend(block.ops(ir).rev().map(|op| Step::Op(op, Some(block))));
        }
    }
}

impl Op {
    /// A walker over this op and all within it, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(Step::Op(self, None))
    }
}

impl Region {
    /// A walker over all the ops within it, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(Step::Region(self))
    }
}

impl Block {
    /// A walker over all the ops within it, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(Step::Block(self, None))
    }
}
