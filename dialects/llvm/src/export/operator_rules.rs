//! LLVM's rules for the operators that both an instruction and a constant can have.

use regionir::prelude::*;

use super::problem::{Outcome, require};
use super::types::{Types, have_one_shape, is_scalable_vector, scalar_width, total_width};
use crate::attrs::GEPNoWrapFlags;
use crate::ops::constraints::{address_space, is_vector, scalar, vector_length};
use crate::ops::{GepOp, ShuffleVectorOp};
use crate::types::{StructType, X86AMXType};

/// The opcode for the cast `op`, whose own is `opcode`. A cast that changes nothing is a `bitcast`.
pub(super) fn cast_opcode<'a>(ir: &Ir, op: Op, opcode: &'a str) -> Outcome<&'a str> {
    const TILE_BITS: u64 = 8192;
    let from = op.operand_at(ir, 0).ty(ir);
    let to = op.result_at(ir, 0).ty(ir);
    if from == to && !from.is::<crate::TokenType>(ir) {
        return Ok("bitcast");
    }
    let width =
        |ty: Type| if ty.is::<X86AMXType>(ir) { Some(TILE_BITS) } else { total_width(ir, ty) };
    let is_valid = match opcode {
        "bitcast" => {
            width(from).is_some()
                && width(from) == width(to)
                && is_scalable_vector(ir, from) == is_scalable_vector(ir, to)
        }
        _ if !have_one_shape(ir, from, to) => false,
        "trunc" | "fptrunc" => scalar_width(ir, from) > scalar_width(ir, to),
        "fpext" => scalar_width(ir, from) < scalar_width(ir, to),
        _ => true,
    };
    require!(is_valid, "'{opcode}' cannot make '{}' of '{}'", to.display(ir), from.display(ir));
    Ok(opcode)
}

/// The flags of a `getelementptr`, each before a space.
pub(super) fn gep_flags(flags: GEPNoWrapFlags) -> &'static str {
    let has_nuw = flags.contains(GEPNoWrapFlags::NUW);
    if flags.contains(GEPNoWrapFlags::INBOUNDS) {
        if has_nuw { "inbounds nuw " } else { "inbounds " }
    } else if flags.contains(GEPNoWrapFlags::NUSW) {
        if has_nuw { "nusw nuw " } else { "nusw " }
    } else if has_nuw {
        "nuw "
    } else {
        ""
    }
}

pub(super) fn check_gep(ir: &Ir, types: &mut Types<'_>, gep: GepOp) -> Outcome {
    let element = gep.elem_type(ir);
    types.sized(element)?;
    let is_scalable_struct = types.facts(element)?.is_scalable && element.is::<StructType>(ir);
    require!(!is_scalable_struct, "a struct of scalable vectors has no offsets");

    let base = gep.base(ir).ty(ir);
    let result = gep.res(ir).ty(ir);
    let mut vectors = gep.operand_types(ir).filter(|&ty| is_vector(ir, ty)).peekable();
    let has_shape = vectors.peek().is_some() == is_vector(ir, result)
        && vectors.all(|ty| have_one_shape(ir, ty, result));
    require!(has_shape, "its result must have the length of each vector among its operands");
    require!(
        address_space(ir, scalar(ir, base)) == address_space(ir, scalar(ir, result)),
        "its result must be in the address space of its base"
    );
    Ok(())
}

pub(super) fn check_shuffle(ir: &Ir, shuffle: ShuffleVectorOp) -> Outcome {
    let count = vector_length(ir, shuffle.v1(ir).ty(ir)).map_or(0, |length| length.count);
    let is_in_range =
        |lane: i32| lane == -1 || u64::try_from(lane).is_ok_and(|lane| lane / 2 < count);
    require!(shuffle.mask(ir).into_iter().all(is_in_range), "its mask is out of range");
    Ok(())
}
