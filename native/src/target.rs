//! The machine that code is compiled for, and where the code will lie.

use cranelift_codegen::ir::{Endianness, types};
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use regionir::layout::DataLayout;
use regionir::prelude::*;
use regionir_llvm::PointerType;

use crate::abi::{self, Abi};
use crate::refusal::Refusal;
use crate::shapes::check_pointer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    /// In this process.
    Memory,
    /// In a position-independent object file.
    Object,
}

/// Which instructions the code can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Features {
    /// Those of every processor of the host's architecture.
    Baseline,
    Host,
}

pub(crate) struct Target {
    pub(crate) abi: &'static dyn Abi,
    pub(crate) placement: Placement,
    pub(crate) optimizing: OwnedTargetIsa,
    /// It leaves each instruction where it is.
    pub(crate) literal: OwnedTargetIsa,
}

impl Target {
    pub(crate) fn host(placement: Placement, features: Features) -> Result<Self> {
        let optimizing = host_isa(placement, features, "speed")?;
        let literal = host_isa(placement, features, "none")?;
        if optimizing.pointer_type() != types::I64 || optimizing.endianness() != Endianness::Little
        {
            return Err(Diagnostic::new("machine code needs a little-endian 64-bit host"));
        }
        Ok(Self { abi: abi::of(&*optimizing), placement, optimizing, literal })
    }

    /// Refuses a module that was written for another machine, or holds assembly.
    pub(crate) fn check_module(&self, ir: &Ir, module: ModuleOp) -> Result<()> {
        let refuse = |feature| Err(Refusal::Unsupported(feature).at(ir, *module));
        let triple = module.attr(ir, "llvm.target_triple").and_then(|triple| triple.as_str(ir));
        if let Some(triple) = triple.filter(|triple| !is_for(&*self.optimizing, triple)) {
            return refuse(format!("cross-compilation to '{triple}'"));
        }
        let mut layout = DataLayout::at(ir, module);
        if layout.spec().is_big_endian(ir) {
            return refuse("a big-endian data layout".into());
        }
        check_pointer(ir, &mut layout, PointerType::get(ir))
            .map_err(|refusal| refusal.at(ir, *module))?;
        let assembly = module.attr(ir, "llvm.module_asm").and_then(|lines| lines.as_array(ir));
        if assembly.is_some_and(|lines| !lines.is_empty()) {
            return refuse("module-level assembly".into());
        }
        Ok(())
    }
}

/// Whether `triple` names no architecture, or that of `isa`, and no system with another C ABI.
fn is_for(isa: &dyn TargetIsa, triple: &str) -> bool {
    let names_any = |words: &[&str]| words.iter().any(|word| triple.contains(word));
    let is_windows = names_any(&["-windows", "-win32", "-mingw", "-cygwin", "-uefi"]);
    let has_small_pointers = names_any(&["x32", "ilp32"]);
    if has_small_pointers || is_windows && !cfg!(windows) {
        return false;
    }
    let architecture = match triple.split('-').next() {
        None | Some("" | "unknown") => return true,
        Some("amd64") => "x86_64",
        Some("arm64") => "aarch64",
        Some(other) => other,
    };
    let own = isa.triple().architecture.to_string();
    // Cranelift's name for RISC-V goes on with the extensions.
    own == architecture || architecture == "riscv64" && own.starts_with(architecture)
}

fn host_isa(placement: Placement, features: Features, level: &str) -> Result<OwnedTargetIsa> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Diagnostic::new(format_args!("Cranelift cannot compile for this machine: {cause}"))
    };
    let on_if = |condition| if condition { "true" } else { "false" };
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", level),
        ("enable_verifier", on_if(cfg!(debug_assertions))),
        ("is_pic", on_if(placement == Placement::Object)),
        ("tls_model", "elf_gd"),
        ("enable_llvm_abi_extensions", "true"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        // A large frame touches each of its pages, so that it cannot skip the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| refuse(&error))?;
    }
    let builder = cranelift_native::builder_with_options(features == Features::Host);
    let mut builder = builder.map_err(|error| refuse(&error))?;
    // Only atomics of 128 bits use it. Other architectures do not have this setting.
    let _ = builder.enable("has_cmpxchg16b");
    builder.finish(settings::Flags::new(flags)).map_err(|error| refuse(&error))
}
