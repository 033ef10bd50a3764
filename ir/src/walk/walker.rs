//! A walk during which anything may be edited.

use crate::storage::OpData;
use crate::{Block, DeclaredOp, Ir, Op, Region};

/// A walk that borrows nothing between steps.
///
/// The walker takes a snapshot of an op's blocks when it enters the op, and of a block's ops when
/// it enters the block. It skips ops and blocks that have since been erased or moved out, and does
/// not visit ones that were added after the snapshot.
///
/// ```
/// # use regionir::{Context, Dialects, Ir};
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#""t.note"() : () -> ()  "t.work"() : () -> ()"#)?;
/// let mut walker = module.walker();
/// while let Some(op) = walker.next(&ir) {
///     if op.name(&ir) == "t.note" {
///         ir.erase_op(op);
///     }
/// }
/// assert_eq!(module.body(&ir).ops(&ir).count(), 1);
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walker {
    /// The ops noted in each block that the walk is in, outermost block first.
    noted: Vec<Op>,
    /// Room for the second half of a block, while it is noted.
    tail: Vec<Op>,
    /// The noted ops of the innermost block.
    run: Run,
    /// The stack of steps to take after `run`.
    steps: Vec<Step>,
    /// In pre-order, the op returned last, whose blocks are yet to be noted.
    to_enter: Option<Op>,
    is_post_order: bool,
}

/// The ops of one block: those of `noted` from `start` to its end, of which `next` is visited next.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    start: usize,
    next: usize,
    /// The block that the ops must still be in, unless this is the root op.
    block: Option<Block>,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Go on with a run. In post-order, first return the op that interrupted it.
    Resume(Run),
    /// A block, and the region that it must still be in unless it is the root.
    Block(Block, Option<Region>),
    /// A region whose blocks are yet to be noted.
    Region(Region),
}

impl Walker {
    fn new(noted: Vec<Op>, steps: Vec<Step>) -> Self {
        Self {
            noted,
            tail: Vec::new(),
            run: Run::default(),
            steps,
            to_enter: None,
            is_post_order: false,
        }
    }

    /// Makes the walker return each op after the ops within it. Call it before the first step.
    #[must_use]
    pub fn post_order(self) -> Self {
        Self { is_post_order: true, ..self }
    }

    /// In pre-order, skips the ops nested in the op that was returned last.
    #[inline]
    pub fn skip_regions(&mut self) {
        self.to_enter = None;
    }

    /// The next op.
    #[inline]
    pub fn next(&mut self, ir: &Ir) -> Option<Op> {
        if let Some(op) = self.to_enter.take() {
            self.enter(ir, op);
        }
        loop {
            let Some(&op) = self.noted.get(self.run.next) else {
                let step = self.end_run()?;
                if let Some(finished) = self.take_step(ir, step) {
                    return Some(finished);
                }
                continue;
            };
            self.run.next += 1;

            let Some(data) = self.data_if_in_place(ir, op) else { continue };
            if ir.regions_of(data).is_empty() {
                return Some(op);
            }
            if !self.is_post_order {
                self.to_enter = Some(op);
                return Some(op);
            }
            self.enter(ir, op);
        }
    }

    /// The data of `op`, unless it was erased or moved out of its block.
    #[inline]
    fn data_if_in_place<'a>(&self, ir: &'a Ir, op: Op) -> Option<&'a OpData> {
        ir.ops.get(op).filter(|data| data.parent == self.run.block || self.run.block.is_none())
    }

    /// Drops the current run, and returns the next step if there is one.
    fn end_run(&mut self) -> Option<Step> {
        self.noted.truncate(self.run.start);
        self.run.next = self.run.start;
        self.steps.pop()
    }

    /// Takes `step`. In post-order, if that leaves an op, it returns the op.
    fn take_step(&mut self, ir: &Ir, step: Step) -> Option<Op> {
        match step {
            Step::Resume(run) => {
                self.run = run;
                let op = self.noted[run.next - 1];
                if self.is_post_order && self.data_if_in_place(ir, op).is_some() {
                    return Some(op);
                }
            }
            Step::Block(block, region) => {
                let is_in_place = ir
                    .blocks
                    .get(block)
                    .is_some_and(|data| region.is_none() || data.parent == region);
                if is_in_place {
                    self.note_ops(ir, block);
                    self.run.block = Some(block);
                }
            }
            Step::Region(region) => self.note_region(ir, region),
        }
        None
    }

    /// The next op that is an `O`.
    pub fn next_of<O: DeclaredOp>(&mut self, ir: &Ir) -> Option<O> {
        std::iter::from_fn(|| self.next(ir)).find_map(|op| op.cast(ir))
    }

    /// Interrupts the current run, to visit the regions of `op` first.
    fn enter(&mut self, ir: &Ir, op: Op) {
        if ir.contains(op) {
            self.steps.push(Step::Resume(self.run));
            self.run.start = self.noted.len();
            self.run.next = self.noted.len();
            for region in op.regions(ir).rev() {
                self.note_region(ir, region);
            }
        }
    }

    /// Notes the ops of `block`. It follows the list from both ends, so that the processor can wait
    /// for two loads at once.
    fn note_ops(&mut self, ir: &Ir, block: Block) {
        let mut front = block.first_op(ir);
        let mut back = block.last_op(ir);
        while let (Some(first), Some(last)) = (front, back) {
            self.noted.push(first);
            if first == last {
                break;
            }
            self.tail.push(last);
            front = first.next_op(ir);
            back = last.prev_op(ir);
            if front == Some(last) {
                break;
            }
        }
        self.noted.extend(self.tail.drain(..).rev());
    }

    /// Adds a step for each block of `region`.
    fn note_region(&mut self, ir: &Ir, region: Region) {
        if ir.contains(region) {
            self.steps
                .extend(region.blocks(ir).rev().map(|block| Step::Block(block, Some(region))));
        }
    }
}

impl Op {
    /// A walker over this op and all nested ops, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(vec![self], Vec::new())
    }
}

impl Region {
    /// A walker over all the nested ops, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(Vec::new(), vec![Step::Region(self)])
    }
}

impl Block {
    /// A walker over all the nested ops, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(Vec::new(), vec![Step::Block(self, None)])
    }
}
