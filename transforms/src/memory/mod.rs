//! Alias analysis, and the transforms that remove loads, stores and allocations with it.
//!
//! Loads, stores and frees are the ops that implement [`Load`](crate::lift::Load),
//! [`Store`](crate::lift::Store) and [`Free`](crate::lift::Free). For a dialect of plain variables,
//! those and [`Allocate`](crate::lift::Allocate) are enough. A dialect with arrays or pointers adds
//! [`Locate`], [`Address`] and [`Global`].
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::memory;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%i: index, %x: i32) -> i32 {
//!        %array = memref.alloc() : memref<8xi32>
//!        memref.store %x, %array[%i] : memref<8xi32>
//!        %y = memref.load %array[%i] : memref<8xi32>
//!        memref.dealloc %array : memref<8xi32>
//!        return %y : i32
//!      }",
//! )?;
//! memory::forward_stores(&mut ir, module);
//! memory::remove_dead_allocations(&mut ir, module);
//! assert!(!module.display(&ir).to_string().contains("memref"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod access_index;
mod alias;
mod dead_allocations;
mod dead_stores;
mod dependences;
mod footprint;
mod forward;
mod interfaces;
mod objects;
mod regions;
mod timeline;

pub use self::alias::{Alias, AliasAnalysis};
pub use self::dead_allocations::remove_dead_allocations;
pub use self::dead_stores::remove_dead_stores;
pub(crate) use self::dependences::Dependences;
pub(crate) use self::footprint::is_plain_load;
pub use self::forward::forward_stores;
pub use self::interfaces::{Address, Global, Locate, Location, Origin};
use crate::pass_manager::{self, Pass};

/// The pass `store-to-load-forwarding`, which runs [`forward_stores`].
pub fn forwarding_pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "store-to-load-forwarding",
        "Replace loads by the values of earlier stores and loads",
        |ir, op, _| {
            forward_stores(ir, op);
            Ok(())
        },
    )
    .local()
}

/// The pass `dead-store-elimination`, which runs [`remove_dead_stores`] and then
/// [`remove_dead_allocations`].
pub fn dead_store_pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "dead-store-elimination",
        "Erase stores and allocations that nothing reads",
        |ir, op, _| {
            remove_dead_stores(ir, op);
            remove_dead_allocations(ir, op);
            Ok(())
        },
    )
    .local()
}
