//! Any 64-bit target of Cranelift's, with the calling convention that Cranelift gives it.

use cranelift_codegen::ir::ArgumentPurpose;

use super::interface::{Abi, Slot};
use super::parts::{Part, Role};
use crate::refusal::{Attempt, unsupported};

/// It passes integers, pointers and floats as C does. It runs code in memory only.
pub(crate) struct Portable;

impl Abi for Portable {
    fn arrange(&self, parts: &[Part]) -> Attempt<Vec<Slot>> {
        let slot = |(index, &Part { mut parameter, role }): (usize, &Part)| {
            match role {
                Role::Plain | Role::LowHalf => {}
                Role::ResultAddress => parameter.purpose = ArgumentPurpose::StructReturn,
                Role::ByValue { .. } => return unsupported("'byval' on this target"),
            }
            Ok(Slot { parameter, part: Some(index) })
        };
        parts.iter().enumerate().map(slot).collect()
    }

    fn returns_in_registers(&self, parts: &[Part]) -> bool {
        // Windows has one register for a result, and the other conventions at least two.
        parts.len() <= if cfg!(windows) { 1 } else { 2 }
    }
}
