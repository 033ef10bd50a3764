//! Every edit, made on the real IR and mirrored on its model.

use std::panic::{AssertUnwindSafe, catch_unwind};

use regionir_ir::*;

use super::naive::{Naive, NaiveBlock, NaiveOp};
use super::pair::Pair;
use crate::support::state;

/// Cloning stops at this many ops, so that the IR stays small.
const MAX_OPS_TO_CLONE: usize = 60;

/// An edit gives `None` if there is nothing to apply it to, and else whether it was allowed.
type Step = fn(&mut Pair) -> Option<bool>;

pub(super) const STEPS: &[(&str, Step)] = &[
    ("create_op", Pair::create_op),
    ("create_op", Pair::create_op),
    ("create_op", Pair::create_op),
    ("create_block", Pair::create_block),
    ("create_block", Pair::create_block),
    ("move_op", Pair::move_op),
    ("move_op", Pair::move_op),
    ("move_op", Pair::move_op),
    ("move_block", Pair::move_block),
    ("move_block", Pair::move_block),
    ("detach", Pair::detach),
    ("erase_ops", Pair::erase_ops),
    ("erase_blocks", Pair::erase_blocks),
    ("replace_op", Pair::replace_op),
    ("split_block", Pair::split_block),
    ("inline_block", Pair::inline_block),
    ("take_body", Pair::take_body),
    ("inline_region", Pair::inline_region),
    ("clone_op", Pair::clone_op),
    ("clone_region", Pair::clone_region),
    ("replace_uses", Pair::replace_uses),
    ("change_operands", Pair::change_operands),
    ("insert_values", Pair::insert_values),
    ("remove_values", Pair::remove_values),
    ("expand_operands", Pair::expand_operands),
    ("expand_values", Pair::expand_values),
    ("change_arguments", Pair::change_arguments),
    ("change_successors", Pair::change_successors),
    ("change_notes", Pair::change_notes),
];

impl Pair {
    /// Runs `edit`, and then `mirror` if it is allowed.
    fn attempt(
        &mut self,
        is_allowed: bool,
        edit: impl FnOnce(&mut Ir),
        mirror: impl FnOnce(&mut Naive),
    ) -> Option<bool> {
        let revision = self.ir.revision();
        assert_eq!(catch_unwind(AssertUnwindSafe(|| edit(&mut self.ir))).is_ok(), is_allowed);
        if is_allowed {
            mirror(&mut self.naive);
        } else {
            assert_eq!(self.ir.revision(), revision);
        }
        Some(is_allowed)
    }

    fn create_op(&mut self) -> Option<bool> {
        let operands = self.several(6, Self::value);
        let types = self.several(3, Self::ty);
        let successors = if self.below(4) == 0 { self.several(2, Self::block) } else { Vec::new() };
        let mut state = state(&self.ir, "t.op");
        state
            .add_operands(operands.clone())
            .add_results(types.clone())
            .add_successors(successors.clone());
        let region_count = self.below(3);
        let op = self.ir.create_op(state.add_empty_regions(region_count));
        let results = op.results(&self.ir).to_vec();
        let regions: Vec<_> = op.regions(&self.ir).collect();
        assert_eq!((results.len(), regions.len()), (types.len(), region_count));
        self.naive.types.extend(results.iter().copied().zip(types));
        self.naive.regions.extend(regions.iter().map(|&region| (region, Vec::new())));
        let loc = self.ir.unknown_loc();
        self.naive.ops.insert(
            op,
            NaiveOp { operands, results, regions, successors, note: None, properties: None, loc },
        );
        Some(true)
    }

    fn create_block(&mut self) -> Option<bool> {
        let types = self.several(2, Self::ty);
        let block = self.ir.create_block(self.ir.unknown_loc(), &types);
        let arguments: Vec<_> =
            (0..types.len()).map(|index| block.argument_at(&self.ir, index)).collect();
        self.naive.types.extend(arguments.iter().copied().zip(types));
        self.naive.blocks.insert(block, NaiveBlock { arguments, ops: Vec::new() });
        Some(true)
    }

