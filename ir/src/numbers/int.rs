//! Integers of any size.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops;
use std::sync::Arc;

use num_bigint::{BigInt, Sign};

/// Converting decimal takes quadratic time, so longer numbers must be hexadecimal.
pub(crate) const MAX_DECIMAL_DIGITS: usize = 20_000;

/// This many digits fit in an `i128`, even in hexadecimal.
const MAX_SMALL_DIGITS: usize = 31;

/// A mathematical integer: the value of an integer attribute of any width.
///
/// Arithmetic never overflows. [`wrap_signed`](Self::wrap_signed) and
/// [`wrap_unsigned`](Self::wrap_unsigned) bring a result back to a type's width. Values that fit
/// in an `i128` allocate nothing.
///
/// ```
/// # use regionir::Int;
/// let sum = Int::from(100) + Int::from(100);
/// assert_eq!(sum.wrap_signed(8), Int::from(-56));
/// assert_eq!((Int::from(1) << 130).to_string(), "1361129467683753853853498429727072845824");
/// ```
#[doc(alias = "APInt")]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// `Big` never holds what `Small` can, so derived equality is right.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i128),
    /// Unlike a `Box`, an `Arc` adds little code to each function that clones or drops an `Int`.
    Big(Arc<BigInt>),
}

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(Repr::Small(0));

    #[inline(never)]
    fn from_big(big: BigInt) -> Self {
        Self(i128::try_from(&big).map_or_else(|_| Repr::Big(Arc::new(big)), Repr::Small))
    }

    #[inline(never)]
    fn big(&self) -> Cow<'_, BigInt> {
        match &self.0 {
            Repr::Small(small) => Cow::Owned(BigInt::from(*small)),
            Repr::Big(big) => Cow::Borrowed(big),
        }
    }

    /// The slow path of the binary operators, which they all share.
    #[cold]
    #[inline(never)]
    fn apply_to_big(&self, other: &Self, operator: fn(&BigInt, &BigInt) -> BigInt) -> Self {
        Self::from_big(operator(&self.big(), &other.big()))
    }

    /// Reads digits that the caller has checked against the radix.
    pub(crate) fn from_digits(digits: &[u8], radix: u32) -> Self {
        if digits.len() > MAX_SMALL_DIGITS {
            return Self::from_big(BigInt::parse_bytes(digits, radix).unwrap_or_default());
        }
        let digit = |byte: &u8| i128::from(char::from(*byte).to_digit(radix).unwrap_or(0));
        Self::from(digits.iter().fold(0, |sum, byte| sum * i128::from(radix) + digit(byte)))
    }

    /// Reads little-endian two's complement.
    pub fn from_le_bytes(bytes: &[u8]) -> Self {
        if bytes.len() > size_of::<i128>() {
            return Self::from_big(BigInt::from_signed_bytes_le(bytes));
        }
        let is_negative = bytes.last().is_some_and(|&top| top.cast_signed() < 0);
        let mut padded = [sign_byte(is_negative); size_of::<i128>()];
        padded[..bytes.len()].copy_from_slice(bytes);
        Self::from(i128::from_le_bytes(padded))
    }

    /// Little-endian two's complement, with enough bytes to hold the sign.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        self.big().to_signed_bytes_le()
    }

    /// Appends the low `width` bits, padded with zeros to whole bytes.
    pub(crate) fn append_bits(&self, width: u32, out: &mut Vec<u8>) {
        let start = out.len();
        let len = width.div_ceil(8) as usize;
        match &self.0 {
            Repr::Small(small) => out.extend_from_slice(&small.to_le_bytes()),
            Repr::Big(big) => out.extend(big.to_signed_bytes_le()),
        }
        out.resize(start + len, sign_byte(self.is_negative()));
        if !width.is_multiple_of(8) {
            out[start + len - 1] &= (1 << (width % 8)) - 1;
        }
    }

    /// The value as a primitive integer, if it fits.
    #[inline]
    pub fn to<T: TryFrom<i128> + TryFrom<u128>>(&self) -> Option<T> {
        match &self.0 {
            Repr::Small(small) => T::try_from(*small).ok(),
            Repr::Big(big) => T::try_from(big_to_u128(big)?).ok(),
        }
    }

    /// Whether the value is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0))
    }

    /// Whether the value is below zero.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(small) => *small < 0,
            Repr::Big(big) => big.sign() == Sign::Minus,
        }
    }

    /// The bits that two's complement needs besides the sign: 0 for 0 and -1, 7 for 127 and -128.
    pub fn magnitude_bits(&self) -> u64 {
        match &self.0 {
            Repr::Small(small) => {
                let magnitude = if *small < 0 { !small } else { *small };
                u64::from(i128::BITS - magnitude.leading_zeros())
            }
            Repr::Big(big) if big.sign() == Sign::Minus => (!&**big).bits(),
            Repr::Big(big) => big.bits(),
        }
    }

    /// The low `width` bits, read as a signed number.
    #[must_use]
    pub fn wrap_signed(&self, width: u32) -> Self {
        if width == 0 {
            return Self::ZERO;
        }
        if self.magnitude_bits() < u64::from(width) {
            return self.clone();
        }
        match self.0 {
            Repr::Small(small) => {
                let unused_bits = i128::BITS - width;
                Self::from((small << unused_bits) >> unused_bits)
            }
            Repr::Big(_) => {
                let half = Self::from(1) << (width - 1);
                (self + &half).wrap_unsigned(width) - half
            }
        }
    }

    /// The low `width` bits, read as an unsigned number.
    #[must_use]
    pub fn wrap_unsigned(&self, width: u32) -> Self {
        if !self.is_negative() && self.magnitude_bits() <= u64::from(width) {
            return self.clone();
        }
        let mask = (Self::from(1) << width) - Self::from(1);
        self & &mask
    }
}

