//! Which objects each address may point into, and which objects escape.
//!
//! Views, selects, branches and region edges link values. The values that are linked to an object,
//! in either direction, form a *class*, as in Steensgaard's analysis.

use regionir_ir::interfaces::{Branch, Carries, Function, Place};
use regionir_ir::{Attr, HandleMap, HandleSet, Ir, Op, Region, SymbolTables, Traits, Use, Value};
use smallvec::SmallVec;

use super::footprint::Footprint;
use super::interfaces::{Address, Global, Origin};
use super::regions::Transparent;
use crate::analysis::SecondReturns;
use crate::flow::clip;
use crate::lift::cast_source;

/// How long an object lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    Heap,
    Stack,
    Global,
    ConstantGlobal,
}

/// A global, or all that one result of an op allocates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Object {
    pub(super) storage: Storage,
    pub(super) size: Option<u64>,
}

/// What is true of some value or object of a class.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Class {
    /// Code that the analysis does not follow might reach the objects.
    pub(super) escapes: bool,
    pub(super) has_global: bool,
    /// A value has several sources.
    pub(super) has_merge: bool,
    /// A value comes from somewhere else than the class's objects.
    pub(super) has_unknown_source: bool,
}

/// An address, followed back through views.
#[derive(Clone, Copy, Debug)]
pub(super) struct Derivation {
    /// The value at the start of the chain of views.
    pub(super) root: Value,
    /// The earliest value of the chain whose distance from the address is constant.
    pub(super) anchor: Value,
    pub(super) offset: i64,
}

/// The objects within one op. All addresses of a global are views of the first.
#[derive(Debug, Default)]
pub(super) struct Objects {
    objects: HandleMap<Value, Object>,
    derivations: HandleMap<Value, Derivation>,
    arguments: HandleSet<Value>,
    class_indices: HandleMap<Value, usize>,
    classes: Vec<Class>,
}

impl Objects {
    pub(super) fn new(ir: &Ir, root: Op) -> Self {
        let mut survey = Survey::default();
        survey.add_arguments(ir, root);
        for op in root.walk(ir).filter(|&op| op != root) {
            survey.add_op(ir, op);
        }
        survey.find_classes(ir);
        survey.follow_views();
        survey.found
    }

    pub(super) fn derivation(&self, address: Value) -> Derivation {
        let itself = Derivation { root: address, anchor: address, offset: 0 };
        self.derivations.get(address).copied().unwrap_or(itself)
    }

    /// The object that starts at `root`.
    pub(super) fn object(&self, root: Value) -> Option<Object> {
        self.objects.get(root).copied()
    }

    /// The class of `value` and its index, if `value` is linked to an object.
    pub(super) fn class(&self, value: Value) -> Option<(usize, Class)> {
        let index = *self.class_indices.get(value)?;
        Some((index, self.classes[index]))
    }

    pub(super) fn is_function_argument(&self, value: Value) -> bool {
        self.arguments.contains(value)
    }
}

/// What one walk finds out about the flow of addresses.
#[derive(Default)]
struct Survey {
    found: Objects,
    /// The base of each view, and its offset.
    views: HandleMap<Value, (Value, Option<i64>)>,
    /// The values with several sources, if all of those are linked to them.
    merges: HandleSet<Value>,
    links: HandleMap<Value, SmallVec<[Value; 2]>>,
    /// The uses through which a value does not escape.
    followed: HandleSet<(Op, usize)>,
    /// The objects that the allocating op might publish.
    published: HandleSet<Value>,
    /// For each region, the innermost region around it that might run later or on another thread.
    scopes: HandleMap<Region, Option<Region>>,
    /// The first address of each global.
    globals: HandleMap<Op, Value>,
    second_returns: SecondReturns,
    symbols: SymbolTables,
}

impl Survey {
    fn link(&mut self, first: Value, second: Value) {
        self.links.entry(first).or_default().push(second);
        self.links.entry(second).or_default().push(first);
    }

    fn scope(&self, region: Option<Region>) -> Option<Region> {
        *self.scopes.get(region?)?
    }