    fn move_op(&mut self) -> Option<bool> {
        let op = self.op()?;
        let (point, block, index) = self.point()?;
        let is_allowed = !self.naive.subtree(&[op], &[]).blocks.contains(&block);
        self.attempt(
            is_allowed,
            |ir| ir.move_op(op, point),
            |naive| {
                let index = index - usize::from(naive.blocks[block].ops[..index].contains(&op));
                naive.detach_op(op);
                naive.blocks[block].ops.insert(index, op);
            },
        )
    }

    fn move_block(&mut self) -> Option<bool> {
        let block = self.block()?;
        let (position, region, index) = self.position()?;
        let is_allowed = !self.naive.subtree(&[], &[block]).regions.contains(&region);
        self.attempt(
            is_allowed,
            |ir| ir.move_block(block, position),
            |naive| {
                let index = index - usize::from(naive.regions[region][..index].contains(&block));
                naive.detach_block(block);
                naive.regions[region].insert(index, block);
            },
        )
    }

    fn detach(&mut self) -> Option<bool> {
        let op = self.op()?;
        let block = self.block()?;
        match self.below(2) {
            0 => self.attempt(true, |ir| ir.detach_op(op), |naive| naive.detach_op(op)),
            _ => self.attempt(true, |ir| ir.detach_block(block), |naive| naive.detach_block(block)),
        }
    }

    fn erase(&mut self, ops: &[Op], blocks: &[Block], edit: impl FnOnce(&mut Ir)) -> Option<bool> {
        let erased = self.naive.subtree(ops, blocks);
        let is_allowed =
            self.attempt(self.naive.can_erase(&erased), edit, |naive| naive.erase(&erased))?;
        let ir = &self.ir;
        assert!(erased.ops.iter().all(|&op| ir.contains(op) != is_allowed));
        assert!(erased.values.iter().all(|&value| ir.contains(value) != is_allowed));
        assert!(erased.blocks.iter().all(|&block| ir.contains(block) != is_allowed));
        assert!(erased.regions.iter().all(|&region| ir.contains(region) != is_allowed));
        Some(is_allowed)
    }

    fn erase_ops(&mut self) -> Option<bool> {
        let ops = self.several(3, Self::op);
        self.erase(&ops, &[], |ir| {
            if let [op] = ops[..] { ir.erase_op(op) } else { ir.erase_ops(ops.clone()) }
        })
    }

    fn erase_blocks(&mut self) -> Option<bool> {
        if self.below(2) == 0 {
            let region = self.region()?;
            return self
                .erase(&[], &self.naive.regions[region].clone(), |ir| ir.clear_region(region));
        }
        let blocks = self.several(2, Self::block);
        self.erase(&[], &blocks, |ir| ir.erase_blocks(blocks.clone()))
    }

    fn replace_op(&mut self) -> Option<bool> {
        let op = self.op()?;
        let values: Vec<_> =
            (0..self.naive.ops[op].results.len()).map(|_| self.value()).collect::<Option<_>>()?;
        let erased = self.naive.subtree(&[op], &[]);
        let mut after = self.naive.clone();
        for (&old, &new) in self.naive.ops[op].results.iter().zip(&values) {
            after.replace_uses(old, new, |_| true);
        }
        let is_allowed =
            after.can_erase(&erased) && !values.iter().any(|value| erased.values.contains(value));
        after.erase(&erased);
        self.attempt(is_allowed, |ir| ir.replace_op(op, &values), |naive| *naive = after)
    }

    fn split_block(&mut self) -> Option<bool> {
        let (point, block, index) = self.point()?;
        let tail = self.ir.split_block(point);
        let naive = &mut self.naive;
        let ops = naive.blocks[block].ops.split_off(index);
        naive.blocks.insert(tail, NaiveBlock { arguments: Vec::new(), ops });
        if let Some(region) = naive.region_of(block) {
            let index = naive.regions[region].iter().position(|&other| other == block)?;
            naive.regions[region].insert(index + 1, tail);
        }
        Some(true)
    }

