//! Remembering which plain ops fit their declaration.
//!
//! Whether an op without regions or successors does depends only on its name, its properties and
//! its types. Programs repeat few of those combinations.

use crate::{Attr, OpName, Type};

/// Ops with more operands than this are not remembered.
pub(super) const MAX_OPERANDS: usize = 3;
const SLOTS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Signature {
    pub(super) name: OpName,
    pub(super) properties: Option<Attr>,
    pub(super) operands: [Option<Type>; MAX_OPERANDS],
    pub(super) result: Option<Type>,
}

/// What is left to check of an op whose signature fits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Left {
    Nothing,
    Hooks,
}

/// A cache in which a signature has one slot, and displaces what is there.
pub(super) struct Signatures([Option<(Signature, Left)>; SLOTS]);

impl Signature {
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

impl Signatures {
    pub(super) fn new() -> Self {
        Self([None; SLOTS])
    }

    #[inline]
    pub(super) fn get(&self, signature: &Signature) -> Option<Left> {
        self.0[signature.slot()].as_ref().filter(|entry| entry.0 == *signature).map(|entry| entry.1)
    }

    pub(super) fn insert(&mut self, signature: Signature, left: Left) {
        self.0[signature.slot()] = Some((signature, left));
    }
}
