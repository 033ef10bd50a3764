//! Arithmetic on integers of a given width, for the folds of any dialect.

use regionir_ir::Int;

use super::numbers::unsigned;

/// An operation on two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IntegerOperator {
    /// Addition.
    Add,
    /// Subtraction.
    Sub,
    /// Multiplication.
    Mul,
    /// Signed division, rounding toward zero.
    DivSigned,
    /// Signed division, rounding up.
    CeilDivSigned,
    /// Signed division, rounding down.
    FloorDivSigned,
    /// The remainder, with the sign of the dividend.
    RemSigned,
    /// Unsigned division, rounding down.
    DivUnsigned,
    /// Unsigned division, rounding up.
    CeilDivUnsigned,
    /// The unsigned remainder.
    RemUnsigned,
    /// A left shift.
    ShiftLeft,
    /// A right shift that copies the sign.
    ShiftRightSigned,
    /// A right shift that fills with zeros.
    ShiftRightUnsigned,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// The signed maximum.
    MaxSigned,
    /// The signed minimum.
    MinSigned,
    /// The unsigned maximum.
    MaxUnsigned,
    /// The unsigned minimum.
    MinUnsigned,
}

impl IntegerOperator {
    /// The result on two integers of `width` bits, which are passed as signed values. Only its low
    /// `width` bits count. Returns `None` if it is undefined or poison, or too large to compute.
    pub fn apply(self, lhs: &Int, rhs: &Int, width: u32) -> Option<Int> {
        let as_unsigned = || Some((unsigned(lhs, width)?, unsigned(rhs, width)?));
        let unsigned_division = || as_unsigned().filter(|_| !rhs.is_zero());
        // A negative number, read as unsigned, is never below the width.
        let distance = || rhs.to::<u32>().filter(|&distance| distance < width);
        match self {
            Self::Add => Some(lhs + rhs),
            Self::Sub => Some(lhs - rhs),
            Self::Mul => Some(lhs * rhs),
            Self::DivSigned | Self::CeilDivSigned | Self::FloorDivSigned => {
                self.divide_signed(lhs, rhs, width)
            }
            Self::RemSigned => (!rhs.is_zero()).then(|| lhs % rhs),
            Self::DivUnsigned => unsigned_division().map(|(lhs, rhs)| lhs / rhs),
            Self::CeilDivUnsigned => {
                unsigned_division().map(|(lhs, rhs)| (&lhs + &rhs - Int::from(1)) / rhs)
            }
            Self::RemUnsigned => unsigned_division().map(|(lhs, rhs)| lhs % rhs),
            Self::ShiftLeft => Some(lhs.clone() << distance()?),
            Self::ShiftRightSigned => Some(lhs.clone() >> distance()?),
            Self::ShiftRightUnsigned => Some(unsigned(lhs, width)? >> distance()?),
            Self::And => Some(lhs & rhs),
            Self::Or => Some(lhs | rhs),
            Self::Xor => Some(lhs ^ rhs),
            Self::MaxSigned => Some(lhs.max(rhs).clone()),
            Self::MinSigned => Some(lhs.min(rhs).clone()),
            Self::MaxUnsigned => as_unsigned().map(|(lhs, rhs)| lhs.max(rhs)),
            Self::MinUnsigned => as_unsigned().map(|(lhs, rhs)| lhs.min(rhs)),
        }
    }

    fn divide_signed(self, lhs: &Int, rhs: &Int, width: u32) -> Option<Int> {
        let overflows = *rhs == Int::from(-1) && *lhs == signed_min(width);
        if rhs.is_zero() || overflows {
            return None;
        }
        let is_exact = (lhs % rhs).is_zero();
        let is_positive = lhs.is_negative() == rhs.is_negative();
        let correction = match self {
            Self::CeilDivSigned if !is_exact && is_positive => 1,
            Self::FloorDivSigned if !is_exact && !is_positive => -1,
            _ => 0,
        };
        Some(lhs / rhs + Int::from(correction))
    }
}

/// The least signed number of `width` bits.
pub(crate) fn signed_min(width: u32) -> Int {
    -(Int::from(1) << width.saturating_sub(1))
}

/// The greatest signed number of `width` bits.
pub(crate) fn signed_max(width: u32) -> Int {
    -(signed_min(width) + Int::from(1))
}
