//! Reading and writing the first bytes of a value as another type, as a load and a store would.

use regionir::layout::SharedLayout;
use regionir::prelude::*;

use super::offsets::constant;
use crate::fold::constants::number_width;
use crate::ops::constraints::is_vector;
use crate::ops::{
    AndOp, BitcastOp, FreezeOp, IntToPtrOp, LShrOp, OrOp, PtrToIntOp, ShlOp, TruncOp, ZExtOp,
};
use crate::types::PointerType;

/// The size of the widest integer that stands for a value, in bits.
pub(super) const MAX_BITS: u32 = 512;

/// The width of an integer with the same bytes in memory as `ty`. A type that leaves bits of a byte
/// unspecified, such as `i1`, has none. Nor does a struct or an array.
pub(super) fn integer_width(ir: &Ir, op: Op, ty: Type) -> Option<u32> {
    let element_width = if ty.is::<PointerType>(ir) { 8 } else { number_width(ir, ty)? };
    let width = u32::try_from(SharedLayout::at(ir, op).layout(ir, ty)?.size_in_bits).ok()?;
    (element_width % 8 == 0 && width % 8 == 0 && (1..=MAX_BITS).contains(&width)).then_some(width)
}

/// Whether `op` can access the first bytes of a `held` value as a value of type `part`.
pub(super) fn fits(ir: &Ir, op: Op, part: Type, held: Type) -> bool {
    let widths = integer_width(ir, op, part).zip(integer_width(ir, op, held));
    widths.is_some_and(|(part, held)| part <= held)
}

/// Converts between two types, of which the first [`fits`] in the second.
pub(super) struct Reinterpreter {
    loc: Loc,
    part_width: u32,
    held_width: u32,
    /// How far the part is from the least significant bit of the held value.
    shift: u32,
}

impl Reinterpreter {
    pub(super) fn new(ir: &Ir, op: Op, part: Type, held: Type) -> Self {
        let width = |ty| integer_width(ir, op, ty).expect("the types fit");
        let part_width = width(part);
        let held_width = width(held);
        let is_big_endian = SharedLayout::at(ir, op).spec().is_big_endian(ir);
        let shift = if is_big_endian { held_width - part_width } else { 0 };
        Self { loc: op.loc(ir), part_width, held_width, shift }
    }

    /// What a load of type `part` gives from memory that holds `held`.
    pub(super) fn extract(&self, b: &mut OpBuilder<'_>, mut held: Value, part: Type) -> Value {
        let loc = self.loc;
        if self.part_width == self.held_width {
            return self.convert(b, held, part);
        }
        // A poison element outside the part must not spread to it.
        if is_vector(b, held.ty(b)) {
            held = b.create::<FreezeOp>(loc, held).res(b);
        }
        let mut bits = self.to_integer(b, held, self.held_width);
        if self.shift > 0 {
            let shift = constant(b, loc, bits.ty(b), self.shift);
            bits = b.create::<LShrOp>(loc, (bits, shift)).res(b);
        }
        let bits = b.create::<TruncOp>(loc, (b.int_type(self.part_width), bits)).res(b);
        self.integer_to(b, bits, part)
    }

    /// What memory that holds `held` holds after a store of `part`.
    pub(super) fn insert(&self, b: &mut OpBuilder<'_>, held: Value, part: Value) -> Value {
        let loc = self.loc;
        let held_type = held.ty(b);
        if self.part_width == self.held_width {
            return self.convert(b, part, held_type);
        }
        // Poison in some bytes must not spread to the others.
        let held = b.create::<FreezeOp>(loc, held).res(b);
        let part = b.create::<FreezeOp>(loc, part).res(b);
        let old = self.to_integer(b, held, self.held_width);
        let wide = old.ty(b);
        let narrow = self.to_integer(b, part, self.part_width);
        let mut new = b.create::<ZExtOp>(loc, (wide, narrow)).res(b);
        if self.shift > 0 {
            let shift = constant(b, loc, wide, self.shift);
            new = b.create::<ShlOp>(loc, (new, shift)).res(b);
        }
        let replaced_bits = Int::from(-1).wrap_unsigned(self.part_width) << self.shift;
        let mask = constant(b, loc, wide, &replaced_bits ^ &Int::from(-1));
        let kept = b.create::<AndOp>(loc, (old, mask)).res(b);
        let merged = b.create::<OrOp>(loc, (kept, new)).res(b);
        self.integer_to(b, merged, held_type)
    }

    /// The bytes of `value` as a `ty` of the same size.
    fn convert(&self, b: &mut OpBuilder<'_>, mut value: Value, ty: Type) -> Value {
        let from = value.ty(b);
        if is_vector(b, from) && is_vector(b, ty) {
            return b.create::<BitcastOp>(self.loc, (ty, value)).res(b);
        }
        // A later access of the first bytes must not see the poison of another element.
        if is_vector(b, from) {
            value = b.create::<FreezeOp>(self.loc, value).res(b);
        }
        let bits = self.to_integer(b, value, self.held_width);
        self.integer_to(b, bits, ty)
    }

    fn to_integer(&self, b: &mut OpBuilder<'_>, value: Value, width: u32) -> Value {
        let ty = b.int_type(width);
        match value.ty(b) {
            from if from == ty => value,
            from if from.is::<PointerType>(b) => {
                b.create::<PtrToIntOp>(self.loc, (ty, value)).res(b)
            }
            _ => b.create::<BitcastOp>(self.loc, (ty, value)).res(b),
        }
    }

    fn integer_to(&self, b: &mut OpBuilder<'_>, bits: Value, ty: Type) -> Value {
        if bits.ty(b) == ty {
            bits
        } else if ty.is::<PointerType>(b) {
            b.create::<IntToPtrOp>(self.loc, (ty, bits)).res(b)
        } else {
            b.create::<BitcastOp>(self.loc, (ty, bits)).res(b)
        }
    }
}
