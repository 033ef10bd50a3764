//! Atomic accesses of 8, 16, 32, 64 or 128 bits. All are sequentially consistent.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Value};

use super::emitter::Emitter;
use super::scalar::{Kind, Scalar};

const FLAGS: MemFlagsData = MemFlagsData::new();

impl Emitter<'_> {
    pub(crate) fn atomic_load(&mut self, kind: Kind, pointer: Scalar) -> Scalar {
        let integer = Kind::Int(kind.width());
        let bits = if integer.is_native() {
            let loaded = self.ins().atomic_load(integer.limb_type(), FLAGS, pointer.value());
            Scalar::new(integer, loaded)
        } else {
            let zero = self.zero(integer);
            self.compare_exchange(pointer, zero, zero)[0]
        };
        self.bitcast(bits, kind)
    }

    /// Applies `operation` to the bits in memory and those of `x`, which has at most 64. Returns
    /// the old value.
    pub(crate) fn atomic_apply(
        &mut self,
        operation: AtomicRmwOp,
        pointer: Scalar,
        x: Scalar,
    ) -> Scalar {
        let bits = self.bits_of(x);
        let ty = bits.kind.limb_type();
        let old = self.ins().atomic_rmw(ty, FLAGS, operation, pointer.value(), bits.value());
        self.bitcast(Scalar::new(bits.kind, old), x.kind)
    }

    /// Replaces the value in memory by `update` of it, in a loop. Returns the old value.
    pub(crate) fn atomic_update(
        &mut self,
        kind: Kind,
        pointer: Scalar,
        update: impl FnOnce(&mut Self, Scalar) -> Scalar,
    ) -> Scalar {
        let attempt = self.create_block();
        let done = self.create_block();
        let old = self.add_parameter(attempt, kind);
        let first = self.atomic_load(kind, pointer);
        self.jump(attempt, &[first]);

        self.start_block(attempt);
        let new = update(self, old);
        let [found, succeeded] = self.compare_exchange(pointer, old, new);
        self.branch(succeeded, (done, &[]), (attempt, &[found]));
        self.start_block(done);
        old
    }

    /// Returns the value that was in memory, and whether it had the bits of `expected`.
    pub(crate) fn compare_exchange(
        &mut self,
        pointer: Scalar,
        expected: Scalar,
        new: Scalar,
    ) -> [Scalar; 2] {
        let expected = self.bits_of(expected);
        let expected_value = self.whole_integer(expected);
        let new_value = self.whole_integer(new);
        let found = self.ins().atomic_cas(FLAGS, pointer.value(), expected_value, new_value);
        let found = if expected.kind.is_native() {
            Scalar::new(expected.kind, found)
        } else {
            let (low, high) = self.ins().isplit(found);
            self.join(expected.kind, &[low, high])
        };
        [self.bitcast(found, new.kind), self.compare(IntCC::Equal, found, expected)]
    }

    /// The bits of `x` as one value.
    fn whole_integer(&mut self, x: Scalar) -> Value {
        let bits = self.bits_of(x);
        match self.limbs(bits)[..] {
            [low, high] => self.ins().iconcat(low, high),
            _ => bits.value(),
        }
    }
}
