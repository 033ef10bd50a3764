//! Steps on ops with regions.

use regionir::Dominance;
use regionir::prelude::*;

use super::plan::{Plan, ops_backward};
use super::stand_in::{Choice, StandIns};
use crate::Program;

pub(super) fn empty(program: &Program) -> Plan {
    let ir = &program.ir;
    let regions = ops_backward(program).flat_map(|op| op.regions(ir));
    Plan::one_by_one(regions.filter(|it| !it.is_empty(ir)), |program, region| {
        program.ir.clear_region(region);
        Some(())
    })
}

/// Moves one op out of its region, or up to the block that dominates its own. That gains little by
/// itself, but may free the op or the branch that guarded it.
pub(super) fn hoist(program: &Program) -> Plan {
    let ir = &program.ir;
    let mut dominance = Dominance::new();
    let ops = ops_backward(program).filter(|op| !op.has(ir, Traits::TERMINATOR));
    let mut sites: Vec<(Op, Op)> = Vec::from_iter(ops.filter_map(|op| {
        let block = op.parent_block(ir)?;
        let region = op.parent_region(ir)?;
        let anchor = match dominance.tree(ir, region).parent(block) {
            Some(dominator) => dominator.last_op(ir)?,
            None => op.parent_op(ir).filter(|it| !it.has(ir, Traits::ISOLATED))?,
        };
        anchor.parent_block(ir).map(|_| (op, anchor))
    }));
    sites.reverse();
    Plan::one_by_one(sites, |program, (op, anchor)| {
        program.ir.move_op(op, InsertionPoint::Before(anchor));
        Some(())
    })
}

/// Replaces an op by the body of one of its regions, or by all of them in order.
pub(super) fn unwrap(program: &Program) -> Plan {
    plan(program, [Choice::Related(0)].into_iter())
}

/// The same, with other stand-ins for the values that no edge brings.
pub(super) fn unwrap_otherwise(program: &Program) -> Plan {
    plan(program, [Choice::Argument, Choice::Constant(1)].into_iter())
}

fn plan(program: &Program, choices: impl Iterator<Item = Choice> + Clone) -> Plan {
    let ir = &program.ir;
    let mut sites = Vec::new();
    let runs_here = |op: &Op| op.interface::<dyn Function>(ir).is_none();
    for op in ops_backward(program).filter(|op| op.successors(ir).len() == 0).filter(runs_here) {
        let bodies: Vec<Region> = op.regions(ir).filter(|it| it.only_block(ir).is_some()).collect();
        let all = (bodies.len() > 1).then_some(None);
        for only in bodies.into_iter().map(Some).chain(all) {
            sites.extend(choices.clone().map(|choice| (op, only, choice)));
        }
    }
    Plan::one_by_one(sites, |Program { ir, module }, (op, only, choice)| {
        let edges = op.interface::<dyn RegionFlow>(ir).map_or(Vec::new(), |flow| flow.edges(ir));
        let mut splice =
            Splice { op, edges, last: (Place::Op, op), stand_ins: StandIns::new(*module, choice) };
        splice.stand_ins.doomed.extend(op.results(ir));
        for region in only.map_or(op.regions(ir).collect(), |region| vec![region]) {
            if let Some(block) = region.only_block(ir) {
                splice.enter(ir, region, block)?;
            }
        }
        splice.feed(ir, Place::Op, op.results(ir).to_vec())?;
        ir.erase_op(op);
        Some(())
    })
}

/// Moves bodies out of `op`, as if control ran through each once.
struct Splice {
    op: Op,
    edges: Vec<Edge>,
    /// Where control comes from, and the op there whose operands come along.
    last: (Place, Op),
    stand_ins: StandIns,
}

impl Splice {
    fn enter(&mut self, ir: &mut Ir, region: Region, block: Block) -> Option<()> {
        self.feed(ir, Place::Region(region), block.arguments(ir).to_vec())?;
        let has_exit = !self.op.has(ir, Traits::NO_TERMINATOR);
        let exit = block.last_op(ir).filter(|op| has_exit && op.might_have(ir, Traits::TERMINATOR));
        while let Some(op) = block.first_op(ir).filter(|&op| Some(op) != exit) {
            ir.move_op(op, InsertionPoint::Before(self.op));
        }
        self.last = (Place::Region(region), exit.unwrap_or(self.op));
        Some(())
    }

    /// Replaces `targets`, the values at `place`, by what an edge brings, or else by stand-ins.
    fn feed(&mut self, ir: &mut Ir, place: Place, targets: Vec<Value>) -> Option<()> {
        let (from, sender) = self.last;
        let mut brought = HandleMap::new();
        for edge in self.edges.iter().filter(|edge| (edge.from, edge.to) == (from, place)) {
            if let Some((_, sources)) = edge.source_values(ir, self.op).next() {
                brought.extend(edge.target_values(ir, self.op).zip(sources));
            }
        }
        let sent = sender.operands(ir).to_vec();
        for (index, target) in targets.into_iter().enumerate() {
            if !target.is_used(ir) {
                continue;
            }
            let ty = target.ty(ir);
            let source = brought.get(target).map(|&it| [it]);
            let exact = source.and_then(|it| self.stand_ins.usable(ir, self.op, ty, &it).pop());
            let value = exact.or_else(|| {
                let related: Vec<Value> =
                    sent.get(index).into_iter().chain(&sent).copied().collect();
                self.stand_ins.find(ir, self.op, ty, &related)
            })?;
            ir.replace_all_uses(target, value);
        }
        Some(())
    }
}
