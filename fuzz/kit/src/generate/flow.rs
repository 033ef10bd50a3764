//! Filling the regions of an op, going by its region flow.
//!
//! The op's operands and results have types already. Those spread along its edges to the arguments
//! and exits of its regions, and the positions that no edge reaches are guessed. The op is verified
//! with empty bodies first, so that a wrong guess costs little.

use regionir::prelude::*;
use regionir::{Arity, BlockCount, UnrealizedConversionCastOp};

use super::branches::Exits;
use super::counters::{Counting, has_counter, is_steered_loop};
use super::declared::set_sizes;
use super::table::Declared;
use super::{Feature, Site};

const GUESSES: usize = 4;

/// The types at the start and the end of the op and of each of its regions, as far as known.
struct Shape(Vec<Vec<Option<Type>>>);

impl Shape {
    const OPERANDS: usize = 0;
    const RESULTS: usize = 1;

    fn arguments(region: usize) -> usize {
        2 + 2 * region
    }

    fn exits(region: usize) -> usize {
        3 + 2 * region
    }

    fn new(ir: &Ir, op: Op, edges: &[Edge]) -> Self {
        let mut lists = vec![Vec::new(); 2 + 2 * op.regions(ir).len()];
        lists[Self::OPERANDS] = op.operand_types(ir).map(Some).collect();
        lists[Self::RESULTS] = op.result_types(ir).map(Some).collect();
        let ends = |edge: &Edge| {
            let from = match (edge.from, edge.carries) {
                (Place::Region(region), Carries::Arguments) => Self::arguments(region.index(ir)),
                (Place::Region(region), _) => Self::exits(region.index(ir)),
                (Place::Op, _) => Self::OPERANDS,
                _ => return None,
            };
            let to = match edge.to {
                Place::Region(region) => Self::arguments(region.index(ir)),
                Place::Op => Self::RESULTS,
                _ => return None,
            };
            let from = (from, edge.sources.clone());
            let to = (to, edge.targets.clone());
            Some([(from.clone(), to.clone()), (to, from)])
        };
        let ties: Vec<_> = edges.iter().filter_map(ends).flatten().collect();
        // A type crosses each edge at most once, unless the edges contradict each other.
        for _ in 0..lists.len() {
            for ((from, sources), (to, targets)) in
                ties.iter().filter(|tie| tie.1.0 > Self::RESULTS)
            {
                let known = lists[*from].iter().take(sources.end).skip(sources.start);
                let known: Vec<_> = known.copied().take(targets.len()).collect();
                let list = &mut lists[*to];
                list.resize(list.len().max(targets.start + known.len()), None);
                list[targets.start..].iter_mut().zip(known).for_each(|(it, ty)| *it = it.or(ty));
            }
        }
        Self(lists)
    }
}

