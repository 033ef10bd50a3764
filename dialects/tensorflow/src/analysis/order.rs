//! The order that effects put on the ops of a block.

use regionir::prelude::*;
use regionir::transforms::analysis::{Access, EffectOrder, EffectOrderBuilder};

use super::accesses::Table;
use super::aliases::{Aliases, Key, ResourceId, handles};
use super::declared::Uses;
use super::functions::Functions;
use super::parallel::Branches;
use crate::tf_executor::{ControlType, FetchOp, GraphOp, IslandOp};

/// What each op within a root does to each resource, with what its regions and callees do.
#[doc(alias = "SideEffectAnalysis")]
#[derive(Clone, Debug)]
pub struct SideEffects {
    aliases: Aliases,
    table: Table,
}

impl SideEffects {
    /// Analyses the ops within `root`. An op costs the resources that it accesses.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        let functions = Functions::new(ir, root.into());
        let mut aliases = Aliases::of(ir, &functions);
        Self { table: Table::new(ir, &functions, &mut aliases), aliases }
    }

    /// The resources of the handles.
    pub fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    /// What `op` accesses, with an access to any resource first. An op that was made after the
    /// analysis accesses nothing.
    pub fn accesses(&self, op: impl Into<Op>) -> impl Iterator<Item = Access<ResourceId>> {
        let accesses = self.table.get(op.into());
        let any =
            accesses.first().filter(|it| it.0 == ResourceId::UNKNOWN && it.1 != Uses::ALLOCATE);
        let any = any.map(|it| it.1);
        accesses.iter().filter_map(move |&(id, uses)| match (id, uses) {
            (_, Uses::ALLOCATE) => None,
            (ResourceId::UNKNOWN, Uses::READ) => Some(Access::ReadAny),
            (ResourceId::UNKNOWN, _) => Some(Access::WriteAny),
            (_, Uses::READ) => any.is_none().then_some(Access::Read(id)),
            _ if self.aliases.is_isolated(id) => Some(Access::WriteIsolated(id)),
            _ => any.is_none_or(|any| any == Uses::READ).then_some(Access::Write(id)),
        })
    }

    /// Whether `op` accesses anything, apart from perhaps never ending.
    pub(crate) fn touches_state(&self, op: Op) -> bool {
        self.table.get(op).iter().any(|access| self.aliases.key(access.0) != Key::Progress)
    }

    /// The resources that `op` accesses through handles, and whether it may write each. `None` is
    /// for a handle that may name any.
    pub(crate) fn handle_accesses(
        &self,
        ir: &Ir,
        op: Op,
    ) -> impl Iterator<Item = (Option<ResourceId>, bool)> {
        let takes_unknown_handle = handles(ir, op.operands(ir))
            .any(|(_, handle)| self.aliases.resources(handle).is_none());
        let accesses = self.table.get(op).iter().filter(|&&(_, uses)| uses != Uses::ALLOCATE);
        accesses.filter_map(move |&(id, uses)| {
            let resource = match self.aliases.key(id) {
                Key::Own(_) | Key::Numbered(..) | Key::Named(_) | Key::Allocated(_) => Some(id),
                Key::Unknown if takes_unknown_handle => None,
                _ => return None,
            };
            Some((resource, uses != Uses::READ))
        })
    }

    /// The control predecessors and successors of the ops that are now in `block`.
    #[doc(alias = "DirectControlPredecessors", alias = "DirectControlSuccessors")]
    pub fn order(&self, ir: &Ir, block: Block) -> EffectOrder {
        let mut builder = EffectOrderBuilder::new().with_implied_edges();
        block.ops(ir).for_each(|op| self.push(ir, &mut builder, op));
        builder.finish()
    }

    /// The order of the islands and the fetch of `graph`, in which the islands of different
    /// parallel branches are concurrent.
    pub(crate) fn island_order(&self, ir: &Ir, graph: GraphOp) -> Result<EffectOrder> {
        let mut builder = EffectOrderBuilder::new().with_implied_edges();
        let mut branches = Branches::default();
        let awaited = self.awaited_anyway(ir, graph);
        for op in graph.body(ir).ops(ir) {
            let island = op.cast::<IslandOp>(ir);
            branches.go_to(ir, island.and_then(|it| it.wrapped(ir)), &mut builder)?;
            // No control edge starts at another node, so it must not stand in for earlier islands.
            if awaited.contains(op) && !self.touches_state(op) {
                builder.push(op, []);
            } else if island.is_some() || op.is::<FetchOp>(ir) {
                self.push(ir, &mut builder, op);
            }
        }
        Ok(builder.finish())
    }

    /// The islands of `graph` whose ending needs no control edge: the fetch waits for their
    /// results, and there is no unknown op to keep them in order with.
    fn awaited_anyway(&self, ir: &Ir, graph: GraphOp) -> HandleSet<Op> {
        let body = graph.body(ir);
        let is_unknown = |op: Op| op.is::<IslandOp>(ir) && self.may_do_anything(op);
        let mut awaited = HandleSet::new();
        if body.ops(ir).any(is_unknown) {
            return awaited;
        }
        for node in body.ops(ir).rev() {
            if node.is::<FetchOp>(ir) || awaited.contains(node) {
                let operands = node.walk(ir).flat_map(|op| op.operands(ir));
                let data = operands.filter(|value| !ControlType::accepts(ir, value.ty(ir)));
                let sources = data.filter_map(|value| value.defining_op(ir));
                awaited.extend(sources.filter(|source| source.is::<IslandOp>(ir)));
            }
        }
        awaited
    }

    fn may_do_anything(&self, op: Op) -> bool {
        self.accesses(op).next() == Some(Access::WriteAny)
    }

    fn push(&self, ir: &Ir, builder: &mut EffectOrderBuilder<ResourceId>, op: Op) {
        if op.is::<FetchOp>(ir) {
            builder.push(op, [Access::End]);
        } else {
            builder.push(op, self.accesses(op));
        }
    }
}
