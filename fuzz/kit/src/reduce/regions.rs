//! Steps on ops with regions.

use regionir::Dominance;
use regionir::prelude::*;

use super::plan::Plan;
use super::replacement::{Preference, Replacements};
use super::traversal::ops_backward;
use crate::Program;

/// Erases the blocks of one region.
pub(super) fn empty(program: &Program) -> Plan {
    let ir = &program.ir;
    let regions = ops_backward(program).flat_map(|op| op.regions(ir));
    Plan::one_by_one(regions.filter(|region| !region.is_empty(ir)), |program, region| {
        program.ir.clear_region(region);
        true
    })
}

/// Moves one op out of its region, or up to the block that dominates its own. That gains little by
/// itself, but may allow erasing the op or the branch that guarded it.
pub(super) fn hoist(program: &Program) -> Plan {
    let ir = &program.ir;
    let mut dominance = Dominance::new();
    let mut targets = Vec::new();
    for op in ops_backward(program).filter(|op| !op.has(ir, Traits::TERMINATOR)) {
        if let Some(anchor) = hoisting_anchor(ir, &mut dominance, op) {
            targets.push((op, anchor));
        }
    }
    // Try definitions before users: an op can be hoisted only once its operands have been.
    targets.reverse();
    Plan::one_by_one(targets, |program, (op, anchor)| {
        program.ir.move_op(op, InsertionPoint::Before(anchor));
        true
    })
}

/// The op before which `op` goes if it is hoisted by one level.
fn hoisting_anchor(ir: &Ir, dominance: &mut Dominance, op: Op) -> Option<Op> {
    let block = op.parent_block(ir)?;
    if let Some(dominator) = dominance.tree(ir, op.parent_region(ir)?).parent(block) {
        return dominator.last_op(ir);
    }
    let parent = op.parent_op(ir)?;
    let can_leave = !parent.has(ir, Traits::ISOLATED) && parent.parent_block(ir).is_some();
    if can_leave { Some(parent) } else { None }
}

/// Which of the single-block regions of an op to inline.
#[derive(Clone, Copy)]
enum Bodies {
    One(Region),
    All,
}

/// Replaces an op by the body of one of its regions, or by all of them in order. Each of
/// `preferences` is tried for the values that no edge supplies.
pub(super) fn inline(program: &Program, preferences: &[Preference]) -> Plan {
    let ir = &program.ir;
    let mut targets = Vec::new();
    for op in ops_backward(program) {
        if op.successors(ir).len() > 0 || op.interface::<dyn Function>(ir).is_some() {
            continue;
        }
        let regions = op.regions(ir).filter(|region| region.only_block(ir).is_some());
        let mut selections: Vec<Bodies> = regions.map(Bodies::One).collect();
        if selections.len() > 1 {
            selections.push(Bodies::All);
        }
        for bodies in selections {
            targets.extend(preferences.iter().map(|&preference| (op, bodies, preference)));
        }
    }
    Plan::one_by_one(targets, |program, (op, bodies, preference)| {
        inline_bodies(program, op, bodies, preference)
    })
}

fn inline_bodies(
    Program { ir, module }: &mut Program,
    op: Op,
    bodies: Bodies,
    preference: Preference,
) -> bool {
    let mut inliner = Inliner {
        op,
        edges: op.interface::<dyn RegionFlow>(ir).map_or(Vec::new(), |flow| flow.edges(ir)),
        from: Place::Op,
        sender: op,
        replacements: Replacements::new(*module, preference),
    };
    inliner.replacements.to_be_erased.extend(op.results(ir));

    let regions = match bodies {
        Bodies::One(region) => vec![region],
        Bodies::All => op.regions(ir).collect(),
    };
    for region in regions {
        let Some(block) = region.only_block(ir) else { continue };
        if !inliner.replace_values(ir, Place::Region(region), block.arguments(ir).to_vec()) {
            return false;
        }
        inliner.move_body_out(ir, region, block);
    }

    if !inliner.replace_values(ir, Place::Op, op.results(ir).to_vec()) {
        return false;
    }
    ir.erase_op(op);
    true
}

/// Moves bodies out of `op`, as if control ran through each once.
struct Inliner {
    op: Op,
    edges: Vec<Edge>,
    /// Where control comes from: the op at first, and then the last region that was inlined.
    from: Place,
    /// The op at `from` whose operands are passed on.
    sender: Op,
    replacements: Replacements,
}

impl Inliner {
    /// Moves the ops of `block`, other than its terminator, to before the op.
    fn move_body_out(&mut self, ir: &mut Ir, region: Region, block: Block) {
        let has_exit = !self.op.has(ir, Traits::NO_TERMINATOR);
        let exit = block.last_op(ir).filter(|op| has_exit && op.might_have(ir, Traits::TERMINATOR));
        while let Some(op) = block.first_op(ir)
            && Some(op) != exit
        {
            ir.move_op(op, InsertionPoint::Before(self.op));
        }
        self.from = Place::Region(region);
        self.sender = exit.unwrap_or(self.op);
    }

    /// Replaces `targets`, the values at `to`, with the values that an edge forwards to them, or
    /// else with any values of the right types. Returns whether that was possible.
    fn replace_values(&mut self, ir: &mut Ir, to: Place, targets: Vec<Value>) -> bool {
        let mut carried = HandleMap::new();
        for edge in self.edges.iter().filter(|edge| edge.from == self.from && edge.to == to) {
            if let Some((_, sources)) = edge.source_values(ir, self.op).next() {
                carried.extend(edge.target_values(ir, self.op).zip(sources));
            }
        }

        let sent = self.sender.operands(ir).to_vec();
        for (index, target) in targets.into_iter().enumerate() {
            if !target.is_used(ir) {
                continue;
            }
            let ty = target.ty(ir);
            let source = carried.get(target).copied();
            let mut replacement =
                self.replacements.usable(ir, self.op, ty, source.as_slice()).pop();
            if replacement.is_none() {
                // The operand at the same index is the best guess.
                let related: Vec<Value> =
                    sent.get(index).into_iter().chain(&sent).copied().collect();
                replacement = self.replacements.find(ir, self.op, ty, &related);
            }
            let Some(replacement) = replacement else { return false };
            ir.replace_all_uses(target, replacement);
        }
        true
    }
}