    fn inline_block(&mut self) -> Option<bool> {
        let source = self.block()?;
        let (point, block, index) = self.point()?;
        let arguments = self.naive.blocks[source].arguments.clone();
        let values: Vec<_> = arguments.iter().map(|_| self.value()).collect::<Option<_>>()?;
        let is_allowed = !self.naive.subtree(&[], &[source]).blocks.contains(&block)
            && !self.naive.ops.values().any(|op| op.successors.contains(&source))
            && !values.iter().any(|value| arguments.contains(value));
        self.attempt(
            is_allowed,
            |ir| ir.inline_block(source, point, &values),
            |naive| {
                for (&old, &new) in arguments.iter().zip(&values) {
                    naive.replace_uses(old, new, |_| true);
                }
                let ops = std::mem::take(&mut naive.blocks[source].ops);
                naive.blocks[block].ops.splice(index..index, ops);
                naive.erase(&naive.subtree(&[], &[source]));
            },
        )
    }

    fn is_within(&self, inner: Region, outer: Region) -> bool {
        inner == outer
            || self.naive.subtree(&[], &self.naive.regions[outer]).regions.contains(&inner)
    }

    fn take_body(&mut self) -> Option<bool> {
        let to = self.region()?;
        let from = self.region()?;
        let erased = self.naive.subtree(&[], &self.naive.regions[to]);
        let is_allowed =
            !self.is_within(to, from) && !self.is_within(from, to) && self.naive.can_erase(&erased);
        self.attempt(
            is_allowed,
            |ir| ir.take_body(to, from),
            |naive| {
                naive.erase(&erased);
                naive.regions[to] = std::mem::take(&mut naive.regions[from]);
            },
        )
    }

    fn inline_region(&mut self) -> Option<bool> {
        let from = self.region()?;
        let (position, to, index) = self.position()?;
        self.attempt(
            !self.is_within(to, from),
            |ir| ir.inline_region(from, position),
            |naive| {
                let blocks = std::mem::take(&mut naive.regions[from]);
                naive.regions[to].splice(index..index, blocks);
            },
        )
    }

    fn clone_op(&mut self) -> Option<bool> {
        let op = self.op()?;
        if self.naive.ops.len() >= MAX_OPS_TO_CLONE {
            return None;
        }
        let mut mapping = Mapping::new();
        let source = self.naive.clone();
        let original = self.naive.subtree(&[op], &[]);
        let remapped = self.value().zip(self.value()).filter(|_| self.below(2) == 0);
        if let Some((from, to)) = remapped {
            mapping.map_value(from, to);
        }
        let copy = match self.below(2) {
            0 => self.ir.clone_op_with(op, &mut mapping),
            _ => self.ir.import(&self.ir.clone(), op, &mut mapping),
        };
        assert!(remapped.is_some() || op.is_equivalent(&self.ir, &self.ir, copy));
        self.naive.add_copy(&self.ir, &source, &original, &mapping);
        Some(true)
    }

    fn clone_region(&mut self) -> Option<bool> {
        let from = self.region()?;
        if self.naive.ops.len() >= MAX_OPS_TO_CLONE {
            return None;
        }
        let (position, to, index) = self.position()?;
        let source = self.naive.clone();
        let mut mapping = Mapping::new();
        self.ir.clone_region(from, position, &mut mapping);
        self.naive.add_copy(
            &self.ir,
            &source,
            &source.subtree(&[], &source.regions[from]),
            &mapping,
        );
        self.naive.regions[to].splice(
            index..index,
            source.regions[from].iter().map(|&block| mapping.block(block).unwrap()),
        );
        Some(true)
    }

