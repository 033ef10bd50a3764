//! Conversions between floats, and between floats and integers.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, types};

use super::emitter::{Emitter, low_bits};
use super::floats::{fraction_bits, infinity_bits};
use super::scalar::{Kind, Scalar, Sign};

const F64_FRACTION_BITS: u32 = 52;
const F64_BIAS: i64 = 1023;

/// What is added to the exponent of a float to store it.
fn bias(kind: Kind) -> i64 {
    infinity_bits(kind) >> (fraction_bits(kind) + 1)
}

/// The bits of the `f64` that is 2 to the power of `exponent`, or of infinity.
fn power_of_two(exponent: i64) -> i64 {
    (exponent.min(F64_BIAS + 1) + F64_BIAS) << F64_FRACTION_BITS
}

impl Emitter<'_> {
    /// Rounds to nearest, ties to even.
    pub(crate) fn convert_float(&mut self, x: Scalar, kind: Kind) -> Scalar {
        if x.kind == kind {
            return x;
        }
        let exact = match x.kind {
            Kind::F64 => x,
            Kind::F32 => Scalar::new(Kind::F64, self.ins().fpromote(types::F64, x.value())),
            _ => self.widen_half(x),
        };
        match kind {
            Kind::F64 => exact,
            Kind::F32 => Scalar::new(kind, self.ins().fdemote(types::F32, exact.value())),
            _ => self.round_to_half(exact, kind),
        }
    }

    /// Converts a float of 16 bits to `f64`.
    fn widen_half(&mut self, x: Scalar) -> Scalar {
        let bits = self.bits_of(x);
        let bits = self.resize(bits, 64, Sign::Signed);
        let magnitude = self.and_constant(bits, 0x7fff);
        let aligned = self.shift_left_by(magnitude, F64_FRACTION_BITS - fraction_bits(x.kind));

        // The multiplication corrects the bias, and normalizes a subnormal.
        let unscaled = self.bitcast(aligned, Kind::F64);
        let scale = self.int(Kind::F64, power_of_two(F64_BIAS - bias(x.kind)));
        let finite = self.fmul(unscaled, scale);
        let infinity = self.int(aligned.kind, infinity_bits(Kind::F64));
        let special = self.or(aligned, infinity);
        let special = self.bitcast(special, Kind::F64);
        let is_finite = self.compare_to(IntCC::UnsignedLessThan, magnitude, infinity_bits(x.kind));
        let unsigned = self.select(is_finite, finite, special);
        let sign = self.bitcast(bits, Kind::F64);
        self.copy_sign(unsigned, sign)
    }

    /// Converts an `f64` to a float of 16 bits.
    fn round_to_half(&mut self, x: Scalar, kind: Kind) -> Scalar {
        let dropped_bits = F64_FRACTION_BITS - fraction_bits(kind);
        let magnitude = self.fabs(x);
        let bits = self.bits_of(magnitude);

        // Adding just under half a unit, and 1 more if the kept bits are odd, rounds ties to even.
        let kept = self.shift_right_by(bits, dropped_bits);
        let parity = self.and_constant(kept, 1);
        let rebias = (bias(kind) - F64_BIAS) << F64_FRACTION_BITS;
        let normal = self.add_constant(bits, rebias + low_bits(dropped_bits - 1) as i64);
        let normal = self.add(normal, parity);
        let normal = self.shift_right_by(normal, dropped_bits);
        let infinity = self.int(bits.kind, infinity_bits(kind));
        let normal = self.pick(IntCC::UnsignedLessThan, normal, infinity);

        // The last bit of `large` is worth the smallest subnormal, so the addition rounds to that.
        let large_bits = power_of_two(1 - bias(kind) + i64::from(dropped_bits));
        let large = self.int(Kind::F64, large_bits);
        let sum = self.fadd(magnitude, large);
        let sum = self.bits_of(sum);
        let subnormal = self.add_constant(sum, -large_bits);
        let is_small = self.compare_to(IntCC::UnsignedLessThan, bits, power_of_two(1 - bias(kind)));
        let number = self.select(is_small, subnormal, normal);

        let payload = self.and_constant(kept, low_bits(fraction_bits(kind)) as i64);
        let quiet = self.int(bits.kind, infinity_bits(kind) | 1 << (fraction_bits(kind) - 1));
        let nan = self.or(quiet, payload);
        let is_nan = self.compare_floats(FloatCC::Unordered, x, x);
        let unsigned = self.select(is_nan, nan, number);
        let unsigned = self.resize(unsigned, 16, Sign::Unsigned);
        let signed_bits = self.bits_of(x);
        let sign = self.shift_right_by(signed_bits, 48);
        let sign = self.resize(sign, 16, Sign::Unsigned);
        let result = self.copy_sign(unsigned, sign);
        self.bitcast(result, kind)
    }

    pub(crate) fn int_to_float(&mut self, x: Scalar, sign: Sign, kind: Kind) -> Scalar {
        let computed = if kind == Kind::F32 { kind } else { Kind::F64 };
        let ty = computed.limb_type();
        let converted = match (x.width(), sign) {
            (65.., _) => self.wide_int_to_float(x, sign, computed),
            (64, Sign::Unsigned) => Scalar::new(computed, self.ins().fcvt_from_uint(ty, x.value())),
            _ => {
                let extended = self.resize(x, 64, sign);
                Scalar::new(computed, self.ins().fcvt_from_sint(ty, extended.value()))
            }
        };
        self.convert_float(converted, kind)
    }

    /// Converts the 64 most significant bits, and scales the result. Returns an `f64` that `kind`
    /// holds exactly, unless it is too large.
    fn wide_int_to_float(&mut self, x: Scalar, sign: Sign, kind: Kind) -> Scalar {
        let magnitude = if sign == Sign::Signed { self.abs(x) } else { x };
        let zeros = self.leading_zeros(magnitude);
        let normalized = self.shift_left(magnitude, zeros);
        let top = self.shift_right_by(normalized, x.width() - 64);
        let top = self.resize(top, 64, Sign::Unsigned);
        // For rounding, it matters only whether any lower bit is set.
        let rest = self.resize(normalized, x.width() - 64, Sign::Unsigned);
        let sticky = self.compare_to(IntCC::NotEqual, rest, 0);
        let sticky = self.resize(sticky, 64, Sign::Unsigned);
        let top = self.or(top, sticky);
        let rounded = self.int_to_float(top, Sign::Unsigned, kind);
        let rounded = self.convert_float(rounded, Kind::F64);

        let zeros = self.resize(zeros, 64, Sign::Unsigned);
        let exponent = self.int(zeros.kind, i64::from(x.width()) - 64 + F64_BIAS);
        let exponent = self.sub(exponent, zeros);
        let largest_exponent = self.int(zeros.kind, 2 * F64_BIAS);
        let exponent = self.pick(IntCC::SignedLessThan, exponent, largest_exponent);
        let scale = self.shift_left_by(exponent, F64_FRACTION_BITS);
        let scale = self.bitcast(scale, Kind::F64);
        let scaled = self.fmul(rounded, scale);
        if sign == Sign::Unsigned {
            return scaled;
        }
        let is_negative = self.is_negative(x);
        let negated = self.fneg(scaled);
        self.select(is_negative, negated, scaled)
    }

    /// Rounds towards zero. A value that does not fit gives an arbitrary result.
    pub(crate) fn float_to_int(&mut self, x: Scalar, sign: Sign, width: u32) -> Scalar {
        if width > 64 {
            return self.float_to_wide_int(x, width);
        }
        // The conversions that do not saturate would trap.
        let x = self.computable(x).value();
        let converted = match (width, sign) {
            (64, Sign::Unsigned) => self.ins().fcvt_to_uint_sat(types::I64, x),
            _ => self.ins().fcvt_to_sint_sat(types::I64, x),
        };
        self.resize(Scalar::new(Kind::Int(64), converted), width, sign)
    }

    /// Shifts the significand by the exponent.
    fn float_to_wide_int(&mut self, x: Scalar, width: u32) -> Scalar {
        let x = self.convert_float(x, Kind::F64);
        let bits = self.bits_of(x);
        let fraction = self.and_constant(bits, low_bits(F64_FRACTION_BITS) as i64);
        let significand = self.add_constant(fraction, 1 << F64_FRACTION_BITS);
        let exponent = self.and_constant(bits, infinity_bits(Kind::F64));
        let exponent = self.shift_right_by(exponent, F64_FRACTION_BITS);
        let left_shift = self.add_constant(exponent, -F64_BIAS - i64::from(F64_FRACTION_BITS));

        let extended = self.resize(significand, width, Sign::Unsigned);
        let large = self.shift_left(extended, left_shift);
        let right_shift = self.negate(left_shift);
        let longest_shift = self.int(bits.kind, 63);
        let right_shift = self.pick(IntCC::UnsignedLessThan, right_shift, longest_shift);
        let small = self.shift_right(significand, right_shift, Sign::Unsigned);
        let small = self.resize(small, width, Sign::Unsigned);
        let is_small = self.is_negative(left_shift);
        let magnitude = self.select(is_small, small, large);
        let is_negative = self.is_negative(bits);
        self.negate_if(is_negative, magnitude)
    }

    /// Rounds towards zero. A value that does not fit gives the nearest that does, and a NaN zero.
    pub(crate) fn float_to_int_saturating(&mut self, x: Scalar, sign: Sign, width: u32) -> Scalar {
        let x = self.convert_float(x, Kind::F64);
        let kind = Kind::Int(width);
        let [smallest, largest] = self.limits(kind, sign);
        let magnitude_bits = width - u32::from(sign == Sign::Signed);
        let upper = self.int(Kind::F64, power_of_two(magnitude_bits.into()));
        let lower = if sign == Sign::Signed { self.fneg(upper) } else { self.zero(Kind::F64) };
        let zero = self.zero(kind);

        let mut result = self.float_to_int(x, sign, width);
        for (condition, bound, replacement) in [
            (FloatCC::GreaterThanOrEqual, upper, largest),
            (FloatCC::LessThanOrEqual, lower, smallest),
            (FloatCC::Unordered, x, zero),
        ] {
            let is_outside = self.compare_floats(condition, x, bound);
            result = self.select(is_outside, replacement, result);
        }
        result
    }
}
