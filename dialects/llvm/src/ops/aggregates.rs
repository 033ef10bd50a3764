//! The members of structs and arrays, and the elements of vectors.
//!
//! Three formats end in a space, because MLIR prints one there.

use regionir::prelude::*;

use super::checks::ensure;
use super::constraints::{Aggregate, Primitive, Vector, scalar, vector_length};
use crate::types::member_type;

/// The type of the member of `container` that the indices of `position` lead to.
fn member_at(ctx: &Context, container: Type, position: Vec<i64>) -> Result<Type> {
    position.into_iter().try_fold(container, |ty, index| {
        let member = u64::try_from(index).ok().and_then(|index| member_type(ctx, ty, index));
        member.ok_or_else(|| {
            Diagnostic::new(format!("names member {index}, which '{}' lacks", ty.display(ctx)))
        })
    })
}

/// A member of a struct or an array.
///
/// ```mlir
/// %x = llvm.extractvalue %pair[1, 0] : !llvm.struct<(i8, array<2 x f32>)>
/// ```
#[op(
    "llvm.extractvalue",
    implements(Fold),
    pure,
    format = "$container `` $position attr-dict `:` type($container) ` `"
)]
pub struct ExtractValueOp {
    #[ty(Aggregate)]
    container: Operand,
    /// An index for each level of nesting.
    position: Vec<i64>,
    #[infer(member_at(container, position))]
    res: OpResult,
}

/// A copy of a struct or an array with one member replaced.
#[op(
    "llvm.insertvalue",
    implements(Fold),
    pure,
    format = "$value `,` $container `` $position attr-dict `:` type($container) ` `"
)]
pub struct InsertValueOp {
    #[ty(Aggregate)]
    container: Operand,
    #[ty(Primitive)]
    #[infer(member_at(container, position))]
    value: Operand,
    /// An index for each level of nesting.
    position: Vec<i64>,
    #[ty(= container)]
    res: OpResult,
}

/// An element of a vector. A position out of range gives poison.
#[op(
    "llvm.extractelement",
    implements(Fold),
    pure,
    format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct ExtractElementOp {
    #[ty(Vector)]
    vector: Operand,
    #[ty(SignlessInteger)]
    position: Operand,
    #[ty(= scalar(vector))]
    res: OpResult,
}

/// A copy of a vector with one element replaced. A position out of range gives poison.
#[op(
    "llvm.insertelement",
    implements(Fold),
    pure,
    format = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct InsertElementOp {
    #[ty(Vector)]
    vector: Operand,
    #[ty(= scalar(vector))]
    value: Operand,
    #[ty(SignlessInteger)]
    position: Operand,
    #[ty(= vector)]
    res: OpResult,
}

/// A vector of elements that are picked from two others.
#[op("llvm.shufflevector", pure, verify = Self::check,
     format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) ` `", implements(Fold))]
pub struct ShuffleVectorOp {
    #[ty(Vector)]
    v1: Operand,
    #[ty(= v1)]
    v2: Operand,
    /// For each element, a position in `v1` followed by `v2`, or -1 for poison.
    mask: Vec<i32>,
    #[infer(shuffled(v1, mask))]
    res: OpResult,
}

fn shuffled(ctx: &Context, input: Type, mask: Vec<i32>) -> Result<Type> {
    let is_scalable = vector_length(ctx, input).is_some_and(|length| length.is_scalable);
    let shape = [Some(mask.len() as i64)];
    let element = scalar(ctx, input);
    ctx.try_type(TypeKind::Vector { shape: &shape, scalable: &[is_scalable], element })
}

impl ShuffleVectorOp {
    fn check(self, ir: &Ir) -> Result<()> {
        if vector_length(ir, self.v1(ir).ty(ir)).is_some_and(|length| length.is_scalable) {
            let is_splat = self.mask(ir).iter().all(|&position| position == 0);
            ensure!(is_splat, self, ir, "must have a mask of zeros for scalable vectors");
        }
        Ok(())
    }
}
