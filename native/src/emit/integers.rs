//! Arithmetic, logic and comparisons on integers of any width.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use smallvec::smallvec;

use super::emitter::Emitter;
use super::scalar::{Kind, Limbs, Scalar, Sign};

/// Which result of a division is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Division {
    Quotient,
    Remainder,
}

impl Emitter<'_> {
    /// The limbs of `x`, with the bits above its width filled as `sign` says.
    pub(crate) fn extended_limbs(&mut self, x: Scalar, sign: Sign) -> Limbs {
        let mut limbs = self.limbs(x);
        let spare = i64::from(x.kind.spare_bits());
        if sign == Sign::Signed && spare > 0 {
            let top = limbs.len() - 1;
            let raised = self.ins().ishl_imm_u(limbs[top], spare);
            limbs[top] = self.ins().sshr_imm_u(raised, spare);
        }
        limbs
    }

    /// Extends or truncates `x` to `width` bits.
    pub(crate) fn resize(&mut self, x: Scalar, width: u32, sign: Sign) -> Scalar {
        if x.width() == width {
            return x;
        }
        let kind = Kind::Int(width);
        let sign = if width < x.width() { Sign::Unsigned } else { sign };
        let mut limbs = self.extended_limbs(x, sign);
        limbs.truncate(kind.limb_count());

        let limb_type = kind.limb_type();
        if limb_type.bits() < x.kind.limb_type().bits() {
            limbs[0] = self.ins().ireduce(limb_type, limbs[0]);
        } else if limb_type != x.kind.limb_type() {
            limbs[0] = match sign {
                Sign::Signed => self.ins().sextend(limb_type, limbs[0]),
                Sign::Unsigned => self.ins().uextend(limb_type, limbs[0]),
            };
        }
        if limbs.len() < kind.limb_count() {
            let fill = self.fill_above(&limbs, sign);
            limbs.resize(kind.limb_count(), fill);
        }
        let is_clean = sign == Sign::Unsigned && width > x.width();
        if is_clean { self.join(kind, &limbs) } else { self.wrap(kind, limbs) }
    }

    /// The limb that extends `limbs`, which have 64 bits each.
    pub(super) fn fill_above(&mut self, limbs: &[Value], sign: Sign) -> Value {
        match sign {
            Sign::Signed => self.ins().sshr_imm_u(limbs[limbs.len() - 1], 63),
            Sign::Unsigned => self.ins().iconst(types::I64, 0),
        }
    }

    pub(crate) fn and(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.zip_limbs(x, y, |e, x, y| e.ins().band(x, y))
    }

    pub(crate) fn or(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.zip_limbs(x, y, |e, x, y| e.ins().bor(x, y))
    }

    pub(crate) fn xor(&mut self, x: Scalar, y: Scalar) -> Scalar {
        self.zip_limbs(x, y, |e, x, y| e.ins().bxor(x, y))
    }

    pub(crate) fn not(&mut self, x: Scalar) -> Scalar {
        let ones = self.int(x.kind, -1);
        self.xor(x, ones)
    }

    pub(crate) fn and_constant(&mut self, x: Scalar, mask: i64) -> Scalar {
        let mask = self.int(x.kind, mask);
        self.and(x, mask)
    }

    pub(crate) fn add(&mut self, x: Scalar, y: Scalar) -> Scalar {
        let mut sum = self.limbs(x);
        self.add_into(&mut sum, &self.limbs(y));
        self.wrap(x.kind, sum)
    }

    pub(crate) fn add_constant(&mut self, x: Scalar, addend: i64) -> Scalar {
        if addend == 0 {
            return x;
        }
        let addend = self.int(x.kind, addend);
        self.add(x, addend)
    }

    /// Adds `addend` to `sum`, which has as many limbs.
    fn add_into(&mut self, sum: &mut [Value], addend: &[Value]) {
        let mut carry = None;
        for (index, (limb, &other)) in sum.iter_mut().zip(addend).enumerate() {
            let partial = self.ins().iadd(*limb, other);
            *limb = carry.map_or(partial, |carry| self.ins().iadd(partial, carry));
            if index + 1 < addend.len() {
                carry = Some(self.either_is_less((partial, other), (*limb, partial)));
            }
        }
    }

    pub(crate) fn sub(&mut self, x: Scalar, y: Scalar) -> Scalar {
        let mut difference = self.limbs(x);
        let subtrahend = self.limbs(y);
        let mut borrow = None;
        for (index, (limb, &other)) in difference.iter_mut().zip(&subtrahend).enumerate() {
            let before = *limb;
            let partial = self.ins().isub(before, other);
            *limb = borrow.map_or(partial, |borrow| self.ins().isub(partial, borrow));
            if index + 1 < subtrahend.len() {
                borrow = Some(self.either_is_less((before, other), (partial, *limb)));
            }
        }
        self.wrap(x.kind, difference)
    }

    /// A limb that is 1 if in either pair the first limb is less than the second, and otherwise 0.
    fn either_is_less(&mut self, first: (Value, Value), second: (Value, Value)) -> Value {
        let first = self.ins().icmp(IntCC::UnsignedLessThan, first.0, first.1);
        let second = self.ins().icmp(IntCC::UnsignedLessThan, second.0, second.1);
        let either = self.ins().bor(first, second);
        self.ins().uextend(types::I64, either)
    }

    pub(crate) fn negate(&mut self, x: Scalar) -> Scalar {
        let zero = self.zero(x.kind);
        self.sub(zero, x)
    }

    pub(super) fn negate_if(&mut self, condition: Scalar, x: Scalar) -> Scalar {
        let negated = self.negate(x);
        self.select(condition, negated, x)
    }

    pub(crate) fn abs(&mut self, x: Scalar) -> Scalar {
        let is_negative = self.is_negative(x);
        self.negate_if(is_negative, x)
    }

    pub(crate) fn mul(&mut self, x: Scalar, y: Scalar) -> Scalar {
        let left = self.limbs(x);
        let mut product = Limbs::new();
        for (row, factor) in self.limbs(y).into_iter().enumerate() {
            let left = &left[..left.len() - row];
            let low: Limbs = left.iter().map(|&limb| self.ins().imul(limb, factor)).collect();
            if row == 0 {
                product = low;
            } else {
                self.add_into(&mut product[row..], &low);
            }
            let left = &left[..left.len() - 1];
            let high: Limbs = left.iter().map(|&limb| self.ins().umulhi(limb, factor)).collect();
            self.add_into(&mut product[row + 1..], &high);
        }
        self.wrap(x.kind, product)
    }

    pub(crate) fn div(&mut self, x: Scalar, y: Scalar, sign: Sign) -> Scalar {
        self.divide(x, y, sign, Division::Quotient)
    }

    pub(crate) fn rem(&mut self, x: Scalar, y: Scalar, sign: Sign) -> Scalar {
        self.divide(x, y, sign, Division::Remainder)
    }

    fn divide(&mut self, x: Scalar, y: Scalar, sign: Sign, wanted: Division) -> Scalar {
        if x.width() <= 64 {
            let dividend = self.extended_limbs(x, sign)[0];
            let divisor = self.extended_limbs(y, sign)[0];
            let result = match (sign, wanted) {
                (Sign::Signed, Division::Quotient) => self.ins().sdiv(dividend, divisor),
                (Sign::Signed, Division::Remainder) => self.ins().srem(dividend, divisor),
                (Sign::Unsigned, Division::Quotient) => self.ins().udiv(dividend, divisor),
                (Sign::Unsigned, Division::Remainder) => self.ins().urem(dividend, divisor),
            };
            return self.wrap(x.kind, smallvec![result]);
        }
        if sign == Sign::Signed {
            let source_of_sign = if wanted == Division::Quotient { self.xor(x, y) } else { x };
            let is_negative = self.is_negative(source_of_sign);
            let dividend = self.abs(x);
            let divisor = self.abs(y);
            let magnitude = self.divide(dividend, divisor, Sign::Unsigned, wanted);
            return self.negate_if(is_negative, magnitude);
        }
        if x.width() <= 128 {
            let name = if wanted == Division::Quotient { "__udivti3" } else { "__umodti3" };
            return self.call_library(name, &[x, y], x.kind);
        }
        self.divide_bit_by_bit(x, y, wanted)
    }

    /// Unsigned long division. The quotient's bits enter the dividend as its own bits leave it.
    fn divide_bit_by_bit(&mut self, x: Scalar, divisor: Scalar, wanted: Division) -> Scalar {
        let step = self.create_block();
        let done = self.create_block();
        let steps_left = self.add_parameter(step, Kind::Int(32));
        let dividend = self.add_parameter(step, x.kind);
        let remainder = self.add_parameter(step, x.kind);
        let step_count = self.int(steps_left.kind, x.width().into());
        let zero = self.zero(x.kind);
        self.jump(step, &[step_count, x, zero]);

        self.start_block(step);
        let overflows = self.is_negative(remainder);
        let next_bit = self.is_negative(dividend);
        let remainder = self.shift_in(remainder, next_bit);
        let is_large = self.compare(IntCC::UnsignedGreaterThanOrEqual, remainder, divisor);
        let fits = self.or(overflows, is_large);
        let reduced = self.sub(remainder, divisor);
        let remainder = self.select(fits, reduced, remainder);
        let dividend = self.shift_in(dividend, fits);
        let steps_left = self.add_constant(steps_left, -1);
        self.branch(steps_left, (step, &[steps_left, dividend, remainder]), (done, &[]));

        self.start_block(done);
        if wanted == Division::Quotient { dividend } else { remainder }
    }

    /// `2 * x + bit`.
    fn shift_in(&mut self, x: Scalar, bit: Scalar) -> Scalar {
        let doubled = self.add(x, x);
        let bit = self.resize(bit, x.width(), Sign::Unsigned);
        self.or(doubled, bit)
    }

    pub(crate) fn compare(&mut self, condition: IntCC, x: Scalar, y: Scalar) -> Scalar {
        let unsigned = condition.unsigned();
        let sign = if unsigned == condition { Sign::Unsigned } else { Sign::Signed };
        let left = self.extended_limbs(x, sign);
        let right = self.extended_limbs(y, sign);
        // The most significant limb that differs decides. Only the top limb has a sign.
        let condition_at = |index| if index + 1 == left.len() { condition } else { unsigned };
        let mut result = self.ins().icmp(condition_at(0), left[0], right[0]);
        for index in 1..left.len() {
            let is_equal = self.ins().icmp(IntCC::Equal, left[index], right[index]);
            let here = self.ins().icmp(condition_at(index), left[index], right[index]);
            result = self.ins().select(is_equal, result, here);
        }
        Scalar::new(Kind::BOOL, result)
    }

    pub(crate) fn compare_to(&mut self, condition: IntCC, x: Scalar, constant: i64) -> Scalar {
        let constant = self.int(x.kind, constant);
        self.compare(condition, x, constant)
    }

    pub(crate) fn is_negative(&mut self, x: Scalar) -> Scalar {
        self.compare_to(IntCC::SignedLessThan, x, 0)
    }

    /// `x` if `condition` holds between `x` and `y`, and otherwise `y`: a minimum or a maximum.
    pub(crate) fn pick(&mut self, condition: IntCC, x: Scalar, y: Scalar) -> Scalar {
        let holds = self.compare(condition, x, y);
        self.select(holds, x, y)
    }

    /// -1, 0 or 1, as `x` is less than, equal to or greater than `y`.
    pub(crate) fn order(&mut self, x: Scalar, y: Scalar, sign: Sign, result: Kind) -> Scalar {
        let less = match sign {
            Sign::Signed => IntCC::SignedLessThan,
            Sign::Unsigned => IntCC::UnsignedLessThan,
        };
        let [is_greater, is_less] = [(y, x), (x, y)].map(|(smaller, larger)| {
            let holds = self.compare(less, smaller, larger);
            self.resize(holds, result.width(), Sign::Unsigned)
        });
        self.sub(is_greater, is_less)
    }
}
