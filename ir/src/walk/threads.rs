//! Reading a large module on several threads, for the verifier and the printer.
//!
//! A *unit* is an op of the top module, such as a function, that can be read without the others.
//! A *part* is a run of units that one thread processes at a time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread::{Builder, scope};

use crate::{Block, Ir, Op, Traits};

/// Below this many ops in the `Ir`, starting threads costs more than it saves.
const MIN_OPS: usize = 4096;
const MIN_OPS_PER_THREAD: usize = MIN_OPS / 2;
/// How many parts there are for each thread, so that all threads finish at about the same time.
const PARTS_PER_THREAD: usize = 16;
/// How many results of each thread may wait to be taken.
const MAX_WAITING: usize = 4;
/// A thread gets as much stack as a main thread has, since the hooks of a dialect may count on
/// that.
const STACK_BYTES: usize = 8 << 20;

/// The ops of a module, which refer to each other only through symbols.
pub(crate) struct Units {
    ops: Vec<Op>,
    threads: usize,
}

impl Units {
    /// The ops of `block`, if it is the body of a top op, and threads are allowed and worth it.
    pub(crate) fn of(ir: &Ir, block: Block) -> Option<Self> {
        let is_top = |op: Op| op.parent_block(ir).is_none() && op.has(ir, Traits::SYMBOL_TABLE);
        if ir.threads() < 2 || ir.op_count() < MIN_OPS || !block.parent_op(ir).is_some_and(is_top) {
            return None;
        }
        if !block.ops(ir).all(|op| stands_alone(ir, op)) {
            return None;
        }

        let ops: Vec<Op> = block.ops(ir).collect();
        let threads = ir.threads().min(ops.len()).min(ir.op_count() / MIN_OPS_PER_THREAD);
        if threads > 1 { Some(Self { ops, threads }) } else { None }
    }

    pub(crate) fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// Runs `work` on each part, and gives the results to `take` in order, until `take` fails.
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
            let (sender, receiver) = sync_channel(MAX_WAITING * self.threads);
            for sender in std::iter::repeat_n(sender, self.threads - 1) {
                let run = move || {
                    while let Some(finished) = work_on_next() {
                        // The receiver is gone once `take` has failed.
                        if sender.send(finished).is_err() {
                            break;
                        }
                    }
                };
                // If a thread cannot start, the others do its share.
                let _ = Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
            }

            let mut results: Vec<Option<T>> = parts.iter().map(|_| None).collect();
            for (index, part) in parts.iter().enumerate() {
                let result = loop {
                    if let Some(result) = results[index].take() {
                        break result;
                    }
                    // Take a finished part, or else work on one, or else wait for one.
                    let finished = receiver
                        .try_recv()
                        .ok()
                        .or_else(work_on_next)
                        .or_else(|| receiver.recv().ok());
                    match finished {
                        Some((finished_index, result)) => results[finished_index] = Some(result),
                        // The thread that claimed this part has panicked.
                        None => break work(part),
                    }
                };
                take(result)?;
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
