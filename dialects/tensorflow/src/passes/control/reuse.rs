//! Recognising regions that only call a function, which can then stand for them.

use regionir::dialects::func::CallOp;
use regionir::prelude::*;

use super::{TO_BOOL, look_through};
use crate::{tf, tf_type};

/// The functions of both branches of `op`, and the inputs that both get.
pub(super) fn branches(ir: &Ir, op: tf::IfRegionOp) -> Option<([Ident; 2], Vec<Value>)> {
    let calls = [plain_call(ir, op.then_region(ir))?, plain_call(ir, op.else_region(ir))?];
    let inputs: Vec<Value> = sources(ir, calls[0]).collect();
    let [first, second] = calls.map(|call| call.operands(ir));
    let is_shared = sources(ir, calls[1]).eq(inputs.iter().copied())
        && all_compatible(ir, [&Values::from(&inputs[..]), &first, &second]);
    is_shared.then(|| (calls.map(|call| call.callee(ir).0), inputs))
}

/// The functions of the condition and the body of `op`.
///
/// TensorFlow also takes calls that permute or leave out arguments, and so changes the program.
pub(super) fn loop_functions(ir: &Ir, op: tf::WhileRegionOp) -> Option<[Ident; 2]> {
    let cond = op.cond(ir);
    let body = op.body(ir);
    let calls = [condition_call(ir, cond)?, plain_call(ir, body)?];
    let [tested, taken] = calls.map(|call| call.operands(ir));
    let is_direct = sources(ir, calls[0]).eq(cond.arguments(ir))
        && sources(ir, calls[1]).eq(body.arguments(ir))
        && [op.operands(ir), op.results(ir), calls[1].results(ir)]
            .into_iter()
            .all(|values| all_compatible(ir, [&values, &tested, &taken]));
    is_direct.then(|| calls.map(|call| call.callee(ir).0))
}

/// The function to which `region` hands its arguments, if it does nothing else.
pub(super) fn forwarded_to(ir: &Ir, region: Region) -> Option<Ident> {
    let call = plain_call(ir, region)?;
    let is_alone = call.prev_op(ir).is_none() && call.operands(ir).eq(region.arguments(ir));
    is_alone.then(|| call.callee(ir).0)
}

/// The call of a region that holds casts, that call, and a yield of its results.
fn plain_call(ir: &Ir, region: Region) -> Option<CallOp> {
    let exit = region.ops(ir).next_back()?;
    call_before(ir, exit, exit.operands(ir))
}

/// Likewise, but the one result may go through `tf.ToBool`, or be followed by the arguments.
fn condition_call(ir: &Ir, region: Region) -> Option<CallOp> {
    let exit = region.ops(ir).next_back()?;
    match exit.prev_op(ir)? {
        op if op.name(ir) == TO_BOOL && op.results(ir).eq(exit.operands(ir)) => {
            call_before(ir, op, op.operands(ir)).filter(|call| call.results(ir).len() == 1)
        }
        _ => call_before(ir, exit, exit.operands(ir).slice(..1)),
    }
}

/// The op before `user`, if it is a call that gives `results` and only casts precede it.
fn call_before(ir: &Ir, user: Op, results: Values<'_>) -> Option<CallOp> {
    let call = user.prev_op(ir)?.cast::<CallOp>(ir)?;
    let mut earlier = std::iter::successors(call.prev_op(ir), |op| op.prev_op(ir));
    let is_plain_cast = |op: Op| {
        op.name(ir) == tf::CAST
            && op.attr(ir, "Truncate").and_then(|it| it.as_bool(ir)) != Some(true)
    };
    (call.results(ir).eq(results) && earlier.all(is_plain_cast)).then_some(call)
}

/// The operands of `call`, before any casts that keep the element type.
fn sources(ir: &Ir, call: CallOp) -> impl Iterator<Item = Value> {
    let uncast = |value: Value| {
        let cast = value.defining_op(ir).filter(|op| op.name(ir) == tf::CAST)?;
        let element = |value: Value| tf_type::element(ir, value.ty(ir));
        cast.operands(ir).get(0).filter(|&source| element(source) == element(value))
    };
    call.operands(ir).map(move |value| look_through(value, uncast))
}

/// Compatibility is not transitive, so what a chain of casts joins may not do without them.
fn all_compatible(ir: &Ir, lists: [&Values<'_>; 3]) -> bool {
    [(0, 1), (0, 2), (1, 2)].into_iter().all(|(first, second)| {
        let mut pairs = lists[first].clone().types(ir).zip(lists[second].clone().types(ir));
        pairs.all(|(a, b)| tf_type::are_compatible(ir, a, b))
    })
}
