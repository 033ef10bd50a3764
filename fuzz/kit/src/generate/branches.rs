//! Regions of several blocks.
//!
//! Blocks come in nested shapes, so the values in scope are those that dominate. Jumps to the end of
//! an outer shape, from one arm to a later one, and out of the region make the graph less regular.

use regionir::Arity;
use regionir::dialects::cf::{BranchOp, Case, CondBranchOp, SwitchOp};
use regionir::prelude::*;

use super::declared::set_sizes;
use super::table::Declared;
use super::typing::Wish;
use super::{Feature, Site};

/// How to leave a region.
pub(super) struct Exits {
    /// The terminator, without its operands.
    pub(super) terminator: OperationState,
    /// Their types, once they are settled.
    pub(super) types: Option<Vec<Type>>,
}

/// A successor, with the values for its arguments.
pub(super) type Way = (Block, Vec<Value>);

impl Site<'_> {
    pub(super) fn may_branch(&self) -> bool {
        self.scope.frame().may_branch && self.may_nest() && self.dialect("cf").is_some()
    }

    /// A new block of the present region.
    pub(super) fn sibling(&mut self, argument_types: &[Type]) -> Block {
        let region = self.block().parent_region(self).expect("a site is in a region");
        self.append_block(region, argument_types)
    }

    pub(super) fn way_to(&mut self, block: Block) -> Way {
        let types: Vec<_> = block.arguments(self).types(self).collect();
        (block, self.values(&types))
    }

    /// Ends the block in the branch `declared`, and goes on after its arms.
    pub(super) fn branch_with(&mut self, declared: &Declared) {
        if !self.may_branch() {
            return;
        }
        let schema = declared.schema;
        if schema.name == CondBranchOp::NAME
            && self.sometimes(Feature::BackEdges, 3)
            && self.table.has_arith
        {
            return self.back_edge();
        }
        let count = schema.successors.iter().map(|it| self.count(it.arity)).sum();
        let Some(types) = self.solve(schema, &declared.typing, Wish::default(), &[]) else {
            return;
        };
        self.fork(count, |site, ways| {
            // Each list of operands is taken to go to the next successor.
            let mut lists = ways.iter().map(|way| way.1.clone());
            let fields = schema.operands.iter().zip(&types.operands);
            let operands: Vec<_> = fields
                .map(|(field, types)| match field.arity {
                    Arity::Variadic => lists.next().unwrap_or_default(),
                    _ => site.values(types),
                })
                .collect();
            let mut state = OperationState::new(declared.name, site.unknown_loc());
            state.add_operands(operands.concat()).add_successors(ways.iter().map(|way| way.0));
            state.add_attrs(site.properties(declared, &types.properties)?);
            set_sizes(site, &mut state, schema, &operands, &[]);
            let op = site.builder().create_op(&state);
            // Without the interface, nothing says what the arguments of a successor would be.
            let is_clear = op.interface::<dyn Branch>(site).is_some()
                || ways.iter().all(|way| way.1.is_empty());
            if is_clear && op.verify(site).is_ok() {
                return Some(());
            }
            site.erase_op(op);
            None
        });
    }

    /// Has `branch` end the block with `count` ways on, fills the arms, and goes on where they meet.
    fn fork(&mut self, count: usize, branch: impl FnOnce(&mut Self, &[Way]) -> Option<()>) {
        if count == 0 {
            return;
        }
        let types = self.any_types();
        let join = self.sibling(&types);
        let mut arms = Vec::new();
        let mut ways = Vec::new();
        for _ in 0..count {
            let target = if count == 1 || self.chance(1, 4) {
                join
            } else if !arms.is_empty() && self.chance(1, 8) {
                self.choose(&arms)
            } else {
                let types = if self.chance(1, 2) { self.any_types() } else { Vec::new() };
                let arm = self.sibling(&types);
                arms.push(arm);
                arm
            };
            ways.push(self.way_to(target));
        }
        if branch(self, &ways).is_none() {
            return self.erase_blocks(arms.into_iter().chain([join]));
        }
        let mut is_joined = ways.iter().any(|way| way.0 == join);
        if self.sometimes(Feature::DeadCode, 10) {
            let unreachable = self.sibling(&[]);
            self.arm(unreachable, |site| site.jump(join));
        }
        self.scope.joins.push(join);
        for (index, &arm) in arms.iter().enumerate().rev() {
            self.arm(arm, |site| match if is_joined { site.number(0..=7) } else { 0 } {
                5 if index + 1 < arms.len() => site.jump(arms[index + 1]),
                6 => site.jump_out(),
                7 => site.leave_early(),
                _ => site.jump(join),
            });
            is_joined = true;
        }
        self.scope.joins.pop();
        self.rejoin(join);
    }

    /// Fills `block` and has `end` end it.
    pub(super) fn arm(&mut self, block: Block, end: impl FnOnce(&mut Self)) {
        self.budget = self.budget.saturating_sub(1);
        self.within(block, |site| {
            site.scope.frame_mut().may_branch = true;
            if site.chance(7, 8) {
                site.fill();
            }
            end(site);
        });
    }

    /// Goes on in `join`, which is most often put after the blocks that lead to it.
    pub(super) fn rejoin(&mut self, join: Block) {
        if let Some(region) = join.parent_region(self).filter(|_| !self.chance(1, 6)) {
            self.move_block(join, BlockPosition::End(region));
        }
        self.continue_in(join);
        for argument in join.arguments(self).to_vec() {
            if self.sometimes(Feature::DeadSlots, 6) {
                self.hide(argument);
            }
        }
    }

    fn jump(&mut self, target: Block) {
        let types: Vec<_> = target.arguments(self).types(self).collect();
        let values = self.outputs(&types);
        self.add::<BranchOp>((values, target));
    }

    /// Jumps to the end of any shape of this region that the site is in.
    fn jump_out(&mut self) {
        let region = self.block().parent_region(self);
        let joins = self.scope.joins.iter().copied();
        let joins: Vec<_> = joins.filter(|join| join.parent_region(self) == region).collect();
        let target = self.choose(&joins);
        self.jump(target);
    }

    fn leave_early(&mut self) {
        let Exits { terminator, types } =
            self.scope.exits.pop().expect("a block may branch only if it can be left");
        let types = types.unwrap_or_else(|| {
            let types = self.any_types();
            [types, self.palette.clone()].concat()
        });
        let values = self.outputs(&types);
        self.builder().create_op(terminator.clone().add_operands(values));
        self.scope.exits.push(Exits { terminator, types: Some(types) });
    }
}

/// A hook for `cf.switch`, whose cases must match its flag and its successors.
pub(super) fn switch(site: &mut Site<'_>) {
    if !site.may_branch() {
        return;
    }
    let widths = [8, 32, 64].map(|width| site.int_type(width));
    let ty = site.favoured_type(&widths).expect("there are types");
    let flag = if site.table.has_arith && site.chance(3, 4) {
        site.small_number(ty)
    } else {
        site.value(ty)
    };
    let count = site.number(1..=4);
    site.fork(count, |site, ways| {
        let values = site.rotated(&[0, 1, 2, 3, -1]);
        let cases = ways[1..].iter().zip(values).map(|((target, arguments), &value)| Case {
            value: Int::from(value),
            target: *target,
            arguments: arguments.clone(),
        });
        site.add::<SwitchOp>((flag, ways[0].0, &ways[0].1, cases.collect::<Vec<_>>()));
        Some(())
    });
}
