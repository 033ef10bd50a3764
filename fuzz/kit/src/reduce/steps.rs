//! The steps of the reducer, from coarse to fine.

use super::plan::Plan;
use super::replacement::Preference;
use super::{attrs, blocks, functions, ops, regions, slots};
use crate::Program;

/// One kind of edit.
pub(super) struct Step {
    /// What the step does, for progress messages.
    pub name: &'static str,
    /// Lists the edits that the step could make to a program.
    pub plan: fn(&Program) -> Plan,
}

const fn step(name: &'static str, plan: fn(&Program) -> Plan) -> Step {
    Step { name, plan }
}

/// The steps that can remove much with few candidates.
pub(super) const COARSE: &[Step] = &[
    step("keep one function", functions::keep_one),
    step("drop symbols", ops::drop_symbols),
    step("prune dead values", slots::prune),
    step("erase ops", |program| ops::erase(program, Preference::DEFAULT)),
    step("remove slots", slots::remove),
    step("drop unreachable blocks", blocks::drop_unreachable),
    step("turn branches into jumps", blocks::make_jumps),
    step("merge blocks", blocks::merge),
    step("replace ops by their bodies", |program| regions::inline(program, &[Preference::DEFAULT])),
    step("inline calls", functions::inline),
    step("replace ops by arguments", |program| ops::erase(program, Preference::Argument)),
    step("return earlier values", functions::return_earlier),
    step("empty regions", regions::empty),
];

/// The steps that try many candidates for a small gain. They run once the coarse steps are stuck.
const FINE: &[Step] = &[
    step("replace ops by other values", ops::replace),
    step("replace slots by other values", slots::replace),
    step("replace ops by their bodies", |program| {
        regions::inline(program, &[Preference::Argument, Preference::Constant(1)])
    }),
    step("leave regions early", blocks::exit_early),
    step("bypass blocks", blocks::bypass),
    step("hoist ops", regions::hoist),
    step("fold ops", ops::fold),
    step("drop operands", slots::drop_operands),
    step("drop unused values", slots::drop_values),
    step("use earlier values", ops::use_earlier_values),
    step("drop attributes", attrs::drop),
    step("simplify numbers", attrs::simplify),
];

pub(super) const COUNT: usize = COARSE.len() + FINE.len();

/// The step at `index` among all the steps, coarse ones first.
pub(super) fn at(index: usize) -> &'static Step {
    COARSE.get(index).unwrap_or_else(|| &FINE[index - COARSE.len()])
}
