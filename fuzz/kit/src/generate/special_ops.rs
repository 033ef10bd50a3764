//! Which standard ops need more than their schemas say. The folder `standard` implements each case.

use regionir::prelude::*;

use super::feature::Feature;
use super::options::Options;

/// A step that is written by hand.
#[derive(Clone, Copy)]
pub(super) enum StandardStep {
    Call,
    IndirectCall,
    Switch,
    For,
    While,
    Parallel,
    Forall,
    /// A loop or a recursion that might not terminate.
    EndlessLoop,
    /// A branch on a value that is poison only when an enclosing conditional skips the branch.
    GuardedPoison,
    /// Adds nothing. This takes the place of an op that cannot be made in this context.
    Skip,
}

impl StandardStep {
    /// The step that makes the op `name`, if its schema does not say enough.
    pub(super) fn for_op(ctx: &Context, name: &str) -> Option<Self> {
        // Skip loops if arith is not registered, since making them terminate needs arith ops.
        let if_arith = |step| if ctx.dialect("arith").is_some() { step } else { Self::Skip };
        Some(match name {
            "func.call" => Self::Call,
            "func.call_indirect" | "func.constant" => Self::IndirectCall,
            "cf.switch" => Self::Switch,
            "scf.for" => if_arith(Self::For),
            "scf.while" => if_arith(Self::While),
            "scf.parallel" => if_arith(Self::Parallel),
            "scf.forall" => if_arith(Self::Forall),
            _ => return None,
        })
    }

    /// The steps that make a pattern of several ops and that `options` allow, with their weights.
    pub(super) fn patterns(options: &Options) -> Vec<(u32, Self)> {
        let is_possible = options.has(Feature::Regions)
            && options.has(Feature::Captures)
            && ["arith.constant", "arith.cmpi", "scf.if"].iter().all(|name| options.may_add(name));
        let mut steps = Vec::new();
        if is_possible && options.has(Feature::EndlessLoops) {
            steps.push((3, Self::EndlessLoop));
        }
        if is_possible && options.has(Feature::GuardedPoison) {
            steps.push((2, Self::GuardedPoison));
        }
        steps
    }
}

/// A change to the operands or properties of an op, just before the op is made from its schema.
#[derive(Clone, Copy)]
pub(super) enum Adjustment {
    Division,
    Shift,
    FloatToInt,
    OverflowFlags,
    FastMathFlags,
    FloatComparison,
    Scaling,
    Assertion,
    SwitchFlag,
}

impl Adjustment {
    pub(super) fn for_op(name: &str) -> Option<Self> {
        Some(match name {
            "arith.divsi" | "arith.divui" | "arith.remsi" | "arith.remui" => Self::Division,
            "arith.ceildivsi" | "arith.ceildivui" | "arith.floordivsi" => Self::Division,
            "arith.shli" | "arith.shrsi" | "arith.shrui" => Self::Shift,
            "arith.fptosi" | "arith.fptoui" => Self::FloatToInt,
            "arith.addi" | "arith.subi" | "arith.muli" | "arith.trunci" => Self::OverflowFlags,
            "arith.addf" | "arith.subf" | "arith.mulf" | "arith.divf" => Self::FastMathFlags,
            "arith.cmpf" => Self::FloatComparison,
            "arith.scaling_extf" | "arith.scaling_truncf" => Self::Scaling,
            "cf.assert" => Self::Assertion,
            "scf.index_switch" => Self::SwitchFlag,
            _ => return None,
        })
    }
}
