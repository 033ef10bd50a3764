//! Finding the uses of a local variable, and whether they can all be promoted.

use regionir_ir::{HandleMap, Ir, Op, Type, Value};

use super::action::{Action, cast_source, is_simple, marked_variable, uses_once};
use super::flow_graph::{FlowGraph, Position};
use super::interfaces::{Allocate, Load, Marker, Store};
use crate::graph;

/// A load or a store.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) op: Op,
    pub(super) position: Position,
    /// Whether its value is of another type than the variable's.
    pub(super) converts: bool,
}

/// A variable whose uses are all understood.
pub(super) struct Local {
    pub(super) allocation: Op,
    pub(super) position: Position,
    pub(super) ty: Type,
    pub(super) loads: Vec<Access>,
    pub(super) stores: Vec<Access>,
    /// The markers that want to see its values.
    pub(super) observers: Vec<Op>,
    /// Its frees, markers, address casts and unused loads.
    pub(super) others: Vec<Op>,
}

/// The type that the variable of `op` holds, if `op` is a promotable allocation and erasing it
/// loses nothing else.
pub(super) fn allocated_type(ir: &Ir, op: Op) -> Option<Type> {
    let allocate = op.interface::<dyn Allocate>(ir)?;
    let is_alone = op.results(ir).eq([allocate.variable(ir)]) && is_simple(ir, op);
    (is_alone && allocate.is_promotable(ir) && !graph::is_node(ir, op))
        .then(|| allocate.value_type(ir))
}

impl Local {
    /// The variable that `allocation` makes, unless it has a use that cannot be promoted.
    pub(super) fn of(ir: &Ir, graph: &FlowGraph, allocation: Op) -> Option<Self> {
        let position = graph.position(allocation)?;
        // In unreachable code, the initial value could be a load of the variable itself.
        if !graph.dominance.is_reachable(position.node) && !allocation.operands(ir).is_empty() {
            return None;
        }
        let mut local = Self {
            allocation,
            position,
            ty: allocated_type(ir, allocation)?,
            loads: Vec::new(),
            stores: Vec::new(),
            observers: Vec::new(),
            others: Vec::new(),
        };
        let mut addresses = vec![allocation.result_at(ir, 0)];
        while let Some(address) = addresses.pop() {
            for user in address.users(ir) {
                if !local.add_use(ir, graph, user, address) || !uses_once(ir, user, address) {
                    return None;
                }
                if cast_source(ir, user) == Some(address) {
                    addresses.push(user.result_at(ir, 0));
                }
            }
        }
        Some(local)
    }

    /// Records that `op` uses `address`. Returns whether that use can be promoted.
    fn add_use(&mut self, ir: &Ir, graph: &FlowGraph, op: Op, address: Value) -> bool {
        let Some(position) = graph.position(op) else {
            // An observer of another variable may have made this marker after the graph was built.
            self.others.push(op);
            let observes = op.interface::<dyn Marker>(ir).is_some_and(|op| op.observes_values(ir));
            return !observes && marked_variable(ir, op) == Some(address);
        };
        let depth = graph.scope(self.position.node).depth;
        let scope = graph.scope(position.node);
        if scope.min_load_depth > depth {
            return false;
        }
        let ty = self.ty;
        match Action::of(ir, op) {
            Some((variable, _)) if variable != address => false,
            Some((_, Action::Load(result))) => {
                let converts = result.ty(ir) != ty;
                if result.is_used(ir) {
                    self.loads.push(Access { op, position, converts });
                } else {
                    self.others.push(op);
                }
                !converts
                    || op.interface::<dyn Load>(ir).is_some_and(|load| load.can_convert(ir, ty))
            }
            Some((_, Action::Store(value))) => {
                let converts = value.ty(ir) != ty;
                self.stores.push(Access { op, position, converts });
                let can_convert =
                    || op.interface::<dyn Store>(ir).is_some_and(|store| store.can_convert(ir, ty));
                scope.min_store_depth <= depth && (!converts || can_convert())
            }
            Some((_, Action::Free)) => {
                self.others.push(op);
                true
            }
            None => {
                self.others.push(op);
                if op.interface::<dyn Marker>(ir).is_some_and(|marker| marker.observes_values(ir)) {
                    self.observers.push(op);
                }
                marked_variable(ir, op).or_else(|| cast_source(ir, op)) == Some(address)
            }
        }
    }

    /// The allocation and all its uses.
    pub(super) fn ops(&self) -> impl Iterator<Item = Op> {
        let accesses = self.loads.iter().chain(&self.stores).map(|access| access.op);
        accesses.chain(self.others.iter().copied()).chain([self.allocation])
    }

    /// The allocations whose addresses are stored in this variable, or passed to its allocation.
    pub(super) fn pointees(&self, ir: &Ir, graph: &FlowGraph, origins: &mut Origins) -> Vec<Op> {
        let stored = self.stores.iter().map(|store| stored_value(ir, store.op));
        stored
            .chain(self.allocation.operands(ir))
            .filter_map(|value| origins.of(ir, graph, value))
            .collect()
    }
}

/// The operand that `store` stores.
pub(super) fn stored_value(ir: &Ir, store: Op) -> Value {
    store.interface::<dyn Store>(ir).expect("the op is a store").stored(ir)
}

/// Follows addresses back through casts. It remembers the answer for each cast, so that many stores
/// from one chain of casts take linear time.
#[derive(Default)]
pub(super) struct Origins {
    by_cast: HandleMap<Value, Option<Op>>,
}

impl Origins {
    /// The allocation that `value` is the address of.
    fn of(&mut self, ir: &Ir, graph: &FlowGraph, mut value: Value) -> Option<Op> {
        // Casts can form a cycle in unreachable code, and in a graph region.
        let runs_in_order = |&op: &Op| {
            graph.position(op).is_some_and(|Position { node, .. }| {
                let scope = graph.scope(node);
                graph.dominance.is_reachable(node) && scope.min_load_depth <= scope.depth
            })
        };
        let mut casts = Vec::new();
        let origin = loop {
            if let Some(&known) = self.by_cast.get(value) {
                break known;
            }
            let Some(op) = value.defining_op(ir).filter(runs_in_order) else { break None };
            let Some(source) = cast_source(ir, op) else {
                break allocated_type(ir, op).map(|_| op);
            };
            casts.push(value);
            value = source;
        };
        self.by_cast.extend(casts.into_iter().map(|cast| (cast, origin)));
        origin
    }
}
