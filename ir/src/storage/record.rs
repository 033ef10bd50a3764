//! The record of edits, through which a driver learns what a transform changed.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use crate::collections::journal::Transactional;
use crate::{Block, Ir, Op, OpName, Region, Value};

/// The minimum number of edits for which the record reserves room.
const MIN_CAPACITY: usize = 64;

/// One change to an [`Ir`]. By the time it is read, the op, block or value that it refers to might
/// have been erased.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// An op was created, by building, parsing or cloning. Each nested op has its own entry.
    OpCreated(Op),
    /// An op was put into a block, taken out of one, or both.
    OpMoved {
        /// The op.
        op: Op,
        /// The block that the op was in.
        from: Option<Block>,
    },
    /// The operands, results, successors, attributes or location of an op changed.
    OpChanged(Op),
    /// An op was erased. Each nested op has its own entry.
    OpErased {
        /// The stale handle, which still works as a map key.
        op: Op,
        /// The op's name.
        name: OpName,
        /// The block that the op was in.
        parent: Option<Block>,
    },
    /// A value lost one use or more.
    UseRemoved(Value),
    /// A value was given another type.
    TypeChanged(Value),
    /// A block was created.
    BlockCreated(Block),
    /// A block was put into a region, taken out of one, or both.
    BlockMoved {
        /// The block.
        block: Block,
        /// The region that the block was in.
        from: Option<Region>,
    },
    /// The arguments of a block, or their locations, changed.
    ArgumentsChanged(Block),
    /// A block was erased.
    BlockErased {
        /// The stale handle, which still works as a map key.
        block: Block,
        /// The region that the block was in.
        parent: Option<Region>,
    },
    /// A [transaction](Ir::transaction) has undone edits that the reader had seen, or that were made
    /// before it started. Anything may have changed.
    RolledBack,
    /// The `Ir` [moved to another context](Ir::move_to_context). Every type, attribute, location
    /// and name that the reader has kept is of the old context.
    ContextChanged,
}

/// One reader's position in the log of edits that an [`Ir`] records. Edits are kept until every
/// cursor has passed them or been dropped; with no cursor, nothing is recorded.
///
/// ```
/// # use regionir::{Context, Dialects, Edit, Ir};
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse("")?;
/// let mut cursor = ir.record_edits();
/// ir.set_attr(module, "t.seen", ir.unit_attr());
/// assert_eq!(ir.next_edit(&mut cursor), Some(Edit::OpChanged(*module)));
/// assert_eq!(ir.next_edit(&mut cursor), None);
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[doc(alias = "Listener")]
#[derive(Debug)]
pub struct EditCursor(Arc<Reader>);

/// The state of a cursor, which the record shares so that a rollback can move it.
#[derive(Debug)]
struct Reader {
    /// The number of edits that precede the next one that it will read.
    seen: AtomicU64,
    /// Whether [`Edit::RolledBack`] comes before that edit.
    has_rollback_to_read: AtomicBool,
}

/// The state of the record when a transaction began.
#[derive(Clone, Copy)]
struct Checkpoint {
    /// The number of edits that precede the first one of the transaction.
    position: u64,
    revision: u64,
}

/// The edits that some reader has yet to read.
#[derive(Default)]
pub(crate) struct Record {
    cursors: Vec<Weak<Reader>>,
    edits: VecDeque<Edit>,
    /// How many edits came before the first that is kept.
    dropped_count: u64,
    /// Counts every edit: recorded or not, undone or not. It is the revision, except just after a
    /// rollback. So no revision of an undone state is ever used again.
    edit_count: u64,
    /// `edit_count` at the last rollback.
    count_at_rollback: u64,
    /// The revision that the last rollback went back to.
    restored_revision: u64,
    /// One for each open transaction.
    checkpoints: Vec<Checkpoint>,
}

/// A snapshot of an `Ir` has no readers and no transactions.
impl Clone for Record {
    fn clone(&self) -> Self {
        let Self { edit_count, count_at_rollback, restored_revision, .. } = *self;
        Self { edit_count, count_at_rollback, restored_revision, ..Self::default() }
    }
}

impl Record {
    /// Counts `edit`, and keeps it if anyone is reading.
    #[inline]
    pub(crate) fn note(&mut self, edit: Edit) {
        self.edit_count += 1;
        if !self.cursors.is_empty() {
            self.push(edit);
        }
    }

