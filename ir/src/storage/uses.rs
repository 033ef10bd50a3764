//! Use lists, for the operands that use a value and the successors that name a block.
//!
//! The *owner* of a use is the op that has it, and its *target* is the value or block. A *list* is
//! the uses of one owner, side by side in a pool. A *chain* is the uses of one target, doubly
//! linked. The arena of the targets, called `heads` here, holds the start of each chain.

use super::arena::Arena;
use super::handles::ArenaHandle;
use crate::Op;
use crate::collections::pool::{List, Pool, same_class};

/// The end of a chain.
pub(crate) const NO_USE: u32 = u32::MAX;

/// One use: an item of its owner's list, and a link in its target's chain.
#[derive(Clone, Copy)]
pub(crate) struct Link<H> {
    pub(crate) target: H,
    pub(crate) owner: Op,
    pub(crate) prev: u32,
    pub(crate) next: u32,
}

/// The data of a value or block, which holds the start of its chain.
pub(crate) trait Used: Copy {
    fn first_use(&mut self) -> &mut u32;
}

/// A pool of lists whose items are also chained by target, newest first.
///
/// A link is named by its position in the pool, so moving one updates its neighbours. Every step
/// on a single link is O(1).
#[derive(Clone)]
pub(crate) struct UsePool<H> {
    pub(crate) links: Pool<Link<H>>,
}

impl<H> Default for UsePool<H> {
    fn default() -> Self {
        Self { links: Pool::default() }
    }
}

impl<H: ArenaHandle> UsePool<H> {
    #[inline]
    pub(crate) fn at(&self, position: u32) -> &Link<H> {
        &self.links.items()[position as usize]
    }

    /// The chain that starts at `first`, with the position of each link.
    #[inline]
    pub(crate) fn chain(&self, first: u32) -> impl Iterator<Item = (u32, &Link<H>)> + Clone {
        let mut position = first;
        std::iter::from_fn(move || {
            let link = self.links.items().get(position as usize)?;
            let current = position;
            position = link.next;
            Some((current, link))
        })
    }

    /// Allocates a list of `len` uses. The caller must [`link`](Self::link) each use.
    #[inline]
    pub(crate) fn allocate(&mut self, owner: Op, len: usize) -> List {
        // Any handle will do until the link is written.
        let target = H::from_raw(owner.raw());
        self.links.allocate(len, Link { target, owner, prev: NO_USE, next: NO_USE })
    }

    /// A new list of uses of `targets`, each linked.
    #[inline]
    pub(crate) fn store<T: Used>(
        &mut self,
        owner: Op,
        targets: &[H],
        heads: &mut Arena<H, T>,
    ) -> List {
        let list = self.allocate(owner, targets.len());
        for (position, &target) in (list.start..).zip(targets) {
            self.link(position, owner, target, heads);
        }
        list
    }

    /// Writes the link at `position`, and puts it at the start of the chain of `target`.
    #[inline(always)]
    pub(crate) fn link<T: Used>(
        &mut self,
        position: u32,
        owner: Op,
        target: H,
        heads: &mut Arena<H, T>,
    ) {
        let next = std::mem::replace(heads[target].first_use(), position);
        *self.links.at_mut(position) = Link { target, owner, prev: NO_USE, next };
        if let Some(next) = self.links.write::<true>(next) {
            next.prev = position;
        }
    }

    /// Points the link before `link` at `forward`, and the link after `link` at `back`.
    #[inline(always)]
    fn redirect<const CHECKED: bool, T: Used>(
        &mut self,
        link: Link<H>,
        forward: u32,
        back: u32,
        heads: &mut Arena<H, T>,
    ) {
        match self.links.write::<CHECKED>(link.prev) {
            Some(prev) => prev.next = forward,
            None => *heads.write::<CHECKED>(link.target).first_use() = forward,
        }
        if let Some(next) = self.links.write::<CHECKED>(link.next) {
            next.prev = back;
        }
    }

    /// Takes a link out of its chain, and returns it.
    #[inline(always)]
    pub(crate) fn unlink<const CHECKED: bool, T: Used>(
        &mut self,
        position: u32,
        heads: &mut Arena<H, T>,
    ) -> Link<H> {
        let link = *self.at(position);
        self.redirect::<CHECKED, T>(link, link.next, link.prev, heads);
        link
    }

    /// Points a link at another target, and returns it as it was.
    #[inline]
    pub(crate) fn retarget<T: Used>(
        &mut self,
        position: u32,
        target: H,
        heads: &mut Arena<H, T>,
    ) -> Link<H> {
        let old = self.unlink::<true, T>(position, heads);
        self.link(position, old.owner, target, heads);
        old
    }

    /// Points each link of `old` at `new`, as [`retarget`](Self::retarget) would one by one, and
    /// calls `visit` with its owner. `old` has a use, and is not `new`.
    #[inline(always)]
    pub(crate) fn retarget_chain<const CHECKED: bool, T: Used>(
        &mut self,
        old: H,
        new: H,
        heads: &mut Arena<H, T>,
        mut visit: impl FnMut(Op),
    ) {
        let mut position = std::mem::replace(heads.write::<CHECKED>(old).first_use(), NO_USE);
        let first = heads.write::<CHECKED>(new).first_use();
        if let Some(newest) = self.links.write::<CHECKED>(*first) {
            newest.prev = position;
        }
        // Each link goes to the start of the new chain, so the link after it comes to precede it.
        while let Some(link) = self.links.write::<CHECKED>(position) {
            let following = link.next;
            *link = Link { target: new, owner: link.owner, prev: following, next: *first };
            visit(link.owner);
            *first = position;
            position = following;
        }
    }

    /// Moves a link within the pool. It keeps its place in its chain.
    fn relocate<T: Used>(&mut self, from: u32, to: u32, heads: &mut Arena<H, T>) {
        let link = *self.at(from);
        *self.links.at_mut(to) = link;
        self.redirect::<true, T>(link, to, to, heads);
    }

    /// Changes the length of `list`, keeping its first links.
    fn resize<T: Used>(
        &mut self,
        owner: Op,
        list: List,
        len: u32,
        heads: &mut Arena<H, T>,
    ) -> List {
        if same_class(list.len as usize, len as usize) {
            return List { len, ..list };
        }
        let resized = self.allocate(owner, len as usize);
        for index in 0..list.len.min(len) {
            self.relocate(list.start + index, resized.start + index, heads);
        }
        self.links.release(list);
        resized
    }

    /// Inserts uses of `targets` at `index`, and returns the list, which may have moved.
    pub(crate) fn insert<T: Used>(
        &mut self,
        owner: Op,
        list: List,
        index: u32,
        targets: &[H],
        heads: &mut Arena<H, T>,
    ) -> List {
        let added = targets.len() as u32;
        let grown = self.resize(owner, list, list.len + added, heads);
        for position in (grown.start + index..grown.start + list.len).rev() {
            self.relocate(position, position + added, heads);
        }
        for (position, &target) in (grown.start + index..).zip(targets) {
            self.link(position, owner, target, heads);
        }
        grown
    }

    /// Drops the links whose flag is set. The other links keep their places in their chains.
    pub(crate) fn remove<T: Used>(
        &mut self,
        owner: Op,
        list: List,
        is_removed: &[bool],
        heads: &mut Arena<H, T>,
    ) -> List {
        let mut len = 0;
        for (position, &is_removed) in (list.start..).zip(is_removed) {
            if is_removed {
                self.unlink::<true, T>(position, heads);
            } else {
                self.relocate(position, list.start + len, heads);
                len += 1;
            }
        }
        self.resize(owner, list, len, heads)
    }
}
