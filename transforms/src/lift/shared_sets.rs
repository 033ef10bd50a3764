//! Immutable ordered sets that share their storage.
//!
//! The dominance frontiers of a graph can have quadratic size in total, but each differs little
//! from those of its children. The sets are persistent treaps: search trees that are also heaps on
//! a hash of the key. Their depth, and so the recursion here, is logarithmic.

use std::cmp::Ordering;

/// A set in a [`SharedSets`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Set(usize);

impl Set {
    pub(super) const EMPTY: Self = Self(usize::MAX);
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Tree {
    key: u64,
    less: Set,
    greater: Set,
}

/// The storage of sets of `u64`.
#[derive(Default)]
pub(super) struct SharedSets {
    trees: Vec<Tree>,
}

impl SharedSets {
    pub(super) fn single(&mut self, key: u64) -> Set {
        self.add(Tree { key, less: Set::EMPTY, greater: Set::EMPTY })
    }

    pub(super) fn union(&mut self, first: Set, second: Set) -> Set {
        let Some(first_tree) = self.tree(first) else { return second };
        let Some(second_tree) = self.tree(second) else { return first };
        let (top, tree, other) = if priority(first_tree.key) >= priority(second_tree.key) {
            (first, first_tree, second)
        } else {
            (second, second_tree, first)
        };
        let other_less = self.below(other, tree.key);
        let other_greater = self.above(other, tree.key);
        let less = self.union(tree.less, other_less);
        let greater = self.union(tree.greater, other_greater);
        self.update(top, Tree { less, greater, ..tree })
    }

    /// The keys of `set` that are less than `bound`.
    pub(super) fn below(&mut self, set: Set, bound: u64) -> Set {
        let Some(tree) = self.tree(set) else { return set };
        match tree.key.cmp(&bound) {
            Ordering::Equal => tree.less,
            Ordering::Greater => self.below(tree.less, bound),
            Ordering::Less => {
                let greater = self.below(tree.greater, bound);
                self.update(set, Tree { greater, ..tree })
            }
        }
    }

    /// The keys of `set` that are greater than `bound`.
    fn above(&mut self, set: Set, bound: u64) -> Set {
        let Some(tree) = self.tree(set) else { return set };
        match tree.key.cmp(&bound) {
            Ordering::Equal => tree.greater,
            Ordering::Less => self.above(tree.greater, bound),
            Ordering::Greater => {
                let less = self.above(tree.less, bound);
                self.update(set, Tree { less, ..tree })
            }
        }
    }

    /// The greatest key of `set` that is less than `bound`.
    pub(super) fn last_below(&self, mut set: Set, bound: u64) -> Option<u64> {
        let mut last = None;
        while let Some(tree) = self.tree(set) {
            if tree.key < bound {
                last = Some(tree.key);
                set = tree.greater;
            } else {
                set = tree.less;
            }
        }
        last
    }

    fn tree(&self, set: Set) -> Option<Tree> {
        self.trees.get(set.0).copied()
    }

    /// A set with the root `tree`: `old` if that has the same root, and otherwise a new one.
    fn update(&mut self, old: Set, tree: Tree) -> Set {
        if self.tree(old) == Some(tree) { old } else { self.add(tree) }
    }

    fn add(&mut self, tree: Tree) -> Set {
        self.trees.push(tree);
        Set(self.trees.len() - 1)
    }
}

/// A one-to-one hash, so that the shape of a tree does not depend on the pattern of its keys.
fn priority(key: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(ODD);
    mix(mix(mix(key)))
}
