//! Special cases for the standard dialects: avoiding undefined behaviour, and making loops
//! terminate. `endless` deliberately makes loops that might not terminate, and `guards` makes code
//! that a careless pass would make undefined.

mod adjustments;
mod arith;
mod endless;
mod guards;
mod loops;
mod memory;
mod memory_steps;
mod undefined;
mod views;

pub(super) use self::adjustments::adjust;
pub(super) use self::memory::{declare_variable, load, memref_of_type, store};
use super::site::Site;
use super::special_ops::StandardStep;
use super::{branches, calls};

/// Stores to a variable, and loads it in an `scf.if`.
fn add_nested_load(site: &mut Site<'_>) {
    if !site.may_nest() {
        return;
    }
    let Some(variable) = site.pick_variable(|variable| variable.is_writable) else { return };
    site.update_variable(&variable);
    let condition = site.value(site.bool_type());
    let otherwise = site.value(variable.element);
    site.add_if_else(condition, |site| site.load_from(&variable).unwrap_or(otherwise), otherwise);
}

/// Adds the ops of `step` at the site. The step may end the current block.
pub(super) fn run_step(site: &mut Site<'_>, step: StandardStep) {
    match step {
        StandardStep::Call => calls::add_call(site),
        StandardStep::IndirectCall => calls::add_indirect_call(site),
        StandardStep::Switch => branches::add_switch(site),
        StandardStep::For => loops::add_for(site),
        StandardStep::While => loops::add_while(site),
        StandardStep::Parallel => loops::add_parallel(site),
        StandardStep::Forall => loops::add_forall(site),
        StandardStep::EndlessLoop => endless::add_any(site),
        StandardStep::GuardedPoison => guards::add_any(site),
        StandardStep::Memory(_) | StandardStep::View(_) if !site.has_memref => {}
        StandardStep::Memory(step) => memory_steps::run_step(site, step),
        StandardStep::View(step) => views::add(site, step),
        StandardStep::NestedLoad => add_nested_load(site),
        StandardStep::SelfLoop => loops::add_self_loop(site),
        StandardStep::Poison => undefined::add_poison(site),
        StandardStep::Unreachable => undefined::add_unreachable(site),
        StandardStep::Skip => {}
    }
}
