//! Splitting a cluster into a device program and a host program that run side by side.
//!
//! This is TensorFlow's *outside compilation*. A value *crosses* if one side makes it and the other
//! uses it. An *exchange* is the device op that sends values to the host and waits for its answer.
//! A value is *dynamic* if its shape is not fully known.
//!
//! | File | Its job |
//! |---|---|
//! | `plan` | Finds the clusters to split, and refuses those that cannot be split |
//! | `types`, `races` | The checks of `plan`: which values can cross, and whether the sides would race |
//! | `split` | Splits one cluster, going through its control flow from the inside out |
//! | `host_copy` | Makes the host's copy of a branch or loop that holds host ops |
//! | `extract`, `group` | Move the host ops of one block to the host, a group at a time |
//! | `host` | Holds the host's program while it is built |
//! | `exchange`, `sharding` | Make an exchange, and divide the values of mapped ops among the hosts |

mod exchange;
mod extract;
mod group;
mod host;
mod host_copy;
mod plan;
mod races;
mod sharding;
mod split;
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
/// Fails, before it changes anything, if:
///
/// - a cluster has no host;
/// - a marked op is within another marked op, or within an op that is not a branch or a loop;
/// - a string or a resource would have to cross;
/// - the two sides would race on a variable;
/// - a mapped op cannot be sharded, or the module has both mapped and unmapped marked ops.
#[doc(alias = "tf-extract-outside-compilation")]
pub fn extract_outside_compilation(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let plans = plan::all(ir, module)?;
    // Only splitting shows which values must be sharded, so those errors need a rollback.
    ir.transaction(|ir| {
        let mut tables = SymbolTables::new();
        plans.iter().try_for_each(|plan| split::cluster(ir, plan, &mut tables))
    })?;

    let mut has_changed = false;
    let mut walker = module.walker();
    while let Some(op) = walker.next(ir) {
        has_changed |= ir.remove_attr(op, MARK).is_some();
        has_changed |= ir.remove_attr(op, MAP_MARK).is_some();
    }
    Ok(has_changed)
}
