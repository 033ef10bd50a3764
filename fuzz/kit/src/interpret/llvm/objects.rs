//! Making objects: on the stack, on the heap, and for memory from outside the program.

use regionir::prelude::*;
use regionir_llvm::{GlobalOp, Linkage, LinkageAttr};

use super::values::{layout, rule_out_native, stride, undefined, unsupported};
use crate::interpret::digest::Digest;
use crate::interpret::llvm_state::{Elements, Object};
use crate::interpret::memory::{Background, Buffer, Storage};
use crate::interpret::recording::Provider;
use crate::interpret::{Datum, Halt, Step};

/// The alignment that `malloc` gives.
pub(super) const HEAP_ALIGNMENT: u64 = 16;
/// Native code is not asked to allocate more than this at once.
pub(super) const MAX_NATIVE_SIZE: u64 = 1 << 16;

/// A buffer whose elements are the bytes of an object.
pub(super) fn byte_buffer(ctx: &Context, storage: Storage, background: Background) -> Buffer {
    let mut buffer = Buffer::new(storage, ctx.int_type(8), None);
    buffer.background = background;
    buffer
}

/// The address of a new object, whose bytes are `undef`.
pub(super) fn allocate(
    step: &mut Step<'_, '_>,
    storage: Storage,
    size: u64,
    alignment: u64,
) -> Datum {
    if size > MAX_NATIVE_SIZE {
        rule_out_native(step, "allocates much memory");
    }
    let buffer = byte_buffer(step.ir(), storage, Background::Unspecified);
    let handle = step.machine.allocate_buffer(buffer);
    register(step, &handle, Some(size), alignment, Provider::Program);
    handle
}

fn register(
    step: &mut Step<'_, '_>,
    handle: &Datum,
    size: Option<u64>,
    alignment: u64,
    provider: Provider,
) -> Object {
    let state = &mut step.machine.llvm;
    let number = state.handles.len();
    let object =
        Object { number, size, alignment: alignment.max(1), elements: None, is_dormant: false };
    state.handles.push(handle.clone());
    state.objects.insert(handle.clone(), object);
    if let Some(recording) = &mut state.recording {
        recording.objects.push(provider);
    }
    object
}

pub(super) fn update(step: &mut Step<'_, '_>, handle: &Datum, change: impl FnOnce(&mut Object)) {
    change(step.machine.llvm.objects.get_mut(handle).expect("the object has been looked up"));
}

/// The object of `handle`. One that has existed since before the run is made on its first use. The
/// buffer of a global is made later, by `contents`.
pub(super) fn object(step: &mut Step<'_, '_>, handle: &Datum) -> Result<Object, Halt> {
    if let Some(&object) = step.machine.llvm.objects.get(handle) {
        return Ok(object);
    }
    let ir = step.ir();
    if let Datum::Constant(_) = handle {
        let symbol = symbol(step, handle)?;
        let name =
            symbol.symbol_name(ir).ok_or_else(|| unsupported(step, "names an unknown symbol"))?;
        let Some(global) = symbol.cast::<GlobalOp>(ir) else {
            return Ok(register(
                step,
                handle,
                Some(0),
                1,
                Provider::Symbol { name, writable_size: 0 },
            ));
        };
        let ty = global.global_type(ir);
        let natural = layout(step, ty)?.alignment.preferred;
        let alignment = global.alignment(ir).map_or(natural, i64::unsigned_abs);
        let size = stride(step, ty)?;
        let writable_size = if global.constant(ir) { 0 } else { size };
        return Ok(register(
            step,
            handle,
            Some(size),
            alignment,
            Provider::Symbol { name, writable_size },
        ));
    }

    let mut elements = None;
    if let Some(ty) = step.machine.memory.buffer(handle).map(|buffer| buffer.element) {
        elements = Some(Elements { ty, origin: 0, stride: stride(step, ty)? as i64 });
    } else {
        let name = step.machine.defined_digest(step.op, [handle])?;
        let buffer = byte_buffer(ir, Storage::External, Background::Unknown(name));
        step.machine.memory.add_shared(handle.clone(), name, buffer);
    }
    let object = register(step, handle, None, HEAP_ALIGNMENT, Provider::Outside { size: 0 });
    update(step, handle, |object| object.elements = elements);
    Ok(Object { elements, ..object })
}

/// The global or function whose address `handle` is.
pub(super) fn symbol(step: &mut Step<'_, '_>, handle: &Datum) -> Result<Op, Halt> {
    let &Datum::Constant(name) = handle else { return Err(undefined(step, "needs a symbol")) };
    let symbol = step.machine.symbols.resolve(step.machine.ir, step.op, name);
    symbol.ok_or_else(|| unsupported(step, "names an unknown symbol"))
}

/// Whether the linker has replaced the definition of `symbol`, or left it null if it is
/// `extern_weak`. That is so in half of the runs, if its linkage allows it.
pub(super) fn is_interposed(step: &Step<'_, '_>, symbol: Op) -> bool {
    let ir = step.ir();
    let linkage = symbol.attr(ir, "linkage").and_then(|attr| attr.downcast(ir));
    let linkage = linkage.map_or(Linkage::External, |attr: LinkageAttr| attr.linkage);
    let Some(name) = symbol.symbol_name(ir) else { return false };
    linkage.is_interposable()
        && step.machine.llvm.recording.is_none()
        && Digest::of_bytes(name.as_bytes(ir)).with_word(step.machine.salt).bits % 2 == 1
}
