//! Recognising regions that only call a function, so that no new function needs to be outlined.

use regionir::dialects::func::CallOp;
use regionir::prelude::*;

use super::forms::TO_BOOL;
use super::navigation::look_through;
use crate::{tf, tf_type};

/// The functions of both branches of `op`, and the inputs that both get.
pub(super) fn branches(ir: &Ir, op: tf::IfRegionOp) -> Option<([Ident; 2], Vec<Value>)> {
    let then_call = plain_call(ir, op.then_region(ir))?;
    let else_call = plain_call(ir, op.else_region(ir))?;
    let inputs: Vec<Value> = sources(ir, then_call).collect();
    let have_same_inputs = sources(ir, else_call).eq(inputs.iter().copied())
        && all_compatible(
            ir,
            [Values::from(&inputs[..]), then_call.operands(ir), else_call.operands(ir)],
        );
    have_same_inputs.then(|| ([callee(ir, then_call), callee(ir, else_call)], inputs))
}

/// The functions of the condition and the body of `op`.
///
/// The calls must pass all the arguments in order. TensorFlow also accepts other calls, which
/// changes the program's meaning.
pub(super) fn loop_functions(ir: &Ir, op: tf::WhileRegionOp) -> Option<[Ident; 2]> {
    let cond_call = condition_call(ir, op.cond(ir))?;
    let body_call = plain_call(ir, op.body(ir))?;
    let suits_both_calls =
        |values| all_compatible(ir, [values, cond_call.operands(ir), body_call.operands(ir)]);
    let is_direct = sources(ir, cond_call).eq(op.cond(ir).arguments(ir))
        && sources(ir, body_call).eq(op.body(ir).arguments(ir))
        && [op.operands(ir), op.results(ir), body_call.results(ir)]
            .into_iter()
            .all(suits_both_calls);
    is_direct.then(|| [callee(ir, cond_call), callee(ir, body_call)])
}

/// The function to which `region` hands its arguments, if it does nothing else.
pub(super) fn forwarded_to(ir: &Ir, region: Region) -> Option<Ident> {
    let call = plain_call(ir, region)?;
    let is_alone = call.prev_op(ir).is_none() && call.operands(ir).eq(region.arguments(ir));
    is_alone.then(|| callee(ir, call))
}

fn callee(ir: &Ir, call: CallOp) -> Ident {
    let FlatSymbolRef(name) = call.callee(ir);
    name
}

/// The call of a region that holds casts, that call, and a yield of its results.
fn plain_call(ir: &Ir, region: Region) -> Option<CallOp> {
    let exit = region.ops(ir).next_back()?;
    call_before(ir, exit, exit.operands(ir))
}

/// As [`plain_call`], but the one result may go through `tf.ToBool`, or be followed by the
/// arguments.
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
            && op.attr(ir, "Truncate").and_then(|flag| flag.as_bool(ir)) != Some(true)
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

/// Whether each two of three lists have compatible types. Compatibility is not transitive, so the
/// ends of a chain of casts may need those casts.
fn all_compatible(ir: &Ir, [first, second, third]: [Values<'_>; 3]) -> bool {
    let compatible = |left: &Values<'_>, right: &Values<'_>| {
        let mut pairs = left.clone().types(ir).zip(right.clone().types(ir));
        pairs.all(|(left, right)| tf_type::are_compatible(ir, left, right))
    };
    compatible(&first, &second) && compatible(&first, &third) && compatible(&second, &third)
}
