//! The log through which a container undoes its changes.

/// A container whose changes can be undone. Transactions nest: `commit` and `roll_back` end the
/// innermost open one.
pub(crate) trait Transactional {
    /// Opens a transaction.
    fn begin(&mut self);

    /// Keeps the changes. An enclosing transaction can still undo them.
    fn commit(&mut self);

    /// Undoes the changes. It never panics, as it may run while a panic unwinds.
    fn roll_back(&mut self);
}

/// How many entries a journal keeps room for between transactions. Small transactions then allocate
/// nothing, and a large one does not leave its memory behind.
const RETAINED_ENTRIES: usize = 256;

/// What a container has done in its open transactions, oldest first.
#[derive(Clone)]
pub(crate) struct Journal<E> {
    entries: Vec<E>,
    /// For each open transaction, the index of its first entry.
    starts: Vec<usize>,
}

impl<E> Default for Journal<E> {
    fn default() -> Self {
        Self { entries: Vec::new(), starts: Vec::new() }
    }
}

impl<E> Journal<E> {
    /// Whether a transaction is open, so that each change needs an entry.
    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        !self.starts.is_empty()
    }

    /// [`is_open`](Self::is_open), for a write that takes `CHECKED` from its caller.
    ///
    /// The two most frequent edits, erasing an op and replacing uses, are so short that a test for
    /// each write would slow them by a fifth. So they test once, and outside a transaction they
    /// write with `CHECKED` false.
    #[inline(always)]
    pub(crate) fn needs_entry<const CHECKED: bool>(&self) -> bool {
        debug_assert!(CHECKED || !self.is_open(), "a write in a transaction is not journaled");
        CHECKED && self.is_open()
    }

    /// The entries of all the open transactions.
    pub(crate) fn entries(&self) -> &[E] {
        &self.entries
    }

    /// It is out of line, so that an edit outside a transaction pays only for one branch.
    #[cold]
    #[inline(never)]
    pub(crate) fn push(&mut self, entry: E) {
        self.entries.push(entry);
    }

    pub(crate) fn begin(&mut self) {
        self.starts.push(self.entries.len());
    }

    /// Ends the innermost transaction. If that is the only one, no change can be undone any more,
    /// and `finalize` gets each entry, oldest first.
    pub(crate) fn commit(&mut self, finalize: impl FnMut(E)) {
        self.starts.pop();
        if !self.is_open() {
            self.entries.drain(..).for_each(finalize);
            self.entries.shrink_to(RETAINED_ENTRIES);
        }
    }

    /// Ends the innermost transaction. `undo` gets each of its entries, newest first.
    pub(crate) fn roll_back(&mut self, mut undo: impl FnMut(E)) {
        let Some(start) = self.starts.pop() else { return };
        while self.entries.len() > start {
            undo(self.entries.pop().expect("there are entries"));
        }
        if !self.is_open() {
            self.entries.shrink_to(RETAINED_ENTRIES);
        }
    }
}
