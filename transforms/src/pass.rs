//! Passes, pipelines of them, and the manager that runs pipelines.
//!
//! A [`Pass`] gives a transform a name and options. A [`Pipeline`] lists passes, and is built in
//! Rust or read from MLIR's syntax with the names in a [`Passes`].
//!
//! ```
//! # use regionir::{Context, Dialects, Ir};
//! use regionir::transforms::pass::{self, Pipeline};
//!
//! let stamp = pass::from_fn("stamp", "Marks each module as seen", |ir, op, _| {
//!     ir.set_attr(op, "my.seen", ir.unit_attr());
//!     Ok(())
//! });
//! let passes = pass::builtin().with(stamp);
//! let pipeline = Pipeline::parse("builtin.module(builtin.module(stamp))", &passes)?;
//!
//! let mut ir = Ir::new(&Context::new(Dialects::new()));
//! let module = ir.parse("module @a {}  module @b {}")?;
//! pipeline.run(&mut ir, module)?;
//! assert!(module.body(&ir).ops(&ir).all(|op| op.attr(&ir, "my.seen").is_some()));
//! # Ok::<(), regionir::Diagnostic>(())
//! ```

pub use crate::pass_manager::*;

/// The passes that work on any dialect.
pub fn builtin() -> Passes {
    Passes::new()
        .with(crate::canonicalize::pass())
        .with(crate::conversion::reconcile_casts_pass())
        .with(crate::cse::pass())
        .with(crate::hoist::pass())
        .with(crate::sink::pass())
        .with(crate::lift::pass())
        .with(crate::lift::mem2reg_pass())
        .with(crate::sroa::pass())
        .with(crate::memory::forwarding_pass())
        .with(crate::memory::dead_store_pass())
        .with(crate::sccp::pass())
        .with(crate::inline::pass())
        .with(crate::symbol_dce::pass())
        .with(crate::debug_info::pass())
        .with(crate::dot::pass())
        .with(crate::prune::pass())
        .with(crate::remove_dead_values::pass())
}
