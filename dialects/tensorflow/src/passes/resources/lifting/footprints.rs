//! The variables that an op might access through its operands, its regions and the functions that
//! it refers to.
//!
//! TensorFlow's lifting pass assumes that distinct handles are distinct variables, and considers
//! only reads and assigns. That is unsound if handles alias, or if another op accesses the
//! variable. This module detects both cases. An op with no handle operands and no function
//! references is assumed to access no variable.

use std::hash::Hash;

use regionir::prelude::*;
use regionir::transforms::analysis::{Access, CallGraph};

use super::conflicts::{Resource, VariableAccess, conflicting_owners};
use crate::analysis::{Aliases, MAX_RESOURCES, Precision, ResourceId};
use crate::tf::variables::{LOCAL, VariableOp, is_handle, tested_handle};

/// The captures and accesses of the regions of an op.
#[derive(Default)]
struct RegionSummary {
    /// The handles that the regions use and do not define, in order of first use in a post-order
    /// walk.
    captures: HandleSet<Value>,
    accesses: HandleSet<VariableAccess>,
}

/// The accesses of the ops of a module. Call [`note_copy`](Self::note_copy) and
/// [`forget`](Self::forget) after editing the IR.
pub(super) struct Footprints {
    aliases: Aliases,
    /// The accesses of each function to variables other than its arguments.
    function_summaries: HandleMap<Op, Vec<VariableAccess>>,
    recursive: HandleSet<Op>,
    /// The variables that some op tests for initialization, and that might therefore be
    /// uninitialized.
    tested: HandleSet<Resource>,
    /// A cache for the ops with regions.
    region_summaries: HandleMap<Op, RegionSummary>,
}

impl Footprints {
    pub(super) fn new(ir: &Ir, module: Op, tables: &mut SymbolTables) -> Self {
        let mut footprints = Self {
            aliases: Aliases::with_precision(ir, module, Precision::Fine),
            function_summaries: HandleMap::new(),
            recursive: HandleSet::new(),
            tested: HandleSet::new(),
            region_summaries: HandleMap::new(),
        };

        let graph = CallGraph::new(ir, module);
        for component in graph.reference_components() {
            if component.len() > 1
                || graph.callees(component[0]).any(|callee| callee == component[0])
            {
                footprints.recursive.extend(component.iter().copied());
            }
            footprints.summarize_functions(ir, &component, tables);
        }

        for handle in module.walk(ir).filter_map(|op| tested_handle(ir, op)) {
            // Skip a test that takes a local variable's handle directly. `add_own_accesses` counts
            // that test as a write, which keeps the order until the test is folded.
            if handle.defining_op(ir).is_none_or(|source| source.name(ir) != LOCAL) {
                footprints.tested.extend(footprints.resources(handle));
            }
        }
        footprints
    }

    /// Records the accesses of the functions of `component` to variables other than their
    /// arguments. The functions refer to each other, so they share one summary.
    fn summarize_functions(&mut self, ir: &Ir, component: &[Op], tables: &mut SymbolTables) {
        self.function_summaries.extend(component.iter().map(|&function| (function, Vec::new())));
        let mut accesses = Vec::new();
        for &function in component {
            for op in function.walk(ir).skip(1) {
                // Leave out accesses through the function's arguments: each call site already
                // counts as a write to the handles that it passes.
                let is_argument = |handle: Value| match handle.definition(ir) {
                    Definition::Argument(block) => {
                        block.is_entry(ir) && block.parent_op(ir) == Some(function)
                    }
                    Definition::Result(_) => false,
                };
                self.add_own_accesses(ir, op, tables, |handle| !is_argument(handle), &mut accesses);
            }
        }

        // A caller can reach only the variables that have a shared name.
        let is_visible_to_callers = |access: &VariableAccess| match access.resource {
            Resource::Any => true,
            Resource::Id(id) => self.aliases.is_named(id),
        };
        let distinct: HandleSet<_> = accesses.into_iter().filter(is_visible_to_callers).collect();
        let summary = if distinct.len() > MAX_RESOURCES {
            vec![VariableAccess::WRITE_ANY]
        } else {
            distinct.to_vec()
        };
        self.function_summaries
            .extend(component.iter().map(|&function| (function, summary.clone())));
    }

    pub(super) fn is_recursive(&self, function: Op) -> bool {
        self.recursive.contains(function)
    }

    /// Notes that the function `copy` is a new copy of `original`.
    pub(super) fn note_copy(&mut self, ir: &Ir, original: Op, copy: Op) {
        self.aliases.add_locals(ir, copy);
        if let Some(summary) = self.function_summaries.get(original).cloned() {
            self.function_summaries.insert(copy, summary);
        }
    }

    /// Notes that the regions of `op` have changed.
    pub(super) fn forget(&mut self, op: Op) {
        self.region_summaries.swap_remove(op);
    }

    /// The variables that `handle` may name.
    fn resources(&self, handle: Value) -> Vec<Resource> {
        match self.aliases.resources(handle) {
            Some(ids) => ids.iter().copied().map(Resource::Id).collect(),
            None => vec![Resource::Any],
        }
    }

