//! Counting, reversing and regrouping bits.

use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use smallvec::smallvec;

use super::emitter::Emitter;
use super::scalar::{Kind, Limbs, Scalar, Sign};

impl Emitter<'_> {
    pub(crate) fn count_ones(&mut self, x: Scalar) -> Scalar {
        let limbs = self.limbs(x);
        let mut count = self.ins().popcnt(limbs[0]);
        for &limb in &limbs[1..] {
            let here = self.ins().popcnt(limb);
            count = self.ins().iadd(count, here);
        }
        self.count_as(x.kind, count)
    }

    pub(crate) fn leading_zeros(&mut self, x: Scalar) -> Scalar {
        let count = self.zeros_from_last(&self.limbs(x), |e, limb| e.ins().clz(limb));
        let count = self.ins().iadd_imm_s(count, -i64::from(x.kind.spare_bits()));
        self.count_as(x.kind, count)
    }

    pub(crate) fn trailing_zeros(&mut self, x: Scalar) -> Scalar {
        let mut limbs = self.limbs(x);
        limbs.reverse();
        if x.kind.spare_bits() > 0 {
            // A bit just above the width ends the count there.
            limbs[0] = self.ins().bor_imm_u(limbs[0], 1_i64 << (x.width() % 64));
        }
        let count = self.zeros_from_last(&limbs, |e, limb| e.ins().ctz(limb));
        self.count_as(x.kind, count)
    }

    /// Counts zeros through `limbs`, from the last one to the first one that is not zero.
    fn zeros_from_last(
        &mut self,
        limbs: &[Value],
        count_in: impl Fn(&mut Self, Value) -> Value,
    ) -> Value {
        let mut count = count_in(self, limbs[0]);
        for &limb in &limbs[1..] {
            let here = count_in(self, limb);
            let beyond = self.ins().iadd(count, here);
            count = self.ins().select(limb, here, beyond);
        }
        count
    }

    /// `count` has the type of a limb of `kind`.
    fn count_as(&mut self, kind: Kind, count: Value) -> Scalar {
        let count = Scalar::new(Kind::Int(kind.limb_type().bits()), count);
        self.resize(count, kind.width(), Sign::Unsigned)
    }

    pub(crate) fn swap_bytes(&mut self, x: Scalar) -> Scalar {
        if x.width() <= 8 { x } else { self.reverse(x, |e, limb| e.ins().bswap(limb)) }
    }

    pub(crate) fn reverse_bits(&mut self, x: Scalar) -> Scalar {
        self.reverse(x, |e, limb| e.ins().bitrev(limb))
    }

    fn reverse(&mut self, x: Scalar, reverse_limb: impl Fn(&mut Self, Value) -> Value) -> Scalar {
        let limbs = self.limbs(x).into_iter().rev();
        let limbs: Limbs = limbs.map(|limb| reverse_limb(self, limb)).collect();
        let spare = x.kind.spare_bits();
        let whole = self.join(Kind::Int(x.width() + spare), &limbs);
        let lowered = self.shift_right_by(whole, spare);
        self.resize(lowered, x.width(), Sign::Unsigned)
    }

    /// The bits of `x`, read as `kind`, which has the same width.
    pub(crate) fn bitcast(&mut self, x: Scalar, kind: Kind) -> Scalar {
        if x.kind.limb_type() == kind.limb_type() {
            return self.join(kind, &self.limbs(x));
        }
        Scalar::new(kind, self.ins().bitcast(kind.limb_type(), MemFlagsData::new(), x.value()))
    }

    /// The bits of `x`, as an integer.
    pub(crate) fn bits_of(&mut self, x: Scalar) -> Scalar {
        self.bitcast(x, Kind::Int(x.width()))
    }

    /// One integer with the bits of all `lanes`, the first lane lowest.
    pub(crate) fn pack(&mut self, lanes: &[Scalar]) -> Scalar {
        let width: u32 = lanes.iter().map(|lane| lane.width()).sum();
        let padded = Kind::Int(width.next_multiple_of(64));
        let zero = self.zero(Kind::Int(64)).value();
        let mut packed: Limbs = smallvec![zero; padded.limb_count()];
        let mut offset = 0;
        for &lane in lanes {
            let bits = self.bits_of(lane);
            let shift = offset % 64;
            let bits = self.resize(bits, (shift + lane.width()).max(64), Sign::Unsigned);
            let bits = self.shift_left_by(bits, shift);
            for (limb, added) in packed[offset as usize / 64..].iter_mut().zip(self.limbs(bits)) {
                *limb = self.ins().bor(*limb, added);
            }
            offset += lane.width();
        }
        let packed = self.join(padded, &packed);
        self.resize(packed, width, Sign::Unsigned)
    }

    /// The reverse of [`pack`](Self::pack). Bits beyond the last lane are ignored.
    pub(crate) fn unpack(&mut self, packed: Scalar, lane: Kind, count: u32) -> Vec<Scalar> {
        let packed = self.resize(packed, packed.width().next_multiple_of(64), Sign::Unsigned);
        let limbs = self.limbs(packed);
        let lane_at = |index: u32| {
            let offset = index * lane.width();
            let window = Kind::Int((offset % 64 + lane.width()).next_multiple_of(64));
            let bits = self.join(window, &limbs[offset as usize / 64..][..window.limb_count()]);
            let bits = self.shift_right_by(bits, offset % 64);
            let bits = self.resize(bits, lane.width(), Sign::Unsigned);
            self.bitcast(bits, lane)
        };
        (0..count).map(lane_at).collect()
    }
}
