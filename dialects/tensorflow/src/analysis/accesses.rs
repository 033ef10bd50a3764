//! The resources that each op reads and writes, directly or through its regions and callees.

use std::ops::Range;

use regionir::prelude::*;

use super::aliases::Aliases;
use super::declared::{self, Target, Uses};
use super::functions::{Functions, Step, Unit};
use super::resources::{Key, MAX_RESOURCES, ResourceId, handles};
use super::tracer::runs_once;
use crate::{tf, tf_executor};

/// An op's access to one resource.
#[derive(Clone, Copy, Debug)]
pub(super) struct ResourceAccess {
    pub(super) id: ResourceId,
    pub(super) uses: Uses,
}

/// The access of an op that may do anything.
const ANYTHING: ResourceAccess = ResourceAccess { id: ResourceId::UNKNOWN, uses: Uses::ALL };

/// Sorts `accesses` by resource, with the unknown resource first, and merges those of one resource.
fn normalize(accesses: &mut Vec<ResourceAccess>) {
    accesses.sort_unstable_by_key(|access| access.id);
    // Gather the uses of each resource in its first entry.
    for index in (1..accesses.len()).rev() {
        let ResourceAccess { id, uses } = accesses[index];
        if accesses[index - 1].id == id {
            accesses[index - 1].uses |= uses;
        }
    }
    accesses.dedup_by_key(|access| access.id);
}

/// The effects of some ops that are visible to a caller. Accesses through the handles that the
/// caller passes are left out.
#[derive(Clone, Default)]
struct Summary {
    /// The effects that are not on handles.
    global: Vec<ResourceAccess>,
    /// The effects that TensorFlow overlooks: those of loop conditions, and those on resources that
    /// the caller can reach without passing their handles. They are kept apart because an op with
    /// only these effects must still count as unknown, as it does in TensorFlow.
    overlooked: Vec<ResourceAccess>,
    /// Whether TensorFlow considers the ops stateful, which keeps a stateful call of them in order.
    /// One impure op is enough, even an island.
    is_stateful: bool,
    /// Whether the ops have any effect, even on a handle that is passed in. If so, `is_stateless`
    /// is ignored on the op that runs them.
    has_effects: bool,
    /// Whether there is a loop or recursion.
    might_diverge: bool,
}

impl Summary {
    /// The summary of a function whose body is not available.
    fn unknown() -> Self {
        Self { global: vec![ANYTHING], is_stateful: true, has_effects: true, ..Self::default() }
    }

    /// Adds all of `other` but `is_stateful`, which an enclosing op may override.
    fn add_effects(&mut self, other: &Self) {
        self.global.extend(&other.global);
        self.overlooked.extend(&other.overlooked);
        self.has_effects |= other.has_effects;
        self.might_diverge |= other.might_diverge;
    }

    fn add(&mut self, other: &Self) {
        self.add_effects(other);
        self.is_stateful |= other.is_stateful;
    }

    /// Marks the effects so far as those of a loop's condition.
    fn mark_overlooked(&mut self) {
        self.overlooked.append(&mut self.global);
    }
}

/// The effects of one op, or of the ops within an op that have been visited so far.
#[derive(Default)]
struct Frame {
    summary: Summary,
    accesses: Vec<ResourceAccess>,
    /// Whether the op is in the condition of a loop, at any depth.
    is_in_condition: bool,
}

impl Frame {
    /// Empties the frame for the next op, but keeps its memory.
    fn clear(&mut self) {
        self.accesses.clear();
        self.summary.global.clear();
        self.summary.overlooked.clear();
        self.summary.is_stateful = false;
        self.summary.has_effects = false;
        self.summary.might_diverge = false;
    }
}

/// The accesses of every op that has some.
#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    /// The range of `accesses` that belongs to each op.
    ranges: HandleMap<Op, Range<usize>>,
    accesses: Vec<ResourceAccess>,
}

