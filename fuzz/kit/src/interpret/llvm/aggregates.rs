//! The ops that take structs, arrays and vectors apart, and put them together.

use regionir::prelude::*;
use regionir_llvm::ShuffleVectorOp;

use super::addresses::number;
use super::integer;
use super::values::{bit_width, member, members};
use crate::interpret::{Datum, Halt, Step};

/// The member of `container` at the path `position`.
pub(super) fn extract(container: &Datum, position: &[i64]) -> Datum {
    let mut datum = container;
    for &index in position {
        // Poison and `undef` stand for all their members.
        if let Datum::List(items) = datum {
            datum = items.get(index as usize).unwrap_or(&Datum::Poison);
        }
    }
    datum.clone()
}

/// `container`, which has the type `ty`, with `value` at the path `position`.
pub(super) fn insert(
    step: &mut Step<'_, '_>,
    container: &Datum,
    ty: Type,
    position: &[i64],
    value: &Datum,
) -> Result<Datum, Halt> {
    let Some((&index, rest)) = position.split_first() else { return Ok(value.clone()) };
    let mut items = members(step, container, ty)?;
    let Some(item) = items.get_mut(index as usize) else { return Ok(Datum::Poison) };
    *item = insert(step, item, member(step.ir(), ty, index as u64), rest, value)?;
    Ok(Datum::List(items.into()))
}

/// The lane that the last operand names, unless it is poison or out of range.
fn lane(step: &mut Step<'_, '_>) -> Result<Option<i64>, Halt> {
    let last = step.operands().len() - 1;
    let width = bit_width(step, step.operand_type(last))?;
    let count = step.operand_type(0).element_count(step.ir()).unwrap_or(0) as i64;
    let lane =
        number(step, &step.operands()[last])?.and_then(|lane| lane.wrap_unsigned(width).to());
    Ok(lane.filter(|&lane| lane < count))
}

pub(super) fn extract_element(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    Ok(lane(step)?.map_or(Datum::Poison, |lane| extract(&step.operands()[0], &[lane])))
}

pub(super) fn insert_element(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    let Some(lane) = lane(step)? else { return Ok(Datum::Poison) };
    let operands = step.operands();
    insert(step, &operands[0], step.operand_type(0), &[lane], &operands[1])
}

pub(super) fn shuffle(step: &mut Step<'_, '_>, op: ShuffleVectorOp) -> Result<Datum, Halt> {
    let ty = step.operand_type(0);
    let mut lanes = members(step, &step.operands()[0], ty)?;
    lanes.extend(members(step, &step.operands()[1], ty)?);
    let pick = |lane: i32| lanes.get(lane as usize).cloned().unwrap_or(Datum::Poison);
    Ok(Datum::List(op.mask(step.ir()).into_iter().map(pick).collect()))
}

/// Combines the lanes of a vector of integers with the op or intrinsic `name`.
pub(super) fn reduce(step: &mut Step<'_, '_>, name: &str) -> Result<Datum, Halt> {
    let width = integer::operand_width(step)?;
    let mut lanes = members(step, &step.operands()[0], step.operand_type(0))?.into_iter();
    let first = lanes.next().unwrap_or(Datum::Poison);
    lanes.try_fold(first, |total, lane| {
        let operands = &[total, lane];
        integer::compute(&mut Step { machine: step.machine, op: step.op, operands }, name, width)
    })
}
