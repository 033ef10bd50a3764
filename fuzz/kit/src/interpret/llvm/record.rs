//! Adding to the [`Recording`](crate::interpret::recording::Recording) of a run, if it has one.

use regionir::FloatFormat;
use regionir::prelude::*;
use regionir_llvm::member_count;

use super::aggregates::extract;
use super::bytes::{byte_value, encode, whole_of};
use super::contents::element_bytes;
use super::objects::object;
use super::values::{POINTER_SIZE, member};
use crate::interpret::recording::{Action, Place, Stop};
use crate::interpret::{Datum, Halt, Step};

const FRAME: Place = Place { object: None, offset: 0 };

/// A piece of some bytes that native code has too. Poison and `undef` are in no piece.
enum Piece {
    Bytes(Vec<u8>),
    Nan { format: FloatFormat, size: usize },
    Pointer(Place),
}

/// The pieces of `bytes`, each with its offset.
fn pieces(step: &mut Step<'_, '_>, bytes: &[Datum]) -> Result<Vec<(usize, Piece)>, Halt> {
    let mut pieces = Vec::new();
    let mut offset = 0;
    while let Some(rest) = bytes.get(offset..).filter(|rest| !rest.is_empty()) {
        let plain: Vec<_> = rest.iter().map_while(byte_value).collect();
        let mut size = plain.len().max(1);
        if !plain.is_empty() {
            pieces.push((offset, Piece::Bytes(plain)));
        } else if let Some(&Datum::Float(float)) = whole_of(&rest[..1]) {
            let float_size = float.format().width().div_ceil(8) as usize;
            if rest.get(..float_size).and_then(whole_of).is_some() {
                size = float_size;
                pieces.push((offset, Piece::Nan { format: float.format(), size }));
            }
        } else if let Some((handle, at)) =
            rest.get(..POINTER_SIZE).and_then(whole_of).and_then(Datum::as_pointer)
        {
            size = POINTER_SIZE;
            let target = Place { object: Some(object(step, handle)?.number), offset: at };
            pieces.push((offset, Piece::Pointer(target)));
        }
        offset += size;
    }
    Ok(pieces)
}

/// The position and the type of each scalar in a value of type `ty`, in the order of a frame.
pub(crate) fn scalar_positions(ctx: &Context, ty: Type) -> Vec<(Vec<i64>, Type)> {
    let Some(count) = member_count(ctx, ty) else { return vec![(Vec::new(), ty)] };
    let mut scalars = Vec::new();
    for index in 0..count {
        for (mut position, scalar) in scalar_positions(ctx, member(ctx, ty, index)) {
            position.insert(0, index as i64);
            scalars.push((position, scalar));
        }
    }
    scalars
}

/// The bytes of `data` in a frame.
fn encode_all(step: &mut Step<'_, '_>, data: &[Datum], types: &[Type]) -> Result<Vec<Datum>, Halt> {
    let mut bytes = Vec::new();
    for (datum, &ty) in data.iter().zip(types) {
        for (position, scalar) in scalar_positions(step.ir(), ty) {
            bytes.extend(encode(step, &extract(datum, &position), scalar)?);
        }
    }
    Ok(bytes)
}

fn add(step: &mut Step<'_, '_>, action: Action) {
    let recording = step.machine.llvm.recording.as_mut();
    if let Some(stop) = recording.and_then(|recording| recording.stops.last_mut()) {
        stop.actions.push(action);
    }
}

fn expect(step: &mut Step<'_, '_>, start: Place, bytes: &[Datum]) -> Result<(), Halt> {
    for (offset, piece) in pieces(step, bytes)? {
        let place = start.plus(offset);
        add(
            step,
            match piece {
                Piece::Bytes(bytes) => Action::Expect { place, bytes },
                Piece::Nan { format, .. } => Action::ExpectNan { place, format },
                Piece::Pointer(target) => Action::ExpectPointer { place, target },
            },
        );
    }
    Ok(())
}

/// Records that the program passes control and `data` to `callee`, or else to its caller. Also
/// records what the program has stored in the memory that its surroundings can reach.
pub(super) fn stop(
    step: &mut Step<'_, '_>,
    callee: Option<Ident>,
    data: &[Datum],
    types: &[Type],
) -> Result<(), Halt> {
    let Some(recording) = &mut step.machine.llvm.recording else { return Ok(()) };
    recording.stops.push(Stop { callee, actions: Vec::new() });
    let bytes = encode_all(step, data, types)?;
    expect(step, FRAME, &bytes)?;

    // Each buffer comes after one that points to it, so its address has been learned by then.
    for (handle, stored) in step.machine.memory.stored_in_reach(data) {
        let object = object(step, &handle)?;
        let mut start = 0;
        let mut bytes = Vec::new();
        for (position, element) in stored {
            let (offset, more) = element_bytes(step, object, position, element)?;
            if offset != start + bytes.len() as i64 {
                expect(step, Place { object: Some(object.number), offset: start }, &bytes)?;
                bytes.clear();
                start = offset;
            }
            bytes.extend(more);
        }
        expect(step, Place { object: Some(object.number), offset: start }, &bytes)?;
    }
    Ok(())
}

/// Records that the surroundings give `data` to the program, at the latest stop.
pub(super) fn supply(step: &mut Step<'_, '_>, data: &[Datum], types: &[Type]) -> Result<(), Halt> {
    if step.machine.llvm.recording.is_none() {
        return Ok(());
    }
    let bytes = encode_all(step, data, types)?;
    for (offset, piece) in pieces(step, &bytes)? {
        let place = FRAME.plus(offset);
        add(
            step,
            match piece {
                Piece::Bytes(bytes) => Action::Write { place, bytes },
                // In every format, these bits are a quiet NaN.
                Piece::Nan { size, .. } => Action::Write { place, bytes: vec![u8::MAX; size] },
                Piece::Pointer(target) => Action::WritePointer { place, target },
            },
        );
    }
    Ok(())
}
