//! Ops that place other ops on devices.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::tf_device;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#""tf_device.launch"() <{device = "/gpu:0"}> ({ tf_device.return }) : () -> ()"#,
//! )?;
//! let launch = module.walk_of::<tf_device::LaunchOp>(&ir).next().unwrap();
//! assert_eq!(launch.device(&ir).as_str(&ir), Some("/gpu:0"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod calls;
mod regions;
mod remote;
mod replicate;

use regionir::prelude::*;

pub use self::calls::{ClusterFuncOp, LaunchFuncOp};
pub(crate) use self::regions::returns_any_type;
pub use self::regions::{ClusterOp, LaunchOp, ParallelExecuteOp, ReturnOp};
pub use self::remote::{ReceiveOp, RemoteRunOp, SendOp};
pub use self::replicate::ReplicateOp;

/// The `tf_device` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf_device")
        .op::<ClusterFuncOp>()
        .op::<ClusterOp>()
        .op::<LaunchFuncOp>()
        .op::<LaunchOp>()
        .op::<ParallelExecuteOp>()
        .op::<ReceiveOp>()
        .op::<RemoteRunOp>()
        .op::<ReplicateOp>()
        .op::<ReturnOp>()
        .op::<SendOp>()
}