impl Table {
    pub(super) fn new(ir: &Ir, functions: &Functions, aliases: &mut Aliases) -> Self {
        let mut finder = Finder {
            ir,
            functions,
            aliases,
            summaries: HandleMap::new(),
            table: Self::default(),
            has_recursion: false,
            has_impure_datasets: functions.ops().any(|op| is_impure_dataset(ir, op)),
        };
        for units in &functions.components {
            finder.add_component(units);
        }
        finder.table
    }

    /// The accesses of `op`, one for each resource, with that of the unknown resource first.
    pub(super) fn get(&self, op: Op) -> &[ResourceAccess] {
        self.ranges.get(op).map_or(&[], |range| &self.accesses[range.clone()])
    }
}

/// Fills a [`Table`], callees first.
struct Finder<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    aliases: &'a mut Aliases,
    /// The summary of each function. It is `None` while the function's component is being visited.
    summaries: HandleMap<Op, Option<Summary>>,
    table: Table,
    /// Whether an op of the current component calls a function of that component.
    has_recursion: bool,
    /// Whether stepping an iterator may run a function that has effects.
    has_impure_datasets: bool,
}

impl Finder<'_> {
    /// Adds a strongly connected component of functions, which share one summary.
    fn add_component(&mut self, units: &[Unit]) {
        self.has_recursion = false;
        for unit in units {
            self.summaries.insert(unit.op, None);
        }
        let mut combined = Summary::default();
        for unit in units {
            combined.add(&self.add_unit(unit));
        }
        for accesses in [&mut combined.global, &mut combined.overlooked] {
            normalize(accesses);
            if accesses.len() > MAX_RESOURCES {
                accesses.retain(|access| self.aliases.known.is_isolated(access.id));
                accesses.push(ANYTHING);
            }
        }
        for unit in units {
            self.summaries.insert(unit.op, Some(combined.clone()));
        }

        // The recursive calls were described without the summary, so describe them again.
        if self.has_recursion {
            for unit in units {
                self.add_unit(unit);
            }
        }
    }

    /// Adds the ops of `unit` to the table, and returns their summary.
    fn add_unit(&mut self, unit: &Unit) -> Summary {
        let ir = self.ir;
        let body = unit.op.interface::<dyn Function>(ir).map(|function| function.body(ir));
        if body.is_some_and(|body| body.is_empty(ir)) {
            return Summary::unknown();
        }

        // `frame` is for the innermost op that has been entered, and `outer` for the others.
        let mut frame = Frame::default();
        let mut outer = Vec::new();
        let mut own = Frame::default();
        let mut is_stateful = false;
        for &step in &unit.steps {
            let op = match step {
                Step::Enter(op) => {
                    let is_in_condition = frame.is_in_condition || is_in_condition(ir, op);
                    outer.push(frame);
                    frame = Frame { is_in_condition, ..Frame::default() };
                    continue;
                }
                Step::Leave(op) => op,
            };
            let mut inner = Frame::default();
            if op.regions(ir).len() > 0 {
                inner = frame;
                frame = outer.pop().expect("an op with regions has been entered");
            } else if !tf::effects::runs_functions(ir, op) && tf::is_effect_free(ir, op) {
                continue;
            }

            own.clear();
            own.is_in_condition = frame.is_in_condition || is_in_condition(ir, op);
            self.describe(op, inner, &mut own);
            own.summary.might_diverge |= is_loop(ir, op);
            normalize(&mut own.accesses);
            self.record(op, &own);

            is_stateful |= own.summary.is_stateful;
            if !op.has(ir, Traits::TERMINATOR) {
                frame.accesses.extend(&own.accesses);
                frame.summary.add_effects(&own.summary);
            }
        }
        // Several blocks might form a loop.
        frame.summary.might_diverge |= body.is_some_and(|body| body.only_block(ir).is_none());
        Summary { is_stateful, ..frame.summary }
    }

    /// Puts the accesses of `op` into the table.
    fn record(&mut self, op: Op, own: &Frame) {
        let start = self.table.accesses.len();
        self.table.accesses.extend(&own.accesses);
        let orders_with_unknown_ops = |access: &ResourceAccess| {
            access.uses != Uses::ALLOCATE && !self.aliases.known.is_isolated(access.id)
        };
        if own.summary.might_diverge && !own.accesses.iter().any(orders_with_unknown_ops) {
            let progress = self.access(Key::Progress, Uses::READ);
            self.table.accesses.push(progress);
        }
        self.table.ranges.insert(op, start..self.table.accesses.len());
    }

    fn access(&mut self, key: Key, uses: Uses) -> ResourceAccess {
        ResourceAccess { id: self.aliases.known.id(key), uses }
    }

    /// Fills `own` for an op that is not effect-free. `inner` has the effects of its nested ops.
    fn describe(&mut self, op: Op, mut inner: Frame, own: &mut Frame) {
        let ir = self.ir;
        normalize(&mut inner.summary.global);
        normalize(&mut inner.summary.overlooked);
        own.summary.add_effects(&inner.summary);
        own.summary.is_stateful = !op.has(ir, Traits::TERMINATOR) && !claims_stateless(ir, op);
        if only_runs_regions(ir, op) {
            own.accesses.append(&mut inner.accesses);
            return;
        }

        let mut on_handles = Vec::new();
        let has_known_effects;
        if let Some(callees) = self.functions.callees(ir, op) {
            has_known_effects = tf::callees::callbacks(ir, op).is_some();
            let called = self.summarize_callees(op, &callees);
            self.add_call(op, &called, &mut own.summary);
            let is_call = op.interface::<dyn Call>(ir).is_some();
            if !called.is_stateful && (is_call || op.is::<tf::IfOp>(ir)) {
                own.summary.is_stateful = false;
            }
            let is_stateless = claims_stateless(ir, op) || (is_call && !called.is_stateful);
            if is_stateless && !own.summary.has_effects {
                own.summary.global.clear();
                own.summary.overlooked.clear();
                return;
            }
        } else {
            let effects = declared::effects(ir, op);
            has_known_effects = effects.is_some();
            on_handles = self.add_declared(op, effects, &mut own.summary);
        }

        add_unlisted_handles(ir, op, &mut on_handles);
        for (handle, uses) in on_handles {
            for &id in self.aliases.resources(handle).unwrap_or(&[ResourceId::UNKNOWN]) {
                own.accesses.push(ResourceAccess { id, uses });
                if uses != Uses::ALLOCATE && self.aliases.known.key(id).is_shared() {
                    own.summary.overlooked.push(ResourceAccess { id, uses });
                }
            }
        }
        if own.is_in_condition {
            own.summary.mark_overlooked();
        }
        own.accesses.extend(&own.summary.global);
        if own.accesses.is_empty() && !has_known_effects {
            own.accesses.push(ANYTHING);
        }
        own.accesses.extend(own.summary.overlooked.iter().chain(&inner.accesses));
    }

    /// The combined summary of `callees`, the functions of `op`.
    fn summarize_callees(&mut self, op: Op, callees: &[Option<Op>]) -> Summary {
        let mut called = Summary::default();
        for (index, callee) in callees.iter().enumerate() {
            match callee.and_then(|callee| self.summaries.get(callee)) {
                Some(Some(summary)) => called.add(summary),
                Some(None) => {
                    self.has_recursion = true;
                    called.might_diverge = true;
                }
                None => called.add(&Summary::unknown()),
            }
            let is_condition = index == 0 && op.is::<tf::WhileOp>(self.ir);
            if is_condition {
                called.mark_overlooked();
            }
        }
        called
    }

    /// Adds to `summary` the effects of `op`, whose functions have the summary `called`.
    fn add_call(&mut self, op: Op, called: &Summary, summary: &mut Summary) {
        let ir = self.ir;
        summary.add_effects(called);
        if tf::effects::takes_reference(ir, op) {
            summary.global.push(self.access(Key::References, Uses::READ));
            summary.has_effects = true;
        }
        if tf::callees::callbacks(ir, op).is_some() && tf::effects::has_impure_module(ir, op) {
            summary.global.push(ANYTHING);
            summary.has_effects = true;
        }
    }

    /// Adds the global `effects` of `op` to `summary`, and returns the effects on handles.
    /// `effects` is `None` if they are unknown.
    fn add_declared(
        &mut self,
        op: Op,
        effects: Option<Vec<(Target, Uses)>>,
        summary: &mut Summary,
    ) -> Vec<(Value, Uses)> {
        let ir = self.ir;
        let is_unknown = effects.is_none() && !op.is::<tf_executor::YieldOp>(ir);
        if is_unknown || (self.has_impure_datasets && tf::effects::steps_iterator(ir, op)) {
            summary.global.push(ANYTHING);
        }
        let mut on_handles = Vec::new();
        for (target, uses) in effects.into_iter().flatten() {
            match target {
                Target::Global(key) => summary.global.push(self.access(key, uses)),
                Target::Handle(handle) => on_handles.push((handle, uses)),
            }
        }

        // Two kinds of op do not count as having effects: a graph's nodes, which only forward
        // values, and ops that only allocate.
        let only_allocates = op
            .own_effects(ir)
            .is_some_and(|all| all.iter().all(|effect| effect.kind == EffectKind::Allocate));
        summary.has_effects |= !only_allocates
            && op.dialect_name(ir) != "tf_executor"
            && !op.has(ir, Traits::TERMINATOR);
        on_handles
    }
}

