//! Types, constants and `undef`.

use regionir::Float;
use regionir::layout::{DataLayout, Layout, LayoutKey};
use regionir::prelude::*;
use regionir_llvm::{PointerType, PoisonAttr, UndefAttr, ZeroAttr, member_count, member_type};

use crate::interpret::digest::Digest;
use crate::interpret::llvm_state::Role;
use crate::interpret::{Datum, Halt, Step};

pub(super) const POINTER_BITS: u32 = 64;
pub(super) const POINTER_SIZE: usize = 8;
/// Each byte of `undef`, in a run that has to choose. It is unlike the constants of a program.
pub(super) const UNDEF_BYTE: u8 = 0xA5;

pub(super) fn undefined(step: &Step<'_, '_>, what: &str) -> Halt {
    step.machine.undefined(step.op, what)
}

pub(super) fn unsupported(step: &Step<'_, '_>, what: &str) -> Halt {
    step.machine.unsupported(step.op, what)
}

/// Says that native code need not do what this run does.
pub(super) fn rule_out_native(step: &mut Step<'_, '_>, why: &'static str) {
    if let Some(recording) = &mut step.machine.llvm.recording {
        recording.obstacle.get_or_insert(why);
    }
}

/// Whether the op has the unit attribute `name`, or has `true` for it.
pub(super) fn has_flag(step: &Step<'_, '_>, name: &str) -> bool {
    let ir = step.ir();
    step.op.attr(ir, name).is_some_and(|flag| flag.as_bool(ir) != Some(false))
}

/// A signless integer of `width` bits, in the range that [`Datum::int`] gives it.
pub(super) fn int(width: u32, value: impl Into<Int>) -> Datum {
    let value = value.into();
    Datum::Int(if width == 1 { value.wrap_unsigned(1) } else { value.wrap_signed(width) })
}

/// The element type of a vector type, or else `ty`.
pub(super) fn scalar_type(ctx: &Context, ty: Type) -> Type {
    if let TypeKind::Vector { element, .. } = ty.kind(ctx) { element } else { ty }
}

/// The number of bits of an integer, a float or a pointer.
pub(super) fn bit_width(step: &Step<'_, '_>, ty: Type) -> Result<u32, Halt> {
    let ir = step.ir();
    let width = step.width(ty).or_else(|| Some(ty.float_format(ir)?.width()));
    let width = width.or_else(|| ty.is::<PointerType>(ir).then_some(POINTER_BITS));
    width.ok_or_else(|| unsupported(step, "has a type without semantics"))
}

/// The type of `step.operands()[index]`. In an indirect call, those data leave out the callee.
pub(super) fn argument_type(step: &Step<'_, '_>, index: usize) -> Type {
    let skipped = step.op.operands(step.ir()).len() - step.operands().len();
    step.operand_type(skipped + index)
}

/// How many members a struct, an array or a vector of a fixed length has.
pub(super) fn length(ctx: &Context, ty: Type) -> Option<u64> {
    match ty.kind(ctx) {
        TypeKind::Vector { scalable, .. } if !scalable.contains(&true) => ty.element_count(ctx),
        TypeKind::Dialect(_) => member_count(ctx, ty),
        _ => None,
    }
}

/// The type of the member `index` of a type that has a [`length`].
pub(super) fn member(ctx: &Context, ty: Type, index: u64) -> Type {
    member_type(ctx, ty, index).unwrap_or_else(|| scalar_type(ctx, ty))
}

pub(super) fn layout(step: &mut Step<'_, '_>, ty: Type) -> Result<Layout, Halt> {
    let ir = step.ir();
    if step.machine.llvm.layout.is_none() {
        let mut layout = DataLayout::at(ir, step.op);
        let pointer_bits =
            layout.layout(ir, PointerType::get(ir)).map(|layout| layout.size_in_bits);
        let endianness = layout.spec().get(LayoutKey::Name(ir.ident("dlti.endianness")));
        let is_big_endian = endianness.and_then(|name| name.as_str(ir)) == Some("big");
        if is_big_endian || pointer_bits != Some(POINTER_BITS.into()) {
            return Err(unsupported(step, "is not for a little-endian 64-bit target"));
        }
        step.machine.llvm.layout = Some(layout);
    }
    let layout = step.machine.llvm.layout.as_mut().and_then(|layout| layout.layout(ir, ty));
    layout.ok_or_else(|| unsupported(step, "has a type without a size"))
}

/// The distance between two values of `ty` in an array.
pub(super) fn stride(step: &mut Step<'_, '_>, ty: Type) -> Result<u64, Halt> {
    layout(step, ty)?.stride().ok_or_else(|| unsupported(step, "has a type without a size"))
}

/// A datum of type `ty` whose scalars `make` gives, in order. Each member costs fuel.
pub(super) fn fill(
    step: &mut Step<'_, '_>,
    ty: Type,
    make: &mut dyn FnMut(&mut Step<'_, '_>, Type) -> Result<Datum, Halt>,
) -> Result<Datum, Halt> {
    let ir = step.ir();
    let Some(count) = length(ir, ty) else { return make(step, ty) };
    let mut members = Vec::new();
    for index in 0..count {
        step.machine.burn_fuel()?;
        members.push(fill(step, member(ir, ty, index), make)?);
    }
    Ok(Datum::List(members.into()))
}

/// The members of `datum`, whose type `ty` has a [`length`]. Poison stands for all its members.
pub(super) fn members(
    step: &mut Step<'_, '_>,
    datum: &Datum,
    ty: Type,
) -> Result<Vec<Datum>, Halt> {
    match (datum, length(step.ir(), ty)) {
        (Datum::List(items), Some(count)) if items.len() as u64 == count => Ok(items.to_vec()),
        (Datum::Poison | Datum::Unspecified, Some(count)) => {
            (0..count).map(|_| step.machine.burn_fuel().map(|()| datum.clone())).collect()
        }
        _ => Err(unsupported(step, "needs an aggregate or a vector of a fixed length")),
    }
}

