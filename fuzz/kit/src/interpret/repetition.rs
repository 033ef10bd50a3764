//! Proving that a run never ends.
//!
//! A run is deterministic. So if it comes back to a place with the same data, and the world has not
//! changed meanwhile, it will do so for ever.

use regionir::prelude::*;

use super::machine::Machine;
use super::{Datum, Halt};

/// Most loops take fewer turns than this, and then nothing is copied for them.
const FIRST_CHECKPOINT: u64 = 8;

/// Watches one execution of a loop, whose places are `P`s.
///
/// As in Brent's algorithm, each turn is compared with the last one whose number is a power of two.
pub(super) struct LoopWatch<P> {
    turns: u64,
    checkpoint: Option<Checkpoint<P>>,
}

struct Checkpoint<P> {
    place: P,
    carried: Vec<Datum>,
    frame: HandleMap<Value, Datum>,
    world_version: u64,
}

impl<P: PartialEq> LoopWatch<P> {
    pub(super) fn new() -> Self {
        Self { turns: 0, checkpoint: None }
    }

    /// Notes that control goes to `place` with the `carried` data.
    pub(super) fn turn(
        &mut self,
        machine: &Machine<'_>,
        place: P,
        carried: &[Datum],
    ) -> Result<(), Halt> {
        let frame = &machine.frame;
        let world_version = machine.world.version;
        if let Some(earlier) = &self.checkpoint
            && earlier.world_version == world_version
            && earlier.place == place
            && earlier.carried == carried
            && earlier.frame.iter().eq(frame.iter())
        {
            return Err(Halt::NeverEnds);
        }
        self.turns += 1;
        if self.turns >= FIRST_CHECKPOINT && self.turns.is_power_of_two() {
            let carried = carried.to_vec();
            let frame = frame.clone();
            self.checkpoint = Some(Checkpoint { place, carried, frame, world_version });
        }
        Ok(())
    }
}
