//! Filling the regions of an op of any dialect.
//!
//! Types that the op's `RegionFlow` does not determine are guessed. To keep a wrong guess cheap,
//! each region first gets only a *skeleton*: a block with arguments, and a terminator whose
//! operands are placeholders. If the op then verifies, each skeleton is replaced by a real body.

use regionir::prelude::*;
use regionir::{Arity, BlockCount, UnrealizedConversionCastOp};

use super::compound::inner_types;
use super::counters::{Counting, has_counter, is_conditional_loop};
use super::draft::set_segment_sizes;
use super::feature::Feature;
use super::options::dialect_of;
use super::outgoing::{edges_from, named_terminators};
use super::region_types::{self, RegionTypes, Terminator};
use super::scope::RegionExit;
use super::site::Site;
use super::table::OpTemplate;
use super::typing::Class;

/// How many skeletons to try for one op.
const MAX_GUESSES: usize = 4;

/// How the body of a loop uses a value that the loop carries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SlotUse {
    /// Any op may use the value.
    Free,
    /// The value only feeds its own next value, so it is dead although it has a use.
    Cyclic,
}

/// How the value that a body yields for a slot is made.
#[derive(Clone, Copy)]
enum NextValue {
    /// It is any output of the block.
    Output,
    /// It is this argument.
    Unchanged(Value),
    /// It is computed from this argument, and used for nothing else.
    Updated(Value),
}

impl<'a> Site<'a> {
    /// Fills the empty regions of `op`. Returns whether `op` then verifies.
    ///
    /// `counter_type` is the type of a counter that `op` could carry. A loop that could carry a
    /// counter but does not is rejected, since it might not terminate.
    pub(super) fn fill_regions(
        &mut self,
        op: Op,
        slot_types: &[Type],
        counter_type: Option<Type>,
    ) -> bool {
        let has_skeletons = self.guess_skeletons(op, slot_types);
        if !has_skeletons || !self.is_permitted(op) {
            return false;
        }
        let is_loop = self.table.has_arith && is_conditional_loop(self, op);
        let is_counted = is_loop && has_counter(self, op);
        let was_denied_counter = counter_type.is_some_and(|ty| slot_types.last() != Some(&ty));
        if is_loop && !is_counted && was_denied_counter {
            return false;
        }

        let slots = self.choose_dead_slots(op);
        let is_endless = is_counted && self.sometimes(Feature::EndlessLoops, 8);
        // Without uses, such a loop looks dead to a pass that assumes that loops terminate.
        if is_endless && self.sometimes(Feature::DeadSlots, 2) {
            self.scope.hidden.extend(op.results(&self.ir));
        }
        let edges =
            op.interface::<dyn RegionFlow>(self).map_or(Vec::new(), |flow| flow.edges(self));
        for region in op.regions(self).collect::<Vec<_>>() {
            if is_endless {
                self.fill_region_trivially(region);
            } else if !named_terminators(&edges, region).is_empty() {
                self.fill_region_with_exits(op, region, &edges, &slots, is_counted);
            } else {
                let exit = region.exits(self).next().filter(|_| is_counted);
                let counting = exit.and_then(|exit| Counting::new(self, op, exit));
                self.fill_region(op, region, &slots, counting);
            }
        }
        self.verifies(op)
    }

    /// Tries skeletons until `op` verifies. Returns whether it does.
    fn guess_skeletons(&mut self, op: Op, slot_types: &[Type]) -> bool {
        for _ in 0..MAX_GUESSES {
            let is_complete = self.add_skeletons(op, slot_types);
            if is_complete && self.verifies(op) {
                return true;
            }
            for region in op.regions(self).collect::<Vec<_>>() {
                self.clear_region(region);
            }
        }
        false
    }

