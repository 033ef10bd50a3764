//! Splitting allocations into their fields.

use regionir_builder::OpBuilder;
use regionir_ir::__private::sort_by_key;
use regionir_ir::interfaces::{Effect, EffectKind};
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Type, Value};

use super::interfaces::{Aggregate, Path};
use crate::graph;
use crate::lift::{self, Marker};

/// Replaces each [`Aggregate`] within `root` by one allocation for each field that is used, and
/// then splits those in turn. Returns whether anything changed.
///
/// An aggregate is left as it is if:
///
/// - it has no fields, or their number is unknown;
/// - it has a user other than a [`Marker`], a [`Path`] to a constant field, or a path that can be
///   [divided](Path::divide) into such paths;
/// - a path selects a field that does not exist;
/// - the address of a part escapes, or is used to reach outside that part;
/// - it is an [array of bytes](Aggregate::is_byte_array) that is only copied in and out.
///
/// It takes time linear in the IR, times the depth to which aggregates nest.
#[doc(alias = "tryToDestructureMemorySlots")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let is_aggregate = |&op: &Op| op != root && op.interface::<dyn Aggregate>(ir).is_some();
    let mut pending: Vec<Op> = root.walk(ir).filter(is_aggregate).collect();
    if pending.is_empty() {
        return false;
    }
    graph::preserve_edges(ir, root, |ir| {
        let mut changed = false;
        while let Some(allocation) = pending.pop() {
            let Some(mut split) = Split::plan(ir, allocation) else { continue };
            changed = true;
            if !split.divisible.is_empty() {
                split.divide(ir);
                let whole = Split::plan(ir, allocation).filter(|split| split.divisible.is_empty());
                let Some(whole) = whole else { continue };
                split = whole;
            }
            pending.extend(split.apply(ir));
        }
        changed
    })
}

/// How one allocation is split.
struct Split {
    allocation: Op,
    aggregate: Box<dyn Aggregate>,
    /// The paths to each field that is used.
    paths: HandleMap<u64, Vec<Op>>,
    /// The paths that cover several fields.
    divisible: Vec<Op>,
    markers: Vec<Op>,
}

impl Split {
    fn plan(ir: &Ir, allocation: Op) -> Option<Self> {
        let aggregate = allocation.interface::<dyn Aggregate>(ir)?;
        let count = aggregate.field_count(ir).filter(|&count| count > 0)?;
        if allocation.results(ir).len() != 1 || !can_replace(ir, allocation) {
            return None;
        }
        let address = allocation.result_at(ir, 0);
        let ty = aggregate.aggregate_type(ir);
        let mut split = Self {
            allocation,
            aggregate,
            paths: HandleMap::new(),
            divisible: Vec::new(),
            markers: Vec::new(),
        };
        let mut parts = Vec::new();
        for user in address.users(ir) {
            let is_marker = lift::marked_variable(ir, user) == Some(address);
            // This comes first, so that the operands of a call are not searched for each aggregate.
            if !is_marker && user.interface::<dyn Path>(ir).is_none() {
                return None;
            }
            if !can_replace(ir, user) || !lift::uses_once(ir, user, address) {
                return None;
            }
            if is_marker {
                split.markers.push(user);
                continue;
            }
            let step = user.interface::<dyn Path>(ir)?.step(ir, address, ty)?;
            if step.is_divisible {
                split.divisible.push(user);
                continue;
            }
            let field = step.field.filter(|&field| field < count)?;
            split.paths.entry(field).or_default().push(user);
            parts.extend(step.result);
        }
        // Bytes that are only passed on, such as a struct of bit-fields, are quicker to copy whole.
        if split.is_only_passed_on(ir) && split.aggregate.is_byte_array(ir) {
            return None;
        }
        users_stay_within(ir, parts).then_some(split)
    }

    /// Whether the aggregate is read, and each op that accesses it covers several fields.
    fn is_only_passed_on(&self, ir: &Ir) -> bool {
        let read = Effect::new(EffectKind::Read, self.allocation.result_at(ir, 0));
        let reads = |user: &Op| user.own_effects(ir).is_some_and(|effects| effects.contains(&read));
        self.paths.is_empty() && self.divisible.iter().any(reads)
    }

    fn divide(&self, ir: &mut Ir) {
        let address = self.allocation.result_at(ir, 0);
        let ty = self.aggregate.aggregate_type(ir);
        for &user in &self.divisible {
            let path = user.interface::<dyn Path>(ir).expect("the user is a path");
            path.divide(&mut OpBuilder::before(ir, user), address, ty);
        }
    }

    /// Returns the ops that allocate the fields.
    fn apply(self, ir: &mut Ir) -> Vec<Op> {
        let address = self.allocation.result_at(ir, 0);
        let mut allocations = Vec::new();
        let mut paths = Vec::from_iter(self.paths);
        sort_by_key(&mut paths, |&(field, _)| field);
        for (field, users) in paths {
            let new =
                self.aggregate.allocate_field(&mut OpBuilder::before(ir, self.allocation), field);
            allocations.extend(new.defining_op(ir));
            for &op in &self.markers {
                let marker = op.interface::<dyn Marker>(ir).expect("the user is a marker");
                marker.mark_field(&mut OpBuilder::before(ir, op), field, new);
            }
            for user in users {
                let path = user.interface::<dyn Path>(ir).expect("the user is a path");
                path.redirect(&mut OpBuilder::before(ir, user), address, new);
            }
        }
        for &marker in &self.markers {
            lift::announce_erasure(ir, marker);
        }
        ir.erase_ops(self.markers.into_iter().chain([self.allocation]));
        allocations
    }
}

fn can_replace(ir: &Ir, op: Op) -> bool {
    lift::is_simple(ir, op) && !graph::is_node(ir, op)
}

/// Whether each address of `parts` is only used to reach into a value of its type.
fn users_stay_within(ir: &Ir, mut parts: Vec<(Value, Type)>) -> bool {
    // Addresses can form a cycle in unreachable code, and in a graph region.
    let mut seen = HandleSet::new();
    while let Some((address, pointee)) = parts.pop() {
        if !seen.insert(address) {
            return false;
        }
        for user in address.users(ir) {
            if !lift::uses_once(ir, user, address) {
                return false;
            }
            if lift::typed_access(ir, user) == Some((address, pointee))
                || lift::marked_variable(ir, user) == Some(address)
            {
                continue;
            }
            if lift::cast_source(ir, user) == Some(address) {
                parts.push((user.result_at(ir, 0), pointee));
                continue;
            }
            let path = user.interface::<dyn Path>(ir);
            let Some(step) = path.and_then(|path| path.step(ir, address, pointee)) else {
                return false;
            };
            parts.extend(step.result);
        }
    }
    true
}
