//! Passes on clusters and launches.
//!
//! A *cluster* groups ops that are compiled together, as for a TPU. A *launch* runs its ops on one
//! device. The *host* of a cluster is the CPU that runs the ops which cannot be compiled.

mod formation;
mod head_tail;
mod host_device;
mod launch_to_attribute;
mod launches;
mod marks;
mod outlining;
mod outside;
mod topology;

use regionir::transforms::pass::{self, Pass, PassContext, PassOption, Passes};
use regionir::{Ir, Op, Result};

pub use self::formation::form_clusters;
pub use self::head_tail::extract_head_and_tail;
use self::launch_to_attribute::LaunchToDeviceAttribute;
pub use self::launch_to_attribute::{dissolve_launches, dissolve_launches_into_islands};
pub use self::outlining::{outline_clusters, outline_launches, sink_constants};
pub use self::outside::extract_outside_compilation;

pub(super) fn passes() -> Passes {
    let outlining = |name, summary, run| Outlining { name, summary, run, is_unique: true };
    let sinking = pass::from_fn(
        "tf-device-constant-sinking",
        "Moves or copies the constants that a cluster captures into it",
        |ir, op, _| {
            sink_constants(ir, op);
            Ok(())
        },
    );
    let forming = pass::from_fn(
        "tf-device-cluster-formation",
        "Gathers the ops of each device into tf_device.launch ops",
        |ir, op, _| form_clusters(ir, op).map(drop),
    );
    let extracting = pass::from_fn(
        "tf-extract-head-tail-outside-compilation",
        "Moves the host ops at the two ends of each cluster into launches beside it",
        |ir, op, _| extract_head_and_tail(ir, op).map(drop),
    );
    let splitting = pass::from_fn(
        "tf-extract-outside-compilation",
        "Moves the host ops of each cluster into launches that run beside it",
        |ir, op, _| extract_outside_compilation(ir, op).map(drop),
    );
    Passes::new()
        .with(outlining(
            "tf-device-cluster-outlining",
            "Turns each tf_device.cluster into a function and a tf_device.cluster_func",
            outline_clusters as fn(&mut Ir, Op) -> Result<bool>,
        ))
        .with(outlining(
            "tf-device-launch-outlining",
            "Turns each tf_device.launch into a function and a tf_device.launch_func",
            outline_launches,
        ))
        .with(sinking.on("func.func").local())
        .with(forming.on("builtin.module"))
        .with(extracting.on("builtin.module"))
        .with(splitting.on("builtin.module"))
        .with(LaunchToDeviceAttribute { is_legacy: true })
}

/// One of the two outlining passes, which differ only in what they `run`.
#[derive(Clone)]
struct Outlining {
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Ir, Op) -> Result<bool>,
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
        (self.run)(ir, op).map(drop)
    }
}
