//! Floating-point values in each of MLIR's formats.

use std::fmt;

use num_bigint::BigUint;
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::{Double, Quad};

use super::float_format::{FloatFormat, Layout, Limits, Specials, ones};
use super::int::MAX_DECIMAL_DIGITS;

impl FloatFormat {
    /// The greatest finite value.
    pub fn largest(self) -> Float {
        Float::from_fields(self, self.layout().limits().largest)
    }

    /// The least value above zero.
    pub fn smallest(self) -> Float {
        Float::from_bits(self, u128::from(!self.is_exponent_only()))
    }
}

/// A floating-point value: a format and a bit pattern. Equality compares the bits.
///
/// ```
/// # use regionir::{Float, FloatFormat};
/// let third = Float::from_f64(FloatFormat::BF16, 1.0 / 3.0);
/// assert_eq!((third.to_bits(), third.to_f64()), (0x3EAB, 0.333984375));
/// ```
#[doc(alias = "APFloat")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: FloatFormat,
    /// The low and the high half, as the alignment of a `u128` would pad every attribute.
    bits: [u64; 2],
}

/// A magnitude apart from any format.
#[derive(Clone, Copy)]
enum Magnitude {
    /// `significand * 2^exponent`
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    Nan,
}

impl Magnitude {
    /// A decimal such as `1.5e-3`, precise enough that every format rounds it as it would the exact
    /// number. Returns `None` if the decimal has too many digits.
    fn from_decimal(text: &str) -> Option<Self> {
        /// No format has a value above this power of ten, or between zero and its reciprocal.
        const MAX_POWER: i64 = 5000;
        /// A little more than the precision of any format.
        const KEPT_BITS: i64 = 120;

        if text.len() > MAX_DECIMAL_DIGITS {
            return None;
        }
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.')?;
        let digits = format!("{whole}{fraction}");
        let digits = digits.trim_start_matches('0');
        // The power may have any number of digits. Parsing it as a float and casting saturates it.
        let power = i64::from(power.parse::<f64>().ok()? as i32) - fraction.len() as i64;
        let leading_power = power + digits.len() as i64;
        if digits.is_empty() || leading_power < -MAX_POWER {
            return Some(Self::Finite { significand: 0, exponent: 0 });
        }
        if leading_power > MAX_POWER {
            return Some(Self::Infinite);
        }

        let ten_to = |power: i64| BigUint::from(10u8).pow(power.max(0) as u32);
        let numerator = digits.parse::<BigUint>().ok()? * ten_to(power);
        let denominator = ten_to(-power);
        let exponent = numerator.bits() as i64 - denominator.bits() as i64 - KEPT_BITS;
        let numerator = numerator << (-exponent).max(0);
        let denominator = denominator << exponent.max(0);
        let quotient = &numerator / &denominator;
        // The lowest bit is a sticky bit for any remainder, so that a value just above a tie rounds
        // up.
        let is_inexact = &quotient * denominator != numerator;
        let significand = u128::try_from(quotient).ok()? | u128::from(is_inexact);
        Some(Self::Finite { significand, exponent: exponent as i32 })
    }
}

