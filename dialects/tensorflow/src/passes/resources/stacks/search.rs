//! Following a stack to the ops that use it.

use regionir::prelude::*;
use regionir::transforms::dataflow::{self, Forward, Lattice};
use regionir::transforms::signature;

use super::{POP, PUSH, Stacks};
use crate::checks::ensure;
use crate::passes::resources::{callees, retyping};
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
        let pushed = operand.op.operands(ir).get(1).filter(|_| operand.op.name(ir) == PUSH);
        if let Some(ty) = pushed.map(|it| it.ty(ir)).filter(|&ty| is_static(ir, ty)) {
            return Some(ty);
        }
        let next = continuations(ir, operand, tables).into_iter().rev();
        pending.extend(next.filter(|&it| seen.insert(it)).map(|it| it.uses(ir)));
    }
    None
}

fn is_static(ir: &Ir, ty: Type) -> bool {
    AnyTensor::accepts(ir, ty) && ty.shape(ir).is_some_and(|it| it.iter().all(Option::is_some))
}

/// The values that `operand` becomes, where the search goes on.
fn continuations(ir: &Ir, operand: Use, tables: &mut SymbolTables) -> Vec<Value> {
    let Use { op, index } = operand;
    if retyping::is_identity(ir, op) {
        return vec![op.result_at(ir, index)];
    }
    let passed = signature::passed_operands(ir, op).filter(|it| it.contains(&index));
    let Some(passed) = passed.filter(|_| !op.is::<tf::CaseOp>(ir)) else { return Vec::new() };
    let mut functions: Vec<Op> = match op.interface::<dyn Call>(ir).map(|it| it.callee(ir)) {
        Some(Callee::Symbol(name)) => tables.resolve(ir, op, name).into_iter().collect(),
        _ => callees::sites(ir, op).iter().filter_map(|it| it.function(ir, tables).ok()).collect(),
    };
    if op.is::<tf::WhileOp>(ir) {
        functions.truncate(1);
    }
    let bodies = functions.into_iter().flat_map(|function| function.regions(ir));
    bodies.filter_map(|body| body.arguments(ir).get(index - passed.start)).collect()
}

/// Fails if a buffer variable reaches a push or a pop that is left, in a `tf.Case` for example.
pub(super) fn check_none_escapes(ir: &Ir, module: Op, stacks: &Stacks) -> Result<()> {
    let left: Vec<Op> = module.walk(ir).filter(|op| matches!(op.name(ir), PUSH | POP)).collect();
    if left.is_empty() || stacks.sizes.is_empty() {
        return Ok(());
    }
    let solution = dataflow::forward(ir, module, &mut Buffers(stacks));
    for op in left {
        let state = op.operands(ir).next().and_then(|handle| solution.state(handle));
        let problem = "it comes through an op that stacks are not decomposed in";
        ensure!(state.is_none_or(|it| !it.0), op, ir, "unknown stack: {problem}");
    }
    Ok(())
}

struct Buffers<'a>(&'a Stacks);

#[derive(Clone)]
struct MayBeBuffer(bool);

impl Lattice for MayBeBuffer {
    fn join(&mut self, other: &Self) -> bool {
        other.0 && !std::mem::replace(&mut self.0, true)
    }
}

impl Forward for Buffers<'_> {
    type State = MayBeBuffer;

    fn unknown(&mut self, _: &Ir, value: Value) -> MayBeBuffer {
        MayBeBuffer(self.0.sizes.contains_key(value))
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&MayBeBuffer]) -> Option<Vec<MayBeBuffer>> {
        let results = op.results(ir).map(|result| MayBeBuffer(is_handle(ir, result)));
        operands.iter().any(|it| it.0).then(|| results.collect())
    }
}
