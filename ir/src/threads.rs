//! Sharing out the reading of a large module among threads.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{Builder, scope};

use crate::{Block, Ir, Op, Traits};

/// Below this many ops in the `Ir`, starting threads costs more than it saves.
const MIN_OPS: usize = 4096;
/// How many parts each thread gets, so that they all end at about the same time.
const PARTS_PER_THREAD: usize = 16;
/// How many parts a thread may be ahead.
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
        let parts = self.ops.chunks(self.ops.len().div_ceil(self.threads * PARTS_PER_THREAD));
        scope(|scope| {
            let start = |index| {
                let (sender, receiver) = sync_channel(LEAD);
                let (mut own, work) = (parts.clone().skip(index).step_by(self.threads), &work);
                let run = move || _ = own.try_for_each(|part| sender.send(work(part)));
                Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).ok()?;
                Some(receiver)
            };
            let results: Vec<Option<Receiver<T>>> = (0..self.threads).map(start).collect();
            // What a thread does not deliver, because it could not start or has panicked, is done here.
            parts.clone().zip(results.iter().cycle()).try_for_each(|(part, result)| {
                take(result.as_ref().and_then(|it| it.recv().ok()).unwrap_or_else(|| work(part)))
            })
        })
    }
}

/// Whether no value or branch leads into or out of `op`.
pub(crate) fn stands_alone(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::ISOLATED)
        && op.operands(ir).len() + op.results(ir).len() + op.successors(ir).len() == 0
}
