//! The ops that allocate and free memory.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyMemRef, IndexType};
use regionir_ir::interfaces::{Effect, EffectKind, Effects};
use regionir_ir::{
    AttrKind, BuildArgs, Ir, ModuleOp, Op, OperationState, Result, Type, Value, Values,
};
use regionir_transforms::memory::Address;
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::{lift, sroa};

use super::checks::{
    check_alignment, check_dynamic_sizes, check_identity_layout, check_same_element,
    check_same_space,
};
use super::constraints::RankedMemRef;
use super::types::MemRefType;
use crate::checks::ensure;
use crate::scf;

/// Allocates uninitialized memory on the heap. It lives until a [`DeallocOp`] frees it.
///
/// Its builder takes the type, or the type and a value for each `?` in its shape, or those and a
/// value for each symbol of its layout.
///
/// ```mlir
/// %matrix = memref.alloc(%columns) : memref<4x?xf32>
/// ```
#[op("memref.alloc", frame_independent, operand_segments, verify = Self::check,
     implements(Effects, Canonicalize, Address),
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
/// function or [`AllocaScopeOp`](super::AllocaScopeOp).
///
/// Its builder takes the same arguments as that of [`AllocOp`].
///
/// ```mlir
/// %variable = memref.alloca() : memref<i32>
/// ```
#[op("memref.alloca", operand_segments, verify = Self::check,
     implements(Effects, Canonicalize, lift::Allocate, sroa::Aggregate, Address),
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

/// How many enclosing ops the verifier searches for a stack frame, so that deep nests verify in
/// linear time. An allocation in a deeper nest is accepted.
const MAX_FRAME_DISTANCE: usize = 64;

/// Whether `op` is known not to give its regions a stack frame. MLIR counts `scf.for` and the
/// parallel loops as frames.
fn has_no_frame(ir: &Ir, op: Op) -> bool {
    op.is::<ModuleOp>(ir)
        || op.is::<scf::IfOp>(ir)
        || op.is::<scf::WhileOp>(ir)
        || op.is::<scf::IndexSwitchOp>(ir)
        || op.is::<scf::ExecuteRegionOp>(ir)
}

impl AllocaOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let lacks_frame = self
            .ancestors(ir)
            .take(MAX_FRAME_DISTANCE)
            .take_while(|&ancestor| has_no_frame(ir, ancestor))
            .any(|ancestor| ancestor.is::<ModuleOp>(ir) && ancestor.parent_op(ir).is_none());
        ensure!(!lacks_frame, self, ir, "must be in a function or in a 'memref.alloca_scope'");
        check_alignment(ir, *self, self.alignment(ir))?;
        check_operands(ir, *self, self.dynamic_sizes(ir), self.symbol_operands(ir))
    }
}

/// Checks that an allocation has an operand for each dynamic size, and for each symbol of its layout.
fn check_operands(ir: &Ir, op: Op, sizes: Values<'_>, symbols: Values<'_>) -> Result<()> {
    let ty = MemRefType::of_value(ir, op.result_at(ir, 0));
    check_dynamic_sizes(ir, op, ty, sizes.len())?;
    let needed = match ty.layout.map(|layout| layout.kind(ir)) {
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
        "needs one operand for each symbol of its layout: it has {} for {needed}",
        symbols.len()
    );
    Ok(())
}

/// Frees memory that an [`AllocOp`] allocated. Any later access to it is undefined behaviour.
///
/// ```mlir
/// memref.dealloc %matrix : memref<4x?xf32>
/// ```
#[op(
    "memref.dealloc",
    implements(Effects, Canonicalize, lift::Free),
    format = "$memref attr-dict `:` type($memref)"
)]
pub struct DeallocOp {
    #[ty(AnyMemRef)]
    memref: Operand,
}

impl Effects for DeallocOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Free, self.memref(ir))])
    }
}

/// Frees a heap allocation of one dimension, and allocates one of another size that starts with the
/// same elements.
///
/// ```mlir
/// %larger = memref.realloc %list(%size) : memref<8xf32> to memref<?xf32>
/// ```
#[op("memref.realloc", frame_independent, verify = Self::check, implements(Effects, Canonicalize),
     format = "$source (`(` $dynamic_size^ `)`)? attr-dict `:` type($source) `to` type($result)")]
pub struct ReallocOp {
    #[ty(RankedMemRef)]
    source: Operand,
    #[ty(= IndexType)]
    dynamic_size: Option<Operand>,
    /// A number of bytes that divides the new address.
    alignment: Option<i64>,
    #[ty(RankedMemRef)]
    result: OpResult,
}

impl ReallocOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let source = MemRefType::of_value(ir, self.source(ir));
        let result = MemRefType::of_value(ir, self.result(ir));
        ensure!(
            source.rank() == 1 && result.rank() == 1,
            self,
            ir,
            "must have a source and a result of rank 1"
        );
        check_alignment(ir, *self, self.alignment(ir))?;
        check_identity_layout(ir, *self)?;
        check_same_space(ir, *self)?;
        check_same_element(ir, *self)?;
        check_dynamic_sizes(ir, *self, result, self.dynamic_size(ir).iter().len())
    }
}

impl Effects for ReallocOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![
            Effect::new(EffectKind::Read, self.source(ir)),
            Effect::new(EffectKind::Free, self.source(ir)),
            Effect::new(EffectKind::Allocate, self.result(ir)),
            Effect::new(EffectKind::Write, self.result(ir)),
        ])
    }
}
