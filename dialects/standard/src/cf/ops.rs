//! `cf.assert`, `cf.br` and `cf.cond_br`.

use std::ops::Range;

use regionir::{Operand, Successor, op};
use regionir_ir::constraints::I1;
use regionir_ir::interfaces::{Branch, Effect, EffectKind, EffectTarget, Effects};
use regionir_ir::{Attr, Block, Ident, Ir, OperationState, Result, Value};
use regionir_transforms::hoist::SplitEdge;
use regionir_transforms::patterns::Canonicalize;

use crate::checks::ensure;

/// Aborts the program with a message if the condition is false.
#[op("cf.assert", implements(Effects, Canonicalize), format = "$condition `,` $message attr-dict")]
pub struct AssertOp {
    #[ty(= I1)]
    condition: Operand,
    #[rename("msg")]
    message: Ident,
}

impl Effects for AssertOp {
    fn effects(&self, _: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Write, EffectTarget::Anything)])
    }
}

/// Branches unconditionally.
///
/// ```mlir
/// cf.br ^next(%x : i32)
/// ```
#[op(
    "cf.br",
    pure,
    terminator,
    implements(Branch, SplitEdge, Canonicalize),
    format = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
)]
pub struct BranchOp {
    arguments: Vec<Operand>,
    target: Successor,
}

impl SplitEdge for BranchOp {
    fn jump(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
        OperationState::of::<BranchOp>(ir, self.loc(ir), (values, destination))
    }
}

impl Branch for BranchOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.operand_group_range(ir, 0)]
    }

    fn taken(&self, _: &Ir, _: &[Option<Attr>]) -> Option<usize> {
        Some(0)
    }
}

/// Branches to one of two blocks.
///
/// ```mlir
/// cf.cond_br %more, ^again(%i : index), ^done
/// ```
#[op("cf.cond_br", pure, terminator, operand_segments, verify = Self::check, implements(Branch, SplitEdge, Canonicalize),
     format = "$condition (`weights` `(` $weights^ `)`)? `,`
               $true_target (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
               $false_target (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict")]
pub struct CondBranchOp {
    #[ty(= I1)]
    condition: Operand,
    true_arguments: Vec<Operand>,
    false_arguments: Vec<Operand>,
    /// How often each edge is taken, relative to the other.
    #[rename("branch_weights")]
    weights: Option<Vec<i32>>,
    true_target: Successor,
    false_target: Successor,
}

impl CondBranchOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let weights = self.weights(ir).unwrap_or_default();
        ensure!(
            matches!(weights.len(), 0 | 2),
            self,
            ir,
            "must have a weight for each of its two successors"
        );
        ensure!(weights != [0, 0], self, ir, "must have a weight that is not zero");
        Ok(())
    }
}

impl SplitEdge for CondBranchOp {
    fn jump(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
        OperationState::of::<BranchOp>(ir, self.loc(ir), (values, destination))
    }
}

impl Branch for CondBranchOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.operand_group_range(ir, 1), self.operand_group_range(ir, 2)]
    }

    fn taken(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<usize> {
        let &[Some(condition), ..] = operands else { return None };
        Some(if condition.as_bool(ir)? { 0 } else { 1 })
    }
}
