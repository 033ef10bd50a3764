//! The passes on resource variables and stacks.

mod callees;
mod lifting;
mod localize;
mod retyping;
mod stacks;

use regionir::transforms::pass::{self, Passes};
use regionir::{Ir, Op, Result};

pub use self::lifting::{lift_resources, lift_resources_in_main};
pub use self::localize::localize_var_handles;
pub use self::stacks::decompose_stacks;

pub(super) fn passes() -> Passes {
    let pass = |name, summary, run: fn(&mut Ir, Op) -> Result<bool>| {
        pass::from_fn(name, summary, move |ir, op, _| run(ir, op).map(drop)).on("builtin.module")
    };
    Passes::new()
        .with(pass(
            "tf-resource-op-lifting",
            "Moves the reads and assigns of variables out of clusters and their control flow",
            lift_resources,
        ))
        .with(pass(
            "tf-resource-op-lifting-for-main-function",
            "Moves the reads and assigns of variables out of the control flow of @main",
            lift_resources_in_main,
        ))
        .with(pass(
            "tf-stack-ops-decomposition",
            "Replaces each stack by a buffer variable and a size variable",
            decompose_stacks,
        ))
        .with(pass(
            "tf-localize-var-handles",
            "Recreates each handle just before the op that uses it",
            |ir, op| Ok(localize_var_handles(ir, op)),
        ))
}
