//! The pattern that takes unchanging and unused values out of a `tf.WhileRegion`.

use std::collections::VecDeque;

use regionir::prelude::*;
use regionir::transforms::slots::Slots;

use super::{look_through, terminator};
use crate::tf::WhileRegionOp;

/// Replaces each value that only passes through `op` by its initial value, and removes each slot
/// that is then unused.
///
/// It goes on to the slots that this frees. Leaving them to the driver would take a pass over the
/// loop for each link of a chain.
pub(super) fn simplify(b: &mut OpBuilder<'_>, op: WhileRegionOp) -> bool {
    let revision = b.revision();
    let count = op.operands(b).len();
    let mut state = Loop::new(b, op);
    let mut is_gone = vec![false; count];
    while let Some(index) = state.pending.pop_front() {
        if is_gone[index] {
            continue;
        }
        let passes = state.passes_through(b, index);
        if passes {
            state.bypass(b, index);
        }
        if state.is_unused(b, index, passes) {
            is_gone[index] = true;
            state.release(b, index);
        }
    }
    if is_gone.contains(&true) {
        let slots = Slots::of(b, op);
        let inits = (0..count).filter(|&index| is_gone[index]).map(|index| Use { op: *op, index });
        let gone: Vec<_> = inits.filter_map(|init| slots.get(init)).collect();
        slots.remove(b, gone, &[]).expect("an unused slot of a verified loop can go");
    }
    b.revision() != revision
}

struct Loop {
    op: WhileRegionOp,
    cond: Block,
    body: Block,
    cond_exit: Op,
    body_exit: Op,
    /// The slots to look at.
    pending: VecDeque<usize>,
}

impl Loop {
    fn new(ir: &Ir, op: WhileRegionOp) -> Self {
        let exits @ [cond_exit, body_exit] =
            [op.cond(ir), op.body(ir)].map(|it| terminator(ir, it));
        let [cond, body] = exits.map(|exit| exit.parent_block(ir).expect("it ends a region"));
        Self { op, cond, body, cond_exit, body_exit, pending: (0..op.operands(ir).len()).collect() }
    }

    /// The arguments of the body and the condition, and the result.
    fn values(&self, ir: &Ir, index: usize) -> [Value; 3] {
        let [body, cond] = [self.body, self.cond].map(|block| block.argument_at(ir, index));
        [body, cond, self.op.result_at(ir, index)]
    }

    fn passes_through(&self, ir: &Ir, index: usize) -> bool {
        let next = look_through(self.body_exit.operand_at(ir, index), |value| {
            let op = value.defining_op(ir)?;
            let is_identity = matches!(op.name(ir), "tf.Identity" | "tf.IdentityN");
            op.operands(ir).get(value.index(ir)).filter(|_| is_identity)
        });
        next == self.body.argument_at(ir, index) || next == self.op.operand_at(ir, index)
    }

    /// Whether `operand` is where a condition yields its argument after its flag.
    fn is_forwarding(&self, operand: Use) -> bool {
        operand.op == self.cond_exit && operand.index > 0
    }

    /// Puts the initial value of a slot in place of each of its values of that type. A condition
    /// must go on forwarding its own argument, as long as the slot is there.
    fn bypass(&mut self, ir: &mut Ir, index: usize) {
        let init = self.op.operand_at(ir, index);
        for value in self.values(ir, index) {
            if value.ty(ir) == init.ty(ir) && value != init {
                let yields = value.uses(ir).filter(|it| it.op == self.body_exit);
                self.pending.extend(yields.map(|it| it.index).filter(|&it| it != index));
                let is_own = value == self.cond.argument_at(ir, index);
                ir.replace_uses_if(value, init, |_, it| !(is_own && self.is_forwarding(it)));
            }
        }
    }

    fn is_unused(&self, ir: &Ir, index: usize, passes: bool) -> bool {
        let [body, cond, result] = self.values(ir, index);
        let is_bypassed = passes && cond.ty(ir) == self.op.operand_at(ir, index).ty(ir);
        !body.is_used(ir)
            && !result.is_used(ir)
            && cond.uses(ir).all(|it| is_bypassed && self.is_forwarding(it))
    }

    /// Lets go of what the body yields for a slot that is to go, and erases what dies with that.
    fn release(&mut self, ir: &mut Ir, index: usize) {
        let mut freed = vec![self.body_exit.operand_at(ir, index)];
        ir.set_operand(self.body_exit, index, self.body.argument_at(ir, index));
        while let Some(value) = freed.pop() {
            if !ir.contains(value) || value.is_used(ir) || value.parent_block(ir) != Some(self.body)
            {
                continue;
            }
            match value.defining_op(ir) {
                None => self.pending.push_back(value.index(ir)),
                Some(op) if op.results(ir).len() == 1 && op.is_dead(ir) => {
                    freed.extend(op.operands(ir));
                    ir.erase_op(op);
                }
                Some(_) => {}
            }
        }
    }
}
