//! The stack memory of a function.
//!
//! Cranelift's frames have a fixed size. A function that allocates at run time therefore has a
//! *moving* frame: each allocation copies the frame down, and takes the room above the copy.
//! Nothing may point into a frame that moves, so the fixed allocations lie outside it too.
//!
//! ```text
//! higher addresses   the frame as the prologue made it
//!                    fixed allocations
//!                    dynamic allocations
//! stack pointer ->   the copy of the frame that is in use
//! ```
//!
//! All of it is on the real stack, so a return or a `longjmp` releases it.

use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind, types};

use crate::abi::{STACK_ALIGNMENT, StackRoutines};
use crate::contents::Reference;
use crate::emit::{Emitter, Kind, Scalar};
use crate::refusal::{Attempt, invalid};

/// Cranelift addresses a frame with 32-bit offsets, and adds its own spill slots.
const MAX_FIXED_BYTES: u64 = 1 << 30;

/// A fixed allocation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    start: Start,
    alignment: u64,
}

#[derive(Clone, Copy, Debug)]
enum Start {
    Slot(StackSlot),
    /// An offset among the fixed allocations of a moving frame.
    Offset(u64),
}

/// A value that the entry block computes for the whole function.
#[derive(Clone, Copy)]
enum Invariant {
    Value(Scalar),
    /// In a function that calls `setjmp`, it lies in the frame, and so in each copy of the frame.
    Slot(StackSlot),
}

struct Moving {
    routines: StackRoutines,
    frame_bytes: Invariant,
    fixed_start: Invariant,
    /// A constant that gets the size of the fixed allocations, once that is known.
    fixed_bytes: Scalar,
    /// Whether old copies of the frame must stay, since a `longjmp` can resume in one.
    keeps_copies: bool,
}

#[derive(Default)]
pub(super) struct Frame {
    fixed_bytes: u64,
    moving: Option<Moving>,
}

impl Frame {
    /// Emits the start of a function that allocates at run time.
    pub(super) fn moving(e: &mut Emitter<'_>, routines: StackRoutines, calls_setjmp: bool) -> Self {
        let bottom = routines.stack_pointer(e);
        let top = Scalar::pointer(e.ins().get_frame_pointer(types::I64));
        let frame_bytes = e.sub(top, bottom);
        let fixed_bytes = e.zero(Kind::POINTER);
        let fixed_start = e.sub(bottom, fixed_bytes);
        let [kept_bytes, kept_start] = [frame_bytes, fixed_start].map(|value| {
            if !calls_setjmp {
                return Invariant::Value(value);
            }
            let slot = create_slot(e, 8, 8);
            e.ins().stack_store(types::I64, value.value(), slot, 0);
            Invariant::Slot(slot)
        });
        let new_bottom = e.sub(fixed_start, frame_bytes);
        routines.move_frame(e, new_bottom, frame_bytes);
        let moving = Moving {
            routines,
            frame_bytes: kept_bytes,
            fixed_start: kept_start,
            fixed_bytes,
            keeps_copies: calls_setjmp,
        };
        Self { fixed_bytes: 0, moving: Some(moving) }
    }

    /// Allocates memory for the whole run of the function.
    pub(super) fn reserve(
        &mut self,
        e: &mut Emitter<'_>,
        size: u64,
        alignment: u64,
    ) -> Attempt<Place> {
        // Even empty allocations have different addresses.
        let size = size.max(1).saturating_add(alignment.saturating_sub(STACK_ALIGNMENT));
        let start_alignment = alignment.clamp(8, STACK_ALIGNMENT);
        let offset = self.fixed_bytes.next_multiple_of(start_alignment);
        if offset.saturating_add(size) > MAX_FIXED_BYTES {
            return invalid(format_args!("the stack frame exceeds {MAX_FIXED_BYTES} bytes"));
        }
        self.fixed_bytes = offset + size;
        let start = match self.moving {
            Some(_) => Start::Offset(offset),
            None => Start::Slot(create_slot(e, size, start_alignment)),
        };
        Ok(Place { start, alignment })
    }

    pub(super) fn address(&self, e: &mut Emitter<'_>, place: Place) -> Scalar {
        let start = match (place.start, &self.moving) {
            (Start::Slot(slot), _) => Scalar::pointer(e.ins().stack_addr(types::I64, slot, 0)),
            (Start::Offset(offset), Some(moving)) => {
                let fixed_start = moving.fixed_start.get(e);
                e.add_constant(fixed_start, offset as i64)
            }
            (Start::Offset(_), None) => unreachable!("only a moving frame gives offsets"),
        };
        if place.alignment > STACK_ALIGNMENT { e.align_up(start, place.alignment) } else { start }
    }

    /// Allocates `size` bytes now. The frame must be a moving one.
    pub(super) fn allocate(&self, e: &mut Emitter<'_>, size: Scalar, alignment: u64) -> Scalar {
        let moving = self.moving.as_ref().expect("a function with such an allocation moves");
        let frame_bytes = moving.frame_bytes.get(e);
        let bottom = moving.routines.stack_pointer(e);
        let end = if moving.keeps_copies { bottom } else { e.add(bottom, frame_bytes) };
        let start = e.sub(end, size);
        let start = e.and_constant(start, -(alignment.max(STACK_ALIGNMENT) as i64));
        let new_bottom = e.sub(start, frame_bytes);
        moving.routines.move_frame(e, new_bottom, frame_bytes);
        start
    }

    /// A mark for [`restore`](Self::restore).
    pub(super) fn save(&self, e: &mut Emitter<'_>) -> Scalar {
        match &self.moving {
            Some(moving) => moving.routines.stack_pointer(e),
            None => Scalar::pointer(e.ins().get_stack_pointer(types::I64)),
        }
    }

    /// Releases what was allocated since `mark`.
    pub(super) fn restore(&self, e: &mut Emitter<'_>, mark: Scalar) {
        if let Some(moving) = &self.moving {
            let frame_bytes = moving.frame_bytes.get(e);
            moving.routines.move_frame(e, mark, frame_bytes);
        }
    }

    /// Call this after the last allocation.
    pub(super) fn finish(&self, e: &mut Emitter<'_>) {
        if let Some(moving) = &self.moving {
            let function = &mut *e.cursor.func;
            let constant = function.dfg.value_def(moving.fixed_bytes.value()).unwrap_inst();
            let bytes = self.fixed_bytes.next_multiple_of(STACK_ALIGNMENT);
            function.replace(constant).iconst(types::I64, bytes as i64);
        }
    }
}

impl Invariant {
    fn get(self, e: &mut Emitter<'_>) -> Scalar {
        match self {
            Self::Value(value) => value,
            Self::Slot(slot) => {
                Scalar::pointer(e.ins().stack_load(types::I64, types::I64, slot, 0))
            }
        }
    }
}

impl StackRoutines {
    fn stack_pointer(&self, e: &mut Emitter<'_>) -> Scalar {
        e.call_helper(Reference::Routine(self.stack_pointer.clone()), &[], Kind::POINTER)
    }

    fn move_frame(&self, e: &mut Emitter<'_>, bottom: Scalar, frame_bytes: Scalar) {
        let routine = Reference::Routine(self.move_frame.clone());
        e.call_helper(routine, &[bottom, frame_bytes], Kind::POINTER);
    }
}

fn create_slot(e: &mut Emitter<'_>, size: u64, alignment: u64) -> StackSlot {
    let data =
        StackSlotData::new(StackSlotKind::ExplicitSlot, size as u32, alignment.ilog2() as u8);
    e.cursor.func.create_sized_stack_slot(data)
}
