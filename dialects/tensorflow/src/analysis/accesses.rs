//! What each op does to each resource, with what its regions and callees do.

use std::ops::Range;

use regionir::prelude::*;

use super::MAX_RESOURCES;
use super::aliases::{Aliases, Key, ResourceId, handles, runs_once};
use super::declared::{self, Target, Uses};
use super::functions::{Functions, Step, Unit};
use crate::{tf, tf_executor};

pub(super) type Accesses = Vec<(ResourceId, Uses)>;

const ANYTHING: (ResourceId, Uses) = (ResourceId::UNKNOWN, Uses::ALL);

/// Leaves one entry for each resource, in order, and so the unknown one first.
fn normalize(accesses: &mut Accesses) {
    accesses.sort_unstable_by_key(|access| access.0);
    accesses.dedup_by(|next, kept| {
        kept.1 = if next.0 == kept.0 { kept.1.and(next.1) } else { kept.1 };
        next.0 == kept.0
    });
}

/// What a caller sees of some ops, apart from what they do to the handles that it passes.
#[derive(Clone, Default)]
struct Summary {
    /// The effects that are not on handles.
    global: Accesses,
    /// What TensorFlow overlooks: the effects of loop conditions, and those on handles that are not
    /// passed in, but that the caller may hold too. An op with no others is unknown all the same.
    overlooked: Accesses,
    /// Whether a call that admits to being stateful keeps its order. Any op that is not pure makes
    /// it so, even an island.
    is_harmful: bool,
    /// Whether there really is an effect, even on a handle that is passed in. Then no op that runs
    /// these is believed to be stateless.
    has_effects: bool,
    /// Whether there is a loop or recursion.
    may_not_end: bool,
}

impl Summary {
    fn add(&mut self, other: &Self) {
        self.global.extend(&other.global);
        self.overlooked.extend(&other.overlooked);
        self.has_effects |= other.has_effects;
        self.may_not_end |= other.may_not_end;
    }

    /// Empties it, but keeps its memory.
    fn clear(&mut self) {
        self.global.clear();
        self.overlooked.clear();
        (self.has_effects, self.may_not_end) = (false, false);
    }

    /// Marks the effects so far as those of a loop's condition.
    fn overlook(&mut self) {
        self.overlooked.append(&mut self.global);
    }
}

/// What the ops within an op have done so far.
#[derive(Default)]
struct Frame {
    summary: Summary,
    accesses: Accesses,
    /// Whether the op lies in the condition of a loop, at any depth.
    is_in_condition: bool,
}

/// The accesses of every op that has some.
#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    ranges: HandleMap<Op, Range<usize>>,
    accesses: Accesses,
}

impl Table {
    pub(super) fn new(ir: &Ir, functions: &Functions, aliases: &mut Aliases) -> Self {
        let mut ops = functions.components.iter().flatten().flat_map(Unit::ops);
        let mut finder = Finder {
            ir,
            functions,
            aliases,
            summaries: HandleMap::new(),
            table: Self::default(),
            recurses: false,
            has_impure_data_sets: ops.any(|op| is_impure_data_set(ir, op)),
        };
        functions.components.iter().for_each(|units| finder.add_component(units));
        finder.table
    }

    pub(super) fn get(&self, op: Op) -> &[(ResourceId, Uses)] {
        self.ranges.get(op).map_or(&[], |range| &self.accesses[range.clone()])
    }
}

struct Finder<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    aliases: &'a mut Aliases,
    /// A function of the current component has `None` until all of that has been seen.
    summaries: HandleMap<Op, Option<Summary>>,
    table: Table,
    /// Whether such a function was asked for.
    recurses: bool,
    /// Whether stepping an iterator may run a function that has effects.
    has_impure_data_sets: bool,
}

