//! The order that effects put on the ops of a block.

use regionir::prelude::*;
use regionir::transforms::analysis::{Access, EffectOrder, EffectOrderBuilder};

use super::accesses::{ResourceAccess, Table};
use super::aliases::{Aliases, Precision};
use super::declared::Uses;
use super::functions::Functions;
use super::parallel::Branches;
use super::resources::{Key, ResourceId, handles};
use crate::tf_executor::{ControlType, FetchOp, GraphOp, IslandOp};

/// The resources that each op within a root reads and writes, directly or through its regions and
/// callees.
#[doc(alias = "SideEffectAnalysis")]
#[derive(Clone, Debug)]
pub struct SideEffects {
    aliases: Aliases,
    table: Table,
}

impl SideEffects {
    /// Analyses the ops within `root`. The time for each op is linear in the number of resources
    /// that it accesses.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        let functions = Functions::new(ir, root.into());
        let mut aliases = Aliases::of(ir, &functions, Precision::Coarse);
        Self { table: Table::new(ir, &functions, &mut aliases), aliases }
    }

    /// The resources of the handles.
    pub fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    /// The accesses of `op`. An access to an unknown resource comes first. An op that was made
    /// after the analysis accesses nothing.
    pub fn accesses(&self, op: impl Into<Op>) -> impl Iterator<Item = Access<ResourceId>> {
        let accesses = self.table.get(op.into());
        let on_any = accesses.first().filter(|access| access.id == ResourceId::UNKNOWN);
        let on_any = on_any.map(|access| access.uses).filter(|&uses| uses != Uses::ALLOCATE);
        let reads_any = on_any.is_some();
        let writes_any = on_any.is_some_and(|uses| uses != Uses::READ);

        // Leave out each access that the access to an unknown resource implies.
        accesses.iter().filter_map(move |&ResourceAccess { id, uses }| match (id, uses) {
            (_, Uses::ALLOCATE) => None,
            (ResourceId::UNKNOWN, Uses::READ) => Some(Access::ReadAny),
            (ResourceId::UNKNOWN, _) => Some(Access::WriteAny),
            (_, Uses::READ) => (!reads_any).then_some(Access::Read(id)),
            _ if self.aliases.known.is_isolated(id) => Some(Access::WriteIsolated(id)),
            _ => (!writes_any).then_some(Access::Write(id)),
        })
    }

    /// Whether `op` accesses any state. Possible non-termination does not count.
    pub(crate) fn touches_state(&self, op: Op) -> bool {
        self.table.get(op).iter().any(|access| self.aliases.known.key(access.id) != Key::Progress)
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
        let accesses = self.table.get(op).iter().filter(|access| access.uses != Uses::ALLOCATE);
        accesses.filter_map(move |&ResourceAccess { id, uses }| {
            let resource = match self.aliases.known.key(id) {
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
        for op in block.ops(ir) {
            self.push(ir, &mut builder, op);
        }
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
            branches.go_to(ir, island.and_then(|island| island.wrapped(ir)), &mut builder)?;
            if awaited.contains(op) && !self.touches_state(op) {
                builder.push(op, []);
            } else if island.is_some() || op.is::<FetchOp>(ir) {
                // Other nodes are left out. No control edge starts at one, so it must not hide the
                // islands before it from those after it.
                self.push(ir, &mut builder, op);
            }
        }
        Ok(builder.finish())
    }

    /// The islands of `graph` that need no control edge even if they might not terminate. The fetch
    /// waits for their results anyway. The set is empty if the graph has an op with unknown
    /// effects, since the islands must stay in order with that op.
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
