//! What has happened to each resource so far, with ops named by their positions in a block.
//!
//! The accesses to *any* resource have a history of their own, which the code calls `any`. Its last
//! write is the *barrier*: the last op that may have changed anything.

use std::hash::Hash;

use regionir_ir::__private::sort;
use regionir_ir::HandleMap;

/// One thing that an op does to a resource, named by a key of type `K`. Different keys name
/// different resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access<K> {
    /// It reads one resource.
    Read(K),
    /// It changes, and may read, one resource.
    Write(K),
    /// It may read any resource.
    ReadAny,
    /// It may change any resource.
    WriteAny,
    /// It changes a resource that the accesses to *any* resource leave alone, such as a channel.
    WriteIsolated(K),
    /// It ends the block, so it follows every change, also of isolated resources.
    End,
}

/// The accesses to one resource since the barrier.
#[derive(Clone, Debug, Default)]
struct History {
    /// The last write. After a fork or a join, the last access of each branch.
    writes: Vec<usize>,
    /// The reads since `writes`.
    reads: Vec<usize>,
    /// Reads from before a fork or a join that no write follows yet.
    passed_reads: Vec<usize>,
    /// Whether the resource was accessed since the last fork or join. That access follows the
    /// barrier.
    is_accessed: bool,
    /// If the resource was written since then, how many reads of any resource preceded that write.
    earlier_reads_of_any: Option<usize>,
}

impl History {
    /// The accesses that a write must follow, besides the passed reads.
    fn last(&self) -> &[usize] {
        if self.reads.is_empty() { &self.writes } else { &self.reads }
    }

    /// The reads of any resource since the last write of this one.
    fn later_reads<'a>(&self, any: &'a Self) -> &'a [usize] {
        &any.reads[self.earlier_reads_of_any.unwrap_or(0)..]
    }

    /// Whether an op that follows the [last](Self::last) accesses of this resource thereby follows
    /// the last accesses of `any` too.
    fn covers(&self, any: &Self) -> bool {
        (self.is_accessed || any.writes.is_empty()) && self.later_reads(any).is_empty()
    }

    /// Adds the accesses of this resource that a write must follow.
    fn list_for_write(&self, any: &Self, lists_implied: bool, earlier: &mut Vec<usize>) {
        let is_implied = !lists_implied && !self.later_reads(any).is_empty();
        earlier.extend(if is_implied { &self.reads } else { self.last() });
    }

    fn write(&mut self, op: usize, reads_of_any: usize) {
        self.writes.clear();
        self.writes.push(op);
        self.reads.clear();
        self.passed_reads.clear();
        self.is_accessed = true;
        self.earlier_reads_of_any = Some(reads_of_any);
    }

    /// Adds the last accesses of `other`, as those of one more branch.
    fn merge(&mut self, other: &Self) {
        match other.reads.split_last() {
            Some((&last, rest)) => {
                self.writes.push(last);
                self.passed_reads.extend(rest);
            }
            None => self.writes.extend(&other.writes),
        }
        self.passed_reads.extend(&other.passed_reads);
        for list in [&mut self.writes, &mut self.passed_reads] {
            sort(list);
            list.dedup();
        }
    }
}

/// The history of each resource.
#[derive(Clone, Debug)]
pub(super) struct Histories<K> {
    /// The accesses to any resource.
    any: History,
    known: HandleMap<K, History>,
    /// The resources of [`Access::WriteIsolated`].
    isolated: HandleMap<K, History>,
}

impl<K: Copy + Eq + Hash> Histories<K> {
    pub(super) fn new() -> Self {
        Self { any: History::default(), known: HandleMap::new(), isolated: HandleMap::new() }
    }

    pub(super) fn isolated_writes(&self) -> impl Iterator<Item = usize> {
        self.isolated.values().flat_map(|history| &history.writes).copied()
    }

    /// Notes an access of `op`, and adds the ops that it must follow to `earlier`.
    pub(super) fn add(
        &mut self,
        op: usize,
        access: Access<K>,
        lists_implied: bool,
        earlier: &mut Vec<usize>,
    ) {
        let any = &mut self.any;
        match access {
            Access::Read(key) => {
                let history = self.known.get_or_insert_with(key, History::default);
                earlier.extend(&history.writes);
                if history.earlier_reads_of_any.is_none() {
                    earlier.extend(&any.writes);
                }
                history.reads.push(op);
                history.is_accessed = true;
            }
            Access::Write(key) => {
                let history = self.known.get_or_insert_with(key, History::default);
                history.list_for_write(any, lists_implied, earlier);
                earlier.extend(&history.passed_reads);
                if !history.covers(any) {
                    let later = history.later_reads(any);
                    let lists_all = lists_implied || later.is_empty();
                    earlier.extend(if lists_all { any.last() } else { later });
                }
                if history.earlier_reads_of_any.is_none() {
                    earlier.extend(&any.passed_reads);
                }
                history.write(op, any.reads.len());
            }
            Access::WriteIsolated(key) => {
                let history = self.isolated.get_or_insert_with(key, History::default);
                earlier.extend(&history.writes);
                history.write(op, 0);
            }
            Access::ReadAny => {
                earlier.extend(self.known.values().flat_map(|history| &history.writes));
                if self.known.values().all(|history| history.earlier_reads_of_any.is_none()) {
                    earlier.extend(&any.writes);
                }
                any.reads.push(op);
            }
            Access::WriteAny | Access::End => {
                let known = std::mem::take(&mut self.known);
                for history in known.values() {
                    history.list_for_write(any, lists_implied, earlier);
                }
                if !known.values().any(|history| history.covers(any)) {
                    earlier.extend(any.last());
                }
                if access == Access::WriteAny {
                    earlier.extend(known.values().flat_map(|history| &history.passed_reads));
                    earlier.extend(&any.passed_reads);
                }
                any.write(op, 0);
            }
        }
    }

    /// Adds the last accesses of `other`, as those of one more branch.
    pub(super) fn merge(&mut self, other: &Self) {
        self.any.merge(&other.any);
        for (ours, theirs) in
            [(&mut self.known, &other.known), (&mut self.isolated, &other.isolated)]
        {
            for (key, history) in theirs.iter() {
                ours.get_or_insert_with(key, History::default).merge(history);
            }
        }
    }
}
