//! Export as the text of LLVM 22's IR, for `clang`, `llc` or `llvm-as`.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_llvm::export;
//!
//! let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
//! let module = ir.parse(
//!     "llvm.func @twice(%x: i32) -> i32 { %y = llvm.add %x, %x : i32  llvm.return %y : i32 }",
//! )?;
//! assert_eq!(
//!     export::to_string(&ir, module)?,
//!     "define i32 @twice(i32 %0) {\n  %2 = add i32 %0, %0\n  ret i32 %2\n}\n\n"
//! );
//! # Ok::<(), Diagnostic>(())
//! ```

// Each op of the module is written to a `Fragment`, whose text depends on no other fragment. Joining
// the fragments then gives the metadata its numbers.

mod code;
mod constants;
mod data_layout;
mod evaluate;
mod fragment;
mod function_attrs;
mod functions;
mod globals;
mod locations;
mod metadata;
mod module;
mod module_flags;
mod operator_rules;
mod parameter_attrs;
mod problem;
mod scopes;
mod symbols;
mod text;
mod triple;
mod types;
mod writer;

use std::io::{self, Write};

use regionir::prelude::*;

/// How to export.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Whether to skip the verifier, because the module is known to be valid. Exporting an invalid
    /// module may then panic.
    pub assume_verified: bool,
}

/// The text of a module in LLVM IR. It is ASCII.
#[derive(Clone, Debug)]
pub struct LlvmIr {
    sections: Vec<Vec<u8>>,
}

impl LlvmIr {
    /// Writes the text to `out`, in a few large pieces.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        self.sections.iter().try_for_each(|section| out.write_all(section))?;
        out.flush()
    }
}

impl From<LlvmIr> for String {
    fn from(text: LlvmIr) -> Self {
        Self::from_utf8(text.sections.concat()).expect("other bytes than ASCII are escaped")
    }
}

/// The LLVM IR of `module`.
///
/// # Errors
///
/// If the module is invalid, if it has an op or a type that LLVM IR lacks, or if it breaks a rule
/// of LLVM's verifier. The error is located at the op.
#[doc(alias = "translateModuleToLLVMIR")]
pub fn run(ir: &Ir, module: ModuleOp) -> Result<LlvmIr> {
    run_with(ir, module, ExportOptions::default())
}

/// Like [`run`], with options.
pub fn run_with(ir: &Ir, module: ModuleOp, options: ExportOptions) -> Result<LlvmIr> {
    if !options.assume_verified {
        module.verify(ir)?;
    }
    Ok(LlvmIr { sections: module::export(ir, module)? })
}

/// Like [`run`], as a string.
pub fn to_string(ir: &Ir, module: ModuleOp) -> Result<String> {
    run(ir, module).map(String::from)
}
