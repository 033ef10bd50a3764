//! The standard dialects: [`func`], [`arith`], [`scf`], [`cf`], [`memref`], [`math`], [`index`],
//! [`ub`] and [`dlti`], with the same ops as in MLIR 22.
//!
//! They are declared with the same macros and interfaces as any dialect of yours. Depend on the
//! `regionir` crate, which re-exports this one as `regionir::dialects`.
#![forbid(unsafe_code)]

// The macros expand to `regionir::` paths, but that crate depends on this one.
extern crate regionir_builder as regionir;

pub mod arith;
pub mod cf;
mod checks;
pub mod dlti;
pub mod func;
pub mod index;
mod literals;
pub mod math;
pub mod memref;
mod mixed_index;
mod rewrite;
pub mod scf;
pub mod scf_to_cf;
pub mod ub;

use regionir_ir::Dialects;
use regionir_transforms::pass::Passes;

/// All the standard dialects, for [`Context::new`](regionir_ir::Context::new).
///
/// ```
/// # use regionir::{Context, Ir};
/// let mut ir = Ir::new(&Context::new(regionir::dialects::standard()));
/// assert!(ir.parse("func.func private @square(f32) -> f32").is_ok());
/// ```
pub fn standard() -> Dialects {
    // `strict_text` rejects the harmless spellings that MLIR rejects in these dialects.
    Dialects::new()
        .with(arith::dialect().strict_text())
        .with(cf::dialect().strict_text())
        .with(dlti::dialect())
        .with(func::dialect().strict_text())
        .with(index::dialect().strict_text())
        .with(math::dialect().strict_text())
        .with(memref::dialect().strict_text())
        .with(scf::dialect().strict_text())
        .with(ub::dialect().strict_text())
}

/// The passes specific to these dialects.
pub fn passes() -> Passes {
    Passes::new().with(func::OutlineRegions::default()).with(scf_to_cf::pass())
}
