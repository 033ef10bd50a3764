//! Which variables an op may touch, through its operands, its regions and its functions.
//!
//! TensorFlow tells variables apart by SSA value and looks at no other op. That is wrong where two
//! handles name one variable, or where another op touches it, and this finds those cases. An op
//! that is given no handle and runs no function is taken to touch no variable.

use std::hash::Hash;

use regionir::prelude::*;
use regionir::transforms::analysis::{Access, CallGraph};

use super::conflicts::{VariableAccess, conflicting_owners};
use crate::analysis::{Aliases, MAX_RESOURCES, Precision, ResourceId};
use crate::tf::variables::{LOCAL, VariableOp, is_handle, tested_handle};

/// What the regions of an op do.
#[derive(Default)]
struct Inside {
    /// The handles that the regions use and do not define, in order of first use in a post-order walk.
    captures: HandleSet<Value>,
    accesses: HandleSet<VariableAccess>,
}

/// The accesses of the ops of a module. It must be told of each change that lifting makes.
pub(super) struct Footprints {
    aliases: Aliases,
    /// What each function does to variables that it is not given.
    summaries: HandleMap<Op, Vec<VariableAccess>>,
    recursive: HandleSet<Op>,
    /// The variables that may not be initialized, since some op tests that. `None` stands for any.
    tested: HandleSet<Option<ResourceId>>,
    /// A cache for the ops with regions.
    inside: HandleMap<Op, Inside>,
}

impl Footprints {
    pub(super) fn new(ir: &Ir, module: Op, tables: &mut SymbolTables) -> Self {
        let mut footprints = Self {
            aliases: Aliases::with_precision(ir, module, Precision::Fine),
            summaries: HandleMap::new(),
            recursive: HandleSet::new(),
            tested: HandleSet::new(),
            inside: HandleMap::new(),
        };

        let graph = CallGraph::new(ir, module);
        for component in graph.reference_components() {
            if component.len() > 1
                || graph.callees(component[0]).any(|callee| callee == component[0])
            {
                footprints.recursive.extend(component.iter().copied());
            }
            footprints.summarize(ir, &component, tables);
        }

        for handle in module.walk(ir).filter_map(|op| tested_handle(ir, op)) {
            // A direct test of a local variable stands beside the accesses, where it is an access
            // itself until it is folded.
            if handle.defining_op(ir).is_none_or(|source| source.name(ir) != LOCAL) {
                footprints.tested.extend(footprints.resources(handle));
            }
        }
        footprints
    }

    /// Notes what the functions of `component`, which refer to each other, do to variables that
    /// they are not given.
    fn summarize(&mut self, ir: &Ir, component: &[Op], tables: &mut SymbolTables) {
        self.summaries.extend(component.iter().map(|&function| (function, Vec::new())));
        let mut accesses = Vec::new();
        for &function in component {
            for op in function.walk(ir).skip(1) {
                // A call is taken to write each handle that it passes, which covers the arguments.
                let is_given = |handle: Value| match handle.definition(ir) {
                    Definition::Argument(block) => {
                        block.is_entry(ir) && block.parent_op(ir) == Some(function)
                    }
                    Definition::Result(_) => false,
                };
                self.add_own_accesses(ir, op, tables, |handle| !is_given(handle), &mut accesses);
            }
        }

        let is_visible_to_callers =
            |access: &VariableAccess| access.resource.is_none_or(|id| self.aliases.is_named(id));
        let distinct: HandleSet<_> = accesses.into_iter().filter(is_visible_to_callers).collect();
        let summary = if distinct.len() > MAX_RESOURCES {
            vec![VariableAccess::WRITE_ANY]
        } else {
            distinct.to_vec()
        };
        self.summaries.extend(component.iter().map(|&function| (function, summary.clone())));
    }

    pub(super) fn is_recursive(&self, function: Op) -> bool {
        self.recursive.contains(function)
    }

    /// Notes that the function `copy` is a new copy of `original`.
    pub(super) fn note_copy(&mut self, ir: &Ir, original: Op, copy: Op) {
        self.aliases.add_locals(ir, copy);
        if let Some(summary) = self.summaries.get(original).cloned() {
            self.summaries.insert(copy, summary);
        }
    }

    /// Notes that the regions of `op` have changed.
    pub(super) fn forget(&mut self, op: Op) {
        self.inside.swap_remove(op);
    }

    /// The variables that `handle` may name. `None` stands for any.
    fn resources(&self, handle: Value) -> Vec<Option<ResourceId>> {
        match self.aliases.resources(handle) {
            Some(ids) => ids.iter().copied().map(Some).collect(),
            None => vec![None],
        }
    }

