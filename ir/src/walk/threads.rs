//! Dividing a large module among threads.
//!
//! A *unit* is an op of the top module, such as a function, that can be read without the others.
//! A *part* is a run of units that one thread processes at a time.

use crate::{Block, Ir, Op, Threads, Traits};

/// Below this many ops in the `Ir`, waking threads costs more than it saves.
const MIN_OPS: usize = 4096;
/// How many parts there are for each thread. With small parts, all threads finish at about the same
/// time, and the results that wait for their turn take little memory.
const PARTS_PER_THREAD: usize = 32;

impl Ir {
    /// The threads that `Context::set_threads` allows, or just the calling one if this `Ir` is too
    /// small to gain from more. Without the cargo feature `threads`, there is always just one.
    pub fn threads(&self) -> Threads {
        if self.op_count() < MIN_OPS { Threads::default() } else { self.pool() }
    }
}

/// Ops of a module, which refer to each other only through symbols.
pub(crate) struct Units {
    ops: Vec<Op>,
    threads: Threads,
}

impl Units {
    /// The ops of `block`, if it is the body of a top op, and threads are allowed and worth it.
    pub(crate) fn of(ir: &Ir, block: Block) -> Option<Self> {
        let is_top = |op: Op| op.parent_block(ir).is_none() && op.has(ir, Traits::SYMBOL_TABLE);
        if !block.parent_op(ir).is_some_and(is_top) {
            return None;
        }
        let threads = ir.threads();
        if threads.count() == 1 || !block.ops(ir).all(|op| stands_alone(ir, op)) {
            return None;
        }
        let ops: Vec<Op> = block.ops(ir).collect();
        (ops.len() > 1).then_some(Self { ops, threads })
    }

    /// Only the units in `ops`.
    pub(crate) fn limited_to(self, ops: &[Op]) -> Self {
        Self { ops: ops.to_vec(), ..self }
    }

    pub(crate) fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// Runs `work` on each part, and gives the results to `take` in order, until `take` fails. Each
    /// thread keeps a state, which `start` makes.
    pub(crate) fn try_each_part<State, T: Send, E>(
        &self,
        start: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, &[Op]) -> T + Sync,
        take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let size = self.ops.len().div_ceil(self.threads.count() * PARTS_PER_THREAD);
        let parts = Vec::from_iter(self.ops.chunks(size));
        self.threads.try_for_each(&parts, start, |state, part| work(state, part), take)
    }
}

/// Whether no value or branch leads into or out of `op`.
pub(crate) fn stands_alone(ir: &Ir, op: Op) -> bool {
    (op.has(ir, Traits::ISOLATED) || op.regions(ir).len() == 0)
        && op.operands(ir).len() + op.results(ir).len() + op.successors(ir).len() == 0
}
