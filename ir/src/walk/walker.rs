//! A walk during which anything may be edited.

use crate::storage::OpData;
use crate::{Block, Ir, Op, Region};

/// A walk that borrows nothing between steps.
///
/// On entering an op it notes the blocks there, and on entering a block the ops there. It skips
/// those since erased or moved out, and does not visit those added.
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
    /// The ops noted in each block that it is in, outermost block first.
    noted: Vec<Op>,
    /// Room for the second half of a block, while it is noted.
    tail: Vec<Op>,
    /// Those of the innermost block.
    run: Run,
    /// What is left to do after `run`, last first.
    steps: Vec<Step>,
    /// In pre-order, the op returned last, whose blocks are yet to be noted.
    to_enter: Option<Op>,
    is_post_order: bool,
}

/// A part of `noted` that reaches to its end.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    start: usize,
    next: usize,
    /// The block that the ops must still be in, unless this is the root op.
    home: Option<Block>,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Go on with a run. In post-order, first return the op that interrupted it.
    Resume(Run),
    /// A block, and the region that it must still be in unless it is the root.
    Block(Block, Option<Region>),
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
            self.enter(ir, op);
        }
        loop {
            let Some(&op) = self.noted.get(self.run.next) else {
                match self.step(ir)? {
                    Some(left) => return Some(left),
                    None => continue,
                }
            };
            self.run.next += 1;
            match self.data_if_home(ir, op) {
                Some(data) if ir.regions_of(data).is_empty() => return Some(op),
                Some(_) if self.is_post_order => self.enter(ir, op),
                Some(_) => return Some(*self.to_enter.insert(op)),
                None => {}
            }
        }
    }

    #[inline]
    fn data_if_home<'a>(&self, ir: &'a Ir, op: Op) -> Option<&'a OpData> {
        ir.ops.get(op).filter(|data| data.parent == self.run.home || self.run.home.is_none())
    }

    /// Ends the current run and takes the next step, if there is one, which may leave an op.
    fn step(&mut self, ir: &Ir) -> Option<Option<Op>> {
        self.noted.truncate(self.run.start);
        self.run.next = self.run.start;
        match self.steps.pop()? {
            Step::Resume(run) => {
                self.run = run;
                let op = self.noted[run.next - 1];
                return Some(self.data_if_home(ir, op).filter(|_| self.is_post_order).map(|_| op));
            }
            Step::Block(block, home) => {
                if ir.blocks.get(block).is_some_and(|data| home.is_none() || data.parent == home) {
                    self.note_ops(ir, block);
                    self.run.home = Some(block);
                }
            }
            Step::Region(region) => self.note_region(ir, region),
        }
        Some(None)
    }

    /// The next op that is an `O`.
    #[inline]
    pub fn next_of<O: crate::DeclaredOp>(&mut self, ir: &Ir) -> Option<O> {
        std::iter::from_fn(|| self.next(ir)).find_map(|op| op.cast(ir))
    }

    fn enter(&mut self, ir: &Ir, op: Op) {
        if ir.contains(op) {
            self.steps.push(Step::Resume(self.run));
            (self.run.start, self.run.next) = (self.noted.len(), self.noted.len());
            op.regions(ir).rev().for_each(|region| self.note_region(ir, region));
        }
    }

    /// Follows the list from both ends, so that two loads are always under way.
    fn note_ops(&mut self, ir: &Ir, block: Block) {
        let mut front = block.first_op(ir);
        let mut back = block.last_op(ir);
        while let (Some(first), Some(last)) = (front, back) {
            self.noted.push(first);
            if first == last {
                break;
            }
            self.tail.push(last);
            (front, back) = (first.next_op(ir), last.prev_op(ir));
            if front == Some(last) {
                break;
            }
        }
        self.noted.extend(self.tail.drain(..).rev());
    }

    fn note_region(&mut self, ir: &Ir, region: Region) {
        if ir.contains(region) {
            self.steps
                .extend(region.blocks(ir).rev().map(|block| Step::Block(block, Some(region))));
        }
    }
}

impl Op {
    /// A walker over this op and all within it, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(vec![self], Vec::new())
    }
}

impl Region {
    /// A walker over all the ops within it, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(Vec::new(), vec![Step::Region(self)])
    }
}

impl Block {
    /// A walker over all the ops within it, in pre-order.
    pub fn walker(self) -> Walker {
        Walker::new(Vec::new(), vec![Step::Block(self, None)])
    }
}
