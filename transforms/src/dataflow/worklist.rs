//! The order in which ops are visited.

use std::collections::VecDeque;

/// A queue of small numbers, each in it at most once, that serves cheap work first.
///
/// Visiting an op costs its operands. An op with many therefore waits until narrower ones have
/// settled, or a chain of changes would visit it once for each operand.
#[derive(Default)]
pub(super) struct Worklist {
    /// By the logarithm of the cost.
    queues: Vec<VecDeque<u32>>,
    is_queued: Vec<bool>,
}

impl Worklist {
    pub(super) fn push(&mut self, item: u32, cost: usize) {
        let level = (cost / 16 + 1).ilog2() as usize;
        if self.queues.len() <= level {
            self.queues.resize_with(level + 1, VecDeque::new);
        }
        if self.is_queued.len() <= item as usize {
            self.is_queued.resize(item as usize + 1, false);
        }
        if !std::mem::replace(&mut self.is_queued[item as usize], true) {
            self.queues[level].push_back(item);
        }
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        let item = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
        self.is_queued[item as usize] = false;
        Some(item)
    }
}