    /// Gives the regions of `op` their skeletons, and leaves some optional regions empty. Returns
    /// false if no terminator could be made.
    fn add_skeletons(&mut self, op: Op, slot_types: &[Type]) -> bool {
        let Some(schema) = op.schema(self) else { return false };
        let mut blocks = Vec::new();
        for region in op.regions(self).collect::<Vec<_>>() {
            let Some(field) = schema.region_field(region.index(self)) else { return false };
            let stays_empty = field.blocks == BlockCount::AtMostOne && self.chance(1, 3);
            if !stays_empty {
                blocks.push((region, self.append_block(region, &[]), field.terminator));
            }
        }

        let flow = op.interface::<dyn RegionFlow>(self);
        let edges = flow.as_ref().map(|flow| flow.edges(self)).unwrap_or_default();
        let inferred = region_types::infer(self, op, &edges);
        for (region, block, required_terminator) in blocks {
            let types = match flow {
                Some(_) => inferred[region.index(self)].clone(),
                None => self.guess_region_types(op, slot_types),
            };
            for known in types.arguments {
                let ty = known.unwrap_or_else(|| self.guess_argument_type(op));
                self.ir.add_argument(block, self.ir.unknown_loc(), ty);
            }
            if schema.traits.contains(Traits::NO_TERMINATOR) {
                continue;
            }
            let terminators = if types.exit_operands.contains_key(&None) {
                vec![None]
            } else {
                self.choose_terminators(op, region, &edges).into_iter().map(Some).collect()
            };
            for (index, terminator) in terminators.into_iter().enumerate() {
                let mut known = types.exit_operands[&terminator].clone();
                if needs_control_operand(&edges, region, terminator) {
                    known.push(None);
                }
                let block = if index == 0 { block } else { self.append_block(region, &[]) };
                let exit = self.choose_terminator(op, terminator.or(required_terminator));
                if exit.and_then(|exit| self.add_skeleton_exit(block, exit, &known)).is_none() {
                    return false;
                }
            }
        }
        true
    }

    /// Types for a region of an op without region flow. The region yields the results of the op,
    /// or it is the body of a closure and has the signature of the op's result.
    fn guess_region_types(&mut self, op: Op, slot_types: &[Type]) -> RegionTypes {
        if let Some((inputs, results)) = closure_signature(self, op)
            && self.chance(2, 3)
        {
            return RegionTypes {
                arguments: inputs.into_iter().map(Some).collect(),
                exit_operands: [(None, results.into_iter().map(Some).collect())].into(),
            };
        }
        let argument_types = if self.chance(1, 2) { slot_types } else { &[] };
        RegionTypes {
            arguments: argument_types.iter().copied().map(Some).collect(),
            exit_operands: [(None, op.result_types(self).map(Some).collect())].into(),
        }
    }

    /// A type for an argument that no edge feeds. That is often an induction variable, which has
    /// the type of the loop's bounds.
    fn guess_argument_type(&mut self, op: Op) -> Type {
        let bound_type = op.operand_types(self).next();
        let guesses = [bound_type, bound_type, Some(self.index_type()), None];
        self.choose(&guesses).unwrap_or_else(|| self.any_type())
    }

