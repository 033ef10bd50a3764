//! Checking the storage itself.

use crate::collections::pool::List;
use crate::storage::NO_EXTRAS;
use crate::storage::arena::Arena;
use crate::storage::handles::ArenaHandle;
use crate::storage::uses::{NO_USE, UsePool};
use crate::{Definition, Diagnostic, Ir, Op, Result, Value};

macro_rules! require {
    ($holds:expr, $($problem:tt)*) => {
        if !$holds {
            return Err(Diagnostic::new(format_args!($($problem)*)));
        }
    };
}

impl Ir {
    /// Checks the storage, for tests of regionir itself. No edit can make it fail, even one that
    /// leaves the IR invalid.
    ///
    /// - The ops of each block, and the blocks of each region, are linked both ways and name their
    ///   parent. Each op or block that has a parent is in that parent's list. Labels increase along
    ///   each block.
    /// - Each value and each attached region is listed once, by its owner, at the position it
    ///   names.
    /// - The chain of each value and block holds exactly the operands and successors that name it.
    /// - The lists in use and the free ones tile each pool.
    /// - No op is nested in itself.
    pub fn check_integrity(&self) -> Result<()> {
        self.check_op_lists()?;
        self.check_block_lists()?;
        self.check_owners()?;
        self.check_use_chains()?;
        self.check_pools()?;

        // An op that holds itself is reached from no root.
        let roots = self.ops.iter().map(|(op, _)| op).filter(|op| op.parent_op(self).is_none());
        require!(
            roots.flat_map(|op| op.walk(self)).count() == self.ops.len(),
            "an op holds itself"
        );
        Ok(())
    }

    fn check_use_chains(&self) -> Result<()> {
        let mut operands = Vec::new();
        let mut successors = Vec::new();
        for (op, data) in self.ops.iter() {
            operands.push((op, data.operands));
            successors.push((op, self.extras_of(data).successors));
        }
        check_uses(&self.operands, &operands, &self.values, |data| data.first_use)?;
        check_uses(&self.successors, &successors, &self.blocks, |data| data.first_use)
    }

    fn check_pools(&self) -> Result<()> {
        let mut values = Vec::new();
        let mut regions = Vec::new();
        let mut locs = Vec::new();
        let mut extras = vec![List { start: NO_EXTRAS, len: 1 }];
        for (_, data) in self.ops.iter() {
            values.push(self.extras_of(data).results);
            regions.push(self.extras_of(data).regions);
            if data.extras != NO_EXTRAS {
                extras.push(List { start: data.extras, len: 1 });
            }
        }
        for (_, data) in self.blocks.iter() {
            values.push(data.arguments);
            locs.push(data.argument_locs);
        }

        let are_tiled = self.value_lists.is_tiled_by(&values)
            && self.loc_lists.is_tiled_by(&locs)
            && self.region_lists.is_tiled_by(&regions)
            && self.extras.is_tiled_by(&extras);
        require!(are_tiled, "a pool leaks or shares space");
        Ok(())
    }

    fn check_op_lists(&self) -> Result<()> {
        let mut listed = 0;
        for (block, data) in self.blocks.iter() {
            let mut prev: Option<Op> = None;
            let mut next = data.first;
            while let Some(op) = next {
                let found =
                    self.ops.get(op).filter(|data| data.parent == Some(block) && data.prev == prev);
                require!(found.is_some(), "{op:?} is badly linked in {block:?}");
                require!(
                    prev.is_none_or(|prev| prev.is_before(self, op)),
                    "{op:?} has a label out of order"
                );
                listed += 1;
                prev = next;
                next = op.next_op(self);
            }
            require!(data.last == prev, "{block:?} has the wrong last op");
        }
        let linked = self
            .ops
            .iter()
            .filter(|(_, data)| data.parent.is_some() || data.prev.or(data.next).is_some());
        require!(linked.count() == listed, "an op has links, but is in no block's list");
        Ok(())
    }

    fn check_block_lists(&self) -> Result<()> {
        let mut listed = 0;
        for (region, data) in self.regions.iter() {
            let mut prev = None;
            let mut next = data.first;
            while let Some(block) = next {
                let found = self
                    .blocks
                    .get(block)
                    .filter(|data| data.parent == Some(region) && data.prev == prev);
                require!(found.is_some(), "{block:?} is badly linked in {region:?}");
                listed += 1;
                prev = next;
                next = block.next_block(self);
            }
            require!(data.last == prev, "{region:?} has the wrong last block");
        }
        let linked = self
            .blocks
            .iter()
            .filter(|(_, data)| data.parent.is_some() || data.prev.or(data.next).is_some());
        require!(linked.count() == listed, "a block has links, but is in no region's list");
        Ok(())
    }

    fn check_owners(&self) -> Result<()> {
        let mut values = 0;
        let mut regions = 0;
        let mut check_values = |list: &[Value], owner: Definition| {
            values += list.len();
            let is_right = |(index, &value): (usize, &Value)| {
                self.contains(value)
                    && value.definition(self) == owner
                    && value.index(self) == index
            };
            require!(
                list.iter().enumerate().all(is_right),
                "a value of {owner:?} names another place"
            );
            Ok(())
        };
        for (op, data) in self.ops.iter() {
            check_values(self.results_of(data), Definition::Result(op))?;
            for (index, region) in op.regions(self).enumerate() {
                let found = self
                    .regions
                    .get(region)
                    .filter(|data| data.parent == Some(op) && data.index as usize == index);
                require!(found.is_some(), "a region of {op:?} names another place");
                regions += 1;
            }
        }
        for (block, data) in self.blocks.iter() {
            check_values(&self.value_lists[data.arguments], Definition::Argument(block))?;
            require!(data.arguments.len == data.argument_locs.len, "{block:?} lacks a location");
        }
        require!(values == self.values.len(), "a value has no owner");
        let attached = self.regions.iter().filter(|(_, data)| data.parent.is_some());
        require!(attached.count() == regions, "a region is not listed by its op");
        Ok(())
    }
}

/// Checks that the chains of `targets` hold exactly the uses in `lists`.
fn check_uses<H: ArenaHandle + std::fmt::Debug, T: Copy>(
    pool: &UsePool<H>,
    lists: &[(Op, List)],
    targets: &Arena<H, T>,
    first_use: impl Fn(&T) -> u32,
) -> Result<()> {
    require!(
        pool.links.is_tiled_by(&Vec::from_iter(lists.iter().map(|&(_, list)| list))),
        "a pool of uses leaks or shares space"
    );
    let mut unchained = vec![false; pool.links.items().len()];
    for &(op, list) in lists {
        require!(
            pool.links[list].iter().all(|link| link.owner == op),
            "a use by {op:?} names another op"
        );
        unchained[list.range()].fill(true);
    }
    for (target, data) in targets.iter() {
        let mut prev = NO_USE;
        for (position, link) in pool.chain(first_use(data)) {
            let is_live = std::mem::take(&mut unchained[position as usize]);
            require!(
                is_live && link.target == target && link.prev == prev,
                "the uses of {target:?} are badly linked"
            );
            prev = position;
        }
    }
    require!(!unchained.contains(&true), "a use is in no chain");
    Ok(())
}
