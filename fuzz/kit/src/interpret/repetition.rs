//! Detecting that a loop does not terminate.
//!
//! A run is deterministic. So if it comes back to a place with the same data, and no resource has
//! changed in between, it will keep coming back for ever.

use regionir::prelude::*;

use super::datum::Datum;
use super::run::Halt;

/// Most loops have fewer iterations than this, and then their state is never copied.
const FIRST_CHECKPOINT: u64 = 8;

/// Watches one execution of a loop. A `P` is a place in the loop, such as a block or a region.
///
/// As in Brent's cycle detection, each visit is compared with the last one whose number is a power
/// of two.
pub(super) struct LoopWatch<P> {
    visits: u64,
    checkpoint: Option<Checkpoint<P>>,
}

/// All the state that the rest of a run depends on.
struct Checkpoint<P> {
    place: P,
    carried: Vec<Datum>,
    frame: HandleMap<Value, Datum>,
    resources_version: u64,
}

impl<P: PartialEq> LoopWatch<P> {
    pub(super) fn new() -> Self {
        Self { visits: 0, checkpoint: None }
    }

    /// Notes that control goes to `place` with the `carried` data, and fails if the state repeats.
    pub(super) fn visit(
        &mut self,
        place: P,
        carried: &[Datum],
        frame: &HandleMap<Value, Datum>,
        resources_version: u64,
    ) -> Result<(), Halt> {
        if let Some(earlier) = &self.checkpoint
            && earlier.resources_version == resources_version
            && earlier.place == place
            && earlier.carried == carried
            && earlier.frame.iter().eq(frame.iter())
        {
            return Err(Halt::NeverEnds);
        }

        self.visits += 1;
        if self.visits >= FIRST_CHECKPOINT && self.visits.is_power_of_two() {
            let carried = carried.to_vec();
            let frame = frame.clone();
            self.checkpoint = Some(Checkpoint { place, carried, frame, resources_version });
        }
        Ok(())
    }
}
