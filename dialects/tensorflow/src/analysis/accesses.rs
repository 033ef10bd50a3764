//! What each op does to each resource, with what its regions and callees do.

use std::ops::Range;

use regionir::prelude::*;

use super::MAX_RESOURCES;
use super::aliases::{Aliases, Key, ResourceId, handles, runs_once};
use super::declared::{self, Target, Uses};
use super::functions::{Functions, Step, Unit};
use crate::{tf, tf_executor, tf_type};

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
    /// Whether a call has any effects, even on the handles that it passes.
    is_harmful: bool,
}

impl Summary {
    fn add(&mut self, other: &Self) {
        self.global.extend(&other.global);
        self.overlooked.extend(&other.overlooked);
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
        let (summaries, table) = (HandleMap::new(), Self::default());
        let mut finder = Finder { ir, functions, aliases, summaries, table, recurses: false };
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
        let (mut frame, mut outer, mut own) = (Frame::default(), Vec::new(), Frame::default());
        let mut is_harmful = is_declared_with_handle(ir, unit.op);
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
            if tf::is_effect_free(ir, op) {
                continue;
            }
            own.is_in_condition = frame.is_in_condition || is_in_condition(ir, op);
            is_harmful |= self.describe(op, inner, &mut own);

            normalize(&mut own.accesses);
            let start = self.table.accesses.len();
            self.table.accesses.extend(&own.accesses);
            self.table.ranges.insert(op, start..self.table.accesses.len());
            if !op.has(ir, Traits::TERMINATOR) {
                frame.accesses.extend(&own.accesses);
                frame.summary.add(&own.summary);
            }
            own.accesses.clear();
            own.summary.global.clear();
            own.summary.overlooked.clear();
        }
        Summary { is_harmful, ..frame.summary }
    }

    /// Fills `own` for an op that is not effect-free. Returns whether it makes its function harmful.
    fn describe(&mut self, op: Op, mut inner: Frame, own: &mut Frame) -> bool {
        let (ir, name) = (self.ir, op.name(self.ir));
        normalize(&mut inner.summary.global);
        normalize(&mut inner.summary.overlooked);
        own.summary.add(&inner.summary);
        let is_stateless = || op.attr(ir, "is_stateless").and_then(|it| it.as_bool(ir));
        let mut is_harmful =
            !op.has(ir, Traits::TERMINATOR) && name != "tf.Assert" && is_stateless() != Some(true);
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
            if is_call && !called.is_harmful {
                return false;
            }
        } else {
            declares_effects = declared::for_each(ir, op, |target, uses| match target {
                Target::Global(key) => own.summary.global.push((self.aliases.id(key), uses)),
                Target::Handle(handle) => on_handles.push((handle, uses)),
            });
            if !declares_effects && !op.is::<tf_executor::YieldOp>(ir) {
                own.summary.global.push(ANYTHING);
            }
        }

        add_undeclared(ir, op, &mut on_handles);
        for (handle, uses) in on_handles {
            for &id in self.aliases.resources(handle).unwrap_or(&[ResourceId::UNKNOWN]) {
                own.accesses.push((id, uses));
                if uses != Uses::ALLOCATE && is_shared(self.aliases.key(id)) {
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

    fn add_callee(&mut self, callee: Option<Op>, called: &mut Summary) {
        match callee.and_then(|callee| self.summaries.get(callee)) {
            Some(Some(summary)) => {
                called.add(summary);
                called.is_harmful |= summary.is_harmful;
            }
            Some(None) => self.recurses = true,
            None => {
                called.global.push(ANYTHING);
                called.is_harmful = true;
            }
        }
    }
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

/// Whether two functions can reach the resource without passing each other its handle.
fn is_shared(key: Key) -> bool {
    matches!(key, Key::Unknown | Key::Named(_) | Key::Allocated(_))
        && key != Key::Allocated("Variable")
}

/// Whether `op` is a function without a body that takes a handle, with which it may do anything.
fn is_declared_with_handle(ir: &Ir, op: Op) -> bool {
    op.interface::<dyn Function>(ir).is_some_and(|function| {
        let TypeKind::Function { inputs, .. } = function.function_type(ir).kind(ir) else {
            return false;
        };
        function.body(ir).is_empty(ir) && inputs.iter().any(|&ty| tf_type::is_resource(ir, ty))
    })
}
