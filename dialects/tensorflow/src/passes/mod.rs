//! TensorFlow's passes, as plain functions. Each brings a policy to a mechanism of `regionir`.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::passes;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#"func.func @f(%x: tensor<f32>) -> tensor<f32> {
//!          %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
//!          return %y : tensor<f32>
//!        }"#,
//! )?;
//! let plain = module.display(&ir).to_string();
//! passes::functional_to_executor(&mut ir, module)?;
//! assert!(module.display(&ir).to_string().contains("tf_executor.island"));
//!
//! // The same passes have TensorFlow's names in a pipeline.
//! let text = "builtin.module(func.func(tf-executor-to-functional-conversion))";
//! Pipeline::parse(text, &regionir_tensorflow::passes())?.run(&mut ir, module)?;
//! assert_eq!(module.display(&ir).to_string(), plain);
//! # Ok::<(), Diagnostic>(())
//! ```

mod clusters;
mod control;
mod functions;
mod fusion;
mod greedy;
mod hash_order;
mod islands;
mod names;
mod quantization;
mod reduce_while;
mod resources;

use regionir::transforms::pass::{self, Passes};

pub use self::clusters::{
    dissolve_launches, dissolve_launches_into_islands, extract_head_and_tail,
    extract_outside_compilation, form_clusters, outline_clusters, outline_launches, sink_constants,
};
pub use self::control::{
    ToRegionsOptions, functional_control_flow_to_regions, hoist_loop_invariant,
    outline_while_loops, region_control_flow_to_functional, remove_unused_arguments,
    remove_unused_while_results,
};
pub use self::fusion::{fuse_composites, fuse_kernels};
pub use self::islands::{
    break_up_islands, executor_to_functional, functional_to_executor, inline_tpu_islands,
    outline_tpu_islands, split_into_island_per_op, update_control_dependencies,
};
pub use self::quantization::{OpSet, QuantizeOptions, insert_main, quantize};
pub use self::reduce_while::reduce_while;
pub use self::resources::{
    decompose_stacks, lift_resources, lift_resources_in_main, localize_var_handles,
};

pub(crate) fn all() -> Passes {
    let reducing = pass::from_fn(
        "tfl-reduce-while",
        "Removes the dead loop-carried values of each tfl.while",
        |ir, op, _| {
            reduce_while(ir, op);
            Ok(())
        },
    );
    Passes::new()
        .with(islands::passes())
        .with(control::passes())
        .with(clusters::passes())
        .with(fusion::passes())
        .with(quantization::passes())
        .with(resources::passes())
        .with(reducing.on("func.func").local())
}