/// The data in `datum` that are not lists, in order.
pub(super) fn scalars(datum: &Datum) -> Vec<Datum> {
    match datum {
        Datum::List(items) => items.iter().flat_map(scalars).collect(),
        _ => vec![datum.clone()],
    }
}

/// The scalar of type `ty` that has these bits.
pub(super) fn from_bits(step: &Step<'_, '_>, ty: Type, bits: Int) -> Result<Datum, Halt> {
    let width = bit_width(step, ty)?;
    Ok(match ty.float_format(step.ir()) {
        Some(format) => {
            Float::from_bits(format, bits.wrap_unsigned(width).to().unwrap_or(0)).into()
        }
        None if ty.is::<PointerType>(step.ir()) => int(width, bits),
        None => step.int(ty, bits),
    })
}

pub(super) fn undef(step: &mut Step<'_, '_>, ty: Type) -> Result<Datum, Halt> {
    if step.machine.llvm.role == Role::Original {
        return Ok(Datum::Unspecified);
    }
    let bits = Int::from(u128::from_le_bytes([UNDEF_BYTE; 16]));
    fill(step, ty, &mut |step, scalar| from_bits(step, scalar, bits.clone()))
}

pub(super) fn zero(step: &mut Step<'_, '_>, ty: Type) -> Result<Datum, Halt> {
    fill(step, ty, &mut |step, scalar| from_bits(step, scalar, Int::ZERO))
}

/// `datum`, with `undef` in place of its poison.
pub(super) fn freeze(step: &mut Step<'_, '_>, datum: &Datum, ty: Type) -> Result<Datum, Halt> {
    match datum {
        Datum::Poison | Datum::Unspecified => undef(step, ty),
        Datum::List(items) => {
            let ir = step.ir();
            let frozen =
                (0..).zip(&**items).map(|(index, item)| freeze(step, item, member(ir, ty, index)));
            Ok(Datum::List(frozen.collect::<Result<_, _>>()?))
        }
        _ => Ok(datum.clone()),
    }
}

/// The value of the attribute of a constant or a global of type `ty`.
pub(super) fn constant(step: &mut Step<'_, '_>, attr: Attr, ty: Type) -> Result<Datum, Halt> {
    let ir = step.ir();
    let scalars: Vec<Int> = match attr.kind(ir) {
        AttrKind::Int(number) if length(ir, ty).is_none() => {
            return from_bits(step, ty, number.value());
        }
        AttrKind::Int(number) => vec![number.value()],
        AttrKind::Float(float) => vec![float.to_bits().into()],
        AttrKind::String { value, .. } => {
            value.as_bytes(ir).iter().map(|&byte| byte.into()).collect()
        }
        AttrKind::Dense { values, .. } => {
            let count = if values.is_splat() { 1 } else { usize::MAX };
            match values.floats() {
                Some(floats) => floats.take(count).map(|float| float.to_bits().into()).collect(),
                None => values.ints().into_iter().flatten().take(count).collect(),
            }
        }
        AttrKind::Array(items) => {
            let data =
                (0..).zip(items).map(|(index, &item)| constant(step, item, member(ir, ty, index)));
            return Ok(Datum::List(data.collect::<Result<_, _>>()?));
        }
        _ if attr.downcast::<ZeroAttr>(ir).is_some() => return zero(step, ty),
        _ if attr.downcast::<UndefAttr>(ir).is_some() => return undef(step, ty),
        _ if attr.downcast::<PoisonAttr>(ir).is_some() => return Ok(Datum::Poison),
        _ => Vec::new(),
    };
    // A splat repeats its one scalar.
    let mut scalars = scalars.into_iter().cycle();
    fill(step, ty, &mut |step, scalar| match scalars.next() {
        Some(bits) => from_bits(step, scalar, bits),
        None => Err(unsupported(step, "has a constant without semantics")),
    })
}

/// `datum`, or a list if `datum` is the opaque datum that the interpreter invents for an aggregate.
pub(super) fn spell_out(step: &mut Step<'_, '_>, datum: Datum, ty: Type) -> Result<Datum, Halt> {
    let (&Datum::Opaque(bits), Some(_)) = (&datum, length(step.ir(), ty)) else { return Ok(datum) };
    let mut digest = Digest::new(bits);
    fill(step, ty, &mut |step, scalar| {
        digest = digest.with_word(1);
        Ok(step.machine.arbitrary(scalar, digest))
    })
}

/// Applies `compute` to the operands, or to each of their lanes if `ty` is a vector type. An operand
/// that is not a vector is the same in each lane.
pub(super) fn lanewise(
    step: &mut Step<'_, '_>,
    ty: Type,
    mut compute: impl FnMut(&mut Step<'_, '_>) -> Result<Datum, Halt>,
) -> Result<Datum, Halt> {
    if !matches!(ty.kind(step.ir()), TypeKind::Vector { .. }) {
        return compute(step);
    }
    let count = length(step.ir(), ty).ok_or_else(|| unsupported(step, "has a scalable vector"))?;
    let mut results = Vec::new();
    for lane in 0..count as usize {
        step.machine.burn_fuel()?;
        let item = |operand: &Datum| match operand {
            Datum::List(items) => items.get(lane).cloned().unwrap_or(Datum::Poison),
            _ => operand.clone(),
        };
        let operands: Vec<_> = step.operands.iter().map(item).collect();
        results.push(compute(&mut Step {
            machine: step.machine,
            op: step.op,
            operands: &operands,
        })?);
    }
    Ok(Datum::List(results.into()))
}
