//! The aliasing that callers introduce among the arguments of a function.
//!
//! An argument is first assumed to name a resource of its own. That is wrong if a caller passes one
//! resource twice, or passes one that the callee also finds by name. The argument then *shares*
//! that resource.

use regionir::prelude::*;
use regionir::transforms::signature;

use super::declared;
use super::functions::{Functions, Unit};
use super::resources::{Key, MAX_RESOURCES, ResourceId, Resources, handles};
use crate::tf;

/// A handle that an op passes to its functions.
struct Passed<'a> {
    /// The index of the argument that the handle becomes, if that is known.
    argument: Option<usize>,
    /// The resources that the handle may name, or `None` if it may name any.
    resources: Option<&'a [ResourceId]>,
}

/// A resource that an argument of `function` shares. [`ResourceId::UNKNOWN`] stands for any.
pub(super) struct Share {
    pub(super) function: Op,
    /// The index of the argument, or `None` if it may be any of them.
    pub(super) argument: Option<usize>,
    pub(super) resource: ResourceId,
}

/// Finds the resources that calls make arguments share.
pub(super) struct Callers<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    /// The resources that each function, or any that it runs, finds by name. The set is `None` if
    /// it exceeds [`MAX_RESOURCES`].
    found_by_name: HandleMap<Op, Option<HandleSet<ResourceId>>>,
    /// The id of [`Key::PassedTwice`].
    passed_twice: ResourceId,
}

impl<'a> Callers<'a> {
    pub(super) fn new(ir: &'a Ir, functions: &'a Functions, resources: &mut Resources) -> Self {
        let mut found_by_name = HandleMap::<Op, Option<HandleSet<ResourceId>>>::new();
        for units in &functions.components {
            let mut found = HandleSet::new();
            let mut has_too_many = false;
            for op in units.iter().flat_map(Unit::ops) {
                let shared_keys = declared::made_keys(ir, op).filter(|key| key.is_shared());
                found.extend(shared_keys.map(|key| resources.id(key)));
                for callee in functions.known_callees(ir, op) {
                    match found_by_name.get(callee) {
                        Some(Some(more)) => found.extend(more.iter()),
                        Some(None) => has_too_many = true,
                        // The callee is one of `units`.
                        None => {}
                    }
                }
            }
            let found = (!has_too_many && found.len() <= MAX_RESOURCES).then_some(found);
            found_by_name.extend(units.iter().map(|unit| (unit.op, found.clone())));
        }
        Self { ir, functions, found_by_name, passed_twice: resources.id(Key::PassedTwice) }
    }

    /// The resources that the calls in `caller` make their callees' arguments share. `resources_of`
    /// gives the resources of the handles in `caller`.
    pub(super) fn shares<'r>(
        &self,
        caller: &Unit,
        resources_of: impl Fn(Value) -> Option<&'r [ResourceId]>,
    ) -> Vec<Share> {
        let mut shares = Vec::new();
        for op in caller.ops() {
            let callees = self.functions.known_callees(self.ir, op);
            if callees.is_empty() {
                continue;
            }
            let passed = passed_handles(self.ir, op, &resources_of);
            for (handle, is_repeated) in passed.iter().zip(find_repeated(&passed)) {
                for function in callees.iter() {
                    let mut shared = self.also_found_by_name(function, handle.resources);
                    if is_repeated {
                        shared.push(self.passed_twice);
                    }
                    let argument = handle.argument;
                    shares.extend(shared.into_iter().map(|resource| Share {
                        function,
                        argument,
                        resource,
                    }));
                }
            }
        }
        shares
    }

    /// The resources in `passed` that `function` may also find by name. `None` stands for any
    /// resource.
    fn also_found_by_name(&self, function: Op, passed: Option<&[ResourceId]>) -> Vec<ResourceId> {
        let found = self.found_by_name.get(function).and_then(Option::as_ref);
        match (passed, found) {
            (None, Some(found)) if found.is_empty() => Vec::new(),
            (None, _) => vec![ResourceId::UNKNOWN],
            (Some(passed), None) => passed.to_vec(),
            (Some(passed), Some(found)) => {
                passed.iter().copied().filter(|&id| found.contains(id)).collect()
            }
        }
    }
}

fn passed_handles<'r>(
    ir: &Ir,
    op: Op,
    resources_of: impl Fn(Value) -> Option<&'r [ResourceId]>,
) -> Vec<Passed<'r>> {
    // Use a loop's results, not its operands: a result names every resource that its slot holds in
    // any iteration.
    let values = if op.is::<tf::WhileOp>(ir) { op.results(ir) } else { op.operands(ir) };
    let first_argument = signature::passed_operands(ir, op).map(|range| range.start);
    let passed = |(index, handle): (usize, Value)| Passed {
        argument: first_argument.and_then(|first| index.checked_sub(first)),
        resources: resources_of(handle),
    };
    handles(ir, values).map(passed).collect()
}

/// For each of the `passed` handles, whether it may name the same resource as another handle.
fn find_repeated(passed: &[Passed<'_>]) -> Vec<bool> {
    let known: Option<Vec<&[ResourceId]>> = passed.iter().map(|handle| handle.resources).collect();
    let Some(known) = known else { return vec![passed.len() > 1; passed.len()] };
    let mut counts = HandleMap::<ResourceId, usize>::new();
    for &id in known.iter().copied().flatten() {
        *counts.get_or_insert_with(id, || 0) += 1;
    }
    known.iter().map(|ids| ids.iter().any(|&id| counts[id] > 1)).collect()
}
