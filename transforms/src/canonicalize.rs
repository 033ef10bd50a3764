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

use regionir_ir::interfaces::Effects;
use regionir_ir::{Diagnostic, Ir, Op, Result, Traits};

use crate::pass_manager::{OptionValue, Pass, PassContext, PassOption};
use crate::patterns::{self, Canonicalize, GreedyOptions, Order, Patterns};
use crate::simplify::Simplification;

/// Folds the ops within `root`, has each [canonicalize](Canonicalize) itself, shares constants and
/// erases what is dead, until nothing changes. Returns whether anything did.
///
/// It is [`patterns::apply`] with [`Patterns::canonical`].
#[doc(alias = "createCanonicalizerPass")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let revision = ir.revision();
    let units = units(ir, root.into());
    edit_each(ir, &units, |ir, unit| patterns::apply(ir, unit, &Patterns::canonical()));
    ir.revision() != revision
}

/// Calls `edit` on each of `ops`, on several threads if it can.
pub(crate) fn edit_each(ir: &mut Ir, ops: &[Op], edit: fn(&mut Ir, Op) -> bool) {
    let without_warning = |ir: &mut Ir, op| {
        edit(ir, op);
        Ok(None)
    };
    try_edit_each(ir, ops, &without_warning, &mut |_| {}).expect("`edit` cannot fail");
}

/// An edit of one op, which may fail or return a warning.
type Edit<'a> = &'a (dyn Fn(&mut Ir, Op) -> Result<Option<Diagnostic>> + Sync);

/// Like [`edit_each`], but stops at the first error, and gives the warnings to `warn` in order.
fn try_edit_each(
    ir: &mut Ir,
    ops: &[Op],
    edit: Edit<'_>,
    warn: &mut dyn FnMut(Diagnostic),
) -> Result<()> {
    let edited = ir.edit_on_threads(ops, |ir, op, _| Ok(Vec::from_iter(edit(ir, op)?)));
    edited.warnings.into_iter().for_each(&mut *warn);
    for &op in &ops[edited.count..] {
        // The edit of an earlier op may have erased this one.
        if ir.contains(op)
            && let Some(warning) = edit(ir, op)?
        {
            warn(warning);
        }
    }
    Ok(())
}

/// The ops to run the greedy driver on, in order, so that all of `root` reaches the fixpoint.
///
/// Each function of a module is a unit, which keeps it in the processor's cache and spares it the
/// rounds that other functions need. The module itself comes last, if it holds other ops, or if
/// simplifying a callee might make a call dead.
pub(crate) fn units(ir: &Ir, root: Op) -> Vec<Op> {
    if !root.has(ir, Traits::SYMBOL_TABLE) {
        return vec![root];
    }
    let children = root.regions(ir).flat_map(|region| region.ops(ir));
    let (mut units, others): (Vec<Op>, Vec<Op>) = children.partition(|op| {
        op.has(ir, Traits::SYMBOL)
            && (op.has(ir, Traits::ISOLATED) || op.regions(ir).len() == 0)
            && op.results(ir).is_empty()
            && op.interface::<dyn Canonicalize>(ir).is_none()
    });
    if !others.is_empty() || root.walk(ir).any(|op| may_have_effects_of_callee(ir, op)) {
        units.push(root);
    }
    units
}

/// Whether simplifying another function might remove an effect of `op`, and so make it dead.
fn may_have_effects_of_callee(ir: &Ir, op: Op) -> bool {
    let mut names_symbol = false;
    if op.interface::<dyn Effects>(ir).is_some() {
        op.for_each_symbol_ref(ir, |_| names_symbol = true);
    }
    names_symbol
}

/// The pass `canonicalize`.
#[doc(alias = "Canonicalizer")]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CanonicalizePass {
    /// How the driver works.
    pub driver: GreedyOptions,
    /// Whether the pass fails if it does not converge, or if a pattern misreports whether it
    /// changed the IR.
    pub test_convergence: bool,
    /// The names of ops that are only folded: their [`Canonicalize`] is not called.
    pub disable_patterns: Vec<String>,
    /// If this is not empty, [`Canonicalize`] is called only on ops with these names.
    pub enable_patterns: Vec<String>,
}

/// The pass `canonicalize`, with its default options.
pub fn pass() -> CanonicalizePass {
    CanonicalizePass::default()
}

impl CanonicalizePass {
    /// Brings `unit` to its fixpoint, and returns a warning if the driver runs out of fuel.
    fn run_on_unit(&self, ir: &mut Ir, unit: Op) -> Result<Option<Diagnostic>> {
        let patterns = Patterns::canonical_where(|op_name| self.is_enabled(op_name));
        if self.test_convergence {
            patterns::apply_checked(ir, unit, &patterns, self.driver)?;
            return Ok(None);
        }
        Ok(patterns::apply_with(ir, unit, &patterns, self.driver).out_of_fuel)
    }

    fn is_enabled(&self, op_name: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|name| name == op_name);
        !is_in(&self.disable_patterns)
            && (self.enable_patterns.is_empty() || is_in(&self.enable_patterns))
    }
}

impl Pass for CanonicalizePass {
    fn name(&self) -> &'static str {
        "canonicalize"
    }

    fn summary(&self) -> &'static str {
        "Fold and simplify ops, and erase dead code"
    }

    fn is_local(&self) -> bool {
        true
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        const LEVELS: &[(&str, Simplification)] = &[
            ("disabled", Simplification::Disabled),
            ("normal", Simplification::Normal),
            ("aggressive", Simplification::Aggressive),
        ];
        let Self { driver, test_convergence, disable_patterns, enable_patterns } = self;
        let GreedyOptions { order, max_iterations, max_rewrites, simplification, .. } = driver;
        vec![
            PassOption::new(
                "disable-patterns",
                "Ops whose patterns are left out",
                disable_patterns,
            ),
            PassOption::new("enable-patterns", "The only ops whose patterns run", enable_patterns),
            PassOption::new("max-iterations", "A limit on the rounds", max_iterations),
            PassOption::new("max-num-rewrites", "A limit on each round's rewrites", max_rewrites),
            PassOption::choice(
                "region-simplify",
                "disabled, normal, or aggressive",
                simplification,
                LEVELS,
            ),
            PassOption::new("test-convergence", "Fail unless it converges", test_convergence),
            PassOption::new("top-down", "Start each round from the top", order),
        ]
    }

    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        let units = units(ir, op);
        let edit = |ir: &mut Ir, unit| self.run_on_unit(ir, unit);
        try_edit_each(ir, &units, &edit, &mut |warning| cx.warn(warning))
    }
}

/// As the option `top-down`, an order is a boolean.
impl OptionValue for Order {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(if bool::from_text(text)? { Self::TopDown } else { Self::BottomUp })
    }

    fn to_text(&self) -> String {
        (*self == Self::TopDown).to_text()
    }
}
