//! The iterators over linked lists.
//!
//! They are named types, not `impl Iterator`, so that the compiler knows that they need no drop and
//! accepts `ir.erase_op(block.ops(&ir).next().unwrap())`.

use super::uses::Link;
use crate::{Block, Ir, Op, Use};

macro_rules! linked_list {
    ($(#[$doc:meta])* $name:ident, $item:ident, $arena:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name<'a> {
            pub(crate) ir: &'a Ir,
            pub(crate) ends: Option<($item, $item)>,
        }

        impl Iterator for $name<'_> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                let (first, last) = self.ends?;
                let next = self.ir.$arena[first].next.filter(|_| first != last);
                self.ends = next.map(|next| (next, last));
                Some(first)
            }
        }

        impl DoubleEndedIterator for $name<'_> {
            #[inline]
            fn next_back(&mut self) -> Option<$item> {
                let (first, last) = self.ends?;
                let prev = self.ir.$arena[last].prev.filter(|_| first != last);
                self.ends = prev.map(|prev| (first, prev));
                Some(last)
            }
        }
    };
}

linked_list! {
    /// The ops of a block.
    Ops, Op, ops
}
linked_list! {
    /// The blocks of a region.
    Blocks, Block, blocks
}

/// The uses of a value, newest first.
#[derive(Clone, Debug)]
pub struct Uses<'a>(pub(crate) Users<'a>);

/// The op of each use of a value, newest first.
#[derive(Clone, Debug)]
pub struct Users<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) position: u32,
}

impl Iterator for Users<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        let link = self.ir.operands.links.items.get(self.position as usize)?;
        self.position = link.next;
        Some(link.owner)
    }
}

impl Iterator for Uses<'_> {
    type Item = Use;

    #[inline]
    fn next(&mut self) -> Option<Use> {
        let position = self.0.position;
        let op = self.0.next()?;
        Some(Use { op, index: (position - self.0.ir.ops[op].operands.start) as usize })
    }
}

/// Declares an iterator over the handles in a slice.
macro_rules! slice_iterator {
    ($(#[$doc:meta])* $name:ident: $stored:ty => $item:ty = $read:expr) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name<'a>(pub(crate) std::slice::Iter<'a, $stored>);

        impl Iterator for $name<'_> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.nth(0)
            }

            #[inline]
            fn nth(&mut self, n: usize) -> Option<$item> {
                self.0.nth(n).map($read)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        impl DoubleEndedIterator for $name<'_> {
            #[inline]
            fn next_back(&mut self) -> Option<$item> {
                self.0.next_back().map($read)
            }
        }

        impl ExactSizeIterator for $name<'_> {}

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_list().entries(self.clone()).finish()
            }
        }
    };
}

slice_iterator! {
    /// The blocks that an op may branch to.
    Successors: Link<Block> => Block = |link| link.target
}
slice_iterator! {
    /// The regions of an op.
    Regions: crate::Region => crate::Region = |region| *region
}
