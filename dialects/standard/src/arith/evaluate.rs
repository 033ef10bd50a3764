//! Arithmetic on constants, for the folds of other dialects. It gives the same result on every
//! machine.
//!
//! A constant is read as a list of numbers, so one rule folds scalars, splats and dense elements.
//! An integer is represented by its signed value, and a float by its bits. The functions take the op
//! that uses the constants, which decides the width of `index`.
//!
//! ```
//! use regionir::dialects::arith::evaluate::{self, IntegerOperator};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(Dialects::new()));
//! let module = ir.parse("")?;
//! let byte = ir.int_type(8);
//! let operands = [Some(ir.int_attr(byte, 100)), Some(ir.int_attr(byte, 3))];
//! let multiply = |pair: &[Int]| IntegerOperator::Mul.apply(&pair[0], &pair[1], 8);
//! assert_eq!(evaluate::map(&ir, *module, byte, &operands, &multiply), Some(ir.int_attr(byte, 44)));
//! # Ok::<(), Diagnostic>(())
//! ```

use std::cmp::Ordering;

use regionir_ir::{Float, FloatFormat, Int};
use rustc_apfloat::Float as _;

pub use super::integer_operator::IntegerOperator;
pub use super::numbers::{all, map, splat, uniform, unsigned};
use super::softfloat::{self, to_quad};
pub use super::softfloat::{Operator as FloatOperator, decode, nearest_to_int, negate};

/// How two floats compare. Returns `None` if one is a NaN.
pub fn compare_floats(lhs: Float, rhs: Float) -> Option<Ordering> {
    to_quad(lhs).partial_cmp(&to_quad(rhs))
}

/// `value`, rounded toward zero. Returns `None` for an infinity or a NaN.
pub fn truncate_to_int(value: Float) -> Option<Int> {
    softfloat::truncate_to_int(to_quad(value))
}

/// The value of `format` nearest to `value`, if `format` has one. A NaN becomes a quiet NaN that
/// keeps the top of its payload.
pub fn convert_float(value: Float, format: FloatFormat) -> Option<Float> {
    let quad = to_quad(value);
    if quad.is_nan() {
        softfloat::convert_nan(format, value)
    } else {
        softfloat::round(format, quad)
    }
}
