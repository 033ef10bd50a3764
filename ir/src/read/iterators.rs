//! The iterators over ops, blocks, regions and successors.
//!
//! They are named types, not `impl Iterator`, so that the compiler knows that they need no drop and
//! accepts `ir.erase_op(block.ops(&ir).next().unwrap())`.

use crate::storage::uses::Link;
use crate::{Block, Ir, Op, Region};

/// Declares an iterator over a doubly linked list.
macro_rules! linked_list {
    ($(#[$doc:meta])* $name:ident, $item:ident, $arena:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name<'a> {
            pub(crate) ir: &'a Ir,
            /// The first and last of the items that are left.
            pub(crate) ends: Option<($item, $item)>,
        }

        impl Iterator for $name<'_> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                let (first, last) = self.ends?;
                let next = if first == last { None } else { self.ir.$arena[first].next };
                self.ends = next.map(|next| (next, last));
                Some(first)
            }
        }

        impl DoubleEndedIterator for $name<'_> {
            #[inline]
            fn next_back(&mut self) -> Option<$item> {
                let (first, last) = self.ends?;
                let prev = if first == last { None } else { self.ir.$arena[last].prev };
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
    Regions: Region => Region = |region| *region
}
