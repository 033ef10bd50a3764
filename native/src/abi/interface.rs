//! What a target must say about itself.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{AbiParam, Value};
use object::Architecture;

use super::parts::Part;
use crate::contents::{Encoding, Routine};
use crate::emit::{Emitter, Scalar};
use crate::refusal::{Attempt, unsupported};

/// The alignment that Cranelift gives the stack pointer at a call, in bytes.
pub(crate) const STACK_ALIGNMENT: u64 = 16;

/// A parameter of Cranelift's signature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) parameter: AbiParam,
    /// The index of the part that it passes. Without one, it only takes up a register or stack.
    pub(crate) part: Option<usize>,
}

/// The code behind stack allocations of a run-time size. Cranelift's frames have a fixed size, and
/// it addresses them from the stack pointer. So to make room, the frame itself moves down.
pub(crate) struct StackRoutines {
    /// Returns its caller's stack pointer.
    pub(crate) stack_pointer: Routine,
    /// Takes a new stack pointer and the size of its caller's frame. Copies the frame there, and
    /// returns with that stack pointer. The caller must leave through its frame pointer.
    pub(crate) move_frame: Routine,
}

/// How variadic functions are called and defined.
pub(crate) trait Variadics {
    /// Arranges a call whose last part is the address of the callee. The call goes to the routine.
    fn arrange_call(&self, parts: &[Part]) -> (Vec<Slot>, Routine);

    /// Arranges the named parameters of a definition, and the registers that can hold the others.
    fn arrange_definition(&self, named: &[Part]) -> Vec<Slot>;

    /// The bytes of stack that [`save_arguments`](Self::save_arguments) needs.
    fn save_area_bytes(&self) -> u64;

    /// Saves the unnamed arguments in `area`, which then starts with a fresh `va_list`. `values`
    /// are the function's parameters, one for each slot of the definition.
    fn save_arguments(&self, e: &mut Emitter<'_>, named: &[Part], values: &[Value], area: Scalar);

    /// The size of a `va_list`.
    fn list_bytes(&self) -> u64;

    /// Advances `list` over an argument that has these parts, and returns its address.
    fn next_argument(&self, e: &mut Emitter<'_>, list: Scalar, parts: &[Part]) -> Attempt<Scalar>;
}

/// The defaults are for a target of which only Cranelift knows anything.
pub(crate) trait Abi: Sync {
    /// Orders and pads `parts`, so that Cranelift puts each one where C does.
    fn arrange(&self, parts: &[Part]) -> Attempt<Vec<Slot>>;

    /// Whether a result is returned in registers. Otherwise the caller passes memory for it.
    fn returns_in_registers(&self, parts: &[Part]) -> bool;

    /// Whether a function that gets memory for its result must return the address.
    fn returns_result_address(&self) -> bool {
        false
    }

    /// Arranges a call that needs the stack aligned to more than [`STACK_ALIGNMENT`]. The last part
    /// is the address of the callee, which can be variadic. The call goes to the routine.
    fn arrange_aligned_call(&self, _: &[Part], _alignment: u32) -> Attempt<(Vec<Slot>, Routine)> {
        unsupported("'byval' on this target")
    }

    fn variadics(&self) -> Attempt<&dyn Variadics> {
        unsupported("variadic functions on this target")
    }

    fn stack_routines(&self) -> Attempt<StackRoutines> {
        unsupported("stack allocations of a run-time size on this target")
    }

    /// What `fegetround` returns for rounding to zero, to nearest, upwards and downwards.
    fn rounding_modes(&self) -> Attempt<[i64; 4]> {
        unsupported("the rounding mode on this target")
    }

    /// How to apply a relocation of Cranelift's.
    fn encoding(&self, relocation: Reloc) -> Encoding {
        match relocation {
            Reloc::Abs8 => Encoding::Absolute,
            other => Encoding::Instruction(other),
        }
    }

    /// Whether code in memory can reach its module's symbols with relative addresses. The loader
    /// must know the [encoding](Self::encoding) of those.
    fn has_near_references(&self) -> bool {
        false
    }

    /// The machine of an ELF file, if object files can be written for the target.
    fn elf_architecture(&self) -> Option<Architecture> {
        None
    }

    /// ELF's number for a relocation in code or in data.
    fn elf_relocation(&self, _: Encoding, _is_in_code: bool) -> Option<u32> {
        None
    }
}
