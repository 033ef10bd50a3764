//! Which functions are called from where, and which are seen by anything else.

use regionir_ir::interfaces::{Call, Callee, Function, Place, RegionFlow};
use regionir_ir::{Attr, HandleMap, HandleSet, Ir, Op, Region, SymbolTables, Traits, Visibility};
use smallvec::SmallVec;

/// The functions that are defined within some op. The default has none.
#[derive(Default)]
pub(crate) struct Functions {
    bodies: HandleMap<Op, Region>,
    /// What each reference in a call or an edge means.
    callees: HandleMap<(Op, Attr), Op>,
    /// Those that something refers to in any other way.
    escaped: HandleSet<Op>,
}

impl Functions {
    pub(crate) fn within(ir: &Ir, root: Op) -> Self {
        let mut found = Self::default();
        let mut tables = SymbolTables::new();
        let mut users = Vec::new();
        for op in root.walk(ir) {
            if op != root
                && let Some(function) = op.interface::<dyn Function>(ir)
                && !function.body(ir).is_empty(ir)
            {
                found.bodies.insert(op, function.body(ir));
            }
            let mut references = SmallVec::<[Attr; 2]>::new();
            op.for_each_symbol_ref(ir, |reference| references.push(reference));
            if !references.is_empty() {
                users.push((op, references));
            }
        }
        // Reading the table round a lone function would cost its neighbours, for each of them.
        if found.bodies.is_empty() {
            return found;
        }
        for (op, references) in users {
            let mut called = called_references(ir, op);
            for reference in references {
                // A table's own attributes may name what it holds.
                found.escaped.extend(tables.resolve_within(ir, op, reference).last());
                let Some(symbol) = tables.resolve(ir, op, reference) else { continue };
                // A second sighting is in another attribute, whose meaning is unknown.
                if called.swap_remove(reference) {
                    found.callees.insert((op, reference), symbol);
                } else {
                    found.escaped.insert(symbol);
                }
            }
        }
        found
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// The body of `op`, if it is one of the functions.
    pub(crate) fn body(&self, op: Op) -> Option<Region> {
        self.bodies.get(op).copied()
    }

    /// The function that `user` runs by the name `reference`.
    pub(crate) fn callee(&self, user: Op, reference: Attr) -> Option<Op> {
        self.callees.get((user, reference)).copied().filter(|&it| self.bodies.contains_key(it))
    }

    /// Each op that runs a function, with that function.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (Op, Op)> {
        self.callees.iter().map(|((user, _), &function)| (user, function))
    }

    /// Whether all that depends on the signature of `function` is among [`runs`](Self::runs).
    pub(crate) fn is_hidden(&self, ir: &Ir, function: Op) -> bool {
        function.visibility(ir) == Visibility::Private
            && function.parent_op(ir).is_some_and(|table| table.has(ir, Traits::SYMBOL_TABLE))
            && !self.escaped.contains(function)
    }
}

/// The reference by which `op` calls a function, if it is a direct call.
pub(crate) fn direct_callee(ir: &Ir, op: Op) -> Option<(Box<dyn Call>, Attr)> {
    let call = op.interface::<dyn Call>(ir)?;
    let Callee::Symbol(reference) = call.callee(ir) else { return None };
    Some((call, reference))
}

fn called_references(ir: &Ir, op: Op) -> HandleSet<Attr> {
    let edges = op.interface::<dyn RegionFlow>(ir).map_or(Vec::new(), |flow| flow.edges(ir));
    let ends = edges.iter().flat_map(|edge| [edge.from, edge.to]);
    let named = ends.filter_map(|end| if let Place::Function(it) = end { Some(it) } else { None });
    named.chain(direct_callee(ir, op).map(|(_, reference)| reference)).collect()
}
