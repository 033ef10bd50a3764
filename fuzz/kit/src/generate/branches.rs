//! Regions of several blocks.
//!
//! A branch starts a *fork*: it leads to some *arms*, which are blocks that meet again in a *join*
//! block. Forks nest, so the values in scope are those that dominate the site. To make the graph
//! less regular, an arm may instead jump to a later arm or to an outer join, or leave the region.

use regionir::Arity;
use regionir::dialects::cf::{BranchOp, Case, CondBranchOp, SwitchOp};
use regionir::prelude::*;

use super::draft::set_segment_sizes;
use super::feature::Feature;
use super::scope::RegionExit;
use super::site::Site;
use super::table::OpTemplate;
use super::type_solver::{FieldTypes, Requirements};

/// A successor of a branch, with the values for its arguments.
struct Destination {
    block: Block,
    arguments: Vec<Value>,
}

/// The blocks of a fork, before its branch is made.
struct Fork {
    /// The successors of the branch. Each is an arm or the join.
    destinations: Vec<Destination>,
    arms: Vec<Block>,
    join: Block,
}

impl Site<'_> {
    pub(super) fn may_branch(&self) -> bool {
        self.scope.frame().may_branch && self.may_nest() && self.dialect("cf").is_some()
    }

    /// A new block in the current region.
    pub(super) fn new_block(&mut self, argument_types: &[Type]) -> Block {
        let region = self.block().parent_region(self).expect("a site is in a region");
        self.append_block(region, argument_types)
    }

    /// Values to pass to the arguments of `block`.
    pub(super) fn arguments_for(&mut self, block: Block) -> Vec<Value> {
        let types: Vec<_> = block.arguments(self).types(self).collect();
        self.values(&types)
    }

    /// Ends the block in a branch that is made from its schema, and continues after the fork.
    pub(super) fn add_branch(&mut self, template: &OpTemplate) {
        if !self.may_branch() {
            return;
        }
        let schema = template.schema;
        if schema.name == CondBranchOp::NAME
            && self.sometimes(Feature::BackEdges, 3)
            && self.table.has_arith
        {
            self.add_loop_of_branches();
            return;
        }

        let count = schema.successors.iter().map(|field| self.count_for(field.arity)).sum();
        let Some(types) = self.solve_types(template, Requirements::default(), &[]) else { return };
        if count == 0 {
            return;
        }
        let fork = self.start_fork(count);
        if self.try_branch(template, &types, &fork.destinations) {
            self.finish_fork(fork);
        } else {
            self.erase_blocks(fork.arms.into_iter().chain([fork.join]));
        }
    }

    /// Ends the block in a valid branch to `destinations`. Returns whether that was possible.
    fn try_branch(
        &mut self,
        template: &OpTemplate,
        types: &FieldTypes,
        destinations: &[Destination],
    ) -> bool {
        // The nth variadic field is assumed to hold the arguments of the nth successor.
        let mut lists = destinations.iter().map(|destination| destination.arguments.clone());
        let mut operands = Vec::new();
        for (field, field_types) in template.schema.operands.iter().zip(&types.operands) {
            operands.push(match field.arity {
                Arity::Variadic => lists.next().unwrap_or_default(),
                _ => field_types.iter().map(|&ty| self.branch_condition(ty)).collect(),
            });
        }
        let Some(properties) = self.properties(template, &types.properties) else { return false };

        let mut state = OperationState::new(template.name, self.unknown_loc());
        state.add_operands(operands.concat()).add_attrs(properties);
        state.add_successors(destinations.iter().map(|destination| destination.block));
        set_segment_sizes(self, &mut state, template.schema, &operands, &[]);
        let op = self.builder().create_op(&state);

        // Pass arguments only if the op implements `Branch`. Otherwise the verifier cannot confirm
        // which operands go to which successor.
        let is_understood = op.interface::<dyn Branch>(self).is_some()
            || destinations.iter().all(|destination| destination.arguments.is_empty());
        if is_understood && op.verify(self).is_ok() {
            return true;
        }
        self.erase_op(op);
        false
    }

    /// A value of type `ty` to choose a successor by.
    fn branch_condition(&mut self, ty: Type) -> Value {
        self.retested_by_habit(|_, other| other == ty).unwrap_or_else(|| self.value(ty))
    }

    /// Creates the empty blocks for a branch with `count` successors.
    fn start_fork(&mut self, count: usize) -> Fork {
        let join_types = self.any_types();
        let join = self.new_block(&join_types);
        let mut arms = Vec::new();
        let mut destinations = Vec::new();
        for _ in 0..count {
            let block = if count == 1 || self.chance(1, 4) {
                join
            } else if !arms.is_empty() && self.chance(1, 8) {
                self.choose(&arms)
            } else {
                let types = if self.chance(1, 2) { self.any_types() } else { Vec::new() };
                let arm = self.new_block(&types);
                arms.push(arm);
                arm
            };
            destinations.push(Destination { block, arguments: self.arguments_for(block) });
        }
        Fork { destinations, arms, join }
    }

    /// Fills the arms of `fork`, whose branch has been made, and continues in its join.
    fn finish_fork(&mut self, Fork { destinations, arms, join }: Fork) {
        if self.sometimes(Feature::DeadCode, 10) {
            let unreachable = self.new_block(&[]);
            self.fill_arm(unreachable, |site| site.jump(join));
        }

        let mut is_join_reachable =
            destinations.iter().any(|destination| destination.block == join);
        self.scope.joins.push(join);
        for (index, &arm) in arms.iter().enumerate().rev() {
            self.fill_arm(arm, |site| {
                if !is_join_reachable {
                    site.jump(join);
                    return;
                }
                match site.number(0..=7) {
                    5 if index + 1 < arms.len() => site.jump(arms[index + 1]),
                    6 => site.jump_to_any_join(),
                    7 => site.exit_region(),
                    _ => site.jump(join),
                }
            });
            is_join_reachable = true;
        }
        self.scope.joins.pop();
        self.continue_in_join(join);
    }

    /// Fills `block`, and calls `terminate` to end it.
    fn fill_arm(&mut self, block: Block, terminate: impl FnOnce(&mut Self)) {
        self.spend(1);
        self.within(block, |site| {
            site.scope.frame_mut().may_branch = true;
            if site.chance(7, 8) {
                site.fill();
            }
            terminate(site);
        });
    }

    /// Moves the site to `join`, which is usually placed after the blocks that lead to it.
    pub(super) fn continue_in_join(&mut self, join: Block) {
        if let Some(region) = join.parent_region(self)
            && !self.chance(1, 6)
        {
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

    /// Jumps to the join of any enclosing fork in the current region.
    fn jump_to_any_join(&mut self) {
        let region = self.block().parent_region(self);
        let mut joins = self.scope.joins.clone();
        joins.retain(|join| join.parent_region(self) == region);
        let target = self.choose(&joins);
        self.jump(target);
    }

    /// Ends the block in an early exit from the region. The first exit decides the types of all.
    fn exit_region(&mut self) {
        let RegionExit { terminator, types } =
            self.scope.exits.pop().expect("a block may branch only if its region has an exit");
        let types =
            types.unwrap_or_else(|| [self.any_types(), self.favoured_types.clone()].concat());
        let values = self.outputs(&types);
        self.builder().create_op(terminator.clone().add_operands(values));
        self.scope.exits.push(RegionExit { terminator, types: Some(types) });
    }
}

/// Ends the block in a `cf.switch`, whose cases must match its flag and its successors.
pub(super) fn add_switch(site: &mut Site<'_>) {
    if !site.may_branch() {
        return;
    }
    let flag_types = [8, 32, 64].map(|width| site.int_type(width));
    let ty = site.favoured_type(&flag_types).expect("there are types");
    let flag = match site.retested_by_habit(|_, other| flag_types.contains(&other)) {
        Some(flag) => flag,
        None if site.table.has_arith && site.chance(3, 4) => site.small_number(ty),
        None => site.value(ty),
    };

    let count = site.number(1..=4);
    let fork = site.start_fork(count);
    let (default, others) = fork.destinations.split_first().expect("there is a destination");
    let mut cases = Vec::new();
    let mut values = [0, 1, 2, 3, -1];
    // Without the rotation, the cases of two switches overlap.
    if !site.by_habit(site.mix.habits.retested) {
        let start = site.number(0..=values.len() - 1);
        values.rotate_left(start);
    }
    for (destination, value) in others.iter().zip(values) {
        let arguments = destination.arguments.clone();
        cases.push(Case { value: Int::from(value), target: destination.block, arguments });
    }
    site.add::<SwitchOp>((flag, default.block, &default.arguments, cases));
    site.finish_fork(fork);
}
