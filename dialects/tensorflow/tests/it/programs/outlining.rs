//! Clusters and launches to outline, and pure `tfl.while`s to reduce.

use regionir::Context;
use regionir_testkit::{Feature, Generator};

use super::{Suite, base};

fn devices(ctx: &Context) -> Generator {
    let generator = base::with_handles(base::generator(ctx));
    generator.weight("tf_device.cluster", 14).weight("tf_device.launch", 14)
}

fn pure_loops(ctx: &Context) -> Generator {
    let generator = base::generator(ctx).only(["cast", "identity", "tfl.while"]);
    generator.weight("pure", 30).without(Feature::Captures).max_slots(4).max_depth(2)
}

suites! {
    cluster_outlining: Suite::new("tf-device-cluster-outlining", devices),
    launch_outlining: Suite::new("tf-device-launch-outlining", devices),
    constant_sinking: Suite::new("func.func(tf-device-constant-sinking)", devices).changes(5),
    reduce_while: Suite::new("func.func(tfl-reduce-while)", pure_loops).changes(30),
}
