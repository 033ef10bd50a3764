//! The passes that prune.

use crate::pass::{self, Pass};

/// `prune-dead-results`: [`dead_results`](super::dead_results) on the op that it is given.
pub fn dead_results_pass() -> impl Pass + Clone {
    let summary = "Removes the dead results, loop values, block arguments and ops within an op";
    pass::from_fn("prune-dead-results", summary, |ir, op, _| {
        super::dead_results(ir, op);
        Ok(())
    })
}

/// `remove-dead-values`: [`dead_values`](super::dead_values) on the op that it is given.
pub fn dead_values_pass() -> impl Pass + Clone {
    let summary = "Removes dead values through regions, branches and private functions";
    pass::from_fn("remove-dead-values", summary, |ir, op, _| {
        super::dead_values(ir, op);
        Ok(())
    })
}
