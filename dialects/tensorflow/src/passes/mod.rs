//! TensorFlow's passes, as plain functions. Each brings a policy to a mechanism of `regionir`.

mod clusters;
mod control;
mod devices;
mod greedy;
mod hash_order;
mod islands;
mod names;
mod reduce_while;

use regionir::transforms::pass::{self, Pass, PassContext, PassOption, Passes};
use regionir::{Ir, Op, Result};

pub use self::clusters::{outline_clusters, outline_launches, sink_constants};
pub use self::control::{
    ToRegionsOptions, functional_control_flow_to_regions, hoist_loop_invariant,
    outline_while_loops, region_control_flow_to_functional, remove_unused_arguments,
    remove_unused_while_results,
};
pub use self::islands::{
    break_up_islands, executor_to_functional, functional_to_executor, inline_tpu_islands,
    outline_tpu_islands, split_into_island_per_op, update_control_dependencies,
};
pub use self::reduce_while::reduce_while;

pub(crate) fn all() -> Passes {
    let outlining = |name, summary, run| Outlining { name, summary, run, is_unique: true };
    let sinking = pass::from_fn(
        "tf-device-constant-sinking",
        "Moves or copies the constants that a cluster captures into it",
        |ir, op, _| {
            sink_constants(ir, op);
            Ok(())
        },
    );
    let reducing = pass::from_fn(
        "tfl-reduce-while",
        "Removes the values that a tfl.while carries for nothing",
        |ir, op, _| reduce_while(ir, op),
    );
    Passes::new()
        .with(islands::passes())
        .with(control::passes())
        .with(outlining(
            "tf-device-cluster-outlining",
            "Turns each tf_device.cluster into a function and a tf_device.cluster_func",
            outline_clusters as fn(&mut Ir, Op) -> Result<()>,
        ))
        .with(outlining(
            "tf-device-launch-outlining",
            "Turns each tf_device.launch into a function and a tf_device.launch_func",
            outline_launches,
        ))
        .with(sinking.on("func.func"))
        .with(reducing.on("func.func"))
}

#[derive(Clone)]
struct Outlining {
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Ir, Op) -> Result<()>,
    is_unique: bool,
}

impl Pass for Outlining {
    fn name(&self) -> &'static str {
        self.name
    }

    fn summary(&self) -> &'static str {
        self.summary
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let summary = "Has no effect, as in TensorFlow";
        vec![PassOption::new("globally-unique-func-names", summary, &mut self.is_unique)]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        (self.run)(ir, op)
    }
}