    fn replace_uses(&mut self) -> Option<bool> {
        let old = self.value()?;
        let new = self.value()?;
        match self.below(2) {
            0 => self.attempt(
                true,
                |ir| ir.replace_all_uses(old, new),
                |naive| naive.replace_uses(old, new, |_| true),
            ),
            _ => self.attempt(
                true,
                |ir| ir.replace_uses_if(old, new, |_, site| site.index % 2 == 0),
                |naive| naive.replace_uses(old, new, |index| index % 2 == 0),
            ),
        }
    }

    fn change_operands(&mut self) -> Option<bool> {
        let op = self.op()?;
        let value = self.value()?;
        let values = self.several(5, Self::value);
        let len = self.naive.ops[op].operands.len();
        let index = self.below(len + 2);
        let mask = self.below(256);
        let is_removed = move |index: &usize| mask >> (index % 8) & 1 == 1;
        match self.below(4) {
            0 => self.attempt(
                index < len,
                |ir| ir.set_operand(op, index, value),
                |naive| naive.ops[op].operands[index] = value,
            ),
            1 => self.attempt(
                true,
                |ir| ir.set_operands(op, &values),
                |naive| naive.ops[op].operands = values.clone(),
            ),
            2 => self.attempt(
                index <= len,
                |ir| ir.insert_operands(op, index, &values),
                |naive| {
                    naive.ops[op].operands.splice(index..index, values.clone());
                },
            ),
            _ => self.attempt(
                true,
                |ir| ir.remove_operands(op, (0..len).filter(is_removed)),
                |naive| {
                    for index in (0..len).filter(is_removed).rev() {
                        naive.ops[op].operands.remove(index);
                    }
                },
            ),
        }
    }

    fn insert_values(&mut self) -> Option<bool> {
        let op = self.op()?;
        let block = self.block()?;
        let types = self.several(4, Self::ty);
        let seed = self.below(256);
        let is_result = self.below(2) == 0;
        let Self { ir, naive, .. } = self;
        let list =
            if is_result { &mut naive.ops[op].results } else { &mut naive.blocks[block].arguments };
        let index = seed % (list.len() + 1);
        if is_result {
            ir.insert_results(op, index, &types)
        } else {
            ir.insert_arguments(block, index, ir.unknown_loc(), &types)
        }
        let added = if is_result { op.results(ir) } else { block.arguments(ir) }
            .slice(index..index + types.len());
        list.splice(index..index, added.clone());
        for (value, ty) in added.zip(types) {
            assert!(naive.types.insert(value, ty).is_none());
        }
        Some(true)
    }

    fn remove_values(&mut self) -> Option<bool> {
        let op = self.op()?;
        let block = self.block()?;
        let mask = self.below(256);
        let is_result = self.below(2) == 0;
        let list = if is_result {
            &self.naive.ops[op].results
        } else {
            &self.naive.blocks[block].arguments
        };
        let indices: Vec<_> =
            (0..list.len()).filter(|index| mask >> (index % 8) & 1 == 1).collect();
        let erased: Vec<_> = indices.iter().map(|&index| list[index]).collect();
        self.attempt(
            !erased.iter().any(|&value| self.naive.is_used(value)),
            |ir| {
                if is_result {
                    ir.remove_results(op, indices)
                } else {
                    ir.remove_arguments(block, indices)
                }
            },
            |naive| {
                naive.ops[op].results.retain(|value| !erased.contains(value));
                naive.blocks[block].arguments.retain(|value| !erased.contains(value));
                naive.types.retain(|value, _| !erased.contains(&value));
            },
        )
    }

    fn expand_operands(&mut self) -> Option<bool> {
        let op = self.op()?;
        let mut replacements = Vec::new();
        let mut expanded = Vec::new();
        for (index, old) in self.naive.ops[op].operands.clone().into_iter().enumerate() {
            if self.below(2) == 0 {
                expanded.push(old);
            } else {
                let values = self.several(3, Self::value);
                expanded.extend(&values);
                replacements.insert(0, (index, values));
            }
        }
        self.attempt(
            true,
            |ir| ir.expand_operands(op, &replacements),
            |naive| naive.ops[op].operands = expanded,
        )
    }

