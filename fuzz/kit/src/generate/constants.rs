//! Random constants.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};

use super::feature::Feature;
use super::site::Site;
use crate::interpret::int_width;
use crate::limits::{conversion_limits, range_limits};

/// A dense constant with more elements than this is a splat.
const MAX_DISTINCT_ELEMENTS: u64 = 8;

impl Site<'_> {
    /// A random number of type `ty`, or dense elements if it is a tensor or vector of known shape.
    /// Small numbers and edge cases are the likeliest. Returns `None` for any other type.
    pub fn constant_attr(&mut self, ty: Type) -> Option<Attr> {
        if let Some(format) = ty.float_format(self) {
            let float = self.any_float(format);
            return Some(self.attr(AttrKind::Float(float)));
        }
        if let Some(width) = int_width(self, ty) {
            let int = self.any_int(width);
            return Some(self.int_attr(ty, int));
        }
        if !matches!(ty.kind(self), TypeKind::Tensor { .. } | TypeKind::Vector { .. }) {
            return None;
        }
        let element = ty.element_type(self)?;
        let count = ty.element_count(self)?;
        let count = if count <= MAX_DISTINCT_ELEMENTS && self.chance(1, 2) { count } else { 1 };
        if let Some(format) = element.float_format(self) {
            let floats: Vec<_> = (0..count).map(|_| self.any_float(format).to_f64()).collect();
            return self.dense_float_attr(ty, floats).ok();
        }
        let width = int_width(self, element)?;
        let ints: Vec<_> = (0..count).map(|_| self.any_int(width)).collect();
        self.dense_int_attr(ty, ints).ok()
    }

    /// If `value` is converted from an integer, sometimes a constant at a limit of that conversion.
    /// Patterns that look through a conversion have their special cases there.
    pub(super) fn sometimes_limit_of(&mut self, value: Value) -> Option<Value> {
        let conversion = value.defining_op(self).filter(|op| op.operands(self).len() == 1)?;
        let from = conversion.operand_at(self, 0).ty(self);
        let to = value.ty(self);
        let width = int_width(self, from)?;
        if from == to || !self.is_number(to) || !self.sometimes(Feature::EdgeCases, 3) {
            return None;
        }
        let of_range = self.chance(1, 3);
        let mut limits = conversion_limits(self, width, to);
        if of_range || limits.is_empty() {
            limits = range_limits(width);
        }
        let limit = self.random.pick(&limits)? + Int::from(self.choose(&[0, 0, 0, -1, 1]));
        Some(match int_width(self, to) {
            Some(width) => self.int(to, limit.wrap_signed(width)),
            None => self.float(to, limit.to::<i128>()? as f64),
        })
    }

    fn wants_edge_case(&mut self) -> bool {
        self.has(Feature::EdgeCases)
            && (self.by_habit(self.mix.habits.edge_case) || self.chance(1, 3))
    }

    /// An integer that fits in `width` bits.
    pub(super) fn any_int(&mut self, width: u32) -> Int {
        let bits = width.max(1);
        let int = if self.by_habit(self.mix.habits.trivial) {
            Int::from(self.choose(&[0, 1, -1]))
        } else if !self.wants_edge_case() {
            Int::from(self.choose(&[0, 1, 2, 3, 1, 5, 7, 8, 42, -1, -2, -5]))
        } else if self.chance(1, 4) {
            Int::from(self.random.bits(bits.min(64)))
        } else {
            // A number at or next to a power of two, which is most often the sign bit.
            let power = self.choose(&[bits - 1, bits - 1, bits - 1, bits / 2, bits.ilog2()]);
            (Int::from(1) << power) + Int::from(self.choose(&[0, -1, 0, -1, 1]))
        };
        int.wrap_signed(width)
    }

    fn any_float(&mut self, format: FloatFormat) -> Float {
        if self.by_habit(self.mix.habits.trivial) {
            return Float::from_f64(format, self.choose(&[0.0, 1.0, -0.0, -1.0]));
        }
        if !self.wants_edge_case() {
            let number = self.choose(&[0.0, 1.0, 2.0, -1.0, 0.5, 3.0, -2.5, 0.1, 100.0]);
            return Float::from_f64(format, number);
        }
        if self.chance(1, 8) {
            let smallest_subnormal = 1;
            return Float::from_bits(format, smallest_subnormal);
        }
        let first_integer_that_f32_lacks = 16_777_217.0;
        let edge_cases = [
            -0.0,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
            f32::MIN_POSITIVE.into(),
            f32::MAX.into(),
            f64::MAX,
            first_integer_that_f32_lacks,
        ];
        Float::from_f64(format, self.choose(&edge_cases))
    }
}
