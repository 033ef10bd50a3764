//! Clusters and launches to outline, and pure `tfl.while`s to reduce.

use regionir::Context;
use regionir_testkit::{Feature, Generator, Site};

use super::{Suite, base};

fn devices(ctx: &Context) -> Generator {
    let generator = base::with_handles(base::generator(ctx));
    generator.weight("tf_device.cluster", 14).weight("tf_device.launch", 14)
}

fn constants(ctx: &Context) -> Generator {
    let others = ["pure", "tf.WhileRegion", "tf_device.launch"];
    let generator = base::generator(ctx).only(others).weight("tf_device.cluster", 50);
    generator.hook("constant", use_constant).weight("constant", 80)
}

/// Uses a constant, mostly one from far above.
fn use_constant(site: &mut Site<'_>) {
    let mut known = site.values_in_scope();
    known.retain(|value| value.constant(site).is_some());
    let constant = if known.is_empty() || site.chance(1, 5) {
        site.fresh(base::scalar(site, site.f32_type()))
    } else {
        site.choose(&known)
    };
    if site.chance(3, 4) {
        site.add_op("tf.Opaque", &[constant], &[]);
    }
}

fn pure_loops(ctx: &Context) -> Generator {
    let generator = base::generator(ctx).only(["cast", "identity", "tfl.while"]);
    generator.weight("pure", 30).without(Feature::Captures).max_slots(4).max_depth(2)
}

suites! {
    cluster_outlining: Suite::new("tf-device-cluster-outlining", devices),
    launch_outlining: Suite::new("tf-device-launch-outlining", devices),
    constant_sinking: Suite::new("func.func(tf-device-constant-sinking)", constants),
    reduce_while: Suite::new("func.func(tfl-reduce-while)", pure_loops).changes(30),
}
