//! Shifts of integers of any width. An amount that is too large gives an arbitrary result.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::smallvec;

use super::emitter::Emitter;
use super::scalar::{Kind, Limbs, Scalar, Sign};

impl Emitter<'_> {
    /// `amount` can have any width.
    pub(crate) fn shift_left(&mut self, x: Scalar, amount: Scalar) -> Scalar {
        let amount = self.limbs(amount)[0];
        let mut limbs = self.limbs(x);
        if let [limb] = limbs[..] {
            let shifted = self.ins().ishl(limb, amount);
            return self.wrap(x.kind, smallvec![shifted]);
        }

        let zero = self.fill_above(&limbs, Sign::Unsigned);
        limbs.reverse();
        self.drop_first_limbs(&mut limbs, amount, zero);
        // Cranelift takes amounts modulo 64, so a shift by `64 - amount` needs two steps.
        let complement = self.ins().bnot(amount);
        for index in 0..limbs.len() {
            limbs[index] = self.ins().ishl(limbs[index], amount);
            if let Some(&lower) = limbs.get(index + 1) {
                let carried = self.ins().ushr_imm_u(lower, 1);
                let carried = self.ins().ushr(carried, complement);
                limbs[index] = self.ins().bor(limbs[index], carried);
            }
        }
        limbs.reverse();
        self.wrap(x.kind, limbs)
    }

    /// `amount` can have any width.
    pub(crate) fn shift_right(&mut self, x: Scalar, amount: Scalar, sign: Sign) -> Scalar {
        let amount = self.limbs(amount)[0];
        let mut limbs = self.extended_limbs(x, sign);
        let top = limbs.len() - 1;
        if top > 0 {
            let fill = self.fill_above(&limbs, sign);
            self.drop_first_limbs(&mut limbs, amount, fill);
            let complement = self.ins().bnot(amount);
            for index in 0..top {
                let kept = self.ins().ushr(limbs[index], amount);
                let carried = self.ins().ishl_imm_u(limbs[index + 1], 1);
                let carried = self.ins().ishl(carried, complement);
                limbs[index] = self.ins().bor(kept, carried);
            }
        }
        limbs[top] = match sign {
            Sign::Signed => self.ins().sshr(limbs[top], amount),
            Sign::Unsigned => self.ins().ushr(limbs[top], amount),
        };
        self.wrap(x.kind, limbs)
    }

    /// Removes `amount / 64` limbs from the front, and adds as many copies of `fill` at the back.
    fn drop_first_limbs(&mut self, limbs: &mut Limbs, amount: Value, fill: Value) {
        let mut step = 1;
        while step < limbs.len() {
            let moves = self.ins().band_imm_u(amount, 64 * step as i64);
            for index in 0..limbs.len() {
                let moved = limbs.get(index + step).copied().unwrap_or(fill);
                limbs[index] = self.ins().select(moves, moved, limbs[index]);
            }
            step *= 2;
        }
    }

    pub(crate) fn shift_left_by(&mut self, x: Scalar, amount: u32) -> Scalar {
        let amount = self.int(Kind::Int(32), amount.into());
        self.shift_left(x, amount)
    }

    /// An unsigned shift.
    pub(crate) fn shift_right_by(&mut self, x: Scalar, amount: u32) -> Scalar {
        let amount = self.int(Kind::Int(32), amount.into());
        self.shift_right(x, amount, Sign::Unsigned)
    }

    /// The high half of `high` and `low` joined and shifted left, by `amount` modulo the width.
    pub(crate) fn funnel_left(&mut self, high: Scalar, low: Scalar, amount: Scalar) -> Scalar {
        if self.is_rotation(high, low) {
            return Scalar::new(high.kind, self.ins().rotl(high.value(), amount.value()));
        }
        let (amount, rest) = self.split_width(amount);
        let funnelled = self.funnel(high, amount, low, rest);
        let is_zero = self.compare_to(IntCC::Equal, amount, 0);
        self.select(is_zero, high, funnelled)
    }

    /// The low half of `high` and `low` joined and shifted right, by `amount` modulo the width.
    pub(crate) fn funnel_right(&mut self, high: Scalar, low: Scalar, amount: Scalar) -> Scalar {
        if self.is_rotation(high, low) {
            return Scalar::new(high.kind, self.ins().rotr(high.value(), amount.value()));
        }
        let (amount, rest) = self.split_width(amount);
        let funnelled = self.funnel(high, rest, low, amount);
        let is_zero = self.compare_to(IntCC::Equal, amount, 0);
        self.select(is_zero, low, funnelled)
    }

    fn is_rotation(&self, high: Scalar, low: Scalar) -> bool {
        high.kind.is_native() && high.value() == low.value()
    }

    /// `amount` modulo its width, and the rest of the width.
    fn split_width(&mut self, amount: Scalar) -> (Scalar, Scalar) {
        let width = self.int(amount.kind, amount.width().into());
        let amount = if amount.width().is_power_of_two() {
            self.and_constant(amount, i64::from(amount.width()) - 1)
        } else {
            self.rem(amount, width, Sign::Unsigned)
        };
        (amount, self.sub(width, amount))
    }

    fn funnel(&mut self, high: Scalar, left: Scalar, low: Scalar, right: Scalar) -> Scalar {
        let high = self.shift_left(high, left);
        let low = self.shift_right(low, right, Sign::Unsigned);
        self.or(high, low)
    }
}
