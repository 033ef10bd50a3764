//! Arguments that lie next to a *boundary*: a number at which the function is likely to change its
//! behaviour.
//!
//! A wrong `<` in place of `<=` shows for one input only, which a random argument seldom is. The
//! boundaries of an argument come from the first few ops that it flows into: their constant
//! operands, and the limits of the types that they convert to.

use regionir::Float;
use regionir::prelude::*;

use crate::interpret::int_width;
use crate::limits::{conversion_limits, power_of_two};
use crate::program::function_body;
use crate::random::{Random, mix};
use crate::{Datum, Interpreter};

/// How many ops an argument is followed through.
const MAX_USERS: usize = 8;

/// Replaces most of the `arguments` of `function` that have a boundary by a number next to one.
pub(super) fn move_to_boundaries(
    interpreter: &Interpreter,
    ir: &Ir,
    function: Op,
    arguments: &mut [Datum],
    seed: u64,
) {
    let Some(body) = function_body(ir, function) else { return };
    for (index, (value, argument)) in (0..).zip(body.arguments(ir).zip(arguments)) {
        let mut random = Random::Seeded(mix(!seed, index));
        if !random.one_in(4)
            && let Some(datum) = near_boundary(interpreter, ir, value, &mut random)
        {
            *argument = interpreter.confined(ir, value.ty(ir), datum);
        }
    }
}

/// A boundary of `argument`, or one of the two numbers next to it.
fn near_boundary(
    interpreter: &Interpreter,
    ir: &Ir,
    argument: Value,
    random: &mut Random<'_>,
) -> Option<Datum> {
    let type_of = |value: Value| interpreter.representation(ir, value.ty(ir));
    let ty = type_of(argument);
    let users = first_users(ir, argument);
    let operands = users.iter().flat_map(|user| user.operands(ir));
    let constants = operands.filter_map(|operand| operand.constant(ir));
    let offset = random.up_to(2) as i64 - 1;
    // Choosing by a hash of the number keeps the choice while the reducer removes other ops.
    let salt = random.bits(64);

    if let Some(format) = ty.float_format(ir) {
        let floats = constants.filter_map(|attr| as_f64(ir, attr));
        let boundary = floats.min_by_key(|float| mix(salt, float.to_bits()))?;
        let bits = Float::from_f64(format, boundary).to_bits().checked_add_signed(offset.into())?;
        let float = Float::from_bits(format, bits);
        return float.to_f64().is_finite().then_some(float.into());
    }

    let width = int_width(ir, ty).filter(|&width| width > 1)?;
    let mut boundaries: Vec<Int> = constants.filter_map(|attr| as_int(ir, attr)).collect();
    if boundaries.is_empty() || random.one_in(3) {
        // Arithmetic with a constant overflows at the sign bit.
        let overflow = (!boundaries.is_empty()).then(|| power_of_two(width - 1));
        let results = users.iter().flat_map(|user| user.results(ir)).map(type_of);
        let converted = results.filter(|&to| to != ir.bool_type());
        boundaries =
            converted.flat_map(|to| conversion_limits(ir, width, to)).chain(overflow).collect();
    }
    let hash = |int: &Int| mix(salt, int.wrap_unsigned(64).to().expect("it has 64 bits"));
    Some(Datum::int(ir, ty, boundaries.into_iter().min_by_key(hash)? + Int::from(offset)))
}

/// The users of `value`, then the users of their results, and so on.
fn first_users(ir: &Ir, value: Value) -> Vec<Op> {
    let mut ops: HandleSet<Op> = value.users(ir).take(MAX_USERS).collect();
    for index in 0..MAX_USERS {
        let Some(op) = ops.get(index) else { break };
        let room = MAX_USERS - ops.len();
        ops.extend(op.results(ir).flat_map(|result| result.users(ir)).take(room));
    }
    ops.to_vec()
}

/// The value of `attr`, if it is a finite number.
fn as_f64(ir: &Ir, attr: Attr) -> Option<f64> {
    match attr.as_float(ir) {
        Some(float) => Some(float.to_f64()).filter(|float| float.is_finite()),
        None => Some(attr.as_int(ir)?.to::<i64>()? as f64),
    }
}

/// The integer part of `attr`, if it is a finite number.
fn as_int(ir: &Ir, attr: Attr) -> Option<Int> {
    attr.as_int(ir).or_else(|| Some(Int::from(as_f64(ir, attr)? as i128)))
}
