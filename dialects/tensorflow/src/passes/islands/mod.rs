//! Passes on graphs and their islands.

mod break_up;
mod captures;
mod controls;
mod convert;
mod function_graph;
mod inlining;
mod outlined_module;
mod outlining;
mod split;

use regionir::prelude::*;
use regionir::transforms::pass::{self, Passes};

pub use self::break_up::break_up_islands;
pub use self::controls::update_control_dependencies;
pub use self::convert::{executor_to_functional, functional_to_executor};
pub use self::inlining::inline_tpu_islands;
pub use self::outlining::outline_tpu_islands;
pub(super) use self::split::split;
pub use self::split::split_into_island_per_op;

pub(super) fn passes() -> Passes {
    let on = |anchor, name, summary, run: fn(&mut Ir, Op) -> Result<bool>| {
        pass::from_fn(name, summary, move |ir, op, _| run(ir, op).map(drop)).local().on(anchor)
    };
    let all = [
        on(
            "func.func",
            "tf-functional-to-executor-conversion",
            "Puts the body of a function into a graph of one island",
            functional_to_executor,
        ),
        on(
            "func.func",
            "tf-executor-to-functional-conversion",
            "Replaces each graph with the ops of its islands",
            executor_to_functional,
        ),
        on(
            "builtin.module",
            "tf-executor-break-up-islands",
            "Gives each op an island, and the control edges that its effects need",
            break_up_islands,
        ),
        on(
            "func.func",
            "tf-executor-split-into-island-per-op",
            "Gives each op of a graph's only island its own, without control edges",
            split_into_island_per_op,
        ),
        on(
            "builtin.module",
            "tf-executor-update-control-dependencies",
            "Replaces the control edges of single-op islands with those that their effects need",
            update_control_dependencies,
        ),
        on(
            "builtin.module",
            "tf-executor-tpu-v1-island-outlining",
            "Moves TPU islands, and the functions that they call, into a nested module",
            outline_tpu_islands,
        ),
        on(
            "builtin.module",
            "tf-executor-tpu-v1-island-inlining",
            "Moves outlined TPU islands back",
            inline_tpu_islands,
        ),
    ];
    all.into_iter().fold(Passes::new(), Passes::with)
}
