//! All that depends on the target: its C calling convention, its stack and its relocations.
//!
//! A new target implements [`Abi`] in a file of its own, and gets a line in [`of`]. Until then it
//! has [`Portable`](portable::Portable).

mod interface;
mod parts;
mod portable;
mod system_v;

use cranelift_codegen::isa::{CallConv, TargetIsa};

pub(crate) use self::interface::{Abi, STACK_ALIGNMENT, Slot, StackRoutines};
pub(crate) use self::parts::{Part, Role, add_parts, from_parts, to_parts};
#[cfg(test)]
pub(crate) use self::portable::Portable;

pub(crate) fn of(isa: &dyn TargetIsa) -> &'static dyn Abi {
    match (isa.name(), isa.default_call_conv()) {
        ("x64", CallConv::SystemV) => &system_v::SystemV,
        _ => &portable::Portable,
    }
}
