//! Which variables an op may touch, through its operands, its regions and its functions.
//!
//! TensorFlow tells variables apart by SSA value and looks at no other op. That is wrong where two
//! handles name one variable, or where another op touches it, and this finds those cases. An op
//! that is given no handle and runs no function is taken to touch no variable.

use std::hash::Hash;

use regionir::prelude::*;
use regionir::transforms::analysis::{Access, CallGraph};

use crate::analysis::{Aliases, MAX_RESOURCES, ResourceId};
use crate::passes::resources::callees::{self, Callees};
use crate::tf::variables::{HANDLE, LOCAL, VariableOp, is_anonymous, is_handle, tested_handle};

/// Handles that may name one variable share a key. Where it is an `Option`, `None` is any key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Resource(ResourceId),
    /// [`Aliases`] takes all local variables for one.
    Local(Value),
    /// Each argument that some call gives the same variable as another argument.
    Twin,
}

/// What the regions of an op do.
#[derive(Default)]
struct Inside {
    /// The handles that they use and do not define, in order of first use in a post-order walk.
    captures: HandleSet<Value>,
    accesses: HandleSet<Access<Key>>,
}

pub(super) struct Footprints {
    aliases: Aliases,
    locals: HandleSet<ResourceId>,
    /// Further keys of the arguments of functions, which [`Aliases`] takes to be apart.
    also: HandleMap<ResourceId, HandleSet<Option<Key>>>,
    /// What each function does to variables that it is not given.
    opened: HandleMap<Op, Vec<Access<Key>>>,
    recursive: HandleSet<Op>,
    /// The variables that may not be initialized, since some op asks whether they are.
    tested: HandleSet<Option<Key>>,
    inside: HandleMap<Op, Inside>,
}

impl Footprints {
    pub(super) fn new(ir: &Ir, module: Op, callees: &mut Callees) -> Self {
        let aliases = Aliases::ignoring_callers(ir, module);
        let made_by = |is_maker: &dyn Fn(Op) -> bool| -> HandleSet<ResourceId> {
            let handles = module.walk(ir).filter(|&op| is_maker(op)).flat_map(|op| op.results(ir));
            handles.flat_map(|it| aliases.resources(it).unwrap_or_default()).copied().collect()
        };
        let locals = made_by(&|op| op.name(ir) == LOCAL);
        let named = made_by(&|op| op.name(ir) == HANDLE && !is_anonymous(ir, op));
        let (also, opened, inside, tested) = Default::default();
        let mut this =
            Self { aliases, locals, also, opened, inside, tested, recursive: HandleSet::new() };

        let graph = CallGraph::new(ir, module);
        let components = graph.reference_components();
        for component in &components {
            if component.len() > 1 || graph.callees(component[0]).any(|it| it == component[0]) {
                this.recursive.extend(component.iter().copied());
            }
            this.summarize(ir, component, &named, &mut callees.tables);
        }
        this.find_twins(ir, components.concat(), callees);
        let tested = module.walk(ir).filter_map(|op| tested_handle(ir, op));
        // Nothing tests a local variable from afar, and the tests beside its accesses may fold.
        let keys = tested.flat_map(|handle| this.keys(ir, handle));
        this.tested = keys.filter(|key| !matches!(key, Some(Key::Local(_)))).collect();
        this
    }

    /// Notes what the functions of `component`, which refer to each other, find by name.
    fn summarize(
        &mut self,
        ir: &Ir,
        component: &[Op],
        named: &HandleSet<ResourceId>,
        tables: &mut SymbolTables,
    ) {
        self.opened.extend(component.iter().map(|&function| (function, Vec::new())));
        let mut accesses = Vec::new();
        for op in component.iter().flat_map(|function| function.walk(ir).skip(1)) {
            self.add_own_accesses(ir, op, tables, &mut accesses);
        }
        accesses.retain(|&access| match split(access).0 {
            Some(Key::Resource(id)) => named.contains(id),
            key => key.is_none(),
        });
        let mut accesses = accesses.into_iter().collect::<HandleSet<_>>().to_vec();
        if accesses.len() > MAX_RESOURCES {
            accesses = vec![Access::WriteAny];
        }
        self.opened.extend(component.iter().map(|&function| (function, accesses.clone())));
    }

