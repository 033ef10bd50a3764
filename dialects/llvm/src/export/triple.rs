//! A module's target triple, and the facts about it that LLVM's rules depend on.

use regionir::prelude::*;

use super::problem::{Outcome, require};
use crate::attrs::TargetAttr;

pub(super) struct Triple {
    /// It is `None` if the module states no target.
    pub(super) name: Option<Ident>,
    /// The address space that each `alloca` must have, if the target prescribes one.
    pub(super) stack_space: Option<u32>,
    /// Whether the object files are in COFF, the format of Windows.
    pub(super) uses_coff: bool,
    /// Whether the target's tools read debug information in CodeView rather than DWARF.
    pub(super) uses_code_view: bool,
}

impl Triple {
    pub(super) fn of(ir: &Ir, module: ModuleOp) -> Outcome<Self> {
        const AMD_GPU_STACK_SPACE: u32 = 5;
        let target = module.attr(ir, "llvm.target").and_then(|attr| attr.downcast(ir));
        let name = string_attr(ir, module, "llvm.target_triple")?
            .or(target.map(|target: TargetAttr| target.triple));

        // The parts are the architecture, the vendor, the system, and the environment or format.
        let text = String::from_utf8_lossy(name.map_or(&[], |name| name.as_bytes(ir)));
        let part = |index: usize| text.splitn(4, '-').nth(index).unwrap_or_default();
        let defaults_to_coff =
            ["windows", "win32", "uefi"].iter().any(|system| part(2).starts_with(system));
        let names_other_format =
            ["elf", "macho", "xcoff"].iter().any(|format| part(3).ends_with(format));
        Ok(Self {
            name,
            stack_space: matches!(part(0), "amdgcn" | "r600").then_some(AMD_GPU_STACK_SPACE),
            uses_coff: (defaults_to_coff || part(3).ends_with("coff")) && !names_other_format,
            uses_code_view: text.contains("windows-msvc"),
        })
    }
}

/// The attribute `name` of `module`, which must be a string.
pub(super) fn string_attr(ir: &Ir, module: ModuleOp, name: &str) -> Outcome<Option<Ident>> {
    let Some(attr) = module.attr(ir, name) else { return Ok(None) };
    require!(attr.as_ident(ir).is_some(), "'{name}' must be a string");
    Ok(attr.as_ident(ir))
}
