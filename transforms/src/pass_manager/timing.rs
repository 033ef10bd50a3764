//! The observer behind `--mlir-timing`.

use std::time::{Duration, Instant};

use regionir_ir::__private::sort_by_key;
use regionir_ir::{HandleMap, Ir};

use super::observer::{Observer, Outcome, PassRun};

/// Adds up the time that each pass of one pipeline takes, with the verification of its work.
#[doc(alias = "enableTiming")]
#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// The name and time of each pass, by its position in the pipeline.
    totals: HandleMap<usize, (&'static str, Duration)>,
    /// When the running pass started.
    start: Option<Instant>,
}

impl Timing {
    /// An observer that has timed nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name and total time of each pass that has run, in the pipeline's order.
    pub fn totals(&self) -> impl ExactSizeIterator<Item = (&'static str, Duration)> {
        let mut totals = Vec::from_iter(self.totals.iter());
        sort_by_key(&mut totals, |&(position, _)| position);
        totals.into_iter().map(|(_, &total)| total)
    }
}

impl Observer for Timing {
    fn before(&mut self, _: &Ir, _: PassRun<'_>) {
        self.start = Some(Instant::now());
    }

    fn after(&mut self, _: &Ir, run: PassRun<'_>, _: Outcome) {
        let (_, total) =
            self.totals.entry(run.position).or_insert((run.pass.name(), Duration::ZERO));
        if let Some(start) = self.start.take() {
            *total += start.elapsed();
        }
    }
}
