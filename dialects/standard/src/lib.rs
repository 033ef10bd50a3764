//! The standard dialects: [`func`], [`arith`], [`scf`] and [`cf`], with the ops that MLIR 22 has
//! in them.
//!
//! They are declared with the same macros and interfaces as any dialect of yours. Depend on the
//! `regionir` crate, which re-exports this one as `regionir::dialects`.
#![forbid(unsafe_code)]

extern crate regionir_builder as regionir;

pub mod arith;
pub mod cf;
pub mod func;
mod rewrite;
pub mod scf;
pub mod scf_to_cf;

use regionir_ir::{Dialects, Ir, Op, Result, Type, Values};

/// The four standard dialects, for [`Context::new`](regionir_ir::Context::new).
///
/// ```
/// # use regionir::{Context, Ir};
/// let mut ir = Ir::new(&Context::new(regionir::dialects::standard()));
/// assert!(ir.parse("func.func private @square(f32) -> f32").is_ok());
/// ```
pub fn standard() -> Dialects {
    Dialects::new()
        .with(arith::dialect().strict_text())
        .with(cf::dialect().strict_text())
        .with(func::dialect().strict_text())
        .with(scf::dialect().strict_text())
}

/// The passes that name ops of these dialects.
pub fn passes() -> regionir_transforms::pass::Passes {
    regionir_transforms::pass::Passes::new()
        .with(func::OutlineRegions::default())
        .with(scf_to_cf::pass())
}

/// Returns an error at `op` unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $op:expr, $ir:expr, $($problem:tt)*) => {
        if !$holds {
            return Err($op.error($ir, format_args!($($problem)*)));
        }
    };
}
use ensure;

/// Adds each op to a dialect.
macro_rules! with_ops {
    ($dialect:expr, $($op:ty),* $(,)?) => { $dialect$(.op::<$op>())* };
}
use with_ops;

/// Checks that the `values` of `op` have the types `wanted`. The words name the two lists.
fn check_types(
    ir: &Ir,
    op: Op,
    ours: &str,
    values: Values<'_>,
    theirs: &str,
    wanted: &[Type],
) -> Result<()> {
    let count = values.len();
    let needed = wanted.len();
    let plural = if count == 1 { "" } else { "s" };
    ensure!(
        count == needed,
        op,
        ir,
        "has {count} value{plural} as {ours}, but needs {needed} for {theirs}"
    );
    for (index, (found, &wanted)) in values.types(ir).zip(wanted).enumerate() {
        ensure!(
            found == wanted,
            op,
            ir,
            "has '{}' as #{index} of {ours}, but '{}' among {theirs}",
            found.display(ir),
            wanted.display(ir)
        );
    }
    Ok(())
}