impl Site<'_> {
    /// Fills the empty regions of `op`, and says whether it then verifies. If it is a loop that could
    /// carry a `counter`, it must.
    pub(super) fn fill_regions(&mut self, op: Op, slots: &[Type], counter: Option<Type>) -> bool {
        let regions: Vec<_> = op.regions(self).collect();
        for _ in 0..GUESSES {
            if self.sketch(op, slots).is_some() && self.verifies(op) {
                let is_loop = self.table.has_arith && is_steered_loop(self, op);
                let is_counted = is_loop && has_counter(self, op);
                if !self.is_permitted(op)
                    || is_loop && !is_counted && counter.is_some_and(|it| slots.last() != Some(&it))
                {
                    return false;
                }
                let dead = self.dead_slots(op);
                let is_endless = is_counted && self.sometimes(Feature::EndlessLoops, 8);
                for &region in &regions {
                    if is_endless {
                        self.pass_values_on(region);
                        continue;
                    }
                    let counting = Counting::new(self, op, region).filter(|_| is_counted);
                    self.flesh_out(op, region, &dead, counting);
                }
                return self.verifies(op);
            }
            regions.iter().for_each(|&region| self.clear_region(region));
        }
        false
    }

    /// Gives each region a block with arguments, and a terminator whose operands are placeholders.
    fn sketch(&mut self, op: Op, slots: &[Type]) -> Option<()> {
        let schema = op.schema(self)?;
        let loc = self.unknown_loc();
        let regions: Vec<_> = op.regions(self).collect();
        for (index, &region) in regions.iter().enumerate() {
            if schema.region_field(index)?.blocks != BlockCount::AtMostOne || !self.chance(1, 3) {
                self.append_block(region, &[]);
            }
        }
        let flow = op.interface::<dyn RegionFlow>(self);
        let edges = flow.as_ref().map(|flow| flow.edges(self)).unwrap_or_default();
        let mut shape = Shape::new(self, op, &edges).0;
        for (index, &region) in regions.iter().enumerate() {
            let Some(block) = region.entry(self) else { continue };
            let mut exits = std::mem::take(&mut shape[Shape::exits(index)]);
            if flow.is_none() {
                exits.clone_from(&shape[Shape::RESULTS]);
                if self.chance(1, 2) {
                    shape[Shape::arguments(index)] = slots.iter().copied().map(Some).collect();
                }
            }
            // A choice of ways on needs something to decide it.
            let mut ways = edges.iter().filter(|edge| edge.from == Place::Region(region));
            let is_choice = ways.clone().any(|way| ways.clone().any(|other| other.to != way.to));
            if is_choice
                && ways.all(|way| way.carries == Carries::Arguments || way.is_control_only())
            {
                exits.push(None);
            }
            for &ty in &shape[Shape::arguments(index)] {
                // An argument that the op makes, such as a counter, tends to be like its bounds.
                let bound = op.operand_types(self).next().filter(|_| ty.is_none());
                let guesses = [bound, bound, Some(self.index_type()), None];
                let ty = ty.or_else(|| self.choose(&guesses)).unwrap_or_else(|| self.any_type());
                self.add_argument(block, loc, ty);
            }
            if !schema.traits.contains(Traits::NO_TERMINATOR) {
                let terminator = self.terminator_for(op, schema.region_field(index)?.terminator)?;
                self.sketch_exit(block, terminator, &exits)?;
            }
        }
        Some(())
    }

    /// Ends `block` in an op whose first operands have the types that are known.
    fn sketch_exit(&mut self, block: Block, exit: &Declared, known: &[Option<Type>]) -> Option<()> {
        let fields = exit.schema.operands;
        let required = fields.iter().filter(|field| field.arity == Arity::One).count();
        let mut spare = known.len().saturating_sub(required);
        let mut known = known.iter().copied();
        let mut types = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let count = match field.arity {
                Arity::One => 1,
                Arity::Optional => spare.min(1),
                Arity::Variadic => spare,
            };
            spare -= if field.arity == Arity::One { 0 } else { count };
            let group = (0..count).map(|_| {
                let ty = known.next().flatten().or_else(|| exit.typing.fixed_type(self, index));
                let candidates = exit.typing.candidates(index);
                let bool = self.bool_type();
                ty.or_else(|| (candidates.contains(&bool) && self.chance(1, 2)).then_some(bool))
                    .or_else(|| self.favoured_type(candidates))
            });
            types.push(group.collect::<Option<Vec<_>>>()?);
        }
        let loc = self.unknown_loc();
        let mut state = OperationState::new(exit.name, loc);
        state.add_attrs(self.properties(exit, &[])?);
        set_sizes(self, &mut state, exit.schema, &types, &[]);
        let mut b = OpBuilder::at_end(self, block);
        // A cast must have a result.
        if types.iter().any(|group| !group.is_empty()) {
            let placeholders = b.create::<UnrealizedConversionCastOp>(loc, (types.concat(), []));
            state.add_operands(placeholders.results(&b));
        }
        b.create_op(&state);
        Some(())
    }

    /// Which of the last values of `op` and of its regions to leave dead, counted from the end.
    pub(super) fn dead_slots(&mut self, op: Op) -> Vec<Slot> {
        let results: Vec<_> = op.results(self).rev().collect();
        let is_loop = op.interface::<dyn Loop>(self).is_some();
        let slot = |result| {
            if !self.sometimes(Feature::DeadSlots, 4) {
                return Slot::Live;
            }
            self.hide(result);
            if is_loop && self.chance(1, 2) { Slot::Cyclic } else { Slot::Live }
        };
        results.into_iter().map(slot).collect()
    }

    /// Replaces the sketch in `region` by an exit that computes next to nothing, so that each turn of
    /// its loop soon is like an earlier one.
    fn pass_values_on(&mut self, region: Region) {
        let Some((block, exit)) = region.entry(self).zip(region.exits(self).next()) else { return };
        let mut terminator = OperationState::like(self, exit);
        let types: Vec<_> = exit.operand_types(self).collect();
        let sketch: Vec<_> = block.ops(self).collect();
        self.erase_ops(sketch);
        self.within(block, |site| {
            let values = site.values(&types);
            site.builder().create_op(terminator.add_operands(values));
        });
    }

    /// Replaces the sketch in `region` by a body.
    fn flesh_out(&mut self, op: Op, region: Region, slots: &[Slot], counting: Option<Counting>) {
        let Some(block) = region.entry(self) else { return };
        let exits = block.last_op(self).map(|exit| Exits {
            terminator: OperationState::like(self, exit),
            types: Some(exit.operand_types(self).collect()),
        });
        let sketch: Vec<_> = block.ops(self).collect();
        self.erase_ops(sketch);
        let Some(exits) = exits else { return self.within(block, Self::fill) };
        let field = op.schema(self).and_then(|schema| schema.region_field(region.index(self)));
        // An early exit would not count its turn.
        let may_branch = counting.is_none()
            && field.is_some_and(|field| field.blocks == BlockCount::Any)
            && !op
                .op_name(self)
                .traits(self)
                .intersects(Traits::GRAPH_REGIONS | Traits::SYMBOL_TABLE);
        let types = exits.types.clone().unwrap_or_default();
        self.within(block, |site| {
            let mut terminator = exits.terminator.clone();
            site.scope.exits.push(exits);
            site.scope.frame_mut().may_branch = may_branch;
            let arguments = block.arguments(site).to_vec();
            let kept = usize::from(counting.as_ref().is_some_and(|it| it.advances));
            let own = &arguments[..arguments.len() - kept];
            let types = &types[..types.len() - kept];
            let mut values = site.body(own, types, slots.get(kept..).unwrap_or_default());
            if let Some((counting, &counter)) = counting.as_ref().zip(arguments.last()) {
                site.count_turn(counting, counter, &mut values);
            }
            site.scope.exits.pop();
            site.builder().create_op(terminator.add_operands(values));
        });
    }

    /// Fills the block, and gives values of `types` for it to end with. The last of them and the
    /// last of `arguments` are taken to form `slots`, if their types agree.
    pub(super) fn body(
        &mut self,
        arguments: &[Value],
        types: &[Type],
        slots: &[Slot],
    ) -> Vec<Value> {
        let mut settled = vec![None; types.len()];
        let pairs = arguments.iter().rev().zip(types.iter().enumerate().rev());
        for (position, (&argument, (index, &ty))) in pairs.enumerate() {
            if argument.ty(self) != ty {
                break;
            }
            if slots.get(position) == Some(&Slot::Cyclic) {
                self.hide(argument);
                settled[index] = Some((argument, self.chance(2, 3)));
            } else if self.chance(1, 8) {
                settled[index] = Some((argument, false));
            } else if self.sometimes(Feature::DeadSlots, 10) {
                self.hide(argument);
            }
        }
        self.fill();
        let mut advance = |(argument, changes): (Value, bool)| {
            let other = if changes { self.pick(|_, _| true) } else { None };
            let next = other.and_then(|other| self.merge(argument, other));
            next.inspect(|&next| self.hide(next)).unwrap_or(argument)
        };
        let settled: Vec<_> = settled.into_iter().map(|it| it.map(&mut advance)).collect();
        let open = types.iter().zip(&settled).filter(|(_, it)| it.is_none()).map(|(&ty, _)| ty);
        let mut outputs = self.outputs(&open.collect::<Vec<_>>()).into_iter();
        settled.into_iter().filter_map(|value| value.or_else(|| outputs.next())).collect()
    }
}

impl<'a> Site<'a> {
    fn terminator_for(&mut self, op: Op, required: Option<&str>) -> Option<&'a Declared> {
        let name = op.name(self);
        let dialect = op.dialect_name(self);
        let fits = |it: &&Declared| match required {
            Some(required) => it.schema.name == required,
            None => {
                it.schema.traits.contains(Traits::TERMINATOR)
                    && !it.schema.traits.contains(Traits::NO_RETURN)
                    && it.schema.successors.is_empty()
                    && (it.schema.parents.contains(&name)
                        || it.schema.parents.is_empty()
                            && it.schema.name.split('.').next() == Some(dialect))
            }
        };
        let candidates: Vec<_> = self.table.declared.iter().filter(fits).collect();
        self.choose_any(&candidates)
    }
}

/// What becomes of a value that a loop carries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    /// The body may use it.
    Live,
    /// It feeds only itself.
    Cyclic,
}
