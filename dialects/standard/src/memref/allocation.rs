//! The ops that allocate and free memory.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyMemRef, IndexType};
use regionir_ir::interfaces::{Effect, EffectKind, Effects};
use regionir_ir::{
    AttrKind, BuildArgs, Ir, Op, OperationState, Result, Type, TypeKind, Value, Values,
};
use regionir_transforms::{lift, sroa};

use super::checks::check_alignment;
use super::constraints::RankedMemRef;
use crate::checks::ensure;

/// Allocates uninitialized memory on the heap. It lives until a [`DeallocOp`] frees it.
///
/// Its builder takes the type, or the type and a value for each `?` in its shape, or those and a
/// value for each symbol of its layout.
///
/// ```mlir
/// %matrix = memref.alloc(%columns) : memref<4x?xf32>
/// ```
#[op("memref.alloc", frame_independent, operand_segments, verify = Self::check, implements(Effects),
     format = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)")]
pub struct AllocOp {
    #[ty(= IndexType)]
    dynamic_sizes: Vec<Operand>,
    #[ty(= IndexType)]
    symbol_operands: Vec<Operand>,
    /// A number of bytes that divides the address.
    alignment: Option<i64>,
    #[ty(RankedMemRef)]
    #[hint("alloc")]
    memref: OpResult,
}

/// Allocates uninitialized memory on the stack. It lives until control leaves the closest enclosing
/// function or `memref.alloca_scope`.
///
/// Its builder takes the same arguments as that of [`AllocOp`].
///
/// ```mlir
/// %variable = memref.alloca() : memref<i32>
/// ```
#[op("memref.alloca", operand_segments, verify = Self::check, implements(Effects, lift::Allocate, sroa::Aggregate),
     format = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)")]
pub struct AllocaOp {
    #[ty(= IndexType)]
    dynamic_sizes: Vec<Operand>,
    #[ty(= IndexType)]
    symbol_operands: Vec<Operand>,
    /// A number of bytes that divides the address.
    alignment: Option<i64>,
    #[ty(RankedMemRef)]
    #[hint("alloca")]
    memref: OpResult,
}

/// Implements the shorter builders and the effect of an allocation.
macro_rules! allocations {
    ($($op:ident),*) => {$(
        impl BuildArgs<$op> for Type {
            fn fill(self, ir: &Ir, state: &mut OperationState) {
                BuildArgs::<$op>::fill((self, [], []), ir, state);
            }
        }

        impl<Sizes: AsRef<[Value]>> BuildArgs<$op> for (Type, Sizes) {
            fn fill(self, ir: &Ir, state: &mut OperationState) {
                let (ty, sizes) = self;
                BuildArgs::<$op>::fill((ty, sizes.as_ref(), []), ir, state);
            }
        }

        impl Effects for $op {
            fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
                Some(vec![Effect::new(EffectKind::Allocate, self.memref(ir))])
            }
        }
    )*};
}
allocations!(AllocOp, AllocaOp);

impl AllocOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, self.alignment(ir))?;
        check_operands(ir, *self, self.dynamic_sizes(ir), self.symbol_operands(ir))
    }
}

impl AllocaOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, self.alignment(ir))?;
        check_operands(ir, *self, self.dynamic_sizes(ir), self.symbol_operands(ir))
    }
}

/// Checks that an allocation has an operand for each dynamic size, and for each symbol of its layout.
fn check_operands(ir: &Ir, op: Op, sizes: Values<'_>, symbols: Values<'_>) -> Result<()> {
    let TypeKind::MemRef { shape: Some(shape), layout, .. } = op.result_at(ir, 0).ty(ir).kind(ir)
    else {
        return Ok(());
    };
    let needed = shape.iter().filter(|size| size.is_none()).count();
    ensure!(sizes.len() == needed, op, ir, "needs {needed} dynamic sizes, but has {}", sizes.len());
    let needed = match layout.map(|layout| layout.kind(ir)) {
        None => 0,
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::Strided { strides, offset }) => {
            strides.iter().chain([&offset]).filter(|number| number.is_none()).count()
        }
        Some(_) => return Ok(()),
    };
    ensure!(
        symbols.len() == needed,
        op,
        ir,
        "needs {needed} symbols for its layout, but has {}",
        symbols.len()
    );
    Ok(())
}

/// Frees memory that an [`AllocOp`] allocated. Any later access to it is undefined behaviour.
///
/// ```mlir
/// memref.dealloc %matrix : memref<4x?xf32>
/// ```
#[op("memref.dealloc", implements(Effects), format = "$memref attr-dict `:` type($memref)")]
pub struct DeallocOp {
    #[ty(AnyMemRef)]
    memref: Operand,
}

impl Effects for DeallocOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Free, self.memref(ir))])
    }
}
