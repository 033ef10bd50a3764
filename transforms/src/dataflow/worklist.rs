//! The order in which a solver visits ops.

use std::collections::VecDeque;

/// Ops that cost less than this share the first queue.
const CHEAP: usize = 16;

/// A queue of task numbers that holds each once, and serves cheap tasks first.
///
/// A visit takes time linear in the op's operands. So a wide op waits until narrower ops have
/// converged. Otherwise a chain of changes would visit it once for each operand.
#[derive(Default)]
pub(super) struct Worklist {
    /// One queue for each doubling of the cost.
    queues: Vec<VecDeque<u32>>,
    is_queued: Vec<bool>,
}

impl Worklist {
    pub(super) fn push(&mut self, task: u32, cost: usize) {
        let index = task as usize;
        if self.is_queued.len() <= index {
            self.is_queued.resize(index + 1, false);
        }
        if self.is_queued[index] {
            return;
        }
        self.is_queued[index] = true;

        let level = (cost / CHEAP + 1).ilog2() as usize;
        if self.queues.len() <= level {
            self.queues.resize_with(level + 1, VecDeque::new);
        }
        self.queues[level].push_back(task);
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        let task = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
        self.is_queued[task as usize] = false;
        Some(task)
    }
}
