//! `arith.constant`.

use regionir::{OpResult, op};
use regionir_ir::constraints::{SignlessInteger, TypeConstraint};
use regionir_ir::{
    Attr, AttrKind, Context, Ir, Loc, OperationState, Result, Type, TypeKind, TypedAttr, Value,
};
use smallvec::SmallVec;

/// An integer of more bits is left out of its result's name, since formatting it is too slow.
const MAX_NAMED_BITS: u64 = 1 << 16;

/// A number, or a vector or tensor of numbers.
///
/// ```mlir
/// %c7_i32 = arith.constant 7 : i32
/// ```
#[op("arith.constant", pure, constant, format = "attr-dict $value", verify = verify, value_names = name_result)]
pub struct ConstantOp {
    value: TypedAttr,
    #[ty(= value)]
    result: OpResult,
}

/// The reason why `value` is not a valid constant, or `None` if it is valid.
fn why_invalid(ctx: &Context, value: Attr) -> Option<&'static str> {
    let (ty, is_splat) = match value.kind(ctx) {
        AttrKind::Int(int)
            if int.ty() == ctx.index_type() || SignlessInteger::accepts(ctx, int.ty()) =>
        {
            return None;
        }
        AttrKind::Float(_) => return None,
        AttrKind::Int(_) => return Some("must have a signless type if it is an integer"),
        AttrKind::Dense { ty, values } => (ty, values.is_splat()),
        AttrKind::DenseStrings { ty, values } => (ty, values.len() == 1),
        AttrKind::DenseResource { ty, .. } | AttrKind::Sparse { ty, .. } => (ty, false),
        // Accept a shaped attribute of another dialect, which might be an elements attribute.
        AttrKind::Opaque { ty: Some(ty), .. } if may_be_shaped(ctx, ty) => (ty, false),
        _ => return Some("must have an integer, a float or elements as its value"),
    };
    let is_scalable =
        matches!(ty.kind(ctx), TypeKind::Vector { scalable, .. } if scalable.contains(&true));
    (is_scalable && !is_splat).then_some("must be a splat, as the size of its vector is scalable")
}

fn may_be_shaped(ctx: &Context, ty: Type) -> bool {
    ty.element_type(ctx).is_some() || matches!(ty.kind(ctx), TypeKind::Opaque(_))
}

fn verify(op: ConstantOp, ir: &Ir) -> Result<()> {
    match op.constant_value(ir).and_then(|value| why_invalid(ir, value)) {
        Some(problem) => Err(op.error(ir, problem)),
        None => Ok(()),
    }
}

/// Whether `arith` is registered. Other dialects must check this before creating `arith` ops.
pub(crate) fn is_registered(ir: &Ir) -> bool {
    ir.has_op::<ConstantOp>()
}

/// An `arith.constant`, if `value` is a valid constant of type `ty` and `arith` is registered.
pub(crate) fn make_constant(ir: &Ir, loc: Loc, value: Attr, ty: Type) -> Option<OperationState> {
    let is_valid =
        value.ty(ir) == Some(ty) && why_invalid(ir, value).is_none() && is_registered(ir);
    is_valid.then(|| OperationState::of::<ConstantOp>(ir, loc, value))
}

/// Names the result as MLIR does: `%c7_i32`, `%c7` for an index, `%true`, and `%cst` for the rest.
fn name_result(op: ConstantOp, ir: &Ir, set: &mut dyn FnMut(Value, &str)) {
    let result = op.result(ir);
    let Some(AttrKind::Int(int)) = op.constant_value(ir).map(|value| value.kind(ir)) else {
        return set(result, "cst");
    };
    let value = int.value();
    let width = int.ty().int_width(ir);
    if width == Some(1) {
        return set(result, if value.is_zero() { "false" } else { "true" });
    }

    // `write!` would take longer than all the rest of printing the op.
    let mut digits = itoa::Buffer::new();
    let mut name = SmallVec::<[u8; 64]>::from_slice(b"c");
    if let Some(small) = value.to::<i64>() {
        name.extend_from_slice(digits.format(small).as_bytes());
    } else if value.magnitude_bits() <= MAX_NAMED_BITS {
        name.extend_from_slice(value.to_string().as_bytes());
    }
    if let Some(width) = width {
        name.extend_from_slice(b"_i");
        name.extend_from_slice(digits.format(width).as_bytes());
    }
    set(result, str::from_utf8(&name).unwrap_or("cst"));
}
