//! `arith.constant`.

use std::io::Write;

use regionir::{OpResult, op};
use regionir_ir::constraints::{SignlessInteger, TypeConstraint};
use regionir_ir::{
    Attr, AttrKind, Context, Ir, Loc, OperationState, Result, Type, TypeKind, TypedAttr, Value,
};

/// A greater integer is not spelled out in the name of its result, which would take too long.
const MAX_NAMED_BITS: u64 = 1 << 16;

/// A number, or a vector or tensor of numbers.
///
/// ```mlir
/// %c7_i32 = arith.constant 7 : i32
/// ```
#[op("arith.constant", pure, constant, format = "attr-dict $value", verify = verify, value_names = name)]
pub struct ConstantOp {
    value: TypedAttr,
    #[ty(= value)]
    result: OpResult,
}

/// Why `value` cannot be the value of a constant, if it cannot.
fn problem(ctx: &Context, value: Attr) -> Option<&'static str> {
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
        // An attribute of another dialect may be elements too.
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
    let problem = op.constant_value(ir).and_then(|value| problem(ir, value));
    problem.map_or(Ok(()), |problem| Err(op.error(ir, problem)))
}

/// A constant op, unless `value` is not a number of type `ty` or `arith` is not registered.
pub(crate) fn make_constant(ir: &Ir, loc: Loc, value: Attr, ty: Type) -> Option<OperationState> {
    let is_valid =
        value.ty(ir) == Some(ty) && problem(ir, value).is_none() && ir.dialect("arith").is_some();
    is_valid.then(|| OperationState::of::<ConstantOp>(ir, loc, value))
}

fn name(op: ConstantOp, ir: &Ir, set: &mut dyn FnMut(Value, &str)) {
    let result = op.result(ir);
    let Some(AttrKind::Int(int)) = op.constant_value(ir).map(|value| value.kind(ir)) else {
        return set(result, "cst");
    };
    let value = int.value();
    let width = int.ty().int_width(ir);
    if width == Some(1) {
        return set(result, if value.is_zero() { "false" } else { "true" });
    }
    let mut name = smallvec::SmallVec::<[u8; 64]>::new();
    let mut digits = itoa::Buffer::new();
    // Formatting machinery would take longer than all the rest of printing the op.
    match value.to::<i64>() {
        Some(small) => {
            _ = name.write_all(b"c").and(name.write_all(digits.format(small).as_bytes()))
        }
        None if value.magnitude_bits() <= MAX_NAMED_BITS => _ = write!(name, "c{value}"),
        None => name.push(b'c'),
    }
    if let Some(width) = width {
        _ = name.write_all(b"_i").and(name.write_all(digits.format(width).as_bytes()));
    }
    set(result, str::from_utf8(&name).unwrap_or("cst"));
}