impl Finder<'_> {
    /// Functions that call each other share a summary. Their calls need it, hence a second round.
    fn add_component(&mut self, units: &[Unit]) {
        for unit in units {
            self.summaries.insert(unit.op, None);
        }
        let mut whole = Summary::default();
        for unit in units {
            let part = self.add_unit(unit);
            whole.add(&part);
            whole.is_harmful |= part.is_harmful;
        }
        for accesses in [&mut whole.global, &mut whole.overlooked] {
            normalize(accesses);
            if accesses.len() > MAX_RESOURCES {
                accesses.retain(|access| self.aliases.is_isolated(access.0));
                accesses.push(ANYTHING);
            }
        }
        for unit in units {
            self.summaries.insert(unit.op, Some(whole.clone()));
        }
        if std::mem::take(&mut self.recurses) {
            units.iter().for_each(|unit| drop(self.add_unit(unit)));
        }
    }

    fn add_unit(&mut self, unit: &Unit) -> Summary {
        let ir = self.ir;
        let mut frame = Frame::default();
        let mut outer = Vec::new();
        let mut own = Frame::default();
        let body = unit.op.interface::<dyn Function>(ir).map(|function| function.body(ir));
        if body.is_some_and(|body| body.is_empty(ir)) {
            let global = vec![ANYTHING];
            return Summary { global, is_harmful: true, has_effects: true, ..Summary::default() };
        }
        let mut is_harmful = false;
        for &step in &unit.steps {
            let op = match step {
                Step::Enter(op) => {
                    let is_in_condition = frame.is_in_condition || is_in_condition(ir, op);
                    let inner = Frame { is_in_condition, ..Frame::default() };
                    outer.push(std::mem::replace(&mut frame, inner));
                    continue;
                }
                Step::Leave(op) => op,
            };
            let inner = (op.regions(ir).len() > 0).then(|| outer.pop()).flatten();
            let inner = inner.map(|outer| std::mem::replace(&mut frame, outer)).unwrap_or_default();
            let runs_more = op.regions(ir).len() > 0 || tf::effects::runs_functions(ir, op);
            if !runs_more && tf::is_effect_free(ir, op) {
                continue;
            }
            own.is_in_condition = frame.is_in_condition || is_in_condition(ir, op);
            is_harmful |= self.describe(op, inner, &mut own);
            own.summary.may_not_end |= is_loop(ir, op);

            normalize(&mut own.accesses);
            let start = self.table.accesses.len();
            self.table.accesses.extend(&own.accesses);
            if own.summary.may_not_end && !self.orders_with_unknown_ops(&own.accesses) {
                self.table.accesses.push((self.aliases.id(Key::Progress), Uses::READ));
            }
            self.table.ranges.insert(op, start..self.table.accesses.len());
            if !op.has(ir, Traits::TERMINATOR) {
                frame.accesses.extend(&own.accesses);
                frame.summary.add(&own.summary);
            }
            own.accesses.clear();
            own.summary.clear();
        }
        // Several blocks might form a loop.
        frame.summary.may_not_end |= body.is_some_and(|body| body.only_block(ir).is_none());
        Summary { is_harmful, ..frame.summary }
    }

    /// Fills `own` for an op that is not effect-free. Returns whether it makes its function harmful.
    fn describe(&mut self, op: Op, mut inner: Frame, own: &mut Frame) -> bool {
        let ir = self.ir;
        let name = op.name(self.ir);
        normalize(&mut inner.summary.global);
        normalize(&mut inner.summary.overlooked);
        own.summary.add(&inner.summary);
        let says_stateless = tf::says_stateless(ir, op) || tf::effects::is_stateless_call(ir, op);
        let mut is_harmful = !op.has(ir, Traits::TERMINATOR) && !says_stateless;
        if runs_once(ir, op) || matches!(name, "tf.IfRegion" | "tf.CaseRegion" | "tf.WhileRegion") {
            own.accesses.append(&mut inner.accesses);
            return is_harmful;
        }

        let mut on_handles: Vec<(Value, Uses)> = Vec::new();
        let mut declares_effects = name == "tf.XlaCallModule";
        if let Some(callees) = self.functions.callees(ir, op) {
            let mut called = Summary::default();
            for (index, callee) in callees.into_iter().enumerate() {
                self.add_callee(callee, &mut called);
                if index == 0 && op.is::<tf::WhileOp>(ir) {
                    called.overlook();
                }
            }
            let is_call = op.interface::<dyn Call>(ir).is_some();
            is_harmful &= called.is_harmful || !(is_call || op.is::<tf::IfOp>(ir));
            own.summary.add(&called);
            if tf::effects::takes_reference(ir, op) {
                own.summary.global.push((self.aliases.id(Key::References), Uses::READ));
                own.summary.has_effects = true;
            }
            if declares_effects && tf::effects::has_impure_module(ir, op) {
                own.summary.global.push(ANYTHING);
                own.summary.has_effects = true;
            }
            if !own.summary.has_effects && (says_stateless || is_call && !called.is_harmful) {
                own.summary.global.clear();
                own.summary.overlooked.clear();
                return false;
            }
        } else {
            declares_effects = declared::for_each(ir, op, |target, uses| match target {
                Target::Global(key) => own.summary.global.push((self.aliases.id(key), uses)),
                Target::Handle(handle) => on_handles.push((handle, uses)),
            });
            let runs_data_set = self.has_impure_data_sets && tf::effects::steps_iterator(ir, op);
            if runs_data_set || !declares_effects && !op.is::<tf_executor::YieldOp>(ir) {
                own.summary.global.push(ANYTHING);
            }
            // The nodes of a graph only pass values on, and a new handle changes nothing yet.
            let only_allocates = op
                .own_effects(ir)
                .is_some_and(|all| all.iter().all(|it| it.kind == EffectKind::Allocate));
            own.summary.has_effects |= !only_allocates
                && op.dialect_name(ir) != "tf_executor"
                && !op.has(ir, Traits::TERMINATOR);
        }

        add_undeclared(ir, op, &mut on_handles);
        for (handle, uses) in on_handles {
            for &id in self.aliases.resources(handle).unwrap_or(&[ResourceId::UNKNOWN]) {
                own.accesses.push((id, uses));
                if uses != Uses::ALLOCATE && self.aliases.key(id).is_shared() {
                    own.summary.overlooked.push((id, uses));
                }
            }
        }
        if own.is_in_condition {
            own.summary.overlook();
        }
        own.accesses.extend(&own.summary.global);
        if own.accesses.is_empty() && !declares_effects {
            own.accesses.push(ANYTHING);
        }
        own.accesses.extend(own.summary.overlooked.iter().chain(&inner.accesses));
        is_harmful
    }

    fn orders_with_unknown_ops(&self, accesses: &Accesses) -> bool {
        accesses.iter().any(|&(id, uses)| uses != Uses::ALLOCATE && !self.aliases.is_isolated(id))
    }

    fn add_callee(&mut self, callee: Option<Op>, called: &mut Summary) {
        match callee.and_then(|callee| self.summaries.get(callee)) {
            Some(Some(summary)) => {
                called.add(summary);
                called.is_harmful |= summary.is_harmful;
            }
            Some(None) => {
                self.recurses = true;
                called.may_not_end = true;
            }
            None => {
                called.global.push(ANYTHING);
                called.is_harmful = true;
                called.has_effects = true;
            }
        }
    }
}