    /// Gives further keys to the arguments that some op makes an alias. Callers come last in
    /// `functions`, so only recursion needs a second visit.
    fn find_twins(&mut self, ir: &Ir, functions: Vec<Op>, callees: &mut Callees) {
        let mut pending: HandleSet<Op> = functions.into_iter().collect();
        while let Some(caller) = pending.pop() {
            for op in caller.walk(ir) {
                let inputs = callees::inputs(ir, op).enumerate().filter(|it| is_handle(ir, it.1));
                let inputs: Vec<_> = inputs.map(|(at, it)| (at, self.keys(ir, it))).collect();
                if inputs.is_empty() {
                    continue;
                }
                let keyed =
                    || inputs.iter().flat_map(|(at, keys)| keys.iter().map(|&it| (*at, it)));
                let twins = clashes(keyed().map(|(at, key)| (Some(at), join(key, true))).collect());
                for function in referred_functions(ir, op, &mut callees.tables) {
                    let opened = self.opened.get(function).into_iter().flatten();
                    let opened: HandleSet<_> = opened.map(|&it| split(it).0).collect();
                    let is_opened = |key: Option<Key>| {
                        opened.contains(key) || key.is_none() && !opened.is_empty()
                    };
                    let twins = twins.iter().map(|at| (at, Some(Key::Twin)));
                    for (at, key) in keyed().filter(|it| is_opened(it.1)).chain(twins) {
                        if self.add_key(ir, function, at, key) {
                            pending.insert(function);
                        }
                    }
                }
            }
        }
    }

    fn add_key(&mut self, ir: &Ir, function: Op, index: usize, key: Option<Key>) -> bool {
        let argument = function.regions(ir).next().and_then(|it| it.arguments(ir).get(index));
        let id = argument.and_then(|it| self.aliases.resources(it)?.first().copied());
        id.is_some_and(|id| self.also.get_or_insert_with(id, HandleSet::new).insert(key))
    }

    pub(super) fn is_recursive(&self, function: Op) -> bool {
        self.recursive.contains(function)
    }

    pub(super) fn note_copy(&mut self, original: Op, copy: Op) {
        self.opened.extend(self.opened.get(original).cloned().map(|accesses| (copy, accesses)));
    }

    /// Call it when the regions of `op` have changed.
    pub(super) fn forget(&mut self, op: Op) {
        self.inside.swap_remove(op);
    }

    fn keys(&self, ir: &Ir, handle: Value) -> Vec<Option<Key>> {
        if handle.defining_op(ir).is_some_and(|op| op.name(ir) == LOCAL) {
            return vec![Some(Key::Local(handle))];
        }
        let Some(ids) = self.aliases.resources(handle) else { return vec![None] };
        let own = ids.iter().map(|&id| (!self.locals.contains(id)).then_some(Key::Resource(id)));
        own.chain(ids.iter().filter_map(|&id| self.also.get(id)).flat_map(|it| it.iter())).collect()
    }

    fn add_own_accesses(
        &self,
        ir: &Ir,
        op: Op,
        tables: &mut SymbolTables,
        accesses: &mut Vec<Access<Key>>,
    ) {
        let functions = referred_functions(ir, op, tables);
        for &function in &functions {
            accesses
                .extend(self.opened.get(function).map_or(&[Access::WriteAny][..], Vec::as_slice));
        }
        let mut handles = op.operands(ir).filter(|&it| is_handle(ir, it)).peekable();
        let is_plain = handles.peek().is_some() && functions.is_empty();
        if is_plain && op.is_effect_free(ir) {
            return;
        }
        let mut writes = HandleMap::<EffectTarget, bool>::new();
        for effect in is_plain.then(|| op.own_effects(ir)).flatten().unwrap_or_default() {
            *writes.get_or_insert_with(effect.target, || false) |= effect.kind != EffectKind::Read;
        }
        for handle in handles {
            // A read that fails must not pass a test of whether it would.
            let is_write =
                writes.get(handle.into()) != Some(&false) || tested_handle(ir, op).is_some();
            accesses.extend(self.keys(ir, handle).into_iter().map(|key| join(key, is_write)));
        }
    }