    /// Appends what `op` does through its functions, and through those of its operands that are
    /// handles and that `counts` accepts.
    fn add_own_accesses(
        &self,
        ir: &Ir,
        op: Op,
        tables: &mut SymbolTables,
        counts: impl Fn(Value) -> bool,
        accesses: &mut Vec<VariableAccess>,
    ) {
        let functions = referenced_functions(ir, op, tables);
        for &function in &functions {
            match self.summaries.get(function) {
                Some(summary) => accesses.extend(summary),
                None => accesses.push(VariableAccess::WRITE_ANY),
            }
        }

        let handles: Vec<Value> =
            op.operands(ir).filter(|&value| is_handle(ir, value) && counts(value)).collect();
        if handles.is_empty() || functions.is_empty() && op.is_effect_free(ir) {
            return;
        }
        // A test counts as a write, since a read that fails must not move past it.
        let may_only_read = functions.is_empty() && tested_handle(ir, op).is_none();
        let read_only = if may_only_read { only_read_by(ir, op) } else { HandleSet::new() };
        for handle in handles {
            let is_write = !read_only.contains(handle.into());
            for resource in self.resources(handle) {
                accesses.push(VariableAccess { resource, is_write });
            }
        }
    }

    /// All that `op` may do to variables.
    fn accesses(&mut self, ir: &Ir, op: Op, tables: &mut SymbolTables) -> Vec<VariableAccess> {
        let mut accesses = Vec::new();
        self.add_own_accesses(ir, op, tables, |_| true, &mut accesses);
        if op.regions(ir).len() > 0 {
            accesses.extend(self.inside(ir, op, tables).accesses.iter());
        }
        accesses
    }

    /// Appends all that `op` may do to variables, in the terms of the general transforms.
    pub(super) fn add_accesses(
        &mut self,
        ir: &Ir,
        op: Op,
        tables: &mut SymbolTables,
        accesses: &mut Vec<Access<ResourceId>>,
    ) {
        accesses.extend(self.accesses(ir, op, tables).into_iter().map(Access::from));
    }

    /// The handles that the regions of `op` capture, in order.
    pub(super) fn captures(&mut self, ir: &Ir, op: Op, tables: &mut SymbolTables) -> Vec<Value> {
        self.inside(ir, op, tables).captures.to_vec()
    }

    /// What the regions of `root` do. Each op within is cached too, so that a nest costs its ops once.
    fn inside(&mut self, ir: &Ir, root: Op, tables: &mut SymbolTables) -> &Inside {
        let mut walk = root.walk(ir);
        let mut missing = Vec::new();
        while let Some(op) = walk.next() {
            if self.inside.contains_key(op) {
                walk.skip_regions();
            } else if op.regions(ir).len() > 0 {
                missing.push(op);
            }
        }

        for op in missing.into_iter().rev() {
            let mut inside = Inside::default();
            let mut accesses = Vec::new();
            for inner in op.regions(ir).flat_map(|region| region.ops(ir)) {
                if let Some(nested) = self.inside.get(inner) {
                    inside
                        .captures
                        .extend(nested.captures.iter().filter(|&handle| ir.contains(handle)));
                    accesses.extend(nested.accesses.iter());
                }
                inside.captures.extend(inner.operands(ir).filter(|&value| is_handle(ir, value)));
                self.add_own_accesses(ir, inner, tables, |_| true, &mut accesses);
            }
            let owner = |handle: Value| handle.parent_region(ir)?.parent_op(ir);
            inside.captures.retain(|handle| owner(handle) != Some(op));
            inside.accesses.extend(accesses);
            self.inside.insert(op, inside);
        }
        &self.inside[root]
    }

    /// The variables whose reads and assigns among `ops` must keep their order with some other of
    /// those ops. `variable` says which handles are of interest, and which are one variable.
    pub(super) fn conflicting<V: Copy + Eq + Hash>(
        &mut self,
        ir: &Ir,
        ops: impl Iterator<Item = Op>,
        tables: &mut SymbolTables,
        variable: impl Fn(Value) -> Option<V>,
    ) -> HandleSet<V> {
        // Each access, after the variable that it would be lifted with, if any.
        let mut all = Vec::new();
        for op in ops {
            let owner = VariableOp::of(ir, op).and_then(|access| variable(access.handle));
            for access in self.accesses(ir, op, tables) {
                // A test elsewhere may guard the access, so it must not run any earlier.
                let is_tested = self.tested.contains(access.resource) || self.tested.contains(None);
                if owner.is_some() && is_tested {
                    all.push((None, VariableAccess { is_write: true, ..access }));
                }
                all.push((owner, access));
            }
        }
        conflicting_owners(&all).iter().flatten().collect()
    }
}

/// What `op` declares that it reads, and does nothing else to.
fn only_read_by(ir: &Ir, op: Op) -> HandleSet<EffectTarget> {
    let effects = op.own_effects(ir).unwrap_or_default();
    let mut targets: HandleSet<EffectTarget> = effects.iter().map(|effect| effect.target).collect();
    for effect in effects.iter().filter(|effect| effect.kind != EffectKind::Read) {
        targets.swap_remove(effect.target);
    }
    targets
}

/// The functions that any attribute of `op` names. An undeclared op may run any of them.
fn referenced_functions(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Vec<Op> {
    let mut symbols = Vec::new();
    op.for_each_symbol_ref(ir, |name| symbols.extend(tables.resolve(ir, op, name)));
    symbols.retain(|symbol| symbol.interface::<dyn Function>(ir).is_some());
    symbols
}
