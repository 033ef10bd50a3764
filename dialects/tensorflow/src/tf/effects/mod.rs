//! The effects of an op: those in its row of the table, a read of each reference that it takes, and
//! those of the functions that it names.

mod nested;
mod own;

pub(crate) use self::nested::runs_only_pure_code;
pub(super) use self::nested::{answer, call_may_fail, termination};
pub(crate) use self::own::{
    has_impure_module, is_stateless_call, reference_reads, runs_functions, steps_iterator,
    takes_reference,
};
