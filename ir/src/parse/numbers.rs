//! Reading numbers.

use super::Parser;
use super::tokens::scan;
use crate::builtin::int::MAX_DECIMAL_DIGITS;
use crate::{Float, FloatFormat, Int, Result, Signedness};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    Decimal,
    Hex,
    Float,
}

/// A number whose type is not yet known.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub(super) start: usize,
    negative: bool,
    pub(super) notation: Notation,
    digits: &'a [u8],
}

impl<'a> Parser<'a> {
    /// Whether a number comes next.
    #[inline]
    pub fn is_number_next(&self) -> bool {
        self.peek().is_ascii_digit() || self.is_next("-")
    }

    #[inline]
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let negative = self.eat("-");
        let start = self.pos;
        let digits_from = |at| scan(self.text, at, |byte| byte.is_ascii_digit());
        let mut from = start;
        let mut end = digits_from(start);
        let mut notation = Notation::Decimal;
        match self.text[start..] {
            _ if end == start => return Err(self.expected("a number")),
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                (from, end, notation) = (
                    start + 2,
                    scan(self.text, start + 2, |byte| byte.is_ascii_hexdigit()),
                    Notation::Hex,
                );
            }
            _ if self.byte_at(end) == b'.' => {
                (end, notation) = (digits_from(end + 1), Notation::Float);
                let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
                if matches!(self.byte_at(end), b'e' | b'E')
                    && self.byte_at(exponent).is_ascii_digit()
                {
                    end = digits_from(exponent);
                }
            }
            _ => {}
        }
        self.advance_to(end);
        Ok(Literal { start, negative, notation, digits: &self.text[from..end] })
    }

    #[inline]
    fn int_value(&self, literal: Literal<'_>) -> Result<Int> {
        let magnitude = match literal.notation {
            Notation::Float => {
                return Err(self.error_at_offset(literal.start, "expected an integer, not a float"));
            }
            Notation::Hex => Int::from_digits(literal.digits, 16),
            Notation::Decimal if literal.digits.len() <= MAX_DECIMAL_DIGITS => {
                Int::from_digits(literal.digits, 10)
            }
            Notation::Decimal => {
                let problem = format_args!(
                    "an integer of over {MAX_DECIMAL_DIGITS} digits must be hexadecimal"
                );
                return Err(self.error_at_offset(literal.start, problem));
            }
        };
        Ok(if literal.negative { -magnitude } else { magnitude })
    }

    /// The value of `literal`, which must be in the range of an integer type.
    #[inline]
    pub(super) fn int_in_range(
        &self,
        literal: Literal<'_>,
        width: u32,
        signedness: Signedness,
    ) -> Result<Int> {
        let value = self.int_value(literal)?;
        let problem = match signedness {
            Signedness::Unsigned if literal.negative => {
                "a negative integer is not valid for an unsigned type"
            }
            _ if literal.negative && value.is_zero() => "an integer zero takes no minus",
            _ => {
                let needs_sign =
                    value.is_negative() || signedness == Signedness::Signed && !value.is_zero();
                if value.magnitude_bits() + u64::from(needs_sign) <= u64::from(width) {
                    return Ok(value);
                }
                "this integer is out of range for its type"
            }
        };
        Err(self.error_at_offset(literal.start, problem))
    }

    pub(super) fn float_value(&self, literal: Literal<'_>, format: FloatFormat) -> Result<Float> {
        let problem = match literal.notation {
            Notation::Decimal => {
                "a decimal integer is not valid for a float type: add a trailing dot"
            }
            Notation::Hex if literal.negative => {
                "a hexadecimal float is a bit pattern, and takes no minus"
            }
            Notation::Hex => {
                let bits = self.int_value(literal)?;
                match bits.to().filter(|_| bits.magnitude_bits() <= format.width().into()) {
                    Some(bits) => return Ok(Float::from_bits(format, bits)),
                    None => "this hexadecimal float has too many bits for its type",
                }
            }
            Notation::Float => {
                let digits = str::from_utf8(literal.digits).unwrap_or_default();
                if literal.negative && format.is_exponent_only() && digits.parse() != Ok(0.0) {
                    "this float type has no sign"
                } else {
                    match Float::from_decimal(format, literal.negative, digits) {
                        Some(value) => return Ok(value),
                        None => "this float has too many digits: write it in hexadecimal",
                    }
                }
            }
        };
        Err(self.error_at_offset(literal.start, problem))
    }

    /// Reads an integer that fits in a `T`.
    #[inline]
    pub fn integer<T: TryFrom<i128> + TryFrom<u128>>(&mut self) -> Result<T> {
        let literal = self.literal()?;
        let is_unsigned = T::try_from(-1i128).is_err();
        self.int_value(literal)?
            .to()
            .filter(|_| !(literal.negative && is_unsigned))
            .ok_or_else(|| self.error_at_offset(literal.start, "this integer is out of range"))
    }

    /// Reads an integer of any size.
    pub fn big_integer(&mut self) -> Result<Int> {
        let literal = self.literal()?;
        self.int_value(literal)
    }

    /// Reads a float, in decimal or as a hexadecimal bit pattern.
    pub fn float(&mut self, format: FloatFormat) -> Result<Float> {
        let literal = self.literal()?;
        self.float_value(literal, format)
    }
}
