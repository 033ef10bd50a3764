//! Arithmetic that reports overflow, or saturates.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::emitter::Emitter;
use super::scalar::{Kind, Scalar, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    ShiftLeft,
}

impl Emitter<'_> {
    /// The wrapped result, and whether it differs from the exact one.
    pub(crate) fn with_overflow(
        &mut self,
        arithmetic: Arithmetic,
        sign: Sign,
        x: Scalar,
        y: Scalar,
    ) -> [Scalar; 2] {
        let width = x.width();
        if arithmetic == Arithmetic::ShiftLeft {
            let shifted = self.shift_left(x, y);
            let restored = self.shift_right(shifted, y, sign);
            return [shifted, self.compare(IntCC::NotEqual, restored, x)];
        }
        if x.kind.is_native() {
            let ins = self.ins();
            let (result, overflows) = match (arithmetic, sign) {
                (Arithmetic::Add, Sign::Signed) => ins.sadd_overflow(x.value(), y.value()),
                (Arithmetic::Add, Sign::Unsigned) => ins.uadd_overflow(x.value(), y.value()),
                (Arithmetic::Sub, Sign::Signed) => ins.ssub_overflow(x.value(), y.value()),
                (Arithmetic::Sub, Sign::Unsigned) => ins.usub_overflow(x.value(), y.value()),
                (_, Sign::Signed) => ins.smul_overflow(x.value(), y.value()),
                (_, Sign::Unsigned) => ins.umul_overflow(x.value(), y.value()),
            };
            return [Scalar::new(x.kind, result), Scalar::new(Kind::BOOL, overflows)];
        }

        let exact_width = if arithmetic == Arithmetic::Mul { 2 * width } else { width + 1 };
        let x = self.resize(x, exact_width, sign);
        let y = self.resize(y, exact_width, sign);
        let exact = match arithmetic {
            Arithmetic::Add => self.add(x, y),
            Arithmetic::Sub => self.sub(x, y),
            _ => self.mul(x, y),
        };
        let wrapped = self.resize(exact, width, sign);
        let restored = self.resize(wrapped, exact_width, sign);
        [wrapped, self.compare(IntCC::NotEqual, restored, exact)]
    }

    /// The value nearest to the exact sum, difference or shift.
    pub(crate) fn saturating(
        &mut self,
        arithmetic: Arithmetic,
        sign: Sign,
        x: Scalar,
        y: Scalar,
    ) -> Scalar {
        let [wrapped, overflows] = self.with_overflow(arithmetic, sign, x, y);
        let [smallest, largest] = self.limits(x.kind, sign);
        let limit = match sign {
            Sign::Unsigned if arithmetic == Arithmetic::Sub => smallest,
            Sign::Unsigned => largest,
            // The exact result of one that overflows has the sign of `x`.
            Sign::Signed => {
                let is_negative = self.is_negative(x);
                self.select(is_negative, smallest, largest)
            }
        };
        self.select(overflows, limit, wrapped)
    }

    /// The smallest and the largest integer.
    pub(super) fn limits(&mut self, kind: Kind, sign: Sign) -> [Scalar; 2] {
        let ones = self.int(kind, -1);
        let largest = self.shift_right_by(ones, u32::from(sign == Sign::Signed));
        [self.not(largest), largest]
    }
}
