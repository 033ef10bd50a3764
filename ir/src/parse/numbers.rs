//! Reading numbers.

use super::state::Parser;
use crate::lexical::{scan, scan_digits};
use crate::numbers::int::MAX_DECIMAL_DIGITS;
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
    /// The text without a minus or `0x`. For a float, it includes the dot and the exponent.
    digits: &'a [u8],
}

/// # Numbers
impl<'a> Parser<'a> {
    /// Whether a number comes next.
    #[inline]
    pub fn is_number_next(&self) -> bool {
        self.peek().is_ascii_digit() || self.is_next("-")
    }

    /// Reads a number without giving it a type.
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let text = self.text;
        let negative = self.eat("-");
        let start = self.pos;
        let integer_end = scan_digits(text, start);
        if integer_end == start {
            return Err(self.expected("a number"));
        }

        let (notation, digits) = match text[start..] {
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                let first = start + "0x".len();
                (Notation::Hex, first..scan(text, first, |byte| byte.is_ascii_hexdigit()))
            }
            _ if self.byte_at(integer_end) == b'.' => {
                (Notation::Float, start..scan_fraction(text, integer_end + 1))
            }
            _ => (Notation::Decimal, start..integer_end),
        };
        self.advance_to(digits.end);
        Ok(Literal { start, negative, notation, digits: &text[digits] })
    }

    fn int_value(&self, literal: Literal<'_>) -> Result<Int> {
        let magnitude = match literal.notation {
            Notation::Float => {
                return Err(self.error_at_offset(literal.start, "expected an integer, not a float"));
            }
            Notation::Decimal if literal.digits.len() > MAX_DECIMAL_DIGITS => {
                let problem =
                    format!("an integer of over {MAX_DECIMAL_DIGITS} digits must be hexadecimal");
                return Err(self.error_at_offset(literal.start, problem));
            }
            Notation::Decimal => Int::from_digits(literal.digits, 10),
            Notation::Hex => Int::from_digits(literal.digits, 16),
        };
        Ok(if literal.negative { -magnitude } else { magnitude })
    }

    /// The value of `literal`, which must be in the range of an integer type.
    pub(super) fn int_in_range(
        &self,
        literal: Literal<'_>,
        width: u32,
        signedness: Signedness,
    ) -> Result<Int> {
        let error = |problem: &str| Err(self.error_at_offset(literal.start, problem));
        let value = self.int_value(literal)?;
        if literal.negative && signedness == Signedness::Unsigned {
            return error("a negative integer is not valid for an unsigned type");
        }
        if literal.negative && value.is_zero() {
            return error("an integer zero takes no minus");
        }
        let needs_sign_bit =
            value.is_negative() || (signedness == Signedness::Signed && !value.is_zero());
        if value.magnitude_bits() + u64::from(needs_sign_bit) > u64::from(width) {
            return error("this integer is out of range for its type");
        }
        Ok(value)
    }

    /// The value of `literal` as a float. A hexadecimal literal gives the bits.
    pub(super) fn float_value(&self, literal: Literal<'_>, format: FloatFormat) -> Result<Float> {
        let error = |problem: &str| Err(self.error_at_offset(literal.start, problem));
        match literal.notation {
            Notation::Decimal => {
                error("a decimal integer is not valid for a float type: add a trailing dot")
            }
            Notation::Hex if literal.negative => {
                error("a hexadecimal float is a bit pattern, and takes no minus")
            }
            Notation::Hex => {
                let value = self.int_value(literal)?;
                match value.to() {
                    Some(bits) if value.magnitude_bits() <= format.width().into() => {
                        Ok(Float::from_bits(format, bits))
                    }
                    _ => error("this hexadecimal float has too many bits for its type"),
                }
            }
            Notation::Float => {
                let digits = str::from_utf8(literal.digits).expect("a number is ASCII");
                if literal.negative && format.is_exponent_only() && digits.parse() != Ok(0.0) {
                    return error("this float type has no sign");
                }
                match Float::from_decimal(format, literal.negative, digits) {
                    Some(value) => Ok(value),
                    None => error("this float has too many digits: write it in hexadecimal"),
                }
            }
        }
    }

    /// Reads an integer that a `T` can hold.
    pub fn integer<T: TryFrom<i128> + TryFrom<u128>>(&mut self) -> Result<T> {
        let literal = self.literal()?;
        // An unsigned type takes no minus, even before a zero.
        let is_signed = T::try_from(-1i128).is_ok();
        match self.int_value(literal)?.to() {
            Some(value) if is_signed || !literal.negative => Ok(value),
            _ => Err(self.error_at_offset(literal.start, "this integer is out of range")),
        }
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

/// The end of the digits after the dot of a float, which begin at `start`, and of any exponent.
fn scan_fraction(text: &[u8], start: usize) -> usize {
    let end = scan_digits(text, start);
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => scan_digits(text, end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => scan_digits(text, end + 2),
        _ => end,
    }
}