    fn add_arguments(&mut self, ir: &Ir, op: Op) {
        if op.has(ir, Traits::ISOLATED) && op.interface::<dyn Function>(ir).is_some() {
            self.found.arguments.extend(op.regions(ir).flat_map(|body| body.arguments(ir)));
        }
        // These count as merges until `add_branch` meets a branch that does not say what it passes.
        for block in op.regions(ir).flat_map(|region| region.blocks(ir).skip(1)) {
            self.merges.extend(block.arguments(ir));
        }
    }

    fn add_op(&mut self, ir: &Ir, op: Op) {
        self.second_returns.add(ir, op, &mut self.symbols);
        let footprint = Footprint::of(ir, op);
        let mut sources = Vec::new();
        if let Some(address) = op.interface::<dyn Address>(ir) {
            for result in op.results(ir) {
                self.add_origin(ir, op, result, address.origin(ir, result), &mut sources);
            }
        } else if let Some(base) = cast_source(ir, op) {
            let origin = Origin::View { base, offset: Some(0) };
            self.add_origin(ir, op, op.result_at(ir, 0), origin, &mut sources);
        } else {
            for value in footprint.allocations(ir, op) {
                self.found.objects.insert(value, Object { storage: Storage::Heap, size: None });
            }
        }
        for result in op.results(ir).filter(|&result| self.found.objects.contains_key(result)) {
            if !footprint.is_unobservable(ir, op) {
                self.published.insert(result);
            }
        }
        if !sources.is_empty() || !footprint.locations.is_empty() {
            let sources: HandleSet<Value> = sources.into_iter().collect();
            for (index, operand) in op.operands(ir).enumerate() {
                if sources.contains(operand) || footprint.only_addresses(ir, op, operand) {
                    self.followed.insert((op, index));
                }
            }
        }
        if op.successors(ir).len() > 0 {
            self.add_branch(ir, op);
        }
        if op.regions(ir).len() > 0 {
            self.add_arguments(ir, op);
            self.add_regions(ir, op);
        }
    }

    /// Notes the origin of a `result` of `op`, and adds the operands that it names to `sources`.
    fn add_origin(
        &mut self,
        ir: &Ir,
        op: Op,
        result: Value,
        origin: Origin,
        sources: &mut Vec<Value>,
    ) {
        match origin {
            Origin::View { base, offset } => {
                self.views.insert(result, (base, offset));
                self.link(result, base);
                sources.push(base);
            }
            Origin::OneOf(choices) => {
                self.merges.insert(result);
                for &choice in &choices {
                    self.link(result, choice);
                }
                sources.extend(choices);
            }
            Origin::Heap { size } => {
                self.found.objects.insert(result, Object { storage: Storage::Heap, size });
            }
            Origin::Stack { size } => {
                self.found.objects.insert(result, Object { storage: Storage::Stack, size });
            }
            Origin::Global(reference) => self.add_global_address(ir, op, result, reference),
            Origin::Unknown => {}
        }
    }

    fn add_global_address(&mut self, ir: &Ir, op: Op, result: Value, name: Attr) {
        let Some(symbol) = self.symbols.resolve(ir, op, name) else { return };
        let Some(global) = symbol.interface::<dyn Global>(ir) else { return };
        let first = *self.globals.entry(symbol).or_insert(result);
        if first == result {
            let storage =
                if global.is_constant(ir) { Storage::ConstantGlobal } else { Storage::Global };
            self.found.objects.insert(result, Object { storage, size: global.size(ir) });
        } else {
            self.views.insert(result, (first, Some(0)));
            self.link(result, first);
        }
    }

    fn add_branch(&mut self, ir: &Ir, op: Op) {
        let ranges = op.interface::<dyn Branch>(ir).map(|branch| branch.successor_operands(ir));
        // A branch with effects, such as a call, might do more with the operands that it passes.
        let ranges = ranges.filter(|_| op.has(ir, Traits::NO_EFFECTS)).unwrap_or_default();
        for (successor_index, successor) in op.successors(ir).enumerate() {
            let arguments = successor.arguments(ir);
            let passed = ranges.get(successor_index).filter(|range| range.len() == arguments.len());
            let Some(passed) = passed else {
                for argument in arguments {
                    self.merges.swap_remove(argument);
                }
                continue;
            };
            for (index, argument) in passed.clone().zip(arguments) {
                self.link(argument, op.operand_at(ir, index));
                self.followed.insert((op, index));
            }
        }
    }

