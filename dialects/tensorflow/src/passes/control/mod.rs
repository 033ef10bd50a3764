//! Passes on branches, loops and calls.

mod arguments;
mod forms;
mod hoist;
mod lite_outline;
mod navigation;
mod pass_through;
mod reuse;
mod to_functional;
mod to_regions;
mod while_results;

use regionir::transforms::pass::{self, Passes};

pub use self::arguments::remove_unused_arguments;
pub use self::hoist::hoist_loop_invariant;
pub use self::lite_outline::outline_while_loops;
pub use self::to_functional::region_control_flow_to_functional;
pub use self::to_regions::{ToRegionsOptions, functional_control_flow_to_regions};
pub use self::while_results::remove_unused_while_results;

pub(super) fn passes() -> Passes {
    let to_functional = pass::from_fn(
        "tf-region-control-flow-to-functional",
        "Turns the regions of TensorFlow's branches and loops into functions",
        |ir, op, _| region_control_flow_to_functional(ir, op).map(drop),
    );
    let while_results = pass::from_fn(
        "tf-remove-unused-while-results",
        "Removes the dead loop-carried values of each tf.WhileRegion",
        |ir, op, _| {
            remove_unused_while_results(ir, op);
            Ok(())
        },
    );
    let arguments = pass::from_fn(
        "tf-remove-unused-arguments",
        "Removes the unused arguments of private functions, and results that only return one",
        |ir, op, _| {
            remove_unused_arguments(ir, op);
            Ok(())
        },
    );
    let hoisting = pass::from_fn(
        "tf-hoist-loop-invariant",
        "Moves pure ops and reads of read-only variables out of loop bodies",
        |ir, op, cx| {
            hoist::hoist_within(ir, op, cx.outer_symbols());
            Ok(())
        },
    );
    let outlining = pass::from_fn(
        "tfl-while-loop-outline",
        "Moves the regions of each tfl.while into functions, and calls those",
        |ir, op, _| outline_while_loops(ir, op).map(drop),
    );
    Passes::new()
        .with(to_regions::ToRegions::default())
        .with(to_functional.on("builtin.module"))
        .with(while_results.on("func.func").local())
        .with(arguments.on("builtin.module"))
        .with(hoisting.on("func.func").local())
        .with(outlining.on("builtin.module"))
}
