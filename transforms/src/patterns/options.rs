//! The options and the result of the greedy driver.

use regionir_ir::Diagnostic;

use crate::fold::Sharing;
use crate::simplify::Simplification;

/// The order in which each round visits the ops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Definitions before their uses, and an op before the ops within it.
    #[default]
    TopDown,
    /// Uses before their definitions, so that a larger pattern can match before its parts change.
    ///
    /// This order can be quadratic: along a chain of ops that each fold to their operand, the uses
    /// of the last op are replaced once for each link.
    BottomUp,
}

/// How [`apply_with`](super::apply_with) works.
#[doc(alias = "GreedyRewriteConfig")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GreedyOptions {
    /// The order in which each round visits the ops.
    pub order: Order,
    /// A limit on the rounds. By default there is none.
    pub max_iterations: Option<usize>,
    /// A limit on the rewrites that patterns make in one round. By default there is none.
    pub max_rewrites: Option<usize>,
    /// How regions are simplified at the end of each round.
    pub simplification: Simplification,
    /// Whether ops are folded and constants are shared. By default they are.
    pub fold: bool,
    /// Which constants count as equal when they are shared.
    pub sharing: Sharing,
}

impl Default for GreedyOptions {
    fn default() -> Self {
        Self {
            order: Order::default(),
            max_iterations: None,
            max_rewrites: None,
            simplification: Simplification::default(),
            fold: true,
            sharing: Sharing::default(),
        }
    }
}

/// What the greedy driver did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewritten {
    /// Whether the IR changed.
    pub has_changed: bool,
    /// Whether the driver reached the fixpoint: a whole round found nothing to change.
    pub has_converged: bool,
    /// If the driver ran out of fuel, an error that names the last rewrite.
    pub out_of_fuel: Option<Diagnostic>,
}
