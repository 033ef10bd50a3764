//! Branches between the blocks of a region.
//!
//! ```
//! use regionir::dialects::{self, cf, func};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse("func.func @f() { return }")?;
//! let exit = module.walk_of::<func::ReturnOp>(&ir).next().unwrap();
//! let entry = exit.parent_block(&ir).unwrap();
//! let rest = ir.split_block(InsertionPoint::Before(*exit));
//!
//! let mut b = OpBuilder::new(&mut ir);
//! b.set_insertion_point_to_end(entry);
//! b.create::<cf::BranchOp>(b.here(), ([], rest));
//! assert!(module.display(&ir).to_string().contains("cf.br ^bb1"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod patterns;
mod switch;

use std::ops::Range;

use regionir::{Operand, Successor, op};
use regionir_ir::constraints::I1;
use regionir_ir::interfaces::{Branch, Effect, EffectKind, EffectTarget, Effects};
use regionir_ir::{Attr, Dialect, Ident, Ir, Result};
use regionir_transforms::patterns::Canonicalize;

pub use self::switch::{Case, SwitchOp};
use crate::{arith, ensure, with_ops};

/// The `cf` dialect.
#[doc(alias = "ControlFlowDialect")]
pub fn dialect() -> Dialect {
    with_ops!(
        Dialect::new("cf").constants(arith::make_constant),
        AssertOp,
        BranchOp,
        CondBranchOp,
        SwitchOp
    )
}

/// Stops the program with a message, unless a condition holds.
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

/// Goes to a block.
///
/// ```mlir
/// cf.br ^next(%x : i32)
/// ```
#[op(
    "cf.br",
    pure,
    terminator,
    implements(Branch, Canonicalize),
    format = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
)]
pub struct BranchOp {
    arguments: Vec<Operand>,
    target: Successor,
}

impl Branch for BranchOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.operand_group_range(ir, 0)]
    }

    fn taken(&self, _: &Ir, _: &[Option<Attr>]) -> Option<usize> {
        Some(0)
    }
}

/// Goes to one of two blocks.
///
/// ```mlir
/// cf.cond_br %more, ^again(%i : index), ^done
/// ```
#[op("cf.cond_br", pure, terminator, operand_segments, verify = Self::check, implements(Branch, Canonicalize),
     format = "$condition (`weights` `(` $weights^ `)`)? `,`
               $true_target (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
               $false_target (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict")]
pub struct CondBranchOp {
    #[ty(= I1)]
    condition: Operand,
    true_arguments: Vec<Operand>,
    false_arguments: Vec<Operand>,
    /// How often each way is taken, relative to the other.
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

impl Branch for CondBranchOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.operand_group_range(ir, 1), self.operand_group_range(ir, 2)]
    }

    fn taken(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<usize> {
        Some(usize::from(!(*operands.first()?)?.as_bool(ir)?))
    }
}