    /// The terminator that is `required` by name, or else any that can end a region of `op`.
    fn choose_terminator(&mut self, op: Op, required: Option<&str>) -> Option<&'a OpTemplate> {
        let is_suitable = |template: &&OpTemplate| {
            let schema = template.schema;
            if let Some(required) = required {
                return schema.name == required;
            }
            let belongs_in_op = match schema.parents {
                [] => dialect_of(schema.name) == op.dialect_name(self),
                parents => parents.contains(&op.name(self)),
            };
            schema.traits.contains(Traits::TERMINATOR)
                && !schema.traits.contains(Traits::NO_RETURN)
                && schema.successors.is_empty()
                && belongs_in_op
        };
        let candidates: Vec<_> = self.table.templates.iter().filter(is_suitable).collect();
        self.random.pick(&candidates)
    }

    /// Ends `block` in the op `exit`, whose first operands have the `known` types, and returns the
    /// op.
    fn add_skeleton_exit(
        &mut self,
        block: Block,
        exit: &OpTemplate,
        known: &[Option<Type>],
    ) -> Option<Op> {
        let types = self.exit_operand_types(exit, known)?;
        let loc = self.unknown_loc();
        let mut state = OperationState::new(exit.name, loc);
        state.add_attrs(self.properties(exit, &[])?);
        set_segment_sizes(self, &mut state, exit.schema, &types, &[]);

        let types = types.concat();
        let mut b = OpBuilder::at_end(self, block);
        // Create the placeholder cast only if it would have results, as its verifier requires.
        if !types.is_empty() {
            let placeholders = b.create::<UnrealizedConversionCastOp>(loc, (types, []));
            state.add_operands(placeholders.results(&b));
        }
        Some(b.create_op(&state))
    }

    /// Distributes the `known` types over the operand fields of `exit`, and guesses the rest.
    fn exit_operand_types(
        &mut self,
        exit: &OpTemplate,
        known: &[Option<Type>],
    ) -> Option<Vec<Vec<Type>>> {
        let fields = exit.schema.operands;
        let single_count = fields.iter().filter(|field| field.arity == Arity::One).count();
        let mut surplus = known.len().saturating_sub(single_count);
        let mut known = known.iter();

        let mut types = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let count = match field.arity {
                Arity::One => 1,
                Arity::Optional => surplus.min(1),
                Arity::Variadic => surplus,
            };
            if field.arity != Arity::One {
                surplus -= count;
            }
            let mut field_types = Vec::new();
            for _ in 0..count {
                field_types.push(match known.next() {
                    Some(&Some(ty)) => ty,
                    _ => self.guess_exit_operand_type(exit.typing.operand_class(index))?,
                });
            }
            types.push(field_types);
        }
        Some(types)
    }

    /// A type for an operand that no edge carries. That is often a condition.
    fn guess_exit_operand_type(&mut self, class: &Class) -> Option<Type> {
        if let Some(ty) = class.fixed_type(self) {
            return Some(ty);
        }
        if class.candidates.contains(&self.bool_type()) && self.chance(1, 2) {
            return Some(self.bool_type());
        }
        self.favoured_type(&class.candidates)
    }

    /// Hides some results of `op`, so that they stay unused. Returns how the body of `op` is to use
    /// the slot of each result, starting with the last.
    pub(super) fn choose_dead_slots(&mut self, op: Op) -> Vec<SlotUse> {
        let is_loop = op.interface::<dyn Loop>(self).is_some();
        let mut slots = Vec::new();
        for result in op.results(self).to_vec().into_iter().rev() {
            let is_dead = self.sometimes(Feature::DeadSlots, 4);
            if is_dead {
                self.hide(result);
            }
            let is_cyclic = is_dead && is_loop && self.chance(1, 2);
            slots.push(if is_cyclic { SlotUse::Cyclic } else { SlotUse::Free });
        }
        slots
    }

    /// Erases the ops of the skeleton in the entry `block`, and the other blocks of its region.
    /// Returns its terminator without operands, and the types of the operands, if it had one.
    pub(super) fn erase_skeleton(&mut self, block: Block) -> Option<(OperationState, Vec<Type>)> {
        while let Some(other) = block.next_block(self) {
            self.erase_block(other);
        }
        let exit = block.last_op(self)?;
        let terminator = OperationState::like(self, exit);
        let types = exit.operand_types(self).collect();
        let ops: Vec<_> = block.ops(self).collect();
        self.erase_ops(ops);
        Some((terminator, types))
    }

    /// Replaces the skeleton in `region` by a body that computes almost nothing. If the loop does
    /// not terminate, its state then soon repeats, which the interpreter can detect.
    fn fill_region_trivially(&mut self, region: Region) {
        let Some(block) = region.entry(self) else { return };
        let Some((mut terminator, types)) = self.erase_skeleton(block) else { return };
        self.within(block, |site| {
            let values = site.values(&types);
            site.builder().create_op(terminator.add_operands(values));
        });
    }

    /// Replaces the skeleton in `region` by a random body.
    fn fill_region(
        &mut self,
        op: Op,
        region: Region,
        slots: &[SlotUse],
        counting: Option<Counting>,
    ) {
        let Some(block) = region.entry(self) else { return };
        let Some((mut terminator, types)) = self.erase_skeleton(block) else {
            self.within(block, Self::fill);
            return;
        };
        // A counted loop gets no branches, since an early exit would skip the counter's increment.
        let may_branch = counting.is_none() && may_have_branches(self, op, region);

        self.within(block, |site| {
            let exit = RegionExit { terminator: terminator.clone(), types: Some(types.clone()) };
            site.scope.exits.push(exit);
            site.scope.frame_mut().may_branch = may_branch;

            let arguments = block.arguments(site).to_vec();
            let values = site.fill_iteration(&arguments, &types, slots, counting.as_ref());

            site.scope.exits.pop();
            site.builder().create_op(terminator.add_operands(values));
        });
    }

    /// Like [`fill_body`](Self::fill_body), but also advances the counter, if there is `counting`.
    pub(super) fn fill_iteration(
        &mut self,
        arguments: &[Value],
        types: &[Type],
        slots: &[SlotUse],
        counting: Option<&Counting>,
    ) -> Vec<Value> {
        // The counter is the last slot, and `count_iteration` takes care of it.
        let counter_slots = usize::from(counting.is_some_and(|counting| counting.increments));
        let mut values = self.fill_body(
            &arguments[..arguments.len() - counter_slots],
            &types[..types.len() - counter_slots],
            slots.get(counter_slots..).unwrap_or_default(),
        );
        if let (Some(counting), Some(&counter)) = (counting, arguments.last()) {
            self.count_iteration(counting, counter, &mut values);
        }
        values
    }

    /// Fills the current block, and returns values of `types` for its terminator.
    ///
    /// `arguments` and `types` are paired from the end, for as long as their types agree. Each pair
    /// is assumed to be a slot of a loop. `slots` says how to use them, starting with the last.
    pub(super) fn fill_body(
        &mut self,
        arguments: &[Value],
        types: &[Type],
        slots: &[SlotUse],
    ) -> Vec<Value> {
        let plan = self.plan_next_values(arguments, types, slots);
        self.fill();

        let mut from_arguments = Vec::new();
        let mut output_types = Vec::new();
        for (next, &ty) in plan.into_iter().zip(types) {
            match next {
                NextValue::Output => {
                    from_arguments.push(None);
                    output_types.push(ty);
                }
                NextValue::Unchanged(argument) => from_arguments.push(Some(argument)),
                NextValue::Updated(argument) => from_arguments.push(Some(self.update(argument))),
            }
        }

        let mut outputs = self.outputs(&output_types).into_iter();
        let mut values = Vec::new();
        for value in from_arguments {
            values.push(value.or_else(|| outputs.next()).expect("each gap has an output"));
        }
        values
    }

    /// Decides how each value of `types` is made, and hides the arguments that are to be dead.
    fn plan_next_values(
        &mut self,
        arguments: &[Value],
        types: &[Type],
        slots: &[SlotUse],
    ) -> Vec<NextValue> {
        let mut plan = vec![NextValue::Output; types.len()];
        for from_end in 0..arguments.len().min(types.len()) {
            let argument = arguments[arguments.len() - 1 - from_end];
            let index = types.len() - 1 - from_end;
            if argument.ty(self) != types[index] {
                break;
            }
            if slots.get(from_end) == Some(&SlotUse::Cyclic) {
                self.hide(argument);
                let changes = self.chance(2, 3);
                plan[index] = if changes {
                    NextValue::Updated(argument)
                } else {
                    NextValue::Unchanged(argument)
                };
            } else if self.chance(1, 8) {
                plan[index] = NextValue::Unchanged(argument);
            } else if self.sometimes(Feature::DeadSlots, 10) {
                self.hide(argument);
            }
        }
        plan
    }

    /// A hidden value that is computed from `argument` and any other value, or else `argument`.
    fn update(&mut self, argument: Value) -> Value {
        let Some(other) = self.pick(|_, _| true) else { return argument };
        let Some(updated) = self.merge(argument, other) else { return argument };
        self.hide(updated);
        updated
    }
}