impl Float {
    /// The value whose encoding is the low bits of `bits`.
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        let bits = bits & ones(format.width());
        Self { format, bits: [bits as u64, (bits >> 64) as u64] }
    }

    /// The value of `format` nearest to `value`.
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        Self::from_bits(FloatFormat::F64, value.to_bits().into()).convert(format)
    }

    /// The value of `format` nearest to a decimal without a sign, or to its negation. Returns
    /// `None` if the decimal has too many digits to convert quickly.
    pub(crate) fn from_decimal(format: FloatFormat, negative: bool, digits: &str) -> Option<Self> {
        if format.width() <= 64 {
            let double: f64 = digits.parse().ok()?;
            // Rounding by way of `f64` goes wrong only if that lands halfway between two values.
            let is_halfway = || {
                Self::from_f64(format, double.next_down())
                    != Self::from_f64(format, double.next_up())
            };
            if format == FloatFormat::F64 || double == 0.0 || !is_halfway() {
                return Some(Self::from_f64(format, if negative { -double } else { double }));
            }
        }
        Some(Self::encode(format, negative, Magnitude::from_decimal(digits)?))
    }

    /// The format.
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// The encoding.
    pub fn to_bits(self) -> u128 {
        let [low, high] = self.bits;
        u128::from(low) | (u128::from(high) << 64)
    }

    /// The nearest `f64`, which is exact for every format but `f80` and `f128`.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatFormat::F64).to_bits() as u64)
    }

    /// The nearest value of another format, ties to even.
    ///
    /// A value that is too large becomes an infinity. If the format has none, it becomes a NaN. If
    /// the format has neither, it becomes the largest number. A NaN loses its payload.
    #[must_use]
    pub fn convert(self, format: FloatFormat) -> Self {
        if format == self.format {
            return self;
        }
        let (negative, magnitude) = self.decode();
        Self::encode(format, negative, magnitude)
    }

    /// Whether the value is negative, and its magnitude.
    fn decode(self) -> (bool, Magnitude) {
        let Layout { exponent_bits, fraction_bits, bias, specials } = self.format.layout();
        let bits = self.to_bits();
        let is_exponent_only = self.format.is_exponent_only();
        let negative = !is_exponent_only && bits >> (self.format.width() - 1) == 1;
        let stored_bits = fraction_bits + u32::from(self.format == FloatFormat::F80);
        let exponent_field = (bits >> stored_bits) & ones(exponent_bits);
        let fraction = bits & ones(fraction_bits);
        let is_top_exponent = exponent_field == ones(exponent_bits);
        let has_leading_bit = match self.format {
            FloatFormat::F80 => (bits >> fraction_bits) & 1 == 1,
            _ => exponent_field != 0 || is_exponent_only,
        };
        let magnitude = match specials {
            // The x87 takes these encodings of `f80` for NaNs.
            _ if exponent_field != 0 && !has_leading_bit => Magnitude::Nan,
            Specials::Ieee if is_top_exponent && fraction == 0 => Magnitude::Infinite,
            Specials::Ieee if is_top_exponent => Magnitude::Nan,
            Specials::NanAllOnes if is_top_exponent && fraction == ones(fraction_bits) => {
                Magnitude::Nan
            }
            Specials::NanNegativeZero if negative && exponent_field == 0 && fraction == 0 => {
                return (false, Magnitude::Nan);
            }
            _ => {
                let is_normal = exponent_field != 0 || is_exponent_only;
                Magnitude::Finite {
                    significand: fraction | u128::from(has_leading_bit) << fraction_bits,
                    exponent: exponent_field as i32 + i32::from(!is_normal)
                        - bias
                        - fraction_bits as i32,
                }
            }
        };
        (negative, magnitude)
    }

    /// The value of `format` nearest to a sign and a magnitude.
    fn encode(format: FloatFormat, negative: bool, magnitude: Magnitude) -> Self {
        let layout = format.layout();
        let Limits { largest, overflow, nan } = layout.limits();
        let fields = match magnitude {
            Magnitude::Nan => nan,
            Magnitude::Infinite => overflow,
            Magnitude::Finite { significand: 0, .. } => 0,
            Magnitude::Finite { significand, exponent } => {
                let rounded = round(format, layout, significand, exponent);
                if rounded > largest { overflow } else { rounded }
            }
        };
        let bits = Self::from_fields(format, fields).to_bits();
        let lacks_negative_zero = layout.specials == Specials::NanNegativeZero;
        let has_sign = !(format.is_exponent_only() || (lacks_negative_zero && bits == 0));
        let sign_bit = u128::from(negative && has_sign) << (format.width() - 1);
        Self::from_bits(format, bits | sign_bit)
    }

    /// The value with these exponent and fraction fields, side by side.
    fn from_fields(format: FloatFormat, fields: u128) -> Self {
        if format != FloatFormat::F80 {
            return Self::from_bits(format, fields);
        }
        // An `f80` stores the leading bit of its significand between the two fields.
        let fraction_bits = format.layout().fraction_bits;
        let exponent = fields >> fraction_bits;
        let leading_bit = u128::from(exponent != 0);
        let significand = (leading_bit << fraction_bits) | (fields & ones(fraction_bits));
        Self::from_bits(format, (exponent << (fraction_bits + 1)) | significand)
    }

    /// The decimal text that MLIR writes, if there is one that reads back as the same bits.
    pub(crate) fn decimal(self) -> Option<String> {
        // MLIR reads a decimal as an `f64` first, so other values of wider formats need hex.
        let value = self.to_f64();
        if !value.is_finite() || Self::from_f64(self.format, value) != self {
            return None;
        }

        // A small whole number is common, and needs no rounding.
        if value.fract() == 0.0 && value.abs() < 1e5 {
            let sign = if value.is_sign_negative() { "-" } else { "" };
            let digits = (value.abs() as u32).to_string();
            let (first, rest) = digits.split_at(1);
            return Some(format!("{sign}{first}.{rest:0<6}e+0{}", rest.len()));
        }

        // MLIR tries six digits after the point first. The width of zero forces an exponent.
        let double = Double::from_bits(value.to_bits().into());
        let short = format!("{double:#0$.6}", 0);
        let reads_back = match self.format.width() {
            ..=64 => short.parse().is_ok_and(|read| Self::from_f64(self.format, read) == self),
            _ => short.parse().is_ok_and(|read: Quad| {
                read.to_bits() == self.convert(FloatFormat::F128).to_bits()
            }),
        };
        if reads_back {
            return Some(short);
        }

        // This many digits always read back. 59 / 196 is just above the logarithm of 2 to base 10.
        let digits = 2 + self.format.precision() as usize * 59 / 196;
        let long = format!("{double:.digits$}");
        // Without a point, the text would read as an integer.
        if long.contains('.') { Some(long) } else { None }
    }
}

/// The exponent and fraction fields, side by side, nearest to `significand * 2^exponent`.
fn round(format: FloatFormat, layout: Layout, significand: u128, exponent: i32) -> u128 {
    let lowest_field = i32::from(!format.is_exponent_only());
    let leading = exponent + significand.ilog2() as i32;
    let exponent_field = (leading + layout.bias).max(lowest_field);
    let dropped = exponent_field - layout.bias - layout.fraction_bits as i32 - exponent;
    // `dropped` low bits of the significand are rounded away.
    let kept = match dropped {
        ..=0 => significand << -dropped,
        1..=126 => {
            let kept = significand >> dropped;
            let rest = significand & ones(dropped as u32);
            let half = 1 << (dropped - 1);
            let rounds_up = rest > half || (rest == half && kept % 2 == 1);
            kept + u128::from(rounds_up)
        }
        _ => 0,
    };
    // The leading bit of `kept`, and any carry out of it, add to the exponent field.
    (((exponent_field as u128) << layout.fraction_bits) + kept)
        .saturating_sub(1 << layout.fraction_bits)
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decimal() {
            Some(text) => f.write_str(&text),
            None => write!(f, "0x{:X}", self.to_bits()),
        }
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.format.name())
    }
}
