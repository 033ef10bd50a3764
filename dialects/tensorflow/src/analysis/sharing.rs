//! Handles that look apart, but may name one resource: arguments to which a caller passes the same
//! handle, and handles whose devices are written differently.

use regionir::prelude::*;

use super::MAX_RESOURCES;
use super::aliases::{Aliases, Key, ResourceId, handles, made_key};
use super::functions::{Functions, Unit};
use crate::devices::Device;
use crate::tf;

/// A container and a shared name.
pub(super) type Name = [Attr; 2];

/// The names that have handles on devices which are written differently, and may be one device.
pub(super) fn loosely_placed(ir: &Ir, functions: &Functions) -> HandleSet<Name> {
    let mut devices = HandleMap::<Name, HandleSet<Attr>>::new();
    let mut loose = HandleSet::new();
    for op in functions.components.iter().flatten().flat_map(Unit::ops) {
        for (_, handle) in handles(ir, op.results(ir)) {
            let Some(Key::Named([container, name, device])) = made_key(ir, op, handle) else {
                continue;
            };
            let seen = devices.get_or_insert_with([container, name], HandleSet::new);
            if seen.contains(device) {
                continue;
            }
            if seen.len() == MAX_RESOURCES || seen.iter().any(|it| may_be_one(ir, it, device)) {
                loose.insert([container, name]);
            } else {
                seen.insert(device);
            }
        }
    }
    loose
}

fn may_be_one(ir: &Ir, left: Attr, right: Attr) -> bool {
    fn agree<T: PartialEq>(left: Option<T>, right: Option<T>) -> bool {
        left.zip(right).is_none_or(|(left, right)| left == right)
    }
    let parse = |device: Attr| Device::parse(device.as_str(ir)?);
    let is_unplaced = |device: Attr| device.as_str(ir) == Some("");
    let Some((left, right)) = parse(left).zip(parse(right)) else {
        return is_unplaced(left) || is_unplaced(right);
    };
    agree(left.job, right.job)
        && agree(left.replica, right.replica)
        && agree(left.task, right.task)
        && agree(left.kind, right.kind)
        && agree(left.id, right.id)
}

/// Finds the functions whose arguments cannot be taken to be apart. It must see callers first.
pub(super) struct Callers<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    /// The resources that each function, or any that it runs, finds by name. Too many are `None`.
    named: HandleMap<Op, Option<HandleSet<ResourceId>>>,
    entangled: HandleSet<Op>,
}

impl<'a> Callers<'a> {
    pub(super) fn new(ir: &'a Ir, functions: &'a Functions, aliases: &mut Aliases) -> Self {
        let mut this = Self { ir, functions, named: HandleMap::new(), entangled: HandleSet::new() };
        for units in &functions.components {
            let mut named = HandleSet::new();
            let mut has_too_many = false;
            let mut is_recursive = false;
            for op in units.iter().flat_map(Unit::ops) {
                let made = handles(ir, op.results(ir)).filter_map(|it| made_key(ir, op, it.1));
                named.extend(made.filter(|key| key.is_shared()).map(|key| aliases.id(key)));
                for callee in this.callees(op) {
                    match this.named.get(callee) {
                        Some(Some(more)) => named.extend(more.iter()),
                        Some(None) => has_too_many = true,
                        None => is_recursive = true,
                    }
                }
            }
            let named = (!has_too_many && named.len() <= MAX_RESOURCES).then_some(named);
            for unit in units {
                this.named.insert(unit.op, named.clone());
                // Some of its callers come after it, so it assumes the worst of them.
                let arguments = unit.op.regions(ir).flat_map(|body| body.arguments(ir));
                let count = if is_recursive { handles(ir, arguments).count() } else { 0 };
                if count > 1 || count == 1 && this.may_name(unit.op, None) {
                    this.entangled.insert(unit.op);
                }
            }
        }
        this
    }

    /// Whether an argument of `function` may name what another of its handles does.
    pub(super) fn is_entangled(&self, function: Op) -> bool {
        self.entangled.contains(function)
    }

    /// Notes what `unit`, whose handles `aliases` knows, passes to other functions.
    pub(super) fn add(&mut self, unit: &Unit, aliases: &Aliases) {
        let ir = self.ir;
        for op in unit.ops().filter(|&op| tf::effects::runs_functions(ir, op)) {
            // The result of a loop names all that its slot may hold in any round.
            let passed = if op.is::<tf::WhileOp>(ir) { op.results(ir) } else { op.operands(ir) };
            let passed: Vec<_> = handles(ir, passed).map(|it| aliases.resources(it.1)).collect();
            let mut seen = HandleSet::new();
            let is_new = |ids: &Option<&[ResourceId]>| {
                ids.is_some_and(|ids| ids.iter().all(|&id| seen.insert(id)))
            };
            let overlap = passed.len() > 1 && !passed.iter().all(is_new);
            for callee in self.callees(op) {
                if overlap || passed.iter().any(|&ids| self.may_name(callee, ids)) {
                    self.entangled.insert(callee);
                }
            }
        }
    }

    fn callees(&self, op: Op) -> Vec<Op> {
        let mut callees = Vec::new();
        op.for_each_symbol_ref(self.ir, |name| callees.extend(self.functions.resolve(op, name)));
        callees
    }

    /// Whether `function` may find one of `ids` by name. `None` stands for any resource.
    fn may_name(&self, function: Op, ids: Option<&[ResourceId]>) -> bool {
        let Some(Some(named)) = self.named.get(function) else { return true };
        ids.map_or(!named.is_empty(), |ids| ids.iter().any(|&id| named.contains(id)))
    }
}
