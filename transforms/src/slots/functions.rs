//! Which functions are called from where, and which have users other than calls.

use regionir_ir::interfaces::{Call, Callee, Function};
use regionir_ir::{Attr, HandleMap, Ir, Op, Region};

use crate::analysis::CallGraph;
use crate::analysis::references::is_private;

/// The functions that are defined within some op. The default has none.
#[derive(Default)]
pub(crate) struct Functions {
    bodies: HandleMap<Op, Region>,
    graph: Option<CallGraph>,
}

impl Functions {
    pub(crate) fn within(ir: &Ir, root: Op) -> Self {
        let graph = CallGraph::new(ir, root);
        let mut bodies = HandleMap::new();
        for op in graph.functions() {
            if op != root
                && let Some(function) = op.interface::<dyn Function>(ir)
                && !function.body(ir).is_empty(ir)
            {
                bodies.insert(op, function.body(ir));
            }
        }
        Self { bodies, graph: Some(graph) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// The body of `op`, if it is one of the functions.
    pub(super) fn body(&self, op: Op) -> Option<Region> {
        self.bodies.get(op).copied()
    }

    /// The function that `user` runs by the name `reference`.
    pub(crate) fn callee(&self, user: Op, reference: Attr) -> Option<Op> {
        let function = self.graph.as_ref()?.target(user, reference)?;
        self.bodies.contains_key(function).then_some(function)
    }

    /// Whether nothing depends on the signature of `function` but its known call sites.
    pub(super) fn is_hidden(&self, ir: &Ir, function: Op) -> bool {
        is_private(ir, function)
            && function.interface::<dyn Function>(ir).is_some_and(|op| op.may_change_signature(ir))
            && self.graph.as_ref().is_some_and(|graph| !graph.is_exposed(function))
    }

    /// Whether nothing depends on the signature of `function` but one call site.
    pub(super) fn has_one_user(&self, ir: &Ir, function: Op) -> bool {
        self.is_hidden(ir, function)
            && self.graph.as_ref().is_some_and(|graph| graph.call_sites(function).len() == 1)
    }
}

/// The interface of `op` and the reference to its callee, if it is a direct call.
pub(crate) fn direct_callee(ir: &Ir, op: Op) -> Option<(Box<dyn Call>, Attr)> {
    let call = op.interface::<dyn Call>(ir)?;
    let Callee::Symbol(reference) = call.callee(ir) else { return None };
    Some((call, reference))
}
