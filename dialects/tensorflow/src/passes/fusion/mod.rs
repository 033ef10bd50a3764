//! Passes that replace several ops by one kernel.

mod composites;
mod kernels;

use regionir::transforms::pass::{self, Passes};

pub use self::composites::fuse_composites;
pub use self::kernels::fuse_kernels;

pub(super) fn passes() -> Passes {
    let kernels = pass::from_fn(
        "tf-fused-kernel-matcher",
        "Fuses a Conv2D or MatMul with the BiasAdd and the activation that follow it",
        |ir, op, _| {
            fuse_kernels(ir, op);
            Ok(())
        },
    );
    let composites = pass::from_fn(
        "tfl-prepare-composite-funcs-tf",
        "Replaces the body of a fusable or max-unpooling function by a tfl.custom",
        |ir, op, cx| fuse_composites(ir, op, |warning| cx.warn(warning)).map(drop),
    );
    Passes::new().with(kernels.on("func.func").local()).with(composites.on("builtin.module"))
}