    /// Appends all that `op` may do to variables.
    pub(super) fn add_accesses(
        &mut self,
        ir: &Ir,
        op: Op,
        tables: &mut SymbolTables,
        accesses: &mut Vec<Access<Key>>,
    ) {
        self.add_own_accesses(ir, op, tables, accesses);
        if op.regions(ir).len() > 0 {
            accesses.extend(self.inside(ir, op, tables).accesses.iter());
        }
    }

    /// The handles that the regions of `op` capture, in order.
    pub(super) fn captures(&mut self, ir: &Ir, op: Op, tables: &mut SymbolTables) -> Vec<Value> {
        self.inside(ir, op, tables).captures.to_vec()
    }

    /// It remembers each op, so that a nest costs its ops once.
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
                    inside.captures.extend(nested.captures.iter().filter(|&it| ir.contains(it)));
                    accesses.extend(nested.accesses.iter());
                }
                inside.captures.extend(inner.operands(ir).filter(|&it| is_handle(ir, it)));
                self.add_own_accesses(ir, inner, tables, &mut accesses);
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
    pub(super) fn entangled<V: Copy + Eq + Hash>(
        &mut self,
        ir: &Ir,
        ops: impl Iterator<Item = Op>,
        tables: &mut SymbolTables,
        variable: impl Fn(Value) -> Option<V>,
    ) -> HandleSet<V> {
        let mut all = Vec::new();
        let mut accesses = Vec::new();
        for op in ops {
            let owner = VariableOp::of(ir, op).and_then(|it| variable(it.handle));
            self.add_accesses(ir, op, tables, &mut accesses);
            for access in accesses.drain(..) {
                let key = split(access).0;
                // A test elsewhere may guard the access, so it must not run any earlier.
                if owner.is_some() && (self.tested.contains(key) || self.tested.contains(None)) {
                    all.push((None, join(key, true)));
                }
                all.push((owner, access));
            }
        }
        clashes(all)
    }
}

fn referred_functions(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Vec<Op> {
    let mut symbols = Vec::new();
    op.for_each_symbol_ref(ir, |name| symbols.extend(tables.resolve(ir, op, name)));
    symbols.retain(|symbol| symbol.interface::<dyn Function>(ir).is_some());
    symbols
}

fn join(key: Option<Key>, is_write: bool) -> Access<Key> {
    match is_write {
        true => key.map_or(Access::WriteAny, Access::Write),
        false => key.map_or(Access::ReadAny, Access::Read),
    }
}

/// The key of `access`, and whether it writes.
fn split(access: Access<Key>) -> (Option<Key>, bool) {
    match access {
        Access::Read(key) => (Some(key), false),
        Access::Write(key) => (Some(key), true),
        Access::ReadAny => (None, false),
        _ => (None, true),
    }
}

/// The owners that have an access which meets another owner's, where one of the two writes.
fn clashes<V: Copy + Eq + Hash>(accesses: Vec<(Option<V>, Access<Key>)>) -> HandleSet<V> {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    enum Group {
        Keyed(Option<Key>),
        All,
    }
    // For each group, its only reader and its only writer, or `None` if there are several.
    let mut only = HandleMap::<(Group, bool), Option<V>>::new();
    for &(owner, access) in &accesses {
        let (key, is_write) = split(access);
        for group in [Group::Keyed(key), Group::All] {
            let seen = only.get_or_insert_with((group, is_write), || owner);
            *seen = seen.filter(|_| *seen == owner);
        }
    }
    let clashing = accesses.into_iter().filter(|&(owner, access)| {
        let (key, is_write) = split(access);
        let is_shared = |group, writers| only.get((group, writers)).is_some_and(|&it| it != owner);
        let groups = [key.map_or(Group::All, |_| Group::Keyed(key)), Group::Keyed(None)];
        groups.into_iter().any(|it| is_shared(it, true) || is_write && is_shared(it, false))
    });
    clashing.filter_map(|(owner, _)| owner).collect()
}
