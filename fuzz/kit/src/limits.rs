//! The integers at which a conversion starts to lose something. They make good constants and
//! arguments.

use regionir::prelude::*;

/// The limits of converting an integer of `width` bits to the type `to`.
pub(crate) fn conversion_limits(ctx: &Context, width: u32, to: Type) -> Vec<Int> {
    if let Some(format) = to.float_format(ctx) {
        let precision = format.precision();
        let Some(half_step) = width.checked_sub(precision + 2) else { return Vec::new() };
        // The number after a tie rounds the wrong way if it is rounded twice.
        let tie = power_of_two(width - 2) + power_of_two(half_step);
        return vec![-power_of_two(precision), power_of_two(precision), tie];
    }
    to.int_width(ctx).filter(|&narrow| narrow < width).map_or(Vec::new(), range_limits)
}

/// The least integer of `width` bits, and the first signed and unsigned ones that are too large.
pub(crate) fn range_limits(width: u32) -> Vec<Int> {
    let Some(sign) = width.checked_sub(1) else { return Vec::new() };
    vec![-power_of_two(sign), power_of_two(sign), power_of_two(width)]
}

pub(crate) fn power_of_two(exponent: u32) -> Int {
    Int::from(1) << exponent
}
