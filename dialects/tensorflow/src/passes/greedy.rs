//! The greedy pattern driver, with the options that TensorFlow gives it.

use regionir::prelude::*;
use regionir::transforms::fold::Sharing;
use regionir::transforms::patterns::{self, GreedyOptions, Order, Patterns};
use regionir::transforms::simplify::Simplification;

/// Applies `patterns` bottom-up within `root`, and returns whether anything changed. Even if none
/// matches, it shares constants, folds and erases dead ops, but it removes no loop values.
pub(crate) fn apply(ir: &mut Ir, root: impl Into<Op>, patterns: &Patterns<'_>) -> bool {
    patterns::apply_with(ir, root, patterns, options()).has_changed
}

/// The options of [`apply`], for `patterns::apply_with` and patterns that may fail.
pub(crate) fn options() -> GreedyOptions {
    let mut options = GreedyOptions::default();
    options.order = Order::BottomUp;
    options.simplification = Simplification::Disabled;
    // TensorFlow merges constants that differ in attributes such as `device`.
    options.sharing = Sharing::SameValue;
    options
}
