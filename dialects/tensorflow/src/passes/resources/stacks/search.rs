//! Following a stack to the ops that use it.

use regionir::prelude::*;
use regionir::transforms::dataflow::{self, Forward, Lattice};
use regionir::transforms::signature;

use super::state::{POP, PUSH, Stacks};
use crate::checks::ensure;
use crate::passes::resources::retyping;
use crate::tf;
use crate::tf::variables::is_handle;

/// The type of the first value of static shape that is pushed on `stack`, depth first in use order.
pub(super) fn element_type(ir: &Ir, stack: Value, tables: &mut SymbolTables) -> Option<Type> {
    let mut seen = HandleSet::new();
    let mut pending = vec![stack.uses(ir)];
    while let Some(uses) = pending.last_mut() {
        let Some(operand) = uses.next() else {
            pending.pop();
            continue;
        };
        if operand.op.name(ir) == PUSH
            && let Some(pushed) = operand.op.operands(ir).get(1)
            && is_static(ir, pushed.ty(ir))
        {
            return Some(pushed.ty(ir));
        }
        for next in continuations(ir, operand, tables).into_iter().rev() {
            let is_new = seen.insert(next);
            if is_new {
                pending.push(next.uses(ir));
            }
        }
    }
    None
}

fn is_static(ir: &Ir, ty: Type) -> bool {
    AnyTensor::accepts(ir, ty)
        && ty.shape(ir).is_some_and(|shape| shape.iter().all(Option::is_some))
}

/// The values that `operand` is forwarded to. The search continues at their uses.
fn continuations(ir: &Ir, operand: Use, tables: &mut SymbolTables) -> Vec<Value> {
    let Use { op, index } = operand;
    if retyping::can_bypass(ir, op) {
        return vec![op.result_at(ir, index)];
    }
    // Stacks are not decomposed in a `tf.Case`.
    if op.is::<tf::CaseOp>(ir) {
        return Vec::new();
    }
    let passed = signature::passed_operands(ir, op).unwrap_or_default();
    if !passed.contains(&index) {
        return Vec::new();
    }

    let mut references = tf::callees::references(ir, op);
    if op.is::<tf::WhileOp>(ir) {
        // Skip the condition, in which stacks are not decomposed either.
        references.remove(0);
    }
    let functions = references.into_iter().filter_map(|name| tables.resolve(ir, op, name));
    let bodies = functions.flat_map(|function| function.regions(ir));
    bodies.filter_map(|body| body.arguments(ir).get(index - passed.start)).collect()
}

/// Fails if a buffer variable reaches a push or a pop that was not decomposed, in a `tf.Case` for
/// example.
pub(super) fn check_none_escapes(ir: &Ir, module: Op, stacks: &Stacks) -> Result<()> {
    let left: Vec<Op> = module.walk(ir).filter(|op| matches!(op.name(ir), PUSH | POP)).collect();
    if left.is_empty() || stacks.sizes.is_empty() {
        return Ok(());
    }
    let solution = dataflow::forward(ir, module, &mut Buffers { stacks });
    for op in left {
        let state = op.operands(ir).next().and_then(|handle| solution.state(handle));
        let problem = "it comes through an op that stacks are not decomposed in";
        ensure!(state.is_none_or(|state| !state.may_be_buffer), op, ir, "unknown stack: {problem}");
    }
    Ok(())
}

/// The analysis that finds the handles which may be buffer variables.
struct Buffers<'a> {
    stacks: &'a Stacks,
}

#[derive(Clone)]
struct State {
    may_be_buffer: bool,
}

impl Lattice for State {
    fn join(&mut self, other: &Self) -> bool {
        let has_changed = other.may_be_buffer && !self.may_be_buffer;
        self.may_be_buffer |= other.may_be_buffer;
        has_changed
    }
}

impl Forward for Buffers<'_> {
    type State = State;

    fn unknown(&mut self, _: &Ir, value: Value) -> State {
        State { may_be_buffer: self.stacks.sizes.contains_key(value) }
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&State]) -> Option<Vec<State>> {
        let takes_buffer = operands.iter().any(|operand| operand.may_be_buffer);
        let results = op.results(ir).map(|result| State { may_be_buffer: is_handle(ir, result) });
        takes_buffer.then(|| results.collect())
    }
}