    fn add_regions(&mut self, ir: &Ir, op: Op) {
        let flow = Transparent::of(ir, op);
        let is_sequential = flow.as_ref().is_some_and(|flow| !flow.might_be_parallel());
        let outer_scope = self.scope(op.parent_region(ir));
        for region in op.regions(ir) {
            self.scopes.insert(region, if is_sequential { outer_scope } else { Some(region) });
        }
        let Some(flow) = flow else { return };

        // A value is a merge if it is fed by every op from which control comes to its place.
        let mut arrivals = HandleMap::<Place, HandleSet<Op>>::new();
        let mut feeders = HandleMap::<(Place, Value), HandleSet<Op>>::new();
        for edge in &flow.edges {
            for (source, values) in edge.source_values(ir, op) {
                arrivals.entry(edge.to).or_default().insert(source);
                for (value, target) in values.zip(edge.target_values(ir, op)) {
                    feeders.entry((edge.to, target)).or_default().insert(source);
                    self.link(target, value);
                }
                if edge.carries == Carries::Operands {
                    let indices = clip(&edge.sources, source.operands(ir).len());
                    self.followed.extend(indices.map(|index| (source, index)));
                }
            }
        }
        for ((place, target), sources) in feeders {
            if sources.len() == arrivals[place].len() {
                self.merges.insert(target);
            }
        }
    }

    /// Floods the links from each object.
    fn find_classes(&mut self, ir: &Ir) {
        let mut pending = Vec::new();
        for start in self.found.objects.keys() {
            let index = self.found.classes.len();
            let mut class = Class::default();
            pending.push(start);
            while let Some(value) = pending.pop() {
                if !self.found.class_indices.contains_key(value) {
                    self.found.class_indices.insert(value, index);
                    self.add_to_class(ir, value, &mut class);
                    pending.extend(self.links.get(value).into_iter().flatten());
                }
            }
            class.escapes |= class.has_global || class.has_unknown_source;
            self.found.classes.push(class);
        }
    }

    fn add_to_class(&self, ir: &Ir, value: Value, class: &mut Class) {
        if let Some(object) = self.found.objects.get(value) {
            class.has_global |= matches!(object.storage, Storage::Global | Storage::ConstantGlobal);
            class.escapes |= self.published.contains(value);
            // Any call might lead to a second return, after which the function reads the object.
            let allocation = value.defining_op(ir);
            class.escapes |=
                allocation.is_some_and(|op| !self.second_returns.beside(ir, op).is_empty());
        } else if self.merges.contains(value) {
            class.has_merge = true;
        } else if !self.views.contains_key(value) {
            class.has_unknown_source = true;
        }
        let scope = self.scope(value.parent_region(ir));
        let is_followed = |usage: Use| {
            self.followed.contains((usage.op, usage.index))
                && self.scope(usage.op.parent_region(ir)) == scope
        };
        class.escapes = class.escapes || !value.uses(ir).all(is_followed);
    }

    /// Finds the derivation of each view. Views are used up on the way, which cuts the cycles that
    /// unreachable code may have.
    fn follow_views(&mut self) {
        let mut chain = Vec::new();
        while let Some(mut step) = self.views.pop() {
            loop {
                chain.push(step);
                let (_, (base, _)) = step;
                let Some(next) = self.views.swap_remove(base) else { break };
                step = (base, next);
            }
            while let Some((view, (base, offset))) = chain.pop() {
                let base = self.found.derivation(base);
                let derivation = match offset.and_then(|offset| offset.checked_add(base.offset)) {
                    Some(offset) => Derivation { offset, ..base },
                    None => Derivation { root: base.root, anchor: view, offset: 0 },
                };
                self.found.derivations.insert(view, derivation);
            }
        }
    }
}