    /// Appends the accesses of the functions that `op` refers to, and the accesses of `op` through
    /// its handle operands that pass `include`.
    fn add_own_accesses(
        &self,
        ir: &Ir,
        op: Op,
        tables: &mut SymbolTables,
        include: impl Fn(Value) -> bool,
        accesses: &mut Vec<VariableAccess>,
    ) {
        let functions = referenced_functions(ir, op, tables);
        for &function in &functions {
            match self.function_summaries.get(function) {
                Some(summary) => accesses.extend(summary),
                None => accesses.push(VariableAccess::WRITE_ANY),
            }
        }

        let handles: Vec<Value> =
            op.operands(ir).filter(|&value| is_handle(ir, value) && include(value)).collect();
        if handles.is_empty() || (functions.is_empty() && op.is_effect_free(ir)) {
            return;
        }
        // Treat an is-initialized test as a write. It might guard a read that would fail, so the
        // read must not move above it.
        let may_only_read = functions.is_empty() && tested_handle(ir, op).is_none();
        let read_only = if may_only_read { only_read_by(ir, op) } else { HandleSet::new() };
        for handle in handles {
            let is_write = !read_only.contains(handle.into());
            for resource in self.resources(handle) {
                accesses.push(VariableAccess { resource, is_write });
            }
        }
    }

    /// All the accesses of `op`, with those of its regions and callees.
    fn accesses(&mut self, ir: &Ir, op: Op, tables: &mut SymbolTables) -> Vec<VariableAccess> {
        let mut accesses = Vec::new();
        self.add_own_accesses(ir, op, tables, |_| true, &mut accesses);
        if op.regions(ir).len() > 0 {
            accesses.extend(self.region_summary(ir, op, tables).accesses.iter());
        }
        accesses
    }

    /// Like [`accesses`](Self::accesses), but converts them to [`Access`] and appends them.
    pub(super) fn add_generic_accesses(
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
        self.region_summary(ir, op, tables).captures.to_vec()
    }

    /// Summarizes the regions of `root`. Nested ops are cached too, so each op is visited once.
    fn region_summary(&mut self, ir: &Ir, root: Op, tables: &mut SymbolTables) -> &RegionSummary {
        let mut walk = root.walk(ir);
        let mut missing = Vec::new();
        while let Some(op) = walk.next() {
            if self.region_summaries.contains_key(op) {
                walk.skip_regions();
            } else if op.regions(ir).len() > 0 {
                missing.push(op);
            }
        }

        // Reverse pre-order summarizes each op after the ops within it.
        for op in missing.into_iter().rev() {
            let mut summary = RegionSummary::default();
            let mut accesses = Vec::new();
            for inner in op.regions(ir).flat_map(|region| region.ops(ir)) {
                if let Some(nested) = self.region_summaries.get(inner) {
                    // Lifting might have erased a handle since it was cached.
                    summary
                        .captures
                        .extend(nested.captures.iter().filter(|&handle| ir.contains(handle)));
                    accesses.extend(nested.accesses.iter());
                }
                summary.captures.extend(inner.operands(ir).filter(|&value| is_handle(ir, value)));
                self.add_own_accesses(ir, inner, tables, |_| true, &mut accesses);
            }
            let defining_parent = |handle: Value| handle.parent_region(ir)?.parent_op(ir);
            summary.captures.retain(|handle| defining_parent(handle) != Some(op));
            summary.accesses.extend(accesses);
            self.region_summaries.insert(op, summary);
        }
        &self.region_summaries[root]
    }

    /// The variables that cannot be lifted, because a read or an assign of one conflicts with
    /// another op in `ops`. `variable_of` maps a handle to its variable, or to `None` to ignore it.
    pub(super) fn conflicting<V: Copy + Eq + Hash>(
        &mut self,
        ir: &Ir,
        ops: impl Iterator<Item = Op>,
        tables: &mut SymbolTables,
        variable_of: impl Fn(Value) -> Option<V>,
    ) -> HandleSet<V> {
        // Pairs of the variable to lift, if the op is a read or an assign of one, and an access.
        let mut pairs = Vec::new();
        for op in ops {
            let variable = VariableOp::of(ir, op).and_then(|access| variable_of(access.handle));
            for access in self.accesses(ir, op, tables) {
                // A test elsewhere might guard this access, so it must not run earlier. Add a fake
                // write that belongs to no variable, to force a conflict.
                let is_tested =
                    self.tested.contains(access.resource) || self.tested.contains(Resource::Any);
                if variable.is_some() && is_tested {
                    pairs.push((None, VariableAccess { is_write: true, ..access }));
                }
                pairs.push((variable, access));
            }
        }
        conflicting_owners(&pairs).iter().flatten().collect()
    }
}

/// The targets on which the only declared effect of `op` is a read.
fn only_read_by(ir: &Ir, op: Op) -> HandleSet<EffectTarget> {
    let effects = op.own_effects(ir).unwrap_or_default();
    let mut targets: HandleSet<EffectTarget> = effects.iter().map(|effect| effect.target).collect();
    for effect in effects.iter().filter(|effect| effect.kind != EffectKind::Read) {
        targets.swap_remove(effect.target);
    }
    targets
}

/// The functions that any attribute of `op` names. The op is assumed to run them all.
fn referenced_functions(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Vec<Op> {
    let mut symbols = Vec::new();
    op.for_each_symbol_ref(ir, |name| symbols.extend(tables.resolve(ir, op, name)));
    symbols.retain(|symbol| symbol.interface::<dyn Function>(ir).is_some());
    symbols
}
