//! Constants as lists of numbers, so that one rule folds scalars, splats and dense elements.
//!
//! An integer is represented by its signed value, and a float by its bits. Folds and patterns
//! create their constants through this module, which limits the size of those constants.
//!
//! Each function takes the op that uses the constants, which decides the width of `index`.

use regionir_ir::{Attr, AttrKind, Elements, Float, Int, Ir, Op, Type, TypeKind};
use smallvec::SmallVec;

use super::types::{bit_width, fixed_width, scalar_type};
use crate::ub;

/// The size in bits of the largest integer that folds compute with, since multiplying and dividing
/// take more than linear time. A fold may always create a constant of this total size.
const MAX_BITS: u64 = 1 << 15;

/// A fold may always create elements of this width, however narrow its operands are.
const MAX_WIDENED_BITS: u64 = 256;

/// How many bits an attribute stores for an `index`, whatever the width of `index` is.
const STORED_INDEX_WIDTH: u32 = 64;

/// `int` as an unsigned number of `width` bits, or `None` if that is too large to compute with.
pub fn unsigned(int: &Int, width: u32) -> Option<Int> {
    (!int.is_negative() || u64::from(width) <= MAX_BITS).then(|| int.wrap_unsigned(width))
}

/// The numbers of a constant, read as they are needed.
enum Numbers<'a> {
    /// The one number of a scalar or a splat.
    Uniform(Int),
    Listed(Box<dyn Iterator<Item = Int> + 'a>),
}

impl<'a> Numbers<'a> {
    fn of(ir: &'a Ir, op: Op, constant: Attr) -> Option<Self> {
        match constant.kind(ir) {
            AttrKind::Int(_) => op.read_integer(ir, constant).map(Self::Uniform),
            AttrKind::Float(float) => Some(Self::Uniform(float.to_bits().into())),
            AttrKind::Dense { values, .. } => {
                let element = values.element_type();
                let width = bit_width(ir, op, element);
                // Skip very wide elements: reading one is slow even if its value is small.
                if matches!(element.kind(ir), TypeKind::Complex(_)) || u64::from(width) > MAX_BITS {
                    return None;
                }
                let mut all: Box<dyn Iterator<Item = Int>> = match values.ints() {
                    Some(ints) if element == ir.index_type() => {
                        Box::new(ints.map(move |int| int.wrap_signed(width)))
                    }
                    Some(ints) => Box::new(ints),
                    None => Box::new(values.floats()?.map(|float| float.to_bits().into())),
                };
                Some(if values.is_splat() { Self::Uniform(all.next()?) } else { Self::Listed(all) })
            }
            _ => None,
        }
    }

    /// The next number, or `None` if it exceeds [`MAX_BITS`].
    fn next(&mut self) -> Option<Int> {
        let number = match self {
            Self::Uniform(number) => number.clone(),
            Self::Listed(numbers) => numbers.next()?,
        };
        (number.magnitude_bits() <= MAX_BITS).then_some(number)
    }
}

/// The low bits of `number` that an `index` has at `op`. Returns `None` if `index` is so wide that
/// an attribute cannot store them.
fn as_index(ir: &Ir, op: Op, number: &Int) -> Option<Int> {
    let index = number.wrap_signed(op.index_width(ir));
    (index.wrap_signed(STORED_INDEX_WIDTH) == index).then_some(index)
}

/// The scalar constant of type `ty` that has the low bits of `number`.
fn scalar_constant(ir: &Ir, op: Op, ty: Type, number: &Int) -> Option<Attr> {
    let Some(width) = fixed_width(ir, ty) else {
        return Some(ir.int_attr(ty, as_index(ir, op, number)?));
    };
    if let Some(format) = ty.float_format(ir) {
        let bits = number.wrap_unsigned(width).to::<u128>()?;
        return Some(ir.attr(AttrKind::Float(Float::from_bits(format, bits))));
    }
    // Limit the value and not the width: a scalar's storage grows only with its value.
    let number = number.wrap_signed(width);
    (number.magnitude_bits() <= MAX_BITS).then(|| ir.int_attr(ty, number))
}

