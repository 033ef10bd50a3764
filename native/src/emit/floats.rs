//! Arithmetic on floats. Cranelift has none for 16 bits, so those are computed in `f64`.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::SmallVec;

use super::emitter::{Emitter, low_bits};
use super::scalar::{Kind, Scalar, Sign};

/// The names of a function of the C library for `float` and for `double`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MathFunction(pub(crate) &'static str, pub(crate) &'static str);

impl MathFunction {
    /// The name for operands that [`Emitter::computable`] gave `kind`.
    pub(crate) fn name(self, kind: Kind) -> &'static str {
        if kind == Kind::F32 { self.0 } else { self.1 }
    }
}

/// How many bits of the significand a float stores.
pub(super) fn fraction_bits(kind: Kind) -> u32 {
    match kind {
        Kind::BF16 => 7,
        Kind::F16 => 10,
        Kind::F32 => 23,
        _ => 52,
    }
}

/// The bits of positive infinity.
pub(super) fn infinity_bits(kind: Kind) -> i64 {
    (low_bits(kind.width() - 1) & !low_bits(fraction_bits(kind))) as i64
}

impl Emitter<'_> {
    /// `x` as an `f32` or an `f64`.
    pub(crate) fn computable(&mut self, x: Scalar) -> Scalar {
        if x.kind == Kind::F32 { x } else { self.convert_float(x, Kind::F64) }
    }

    /// Applies an instruction to `operands`, which have one kind.
    pub(crate) fn compute<const N: usize>(
        &mut self,
        operands: [Scalar; N],
        instruction: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) -> Scalar {
        let widened = operands.map(|operand| self.computable(operand));
        let result = instruction(self, widened.map(Scalar::value));
        self.convert_float(Scalar::new(widened[0].kind, result), operands[0].kind)
    }

    /// Calls a function whose result has the kind of its first operand, which is a float.
    pub(crate) fn call_math(&mut self, function: MathFunction, operands: &[Scalar]) -> Scalar {
        let widen = |&x: &Scalar| if x.kind.is_float() { self.computable(x) } else { x };
        let arguments: SmallVec<[Scalar; 3]> = operands.iter().map(widen).collect();
        let kind = arguments[0].kind;
        let result = self.call_library(function.name(kind), &arguments, kind);
        self.convert_float(result, operands[0].kind)
    }

    pub(crate) fn fadd(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.compute([x, y], |e, [x, y]| e.ins().fadd(x, y))
    }

    pub(crate) fn fsub(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.compute([x, y], |e, [x, y]| e.ins().fsub(x, y))
    }

    pub(crate) fn fmul(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.compute([x, y], |e, [x, y]| e.ins().fmul(x, y))
    }

    pub(crate) fn fdiv(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.compute([x, y], |e, [x, y]| e.ins().fdiv(x, y))
    }

    pub(crate) fn fneg(&mut self, x: Scalar) -> Scalar {
        let flipped = match x.width() {
            16 => self.ins().bxor_imm_u(x.value(), 0x8000),
            _ => self.ins().fneg(x.value()),
        };
        Scalar::new(x.kind, flipped)
    }

    pub(crate) fn fabs(&mut self, x: Scalar) -> Scalar {
        let cleared = match x.width() {
            16 => self.ins().band_imm_u(x.value(), 0x7fff),
            _ => self.ins().fabs(x.value()),
        };
        Scalar::new(x.kind, cleared)
    }

    pub(crate) fn copy_sign(&mut self, x: Scalar, y: Scalar) -> Scalar {
        if x.width() > 16 {
            return Scalar::new(x.kind, self.ins().fcopysign(x.value(), y.value()));
        }
        let magnitude = self.fabs(x);
        let sign = self.and_constant(y, 0x8000);
        self.or(magnitude, sign)
    }

    /// The greater of `x` and `y`, or a NaN if either is one.
    pub(crate) fn maximum(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.compute([x, y], |e, [x, y]| e.ins().fmax(x, y))
    }

    /// The lesser of `x` and `y`, or a NaN if either is one.
    pub(crate) fn minimum(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.compute([x, y], |e, [x, y]| e.ins().fmin(x, y))
    }

    /// The greater of `x` and `y`. A NaN counts as missing.
    pub(crate) fn max_number(&mut self, x: Scalar, y: Scalar) -> Scalar {
        let [x, y] = self.replace_nans(x, y);
        self.maximum(x, y)
    }

    /// The lesser of `x` and `y`. A NaN counts as missing.
    pub(crate) fn min_number(&mut self, x: Scalar, y: Scalar) -> Scalar {
        let [x, y] = self.replace_nans(x, y);
        self.minimum(x, y)
    }

    /// `x` and `y`, with the other one in the place of a NaN.
    fn replace_nans(&mut self, x: Scalar, y: Scalar) -> [Scalar; 2] {
        [(x, y), (y, x)].map(|(own, other)| {
            let is_nan = self.compare_floats(FloatCC::Unordered, own, own);
            self.select(is_nan, other, own)
        })
    }

    pub(crate) fn compare_floats(&mut self, condition: FloatCC, x: Scalar, y: Scalar) -> Scalar {
        // Not every back end of Cranelift has the conditions that hold for a NaN.
        let opposite = match condition {
            FloatCC::UnorderedOrEqual => FloatCC::OrderedNotEqual,
            FloatCC::UnorderedOrLessThan => FloatCC::GreaterThanOrEqual,
            FloatCC::UnorderedOrLessThanOrEqual => FloatCC::GreaterThan,
            FloatCC::UnorderedOrGreaterThan => FloatCC::LessThanOrEqual,
            FloatCC::UnorderedOrGreaterThanOrEqual => FloatCC::LessThan,
            FloatCC::OrderedNotEqual => {
                let is_less = self.compare_floats(FloatCC::LessThan, x, y);
                let is_greater = self.compare_floats(FloatCC::GreaterThan, x, y);
                return self.or(is_less, is_greater);
            }
            _ => {
                let x = self.computable(x).value();
                let y = self.computable(y).value();
                return Scalar::new(Kind::BOOL, self.ins().fcmp(condition, x, y));
            }
        };
        let fails = self.compare_floats(opposite, x, y);
        self.not(fails)
    }

    /// Whether `x` is in one of `classes`, which are the bits that `llvm.is.fpclass` takes.
    pub(crate) fn is_in_class(&mut self, x: Scalar, classes: u64) -> Scalar {
        let bits = self.bits_of(x);
        let is_negative = self.is_negative(bits);
        let is_positive = self.not(is_negative);
        let largest = low_bits(x.width() - 1) as i64;
        let magnitude = self.and_constant(bits, largest);

        let normal = 1 << fraction_bits(x.kind);
        let infinity = infinity_bits(x.kind);
        let quiet = infinity + normal / 2;
        let magnitudes_and_signs = [
            (infinity + 1..=quiet - 1, None),
            (quiet..=largest, None),
            (infinity..=infinity, Some(is_negative)),
            (normal..=infinity - 1, Some(is_negative)),
            (1..=normal - 1, Some(is_negative)),
            (0..=0, Some(is_negative)),
            (0..=0, Some(is_positive)),
            (1..=normal - 1, Some(is_positive)),
            (normal..=infinity - 1, Some(is_positive)),
            (infinity..=infinity, Some(is_positive)),
        ];
        let mut result = self.zero(Kind::BOOL);
        for (bit, (range, has_sign)) in magnitudes_and_signs.into_iter().enumerate() {
            if classes >> bit & 1 == 1 {
                let offset = self.add_constant(magnitude, -range.start());
                let span = range.end() - range.start();
                let is_within = self.compare_to(IntCC::UnsignedLessThanOrEqual, offset, span);
                let matches = has_sign.map_or(is_within, |has_sign| self.and(is_within, has_sign));
                result = self.or(result, matches);
            }
        }
        result
    }

    /// `x` to the power of an integer, by repeated squaring.
    pub(crate) fn integer_power(&mut self, x: Scalar, exponent: Scalar) -> Scalar {
        let base = self.computable(x);
        let step = self.create_block();
        let done = self.create_block();
        let product = self.add_parameter(step, base.kind);
        let square = self.add_parameter(step, base.kind);
        let bits_left = self.add_parameter(step, exponent.kind);
        let one = self.float(base.kind, 1.0);
        let magnitude = self.abs(exponent);
        self.jump(step, &[one, base, magnitude]);

        self.start_block(step);
        let is_odd = self.resize(bits_left, 1, Sign::Unsigned);
        let multiplied = self.fmul(product, square);
        let product = self.select(is_odd, multiplied, product);
        let square = self.fmul(square, square);
        let bits_left = self.shift_right_by(bits_left, 1);
        let goes_on = self.compare_to(IntCC::NotEqual, bits_left, 0);
        self.branch(goes_on, (step, &[product, square, bits_left]), (done, &[]));

        self.start_block(done);
        let is_negative = self.is_negative(exponent);
        let reciprocal = self.fdiv(one, product);
        let power = self.select(is_negative, reciprocal, product);
        self.convert_float(power, x.kind)
    }

    pub(crate) fn float(&mut self, kind: Kind, value: f64) -> Scalar {
        let exact = self.constant(Kind::F64, |_| value.to_bits());
        self.convert_float(exact, kind)
    }
}
