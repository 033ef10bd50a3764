//! Special cases for the standard dialects: avoiding undefined behaviour, and making loops
//! terminate. `endless` deliberately makes loops that might not terminate, and `guards` makes code
//! that a careless pass would make undefined.

mod adjustments;
mod arith;
mod endless;
mod guards;
mod loops;

pub(super) use self::adjustments::adjust;
use super::site::Site;
use super::special_ops::StandardStep;
use super::{branches, calls};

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
        StandardStep::Skip => {}
    }
}