#[cold]
#[inline(never)]
fn big_to_u128(big: &BigInt) -> Option<u128> {
    big.try_into().ok()
}

/// The byte that extends the sign of a number in two's complement.
fn sign_byte(is_negative: bool) -> u8 {
    if is_negative { 0xFF } else { 0 }
}

macro_rules! from_primitive {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Int {
            #[inline]
            fn from(value: $primitive) -> Self {
                Self(Repr::Small(value as i128))
            }
        }
    )*};
}
from_primitive!(bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

impl From<u128> for Int {
    fn from(value: u128) -> Self {
        i128::try_from(value).map_or_else(|_| Self::from_big(value.into()), Self::from)
    }
}

/// Implements operators from their versions on `i128`, which return `None` on overflow.
macro_rules! binary_operators {
    ($($operator:ident $method:ident $small:expr;)*) => {$(
        impl ops::$operator for &Int {
            type Output = Int;
            fn $method(self, other: &Int) -> Int {
                if let (Repr::Small(lhs), Repr::Small(rhs)) = (&self.0, &other.0)
                    && let Some(small) = $small(*lhs, *rhs)
                {
                    return Int(Repr::Small(small));
                }
                self.apply_to_big(other, |lhs, rhs| ops::$operator::$method(lhs, rhs))
            }
        }

        impl ops::$operator for Int {
            type Output = Int;
            fn $method(self, other: Int) -> Int {
                ops::$operator::$method(&self, &other)
            }
        }
    )*};
}
binary_operators! {
    Add add i128::checked_add;
    Sub sub i128::checked_sub;
    Mul mul i128::checked_mul;
    Div div i128::checked_div;
    Rem rem i128::checked_rem;
    BitAnd bitand |lhs: i128, rhs: i128| Some(lhs & rhs);
    BitOr bitor |lhs: i128, rhs: i128| Some(lhs | rhs);
    BitXor bitxor |lhs: i128, rhs: i128| Some(lhs ^ rhs);
}

impl ops::Neg for Int {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl ops::Shl<u32> for Int {
    type Output = Self;
    fn shl(self, by: u32) -> Self {
        match self.0 {
            Repr::Small(small) if self.magnitude_bits().saturating_add(by.into()) < 128 => {
                Self::from(small << by)
            }
            _ => Self::from_big(&*self.big() << by),
        }
    }
}

impl ops::Shr<u32> for Int {
    type Output = Self;
    fn shr(self, by: u32) -> Self {
        match self.0 {
            Repr::Small(small) => Self::from(small >> by.min(i128::BITS - 1)),
            Repr::Big(big) => Self::from_big(&*big >> by),
        }
    }
}

impl Ord for Int {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(lhs), Repr::Small(rhs)) => lhs.cmp(rhs),
            _ => self.big().cmp(&other.big()),
        }
    }
}

impl PartialOrd for Int {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(small) => small.fmt(f),
            Repr::Big(big) => big.fmt(f),
        }
    }
}

impl fmt::UpperHex for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::UpperHex::fmt(&*self.big(), f)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
