//! The passes of `regionir` itself, on TensorFlow's ops.

use regionir::Context;
use regionir_testkit::Generator;

use super::{Suite, base};

fn everything(ctx: &Context) -> Generator {
    let weights = [("tfl.while", 1), ("tf_device.cluster", 1), ("tf_device.launch", 1)];
    base::with_weights(base::with_handles(base::generator(ctx)), &weights)
}

fn calls(ctx: &Context) -> Generator {
    everything(ctx).weight("call", 12)
}

fn loops(ctx: &Context) -> Generator {
    everything(ctx).weight("tf.WhileRegion", 16).weight("tfl.while", 4)
}

/// What the general passes meet in a graph that TensorFlow exported.
const IN_GRAPHS: &str = "func.func(tf-functional-to-executor-conversion),\
    tf-executor-split-into-island-per-op,inline,cse,remove-dead-values,loop-invariant-code-motion";

suites! {
    canonicalize: Suite::new("canonicalize", everything).not_in_tensorflow(),
    cse: Suite::new("cse", everything).not_in_tensorflow(),
    inline: Suite::new("inline", calls).not_in_tensorflow(),
    loop_invariant_code_motion: Suite::new("loop-invariant-code-motion", loops).not_in_tensorflow(),
    remove_dead_values: Suite::new("remove-dead-values", everything).not_in_tensorflow(),
    sccp: Suite::new("sccp", everything).not_in_tensorflow(),
    general_passes_in_graphs: Suite::new(IN_GRAPHS, calls).not_in_tensorflow().cases(20),
}
