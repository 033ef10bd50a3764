//! Remembering facts about plain ops by their name, properties and types.
//!
//! That is all that decides whether such an op fits its declaration, or how it is written, and
//! programs repeat few combinations.

use crate::storage::{NO_EXTRAS, OpData, ValueData};
use crate::{Attr, Ir, OpName, Type};

/// Ops with more operands than this have no signature.
pub(crate) const MAX_OPERANDS: usize = 3;
const SLOTS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OpSignature {
    name: OpName,
    properties: Option<Attr>,
    operands: [Option<Type>; MAX_OPERANDS],
    result: Option<Type>,
}

impl OpSignature {
    /// That of an op with no regions, successors or discardable attributes, and at most one
    /// result. `visit` sees each operand of any op, so that a caller need not look them up again.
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
        let is_plain = data.extras == NO_EXTRAS && data.operands.len as usize <= MAX_OPERANDS;
        let result = data.only_result.map(|result| result.ty(ir));
        is_plain.then_some(Self { name: data.name, properties: data.properties, operands, result })
    }

    #[inline]
    fn slot(&self) -> usize {
        let number = |ty: Option<Type>| ty.map_or(0, Type::position);
        let mixed = self.name.position().wrapping_mul(37)
            ^ self.properties.map_or(0, Attr::position)
            ^ number(self.operands[0]).wrapping_mul(11)
            ^ number(self.result).wrapping_mul(101);
        mixed as usize % SLOTS
    }
}

/// A cache in which a signature has one slot, and displaces what is there.
pub(crate) struct SignatureCache<T> {
    slots: Vec<Option<(OpSignature, T)>>,
    /// The slots are only made for a job that is large enough to gain from them.
    ignored: usize,
}

impl<T> SignatureCache<T> {
    pub(crate) fn new() -> Self {
        Self { slots: Vec::new(), ignored: 0 }
    }

    #[inline]
    pub(crate) fn get(&self, signature: &OpSignature) -> Option<&T> {
        let (known, fact) = self.slots.get(signature.slot())?.as_ref()?;
        (known == signature).then_some(fact)
    }

    pub(crate) fn insert(&mut self, signature: OpSignature, fact: T) {
        if self.ignored < 4 {
            self.ignored += 1;
            return;
        }
        self.slots.resize_with(SLOTS, || None);
        self.slots[signature.slot()] = Some((signature, fact));
    }
}
