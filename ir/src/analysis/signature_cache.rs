//! A cache of facts about ops, for the verifier and the printer.
//!
//! A *plain* op has no regions or discardable attributes, at most one result, and at most
//! [`MAX_OPERANDS`] operands. Its *signature* is its name, properties and types. The signature
//! decides whether the op matches its declaration and how it is printed, and programs have few
//! distinct signatures.

use crate::storage::{NO_EXTRAS, OpData, ValueData};
use crate::{Attr, Ir, OpName, Type};

/// Ops with more operands than this have no signature.
pub(crate) const MAX_OPERANDS: usize = 5;

/// The number of slots grows from `MIN_SLOTS` to `MAX_SLOTS` by this factor. All three are powers
/// of two.
const GROWTH: usize = 4;
const MIN_SLOTS: usize = 64;
const MAX_SLOTS: usize = 16384;
/// A cache grows to `n` slots once it has had more than `n / SLOTS_PER_MISS` misses.
const SLOTS_PER_MISS: usize = 16;

/// 2^64 divided by the golden ratio. Multiplying by it mixes a number into the top bits.
const FIBONACCI_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The name, properties and types of a plain op.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OpSignature {
    name: OpName,
    properties: Option<Attr>,
    operands: [Option<Type>; MAX_OPERANDS],
    result: Option<Type>,
    /// The number of successors.
    pub(crate) successors: u32,
}

impl OpSignature {
    /// The signature of an op, if the op is plain.
    ///
    /// `visit` is called on each operand, even if the op is not plain. That saves the verifier a
    /// second look-up of each value.
    #[inline]
    pub(crate) fn of(ir: &Ir, data: &OpData, mut visit: impl FnMut(&ValueData)) -> Option<Self> {
        let mut operands = [None; MAX_OPERANDS];
        for (index, link) in ir.operands.links[data.operands].iter().enumerate() {
            let value = &ir.values[link.target];
            visit(value);
            if let Some(ty) = operands.get_mut(index) {
                *ty = Some(value.ty);
            }
        }
        let mut successors = 0;
        if data.extras != NO_EXTRAS {
            let extras = ir.extras_of(data);
            if extras.results.len > 0 || extras.regions.len > 0 || extras.attrs.is_some() {
                return None;
            }
            successors = extras.successors.len;
        }
        if data.operands.len as usize > MAX_OPERANDS {
            return None;
        }
        let result = data.only_result.map(|result| result.ty(ir));
        Some(Self { name: data.name, properties: data.properties, operands, result, successors })
    }

    /// A number below [`MAX_SLOTS`].
    #[inline]
    fn hash(&self) -> usize {
        // Each handle is shifted by this much against the next. Their numbers are mostly small.
        const SHIFT: u32 = 9;

        let mut word = u64::from(self.name.unsalted_bits());
        for ty in self.operands.into_iter().chain([self.result]) {
            word = word.rotate_left(SHIFT) ^ u64::from(ty.map_or(0, Type::unsalted_bits));
        }
        word = word.rotate_left(SHIFT) ^ u64::from(self.properties.map_or(0, Attr::unsalted_bits));
        (word.wrapping_mul(FIBONACCI_MULTIPLIER) >> (u64::BITS - MAX_SLOTS.ilog2())) as usize
    }
}

/// A direct-mapped cache: a signature has one slot, and evicts the entry that is there.
pub(crate) struct SignatureCache<T> {
    /// There are no slots at first. They grow as misses show that the job is large enough to
    /// benefit.
    slots: Vec<Option<(OpSignature, T)>>,
    misses: usize,
}

impl<T> SignatureCache<T> {
    pub(crate) fn new() -> Self {
        Self { slots: Vec::new(), misses: 0 }
    }

    /// The slot of `signature`. While there are no slots, it is out of range.
    #[inline]
    fn slot(&self, signature: &OpSignature) -> usize {
        signature.hash() & self.slots.len().wrapping_sub(1)
    }

    #[inline]
    pub(crate) fn get(&self, signature: &OpSignature) -> Option<&T> {
        let (known, fact) = self.slots.get(self.slot(signature))?.as_ref()?;
        (known == signature).then_some(fact)
    }

    pub(crate) fn allocated_bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// Remembers `fact` after a miss.
    pub(crate) fn insert(&mut self, signature: OpSignature, fact: T) {
        self.misses += 1;
        let grown_len = (GROWTH * self.slots.len()).max(MIN_SLOTS);
        if grown_len <= MAX_SLOTS && self.misses > grown_len / SLOTS_PER_MISS {
            let slots = std::iter::repeat_with(|| None).take(grown_len).collect();
            let old = std::mem::replace(&mut self.slots, slots);
            for (signature, fact) in old.into_iter().flatten() {
                self.store(signature, fact);
            }
        }
        self.store(signature, fact);
    }

    fn store(&mut self, signature: OpSignature, fact: T) {
        let index = self.slot(&signature);
        if let Some(slot) = self.slots.get_mut(index) {
            *slot = Some((signature, fact));
        }
    }
}