/// Whether the attribute or the kind of `op` says that it is stateless. The claim might be wrong.
fn claims_stateless(ir: &Ir, op: Op) -> bool {
    tf::says_stateless(ir, op) || tf::effects::is_stateless_call(ir, op)
}

/// Whether `op` has no effects but those of the ops in its regions.
fn only_runs_regions(ir: &Ir, op: Op) -> bool {
    runs_once(ir, op) || tf::is_region_control_flow(ir, op)
}

/// Whether `op` is a loop, or the back edge of one in a graph.
fn is_loop(ir: &Ir, op: Op) -> bool {
    op.is::<tf::WhileOp>(ir)
        || op.is::<tf_executor::NextIterationSinkOp>(ir)
        || op.interface::<dyn Loop>(ir).is_some()
}

/// Whether `op` is directly in the condition of a loop.
fn is_in_condition(ir: &Ir, op: Op) -> bool {
    let owner = op.parent_op(ir).and_then(|parent| parent.cast::<tf::WhileRegionOp>(ir));
    owner.is_some_and(|owner| op.parent_region(ir) == Some(owner.cond(ir)))
}

/// Assumes the worst, [`Uses::ALL`], for each handle of `op` that `on_handles` does not list yet.
fn add_unlisted_handles(ir: &Ir, op: Op, on_handles: &mut Vec<(Value, Uses)>) {
    // The first handle is kept out of the set, so that the usual op with one handle allocates
    // nothing.
    let mut declared = on_handles.iter().map(|&(handle, _)| handle);
    let first = declared.next();
    let others: HandleSet<Value> = declared.filter(|&handle| Some(handle) != first).collect();
    for (_, handle) in handles(ir, op.operands(ir).chain(op.results(ir))) {
        if Some(handle) != first && !others.contains(handle) {
            on_handles.push((handle, Uses::ALL));
        }
    }
}

/// Whether `op` makes a dataset whose functions may have effects.
fn is_impure_dataset(ir: &Ir, op: Op) -> bool {
    (tf::effects::runs_functions(ir, op) || op.regions(ir).len() > 0)
        && (op.name(ir).contains("Dataset") || op.name(ir) == "tf.OneShotIterator")
        && !tf::effects::runs_only_pure_code(ir, op)
}
