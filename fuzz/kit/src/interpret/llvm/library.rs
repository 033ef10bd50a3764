//! The functions of the C library that a lowering calls. Allocating never fails.

use regionir::FloatFormat;

use super::bytes::{byte, byte_value};
use super::contents::{object_with_buffer, read, write};
use super::float;
use super::memory::{object_size, size, write_block};
use super::objects::{HEAP_ALIGNMENT, allocate};
use super::values::{argument_type, bit_width, rule_out_native, undefined};
use crate::interpret::machine::Evaluation;
use crate::interpret::memory::Storage;
use crate::interpret::{Datum, Halt, Step};

/// Whether `name` is that of a function that [`call`] knows.
pub(crate) fn is_library_function(name: &str) -> bool {
    const NAMES: [&str; 11] = [
        "malloc",
        "calloc",
        "aligned_alloc",
        "realloc",
        "free",
        "abort",
        "puts",
        "fflush",
        "memcpy",
        "memmove",
        "memset",
    ];
    let mut stems = [Some(name), name.strip_suffix('f')].into_iter().flatten();
    NAMES.contains(&name) || stems.any(|stem| float::function(stem).is_some())
}

/// Runs a call of the declaration `name`, with the operands of `step` as its arguments, if
/// that is a function of the C library that has semantics here.
pub(super) fn call(step: &mut Step<'_, '_>, name: &str) -> Option<Evaluation> {
    let operands = step.operands();
    let result = match (name, operands) {
        ("malloc", [_]) | ("calloc" | "aligned_alloc" | "realloc", [_, _]) => {
            new_object(step, name)
        }
        ("free", [pointer]) => free(step, pointer).map(|()| Datum::Poison),
        ("abort", []) => Err(Halt::Trap("'abort' is called".into())),
        ("fflush", [_]) => Ok(Datum::Int(0.into())),
        ("puts", [text]) => put_string(step, text),
        ("memcpy" | "memmove" | "memset", [target, _, _]) => {
            write_block(step, name).map(|()| target.clone())
        }
        _ => {
            let ir = step.ir();
            let format = step.op.result_types(ir).next()?.float_format(ir)?;
            let name = if format == FloatFormat::F32 { name.strip_suffix('f')? } else { name };
            let takes_floats = (0..operands.len())
                .all(|index| argument_type(step, index).float_format(ir) == Some(format));
            let function =
                float::function(name).filter(|_| takes_floats && !operands.is_empty())?;
            float::compute(step, function)
        }
    };
    let result_count = step.op.results(step.ir()).len();
    Some(result.map(|result| vec![result; result_count]))
}

fn size_operand(step: &mut Step<'_, '_>, index: usize) -> Result<u64, Halt> {
    let width = bit_width(step, argument_type(step, index))?;
    size(step, &step.operands()[index], width)
}

fn new_object(step: &mut Step<'_, '_>, name: &str) -> Result<Datum, Halt> {
    let mut bytes = Some(size_operand(step, step.operands().len() - 1)?);
    let mut alignment = HEAP_ALIGNMENT;
    if name == "calloc" {
        bytes = size_operand(step, 0)?.checked_mul(bytes.unwrap_or(0));
    } else if name == "aligned_alloc" {
        let requested = size_operand(step, 0)?;
        if !requested.is_power_of_two() {
            return Err(undefined(step, "asks for an alignment that is not a power of two"));
        }
        alignment = alignment.max(requested);
    }
    let bytes = object_size(step, bytes)?;
    if bytes == 0 && name == "realloc" {
        return Err(undefined(step, "reallocates to the size 0"));
    }
    let handle = allocate(step, Storage::Heap, bytes, alignment);

    let old = &step.operands()[0];
    if name == "calloc" {
        step.machine.burn_fuel_for_bytes(bytes)?;
        write(step, &handle, vec![byte(0); bytes as usize], 1)?;
    } else if name == "realloc" {
        if let Some((old_handle, _)) = old.as_pointer() {
            let kept = object_with_buffer(step, old_handle)?.size.unwrap_or(bytes).min(bytes);
            let content = read(step, old, kept, 1)?;
            write(step, &handle, content, 1)?;
        }
        free(step, old)?;
    }
    Ok(handle)
}

fn free(step: &mut Step<'_, '_>, pointer: &Datum) -> Result<(), Halt> {
    if pointer.as_int().is_some_and(|address| address.is_zero()) {
        return Ok(());
    }
    if let Some((handle, 0)) = pointer.as_pointer() {
        object_with_buffer(step, handle)?;
        let storage = step.machine.memory.buffer(handle).map(|buffer| buffer.storage);
        if matches!(storage, Some(Storage::Heap | Storage::External)) {
            return step.machine.free(step.op, handle);
        }
    }
    Err(undefined(step, "frees memory that is not on the heap"))
}

/// `puts`, which is an event on the resource `output`.
fn put_string(step: &mut Step<'_, '_>, pointer: &Datum) -> Result<Datum, Halt> {
    let (handle, start) =
        pointer.as_pointer().ok_or_else(|| undefined(step, "accesses no object"))?;
    let mut text = Vec::new();
    for offset in start.. {
        step.machine.burn_fuel()?;
        let read = read(step, &Datum::pointer(handle.clone(), offset), 1, 1)?;
        match byte_value(&read[0]).ok_or_else(|| undefined(step, "depends on poison"))? {
            0 => break,
            character => text.push(character),
        }
    }
    rule_out_native(step, "prints");
    // A lowered `cf.assert` prints its message, which is not an event before the lowering.
    if step.machine.llvm.source.is_none() {
        step.emit("output", &[Datum::Constant(step.ir().string_attr(text))])?;
    }
    Ok(Datum::Int(0.into()))
}
