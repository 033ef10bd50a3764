//! Finding the end of a region, and the start of a chain of values.

use regionir::prelude::*;

/// The last op of `region`, which has one block.
pub(super) fn terminator(ir: &Ir, region: Region) -> Op {
    region.ops(ir).next_back().expect("a verified region has a terminator")
}

/// Applies `step` to `value` repeatedly, and returns the last value before it gives `None`.
/// Unreachable code may have a cycle, which Brent's algorithm detects.
pub(super) fn look_through(mut value: Value, step: impl Fn(Value) -> Option<Value>) -> Value {
    let mut checkpoint = value;
    let mut steps = 0_usize;
    while let Some(next) = step(value) {
        if next == checkpoint {
            break;
        }
        value = next;
        steps += 1;
        if steps.is_power_of_two() {
            checkpoint = value;
        }
    }
    value
}
