//! Splitting a cluster into a device program and a host program that run side by side.
//!
//! - `plan` finds the clusters to split, and refuses what cannot be split: by the `types` that
//!   would cross, and by the `races` that would arise.
//! - `split` splits one: it goes through the control flow from the inside out, and makes a `twin`
//!   on the host of each branch or loop that holds host ops.
//! - `extract` moves the host ops of one block to the host, a `group` at a time.
//! - `host` holds the host's program meanwhile, and `exchange` makes the device's end of a transfer,
//!   with the `sharding` of mapped ops.

mod exchange;
mod extract;
mod group;
mod host;
mod plan;
mod races;
mod sharding;
mod split;
mod twin;
mod types;

use regionir::prelude::*;

use super::marks::{MAP_MARK, MARK};

/// `tf-extract-outside-compilation`: moves the ops marked `_xla_outside_compilation` out of each
/// cluster within `module`, into launches on its hosts that run beside it. Sends and receives carry
/// the values that cross. It removes the marks, and returns whether it changed anything.
///
/// ```
/// use regionir::prelude::*;
/// use regionir_tensorflow::{passes, tf_device};
///
/// let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
/// let mut ir = Ir::new(&Context::new(dialects));
/// let module = ir.parse(
///     r#"module attributes {tf.devices = ["/device:CPU:0"]} {
///          "tf_device.cluster"() ({
///            %x = "tf.Make"() : () -> tensor<f32>
///            "tf.Show"(%x) {_xla_outside_compilation = "0"} : (tensor<f32>) -> ()
///            tf_device.return
///          }) : () -> ()
///        }"#,
/// )?;
/// passes::extract_outside_compilation(&mut ir, module)?;
/// let launch = module.walk_of::<tf_device::LaunchOp>(&ir).next().unwrap();
/// let names: Vec<&str> = launch.body(&ir).ops(&ir).map(|op| op.name(&ir)).collect();
/// assert_eq!(names[1..3], ["tf._XlaRecvAtHost", "tf.Show"]);
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// # Errors
///
/// If a cluster has no host, if a marked op stands where the host cannot follow, if a string or a
/// resource would have to cross, if the two sides are known to race on a variable, or if a mapped op cannot
/// be sharded. Then nothing has changed.
#[doc(alias = "tf-extract-outside-compilation")]
pub fn extract_outside_compilation(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let plans = plan::all(ir, module)?;
    let split_all = |ir: &mut Ir| {
        let mut tables = SymbolTables::new();
        plans.iter().try_for_each(|plan| split::cluster(ir, plan, &mut tables))
    };
    if plans.iter().any(|plan| plan.is_mapped) {
        // Only splitting shows which values must be sharded, so a copy finds those errors first.
        split_all(&mut ir.clone())?;
    }
    split_all(ir)?;

    let mut changed = false;
    let mut walker = module.walker();
    while let Some(op) = walker.next(ir) {
        changed |= ir.remove_attr(op, MARK).is_some();
        changed |= ir.remove_attr(op, MAP_MARK).is_some();
    }
    Ok(changed)
}
