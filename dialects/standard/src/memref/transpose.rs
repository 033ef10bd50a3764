//! `memref.transpose`.

use regionir::{OpResult, Operand, op};
use regionir_ir::__private::sort;
use regionir_ir::interfaces::Fold;
use regionir_ir::{
    AffineKind, AffineMap, Attr, AttrKind, AttrValue, BuildArgs, Context, Dim, Ir, Parser, Printer,
    Result, Type, Value,
};
use regionir_transforms::memory::Address;
use regionir_transforms::patterns::Canonicalize;

use super::building::{fallible_builder, strided_source};
use super::checks::{at_op, require};
use super::constraints::StridedMemRef;
use super::types::StridedLayout;

/// For each dimension of the result of a [`TransposeOp`], the dimension of the source that it is.
/// It is stored as an affine map.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Permutation(pub Vec<usize>);

impl Permutation {
    /// Whether it has each number below its length.
    fn is_valid(&self) -> bool {
        let mut sorted = self.0.clone();
        sort(&mut sorted);
        sorted.into_iter().eq(0..self.0.len())
    }

    /// The `items` of the source's dimensions, in the order of the result's.
    pub(super) fn apply<T: Copy>(&self, items: &[T]) -> Vec<T> {
        self.0.iter().map(|&dim| items[dim]).collect()
    }
}

impl AttrValue for Permutation {
    const DESCRIPTION: &'static str = "an affine map that permutes its dimensions";

    fn to_attr(&self, ctx: &Context) -> Attr {
        let results: Vec<_> =
            self.0.iter().map(|&dim| ctx.affine_expr(AffineKind::Dim(dim as u32))).collect();
        ctx.attr(AttrKind::AffineMap(AffineMap {
            dims: results.len() as u32,
            symbols: 0,
            results: &results,
        }))
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let AttrKind::AffineMap(AffineMap { dims, symbols: 0, results }) = attr.kind(ctx) else {
            return None;
        };
        let positions = results.iter().map(|result| match result.kind(ctx) {
            AffineKind::Dim(dim) => Some(dim as usize),
            _ => None,
        });
        let permutation = Self(positions.collect::<Option<_>>()?);
        (results.len() == dims as usize && permutation.is_valid()).then_some(permutation)
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let start = p.mark();
        let map = p.bare_affine_map()?;
        Self::from_attr(p.context(), map)
            .ok_or_else(|| p.error_at(start, format_args!("expected {}", Self::DESCRIPTION)))
    }

    fn print(&self, p: &mut Printer<'_>) {
        let print_dim = |p: &mut Printer<'_>, dim: usize| {
            p.text("d").display(dim);
        };
        p.text("(").list(0..self.0.len(), print_dim).text(") -> (");
        p.list(self.0.iter().copied(), print_dim).text(")");
    }
}

/// A view with the dimensions in another order. Its builder infers the type if it is given only the
/// source and the permutation.
///
/// ```mlir
/// %columns = memref.transpose %rows (i, j) -> (j, i)
///   : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
/// ```
#[op("memref.transpose", pure, verify = Self::check, implements(Fold, Canonicalize, Address),
     format = "$source $permutation attr-dict `:` type($source) `to` type($result)")]
pub struct TransposeOp {
    #[ty(StridedMemRef)]
    source: Operand,
    permutation: Permutation,
    #[ty(StridedMemRef)]
    #[hint("transpose")]
    result: OpResult,
}

fallible_builder!(TransposeOp, (Value, Permutation), |(source, permutation), ir, state| {
    let ty = TransposeOp::infer_type(ir, source.ty(ir), &permutation)?;
    BuildArgs::<TransposeOp>::try_fill((ty, source, permutation.clone()), ir, state)
});

impl TransposeOp {
    /// The type of a memref of the type `source` after `permutation`.
    ///
    /// # Errors
    ///
    /// If the source has no strides, or if `permutation` does not have each of its dimensions once.
    pub fn infer_type(ctx: &Context, source: Type, permutation: &Permutation) -> Result<Type> {
        let (memref, layout) = strided_source(ctx, source)?;
        let is_valid = permutation.0.len() == memref.rank() && permutation.is_valid();
        require!(is_valid, "must permute the {} dimensions of its source", memref.rank());
        let shape: Vec<Dim> = permutation.apply(memref.shape);
        let layout = StridedLayout { strides: permutation.apply(&layout.strides), ..layout };
        memref.view_type(ctx, &shape, Some(&layout))
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let source = self.source(ir).ty(ir);
        at_op(ir, *self, check_types(ir, source, &self.permutation(ir), self.result(ir).ty(ir)))
    }
}

/// Checks that a transpose may have these types. The result's layout may have any spelling.
pub(super) fn check_types(
    ctx: &Context,
    source: Type,
    permutation: &Permutation,
    result: Type,
) -> Result<()> {
    let expected = TransposeOp::infer_type(ctx, source, permutation)?;
    let (memref, layout) = strided_source(ctx, result)?;
    let actual = memref.view_type(ctx, memref.shape, Some(&layout))?;
    // A dynamic stride need not be that of the identity. MLIR also refuses the identity for rank 1.
    let allows_identity = memref.rank() != 1 && layout.is_static();
    require!(
        memref.layout.is_some() || allows_identity,
        "must have the type '{}'",
        expected.display(ctx)
    );
    require!(actual == expected, "must have a type equivalent to '{}'", expected.display(ctx));
    Ok(())
}
