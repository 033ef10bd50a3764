//! What the ops of lark do. Variables and `lark.if` run by their interfaces.

use regionir::prelude::*;
use regionir_testkit::{Datum, Halt, Interpreter, Step};

use crate::dialect::{
    BinaryOp, BreakOp, ClosureOp, CompareOp, GetOp, LoopOp, Relation, ReturnOp, TupleType, WithOp,
    exit_target,
};

type Evaluation = Result<Vec<Datum>, Halt>;

pub(crate) fn interpreter() -> Interpreter {
    Interpreter::new()
        .aggregate(|ctx, ty| ty.downcast::<TupleType>(ctx).map(|tuple| tuple.elements))
        .op("lark.binary", binary)
        .op("lark.compare", compare)
        .op("lark.pack", |step| Ok(vec![Datum::List(step.operands().into())]))
        .op("lark.get", get)
        .op("lark.with", with)
        .op("lark.closure", |step| Ok(vec![step.closure(op::<ClosureOp>(step).body(step.ir()))?]))
        .op("lark.apply", apply)
        .op("lark.loop", run_loop)
        .op("lark.break", exit)
        .op("lark.continue", exit)
        .op("lark.return", exit)
}

fn op<O: DeclaredOp>(step: &Step<'_, '_>) -> O {
    step.op().cast(step.ir()).expect("the semantics are registered under the name of the op")
}

/// The two operands, unless one is poison.
fn numbers(step: &Step<'_, '_>) -> Option<[i32; 2]> {
    let number = |index: usize| step.operands()[index].as_int()?.to::<i32>();
    Some([number(0)?, number(1)?])
}

fn binary(step: &mut Step<'_, '_>) -> Evaluation {
    let Some([lhs, rhs]) = numbers(step) else { return Ok(vec![Datum::Poison]) };
    let operator = op::<BinaryOp>(step).operator(step.ir());
    Ok(vec![step.int_result(0, operator.apply(lhs, rhs))])
}

fn compare(step: &mut Step<'_, '_>) -> Evaluation {
    let Some([lhs, rhs]) = numbers(step) else { return Ok(vec![Datum::Poison]) };
    let holds = match op::<CompareOp>(step).relation(step.ir()) {
        Relation::Equal => lhs == rhs,
        Relation::Less => lhs < rhs,
    };
    Ok(vec![holds.into()])
}

/// The elements of the first operand. A tuple that is poison has poison in each element.
fn elements(step: &Step<'_, '_>) -> Result<Vec<Datum>, Halt> {
    let tuple: Option<TupleType> = step.operand_type(0).downcast(step.ir());
    match (&step.operands()[0], tuple) {
        (Datum::List(elements), _) => Ok(elements.to_vec()),
        (Datum::Poison, Some(tuple)) => Ok(vec![Datum::Poison; tuple.elements.len()]),
        _ => Err(Halt::Unsupported("a tuple is not a list".into())),
    }
}

fn get(step: &mut Step<'_, '_>) -> Evaluation {
    let index = op::<GetOp>(step).index(step.ir());
    Ok(vec![elements(step)?.swap_remove(index)])
}

fn with(step: &mut Step<'_, '_>) -> Evaluation {
    let mut elements = elements(step)?;
    elements[op::<WithOp>(step).index(step.ir())] = step.operands()[1].clone();
    Ok(vec![Datum::List(elements.into())])
}

fn apply(step: &mut Step<'_, '_>) -> Evaluation {
    let (callee, arguments) = step.operands().split_first().expect("the op verifies");
    match step.call_closure(callee, arguments) {
        Err(Halt::Unwind { from, data }) if from.is::<ReturnOp>(step.ir()) => Ok(data),
        outcome => outcome,
    }
}

fn run_loop(step: &mut Step<'_, '_>) -> Evaluation {
    let ir = step.ir();
    let this = op::<LoopOp>(step);
    for counter in 0..this.count(ir) {
        let counter = Datum::int(ir, ir.int_type(32), i32::from(counter));
        match step.run_region(this.body(ir), &[counter]) {
            Ok(_) => {}
            Err(Halt::Unwind { from, .. }) if exit_target(ir, from) == Some(*this) => {
                if from.is::<BreakOp>(ir) {
                    break;
                }
            }
            Err(halt) => return Err(halt),
        }
    }
    Ok(Vec::new())
}

fn exit(step: &mut Step<'_, '_>) -> Evaluation {
    if step.defined_int(0)?.is_zero() {
        return Ok(Vec::new());
    }
    Err(Halt::Unwind { from: step.op(), data: step.operands()[1..].to_vec() })
}