/// The constant of type `ty` that has the low bits of `count` numbers from `next`. A count of one
/// makes a splat. Returns `None` if `next` does, or if the constant would be far larger than
/// `operand_bits`.
fn build_constant(
    ir: &Ir,
    op: Op,
    ty: Type,
    count: u64,
    operand_bits: u64,
    mut next: impl FnMut() -> Option<Int>,
) -> Option<Attr> {
    if scalar_type(ir, ty) == ty {
        return scalar_constant(ir, op, ty, &next()?);
    }
    let is_index = scalar_type(ir, ty) == ir.index_type();
    let width = fixed_width(ir, ty).unwrap_or(STORED_INDEX_WIDTH);
    let allowed_bits = MAX_BITS.max(operand_bits).max(count.saturating_mul(MAX_WIDENED_BITS));
    if count.saturating_mul(width.into()) > allowed_bits {
        return None;
    }

    let size = width.div_ceil(u8::BITS) as usize;
    let mut bytes = Vec::new();
    for _ in 0..count {
        let number = if is_index { as_index(ir, op, &next()?)? } else { next()? };
        let end = bytes.len() + size;
        match number.to::<i128>() {
            Some(small) => bytes.extend(small.to_le_bytes()),
            None => bytes.extend(number.to_le_bytes()),
        }
        // This cuts the number to the element's size, or extends its sign.
        bytes.resize(end, if number.is_negative() { 0xFF } else { 0 });
    }
    ir.dense_attr_from_bytes(ty, &bytes).ok()
}

/// The constant of type `ty` that has `number` in each element, if the shape of `ty` is known.
pub fn splat(ir: &Ir, op: Op, ty: Type, number: impl Into<Int>) -> Option<Attr> {
    let mut number = Some(number.into());
    build_constant(ir, op, ty, 1, 0, || number.take())
}

/// The number in a scalar or splat constant.
pub fn uniform(ir: &Ir, op: Op, constant: Option<Attr>) -> Option<Int> {
    match Numbers::of(ir, op, constant?)? {
        mut numbers @ Numbers::Uniform(_) => numbers.next(),
        Numbers::Listed(_) => None,
    }
}

/// Whether `accept` accepts each number of a constant.
pub fn all(ir: &Ir, op: Op, constant: Option<Attr>, accept: impl Fn(&Int) -> bool) -> bool {
    match constant.and_then(|constant| Numbers::of(ir, op, constant)) {
        Some(Numbers::Uniform(number)) => accept(&number),
        Some(Numbers::Listed(mut numbers)) => numbers.all(|number| accept(&number)),
        None => false,
    }
}

/// Applies `rule` element by element. Returns `None` if an operand is not constant, or if `rule`
/// fails on any element. If an operand is poison, so is the result, whatever the others are.
pub fn map(
    ir: &Ir,
    op: Op,
    ty: Type,
    operands: &[Option<Attr>],
    rule: &dyn Fn(&[Int]) -> Option<Int>,
) -> Option<Attr> {
    if let Some(&poison) = operands.iter().find(|&&operand| ub::is_poison(ir, operand)) {
        return poison;
    }
    if operands.contains(&None) {
        return None;
    }
    let dense = || operands.iter().filter_map(|&operand| operand?.as_elements(ir));
    let count = dense().find(|elements| !elements.is_splat()).map_or(1, Elements::len);
    let operand_bits = dense().map(|elements| 8 * elements.as_bytes().len() as u64).max();
    let mut lists: SmallVec<[_; 3]> =
        operands.iter().map(|&operand| Numbers::of(ir, op, operand?)).collect::<Option<_>>()?;
    build_constant(ir, op, ty, count, operand_bits.unwrap_or(0), || {
        let inputs: SmallVec<[Int; 3]> =
            lists.iter_mut().map(Numbers::next).collect::<Option<_>>()?;
        rule(&inputs)
    })
}
