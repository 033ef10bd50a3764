//! The counts behind `--mlir-pass-statistics`.

use std::collections::BTreeMap;

use regionir_ir::{Edit, EditCursor, Ir};

/// Something that a pass [counts](super::PassContext::count).
#[doc(alias = "Statistic")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Counter {
    /// Its name, such as `num-sunk`.
    pub name: &'static str,
    /// What it counts, in one line.
    pub summary: &'static str,
}

impl Counter {
    /// A counter with this name and summary.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary }
    }
}

const CREATED: Counter = Counter::new("ops-created", "Ops that the pass created");
const ERASED: Counter = Counter::new("ops-erased", "Ops that the pass erased");
const MOVED: Counter = Counter::new("ops-moved", "Times that the pass moved an op");

/// The counts of the passes of one pipeline, summed over all their runs. Besides its own counters,
/// each pass has `ops-created`, `ops-erased` and `ops-moved`.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::pass::{self, Counter, PassManager, Statistics};
///
/// const SEEN: Counter = Counter::new("seen", "Ops that were visited");
/// let visit = pass::from_fn("visit", "Visits each op", |ir, op, cx| {
///     cx.count(SEEN, op.walk(ir).count());
///     Ok(())
/// });
///
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse("module {}  module {}")?;
/// let mut statistics = Statistics::new();
/// PassManager::new().counted_in(&mut statistics).run(&mut ir, module, &visit.into())?;
/// let (name, counts) = statistics.totals().next().unwrap();
/// assert_eq!((name, counts[&SEEN]), ("visit", 3));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// The name and counts of each pass, by its position in the pipeline.
    totals: BTreeMap<usize, (&'static str, BTreeMap<Counter, usize>)>,
}

impl Statistics {
    /// No counts.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name and counts of each pass that has run, in the pipeline's order.
    pub fn totals(
        &self,
    ) -> impl ExactSizeIterator<Item = (&'static str, &BTreeMap<Counter, usize>)> {
        self.totals.values().map(|(name, counts)| (*name, counts))
    }

    /// Adds the `counts` of one run of the pass at `position`.
    pub(super) fn add(
        &mut self,
        position: usize,
        name: &'static str,
        counts: impl IntoIterator<Item = (Counter, usize)>,
    ) {
        let (_, totals) = self.totals.entry(position).or_insert((name, BTreeMap::new()));
        for (counter, count) in counts {
            *totals.entry(counter).or_default() += count;
        }
    }
}

/// The counts of the edits that `cursor` has not read yet.
pub(super) fn count_edits(ir: &Ir, mut cursor: EditCursor) -> [(Counter, usize); 3] {
    let mut created = 0;
    let mut erased = 0;
    let mut moved = 0;
    while let Some(edit) = ir.next_edit(&mut cursor) {
        match edit {
            Edit::OpCreated(_) => created += 1,
            Edit::OpErased { .. } => erased += 1,
            Edit::OpMoved { from: Some(_), .. } => moved += 1,
            _ => {}
        }
    }
    [(CREATED, created), (ERASED, erased), (MOVED, moved)]
}
