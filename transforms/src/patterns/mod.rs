//! Local rewrites, and the drivers that apply them.

use regionir_builder::OpBuilder;

/// An op that can rewrite itself into a simpler form. The `canonicalize` pass asks every op.
#[doc(alias = "getCanonicalizationPatterns")]
pub trait Canonicalize {
    /// Makes a simplification if there is one, and says whether it changed the IR. The builder
    /// stands just before the op. The op is asked again after a change.
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool;
}
