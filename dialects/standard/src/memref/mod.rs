//! Memory: allocating it, reading and writing its elements, and viewing it with other shapes.

mod access;
mod allocation;
mod checks;
mod constraints;
mod promote;

use regionir_ir::{Dialect, Traits};

pub use self::access::{LoadOp, StoreOp};
pub use self::allocation::{AllocOp, AllocaOp, DeallocOp};
pub use self::constraints::RankedMemRef;

/// The `memref` dialect.
#[doc(alias = "MemRefDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("memref")
        .undeclared_ops(|_| Traits::NONE)
        .op::<AllocOp>()
        .op::<AllocaOp>()
        .op::<DeallocOp>()
        .op::<LoadOp>()
        .op::<StoreOp>()
}
