//! Remembering facts about plain ops by their name, properties and types.
//!
//! That is all that decides whether such an op fits its declaration, or how it is written, and
//! programs repeat few combinations.

use crate::storage::{NO_EXTRAS, OpData, ValueData};
use crate::{Attr, Ir, OpName, Type};

/// Ops with more operands than this have no signature.
pub(crate) const MAX_OPERANDS: usize = 3;
const FIRST_SLOTS: usize = 64;
const MAX_SLOTS: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OpSignature {
    name: OpName,
    properties: Option<Attr>,
    operands: [Option<Type>; MAX_OPERANDS],
    result: Option<Type>,
    pub(crate) successors: u32,
}

impl OpSignature {
    /// That of an op with no regions or discardable attributes, and at most one result.
    /// `visit` sees each operand of any op, so that a caller need not look them up again.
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
            let is_branch = extras.results.len + extras.regions.len == 0 && extras.attrs.is_none();
            successors = is_branch.then_some(extras.successors.len)?;
        }
        let name = data.name;
        let properties = data.properties;
        let result = data.only_result.map(|result| result.ty(ir));
        let signature = Self { name, properties, operands, result, successors };
        (data.operands.len as usize <= MAX_OPERANDS).then_some(signature)
    }

    #[inline]
    fn hash(&self) -> usize {
        let number = |ty: Option<Type>| ty.map_or(0, Type::plain_bits);
        let [a, b, c] = self.operands.map(number);
        let types = a ^ b << 5 ^ c << 10 ^ number(self.result) << 15;
        let word = u64::from(self.name.plain_bits() << 20 ^ types) << 24
            ^ u64::from(self.properties.map_or(0, Attr::plain_bits));
        (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize
    }
}

/// A cache in which a signature has one slot, and displaces what is there.
pub(crate) struct SignatureCache<T> {
    /// There are none at first, and more as misses show that the job is large enough to gain.
    slots: Vec<Option<(OpSignature, T)>>,
    misses: usize,
}

impl<T> SignatureCache<T> {
    pub(crate) fn new() -> Self {
        Self { slots: Vec::new(), misses: 0 }
    }

    #[inline]
    fn slot(&self, signature: &OpSignature) -> usize {
        signature.hash() & self.slots.len().wrapping_sub(1)
    }

    #[inline]
    pub(crate) fn get(&self, signature: &OpSignature) -> Option<&T> {
        let (known, fact) = self.slots.get(self.slot(signature))?.as_ref()?;
        (known == signature).then_some(fact)
    }

    pub(crate) fn insert(&mut self, signature: OpSignature, fact: T) {
        self.misses += 1;
        let len = (4 * self.slots.len()).max(FIRST_SLOTS);
        if len <= MAX_SLOTS && self.misses > len / 16 {
            let slots = std::iter::repeat_with(|| None).take(len).collect();
            let old = std::mem::replace(&mut self.slots, slots);
            old.into_iter().flatten().for_each(|(signature, fact)| self.store(signature, fact));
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
