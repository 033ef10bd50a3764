//! Sharing out the reading of a large module among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread::{Builder, scope};

use crate::{Block, Ir, Op, Traits};

/// Below this many ops in the `Ir`, starting threads costs more than it saves.
const MIN_OPS: usize = 4096;
/// How many parts there are for each thread, so that they all end at about the same time.
const PARTS_PER_THREAD: usize = 16;
/// How many results of each thread may wait to be taken.
const LEAD: usize = 4;
/// As much as a main thread has, since the hooks of a dialect may count on that.
const STACK_BYTES: usize = 8 << 20;

/// The ops of a module that have nothing to do with each other, but for symbols.
pub(crate) struct Units {
    ops: Vec<Op>,
    threads: usize,
}

impl Units {
    /// The ops of `block`, if it is the body of a top op, and threads are allowed and worth it.
    pub(crate) fn of(ir: &Ir, block: Block) -> Option<Self> {
        let is_top = |op: Op| op.parent_block(ir).is_none() && op.has(ir, Traits::SYMBOL_TABLE);
        if ir.threads() < 2 || ir.op_count() < MIN_OPS || !is_top(block.parent_op(ir)?) {
            return None;
        }
        let ops: Vec<Op> =
            block.ops(ir).map(|op| stands_alone(ir, op).then_some(op)).collect::<Option<_>>()?;
        let threads = ir.threads().min(ops.len()).min(2 * ir.op_count() / MIN_OPS);
        (threads > 1).then_some(Self { ops, threads })
    }

    pub(crate) fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// Runs `work` on runs of the ops, and gives the results to `take` in order, until it fails.
    pub(crate) fn try_each_part<T: Send, E>(
        &self,
        work: impl Fn(&[Op]) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let size = self.ops.len().div_ceil(self.threads * PARTS_PER_THREAD);
        let parts = Vec::from_iter(self.ops.chunks(size));
        let claimed = AtomicUsize::new(0);
        // Each thread, this one too, claims a part when it is free, so a slow one holds up little.
        let work_on_next = || {
            let index = claimed.fetch_add(1, Ordering::Relaxed);
            Some((index, work(parts.get(index)?)))
        };
        scope(|scope| {
            let (sender, receiver) = sync_channel(LEAD * self.threads);
            for sender in std::iter::repeat_n(sender, self.threads - 1) {
                let run =
                    move || std::iter::from_fn(work_on_next).all(|it| sender.send(it).is_ok());
                // If it cannot start, the others do its share.
                _ = Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
            }
            let mut results = Vec::from_iter(parts.iter().map(|_| None));
            for (index, part) in parts.iter().enumerate() {
                while results[index].is_none() {
                    let done = receiver.try_recv().ok().or_else(work_on_next);
                    // A part that never comes was with a thread that panicked.
                    let done = done.or_else(|| receiver.recv().ok());
                    let (index, result) = done.unwrap_or_else(|| (index, work(part)));
                    results[index] = Some(result);
                }
                results[index].take().map_or(Ok(()), &mut take)?;
            }
            Ok(())
        })
    }
}

/// Whether no value or branch leads into or out of `op`.
pub(crate) fn stands_alone(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::ISOLATED)
        && op.operands(ir).len() + op.results(ir).len() + op.successors(ir).len() == 0
}