    fn expand_values(&mut self) -> Option<bool> {
        let op = self.op()?;
        let block = self.block()?;
        let is_result = self.below(2) == 0;
        let current =
            |ir: &Ir| if is_result { op.results(ir) } else { block.arguments(ir) }.to_vec();
        let old = current(&self.ir);
        let mut replacements = Vec::new();
        for index in 0..old.len() {
            if self.below(2) == 0 {
                replacements.push((index, self.several(3, Self::ty)));
            }
        }
        let is_allowed = !replacements.iter().any(|&(index, _)| self.naive.is_used(old[index]));
        let edit = |ir: &mut Ir| {
            if is_result {
                ir.expand_results(op, &replacements)
            } else {
                ir.expand_arguments(block, &replacements)
            }
        };
        if !self.attempt(is_allowed, edit, |_| {})? {
            return Some(false);
        }

        let mut real = current(&self.ir).into_iter();
        let mut expanded = Vec::new();
        for (index, &value) in old.iter().enumerate() {
            let Some((_, types)) = replacements.iter().find(|(replaced, _)| *replaced == index)
            else {
                real.next();
                expanded.push(value);
                continue;
            };
            assert!(!self.ir.contains(value));
            self.naive.types.retain(|other, _| other != value);
            for (&ty, new) in types.iter().zip(&mut real) {
                assert!(self.naive.types.insert(new, ty).is_none());
                expanded.push(new);
            }
        }
        if is_result {
            self.naive.ops[op].results = expanded;
        } else {
            self.naive.blocks[block].arguments = expanded;
        }
        Some(true)
    }

    fn change_arguments(&mut self) -> Option<bool> {
        let block = self.block()?;
        let ty = self.ty()?;
        let line = self.below(9) as u32;
        let loc = self.ir.file_loc("f", line, 1);
        let argument = match self.pick(self.naive.blocks[block].arguments.clone()) {
            Some(argument) if self.below(2) == 0 => {
                self.ir.set_argument_loc(argument, loc);
                argument
            }
            _ => {
                let argument = self.ir.add_argument(block, loc, ty);
                self.naive.blocks[block].arguments.push(argument);
                self.naive.types.insert(argument, ty);
                argument
            }
        };
        assert_eq!(argument.loc(&self.ir), loc);
        Some(true)
    }

    fn change_successors(&mut self) -> Option<bool> {
        let op = self.op()?;
        let old = self.block()?;
        let new = self.block()?;
        if self.below(2) == 0 {
            let is_allowed = !self.naive.ops[op].successors.is_empty();
            return self.attempt(
                is_allowed,
                |ir| ir.set_successor(op, 0, new),
                |naive| naive.ops[op].successors[0] = new,
            );
        }
        self.attempt(
            true,
            |ir| ir.replace_block_uses(old, new),
            |naive| {
                for (_, op) in naive.ops.iter_mut() {
                    for successor in &mut op.successors {
                        if *successor == old {
                            *successor = new;
                        }
                    }
                }
            },
        )
    }

    fn change_notes(&mut self) -> Option<bool> {
        let op = self.op()?;
        let value = self.value()?;
        let ty = self.ty()?;
        let attr = self.ir.type_attr(ty);
        let loc = self.ir.file_loc("f", self.naive.ops.len() as u32, 1);
        match self.below(5) {
            0 => self.attempt(
                true,
                |ir| ir.set_attr(op, "note", attr),
                |naive| naive.ops[op].note = Some(attr),
            ),
            1 => self.attempt(
                true,
                |ir| _ = ir.remove_attr(op, "note"),
                |naive| naive.ops[op].note = None,
            ),
            2 => self.attempt(
                true,
                |ir| ir.set_properties(op, Some(attr)),
                |naive| naive.ops[op].properties = Some(attr),
            ),
            3 => self.attempt(true, |ir| ir.set_loc(op, loc), |naive| naive.ops[op].loc = loc),
            _ => self.attempt(true, |ir| ir.set_type(value, ty), |naive| naive.types[value] = ty),
        }
    }
}