/// The inputs and results of the closure that `op` makes, if its one result may be a closure. A
/// compound type is assumed to list the inputs, and then one result.
fn closure_signature(ir: &Ir, op: Op) -> Option<(Vec<Type>, Vec<Type>)> {
    let [ty] = op.result_types(ir).collect::<Vec<_>>()[..] else { return None };
    let mut inner = inner_types(ir, ty);
    if let Some((inputs, results)) = inner.iter().chain([&ty]).find_map(|ty| ty.signature(ir)) {
        return Some((inputs.to_vec(), results.to_vec()));
    }
    let result = inner.pop()?;
    Some((inner, vec![result]))
}

/// Whether control can go to several places from `region`, and no edge carries an operand of its
/// exit. The exit then needs an operand that decides where control goes.
fn needs_control_operand(edges: &[Edge], region: Region, terminator: Terminator) -> bool {
    let outgoing: Vec<_> = edges_from(edges, region, terminator).collect();
    let has_several_targets = outgoing.iter().any(|edge| edge.to != outgoing[0].to);
    has_several_targets
        && outgoing.iter().all(|edge| edge.carries == Carries::Arguments || edge.is_control_only())
}

/// Whether `region` of `op` may be a control-flow graph of several blocks.
pub(super) fn may_have_branches(ir: &Ir, op: Op, region: Region) -> bool {
    let field = op.schema(ir).and_then(|schema| schema.region_field(region.index(ir)));
    field.is_some_and(|field| field.blocks == BlockCount::Any)
        && !op.op_name(ir).traits(ir).intersects(Traits::GRAPH_REGIONS | Traits::SYMBOL_TABLE)
}