/// Whether `op` is a loop, or closes one.
fn is_loop(ir: &Ir, op: Op) -> bool {
    op.is::<tf::WhileOp>(ir)
        || op.is::<tf_executor::NextIterationSinkOp>(ir)
        || op.interface::<dyn Loop>(ir).is_some()
}

fn is_in_condition(ir: &Ir, op: Op) -> bool {
    let owner = op.parent_op(ir).and_then(|it| it.cast::<tf::WhileRegionOp>(ir));
    owner.is_some_and(|it| op.parent_region(ir) == Some(it.cond(ir)))
}

/// Adds every use of each handle of `op` that `on_handles` does not have yet.
fn add_undeclared(ir: &Ir, op: Op, on_handles: &mut Vec<(Value, Uses)>) {
    // Most ops declare one handle, for which a set is not worth making.
    let first = on_handles.first().map(|it| it.0);
    let others: HandleSet<Value> =
        on_handles.iter().map(|it| it.0).filter(|&it| Some(it) != first).collect();
    let values = op.operands(ir).chain(op.results(ir));
    let undeclared = values.filter(|&it| Some(it) != first && !others.contains(it));
    on_handles.extend(handles(ir, undeclared).map(|(_, handle)| (handle, Uses::ALL)));
}

/// Whether `op` makes a data set whose functions may have effects.
fn is_impure_data_set(ir: &Ir, op: Op) -> bool {
    (tf::effects::runs_functions(ir, op) || op.regions(ir).len() > 0)
        && (op.name(ir).contains("Dataset") || op.name(ir) == "tf.OneShotIterator")
        && !tf::effects::runs_only_pure_code(ir, op)
}
