//! Branches with a fixed number of successors, and `llvm.unreachable`.

use std::ops::Range;

use regionir::prelude::*;
use regionir::transforms::hoist::SplitEdge;

use super::checks::check_weights;
use super::constants::integer_value;
use super::constraints::Compatible;
use crate::attrs::LoopAnnotationAttr;

/// Branches unconditionally.
///
/// ```mlir
/// llvm.br ^next(%x : i32)
/// ```
#[op(
    "llvm.br",
    pure,
    terminator,
    implements(Canonicalize, Branch, SplitEdge),
    format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"
)]
pub struct BrOp {
    #[ty(Compatible)]
    dest_operands: Vec<Operand>,
    /// Hints for the loop whose back edge this is.
    loop_annotation: Option<AttrOf<LoopAnnotationAttr>>,
    dest: Successor,
}

/// Lets transforms put a block, which ends in an `llvm.br`, on an edge of each of these ops.
macro_rules! split_edges_with_br {
    ($($name:ident),*) => {$(
        impl SplitEdge for $name {
            fn jump(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
                OperationState::of::<BrOp>(ir, self.loc(ir), (values, destination))
            }
        }
    )*};
}
pub(super) use split_edges_with_br;

split_edges_with_br!(BrOp, CondBrOp);

impl Branch for BrOp {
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
/// llvm.cond_br %more weights([9, 1]), ^again(%i : i64), ^done
/// ```
#[op("llvm.cond_br", self_contained, pure, terminator, operand_segments, verify = Self::check,
     implements(Canonicalize, Branch, SplitEdge),
     format = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
               $true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)? `,`
               $false_dest (`(` $false_dest_operands^ `:` type($false_dest_operands) `)`)? attr-dict")]
pub struct CondBrOp {
    #[ty(= I1)]
    condition: Operand,
    #[ty(Compatible)]
    true_dest_operands: Vec<Operand>,
    #[ty(Compatible)]
    false_dest_operands: Vec<Operand>,
    /// How often each edge is taken, relative to the other.
    branch_weights: Option<Vec<i32>>,
    /// Hints for the loop whose back edge this is.
    loop_annotation: Option<AttrOf<LoopAnnotationAttr>>,
    true_dest: Successor,
    false_dest: Successor,
}

impl CondBrOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_weights(ir, *self, self.branch_weights(ir))
    }
}

impl Branch for CondBrOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.operand_group_range(ir, 1), self.operand_group_range(ir, 2)]
    }

    fn taken(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<usize> {
        let &[Some(condition), ..] = operands else { return None };
        // The true destination is the first successor.
        Some(usize::from(integer_value(ir, condition, ir.bool_type())?.is_zero()))
    }
}

/// Ends a block that control never reaches. Running it is undefined behaviour.
#[op("llvm.unreachable", terminator, no_return, format = "attr-dict")]
pub struct UnreachableOp;
