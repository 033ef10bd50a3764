//! Bringing ops into their simplest form.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::canonicalize;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%x: i32) -> i32 {
//!        %zero = arith.constant 0 : i32
//!        %y = arith.addi %zero, %x : i32
//!        return %y : i32
//!      }",
//! )?;
//! assert!(canonicalize::run(&mut ir, module));
//! assert!(module.display(&ir).to_string().contains("return %arg0"));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::{Ir, Op, Result, Traits};

use crate::pass_manager::{Pass, PassContext, PassOption};
use crate::patterns::{self, Canonicalize, GreedyOptions, Order, Patterns};
use crate::simplify::Simplification;

/// Folds the ops within `root`, has each [canonicalize](Canonicalize) itself, shares constants and
/// erases what is dead, until nothing changes. Returns whether anything did.
///
/// It is [`patterns::apply`] with [`Patterns::canonical`].
#[doc(alias = "createCanonicalizerPass")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let units = units(ir, root.into());
    let patterns = Patterns::canonical();
    units
        .into_iter()
        .fold(false, |has_changed, unit| patterns::apply(ir, unit, &patterns) | has_changed)
}

/// The functions of `root` if it holds nothing else, and otherwise `root`. Finishing one function
/// before the next keeps it in the cache, and spares it the rounds that others need.
pub(crate) fn units(ir: &Ir, root: Op) -> Vec<Op> {
    let is_apart = |op: Op| {
        op.has(ir, Traits::ISOLATED | Traits::SYMBOL)
            && op.results(ir).is_empty()
            && op.interface::<dyn Canonicalize>(ir).is_none()
    };
    let children = root.regions(ir).flat_map(|region| region.ops(ir));
    if root.has(ir, Traits::SYMBOL_TABLE) && children.clone().all(is_apart) {
        children.collect()
    } else {
        vec![root]
    }
}

/// The pass `canonicalize`.
#[doc(alias = "Canonicalizer")]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CanonicalizePass {
    /// How the driver works.
    pub driver: GreedyOptions,
    /// Whether a pattern that lies or never settles makes the pass fail.
    pub test_convergence: bool,
    /// The names of ops that are only folded, not asked to canonicalize themselves.
    pub disable_patterns: Vec<String>,
    /// Unless it is empty, the names of the only ops that are asked.
    pub enable_patterns: Vec<String>,
}

/// The pass `canonicalize`, with its default options.
pub fn pass() -> CanonicalizePass {
    CanonicalizePass::default()
}

impl Pass for CanonicalizePass {
    fn name(&self) -> &'static str {
        "canonicalize"
    }

    fn summary(&self) -> &'static str {
        "Fold and simplify ops, and erase dead code"
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        use Order::{BottomUp, TopDown};
        use Simplification::{Aggressive, Disabled, Normal};
        let GreedyOptions { order, max_iterations, max_rewrites, simplification, .. } =
            &mut self.driver;
        let levels = &[("disabled", Disabled), ("normal", Normal), ("aggressive", Aggressive)];
        let orders = &[
            ("true", TopDown),
            ("false", BottomUp),
            ("1", TopDown),
            ("0", BottomUp),
            ("", TopDown),
        ];
        vec![
            PassOption::new(
                "disable-patterns",
                "Ops whose patterns are left out",
                &mut self.disable_patterns,
            ),
            PassOption::new(
                "enable-patterns",
                "The only ops whose patterns are used",
                &mut self.enable_patterns,
            ),
            PassOption::new("max-iterations", "The most rounds", max_iterations),
            PassOption::new("max-num-rewrites", "The most rewrites in a round", max_rewrites),
            PassOption::choice(
                "region-simplify",
                "disabled, normal, or aggressive",
                simplification,
                levels,
            ),
            PassOption::new(
                "test-convergence",
                "Fail if a pattern never settles",
                &mut self.test_convergence,
            ),
            PassOption::choice("top-down", "Start each round from the top", order, orders),
        ]
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let patterns = Patterns::new().on_any(|b, op| {
            let is_in = |names: &[String]| names.iter().any(|name| name == op.name(b));
            let is_wanted = !is_in(&self.disable_patterns)
                && (self.enable_patterns.is_empty() || is_in(&self.enable_patterns));
            is_wanted && op.interface::<dyn Canonicalize>(b).is_some_and(|op| op.canonicalize(b))
        });
        for unit in units(ir, op) {
            if self.test_convergence {
                patterns::apply_checked(ir, unit, &patterns, self.driver)?;
            } else {
                patterns::apply_with(ir, unit, &patterns, self.driver);
            }
        }
        Ok(())
    }
}
