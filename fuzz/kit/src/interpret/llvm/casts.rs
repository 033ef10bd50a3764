//! The casts.

use regionir::prelude::*;
use rustc_apfloat::Round;

use super::addresses::pointer_at;
use super::bytes::{decode, encode};
use super::float::apply_fast_math;
use super::integer::{bits, breaks_no_wrap, operand_width};
use super::values::{POINTER_BITS, bit_width, has_flag, int, scalar_type, unsupported};
use crate::interpret::standard::float::{float_from_int, quad, round_to, truncate_to_int};
use crate::interpret::{Datum, Halt, Step};

/// `llvm.bitcast`, which is a store and a load.
pub(super) fn bitcast(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    let bytes = encode(step, &step.operands()[0], step.operand_type(0))?;
    decode(step, &bytes, step.result_type(0))
}

/// One lane of any other cast.
pub(super) fn cast(step: &mut Step<'_, '_>, name: &str) -> Result<Datum, Halt> {
    let ir = step.ir();
    let input = &step.operands()[0];
    let ty = scalar_type(ir, step.result_type(0));
    let from = operand_width(step)?;
    let to = bit_width(step, ty)?;
    let keeps_pointer = input.as_pointer().is_some() && from == POINTER_BITS && to == POINTER_BITS;
    if keeps_pointer && matches!(name, "ptrtoint" | "ptrtoaddr" | "inttoptr" | "addrspacecast") {
        return Ok(input.clone());
    }

    if let &Datum::Float(float) = input {
        let Some(format) = ty.float_format(ir) else {
            let number = truncate_to_int(quad(float), to, name == "fptosi");
            let number = number.map_err(|what| unsupported(step, what))?;
            return Ok(number.map_or(Datum::Poison, |number| int(to, number)));
        };
        let rounded = round_to(quad(float), format, Round::NearestTiesToEven);
        return Ok(apply_fast_math(step, rounded.into()));
    }

    let Some(input) = bits(step, input, from)? else { return Ok(Datum::Poison) };
    if (input.signed.is_negative() && has_flag(step, "nonNeg")) || breaks_no_wrap(step, &input, to)
    {
        return Ok(Datum::Poison);
    }
    let number = if matches!(name, "sext" | "sitofp") { input.signed } else { input.unsigned };
    match ty.float_format(ir) {
        Some(format) => Ok(float_from_int(&number, format).into()),
        None if name == "inttoptr" => pointer_at(step, &number),
        None => Ok(int(to, number)),
    }
}