    /// Whether any cursor is alive.
    pub(crate) fn has_readers(&self) -> bool {
        self.cursors.iter().any(|cursor| cursor.strong_count() > 0)
    }

    #[inline]
    fn revision(&self) -> u64 {
        if self.edit_count == self.count_at_rollback {
            self.restored_revision
        } else {
            self.edit_count
        }
    }

    /// The number of edits that precede the next one to be kept.
    fn end(&self) -> u64 {
        self.dropped_count + self.edits.len() as u64
    }

    /// Without readers, edits go unrecorded. This lets one position stand for them, so that a later
    /// reader or transaction starts past each open transaction, and its rollback reaches the reader.
    fn skip_unrecorded_edits(&mut self) {
        if self.cursors.is_empty() {
            self.dropped_count += 1;
        }
    }

    fn push(&mut self, edit: Edit) {
        if self.edits.len() == self.edits.capacity() {
            self.drop_read_edits();
            // Doubling the room keeps this amortized O(1).
            self.edits.reserve(self.edits.len().max(MIN_CAPACITY));
        }
        self.edits.push_back(edit);
    }

    /// Notes that the `Ir` has a new context. `new_name` gives each op name in that context.
    pub(crate) fn note_new_context(&mut self, new_name: impl Fn(OpName) -> OpName) {
        self.drop_read_edits();
        for edit in &mut self.edits {
            if let Edit::OpErased { name, .. } = edit {
                *name = new_name(*name);
            }
        }
        self.note(Edit::ContextChanged);
    }

    /// Drops the edits that every remaining reader has seen.
    fn drop_read_edits(&mut self) {
        self.cursors.retain(|cursor| cursor.strong_count() > 0);
        let cursors = self.cursors.iter().filter_map(Weak::upgrade);
        let slowest = cursors.map(|cursor| cursor.seen.load(Relaxed)).min();
        let read = slowest.map_or(self.edits.len(), |seen| (seen - self.dropped_count) as usize);
        self.edits.drain(..read);
        self.dropped_count += read as u64;
    }
}

impl Transactional for Record {
    fn begin(&mut self) {
        self.skip_unrecorded_edits();
        self.checkpoints.push(Checkpoint { position: self.end(), revision: self.revision() });
    }

    fn commit(&mut self) {
        self.checkpoints.pop();
    }

    fn roll_back(&mut self) {
        let Some(Checkpoint { position, revision }) = self.checkpoints.pop() else { return };
        if revision == self.revision() {
            return;
        }
        self.count_at_rollback = self.edit_count;
        self.restored_revision = revision;

        self.dropped_count = self.dropped_count.min(position);
        self.edits.truncate((position - self.dropped_count) as usize);
        for reader in self.cursors.iter().filter_map(Weak::upgrade) {
            if reader.seen.fetch_min(position, Relaxed) > position {
                reader.has_rollback_to_read.store(true, Relaxed);
            }
        }
    }
}

impl Ir {
    /// A number that grows with every edit. If the number is the same, nothing has changed. A
    /// [rollback](Self::transaction) restores it, and no later edit repeats an undone number.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.record.revision()
    }

    /// Starts recording for a new reader, who sees the edits from now on.
    pub fn record_edits(&mut self) -> EditCursor {
        let record = &mut self.record;
        record.drop_read_edits();
        record.skip_unrecorded_edits();
        let seen = AtomicU64::new(record.end());
        let reader = Arc::new(Reader { seen, has_rollback_to_read: AtomicBool::new(false) });
        record.cursors.push(Arc::downgrade(&reader));
        EditCursor(reader)
    }

    /// The oldest edit that `cursor` has not seen.
    ///
    /// # Panics
    ///
    /// If the cursor belongs to another `Ir`, even a clone of this one.
    #[track_caller]
    pub fn next_edit(&self, cursor: &mut EditCursor) -> Option<Edit> {
        let EditCursor(reader) = cursor;
        let is_ours = self.record.cursors.iter().any(|known| known.as_ptr() == Arc::as_ptr(reader));
        assert!(is_ours, "this cursor belongs to another `Ir`");
        if reader.has_rollback_to_read.load(Relaxed) {
            reader.has_rollback_to_read.store(false, Relaxed);
            return Some(Edit::RolledBack);
        }
        let seen = reader.seen.load(Relaxed);
        let edit = *self.record.edits.get((seen - self.record.dropped_count) as usize)?;
        reader.seen.store(seen + 1, Relaxed);
        Some(edit)
    }
}
