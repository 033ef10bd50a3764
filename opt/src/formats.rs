//! The two formats of a module, text and bytecode. Every command reads its input through
//! [`read_module`] or [`read_module_with_all_errors`].

use regionir::{Diagnostic, Ir, ModuleOp, ParseOptions, Result};
use regionir_bytecode::is_bytecode;

/// Reads `input` as bytecode if its first bytes say so, and otherwise as text.
pub(crate) fn read_module(ir: &mut Ir, input: &[u8], options: &ParseOptions) -> Result<ModuleOp> {
    read_module_with_all_errors(ir, input, options).map_err(|mut errors| errors.remove(0))
}

/// Like [`read_module`], with one error for each invalid function. The list is never empty.
pub(crate) fn read_module_with_all_errors(
    ir: &mut Ir,
    input: &[u8],
    options: &ParseOptions,
) -> Result<ModuleOp, Vec<Diagnostic>> {
    if is_bytecode(input) {
        regionir_bytecode::read_with_all_errors(ir, input, options)
    } else {
        ir.parse_with_all_errors(input, options)
    }
}

/// Adds to `diagnostics` the lines of `input`, the contents of `file`, unless that is bytecode.
pub(crate) fn with_source_lines(
    diagnostics: Vec<Diagnostic>,
    file: &str,
    input: &[u8],
) -> Vec<Diagnostic> {
    if is_bytecode(input) {
        diagnostics
    } else {
        Diagnostic::all_with_source(diagnostics, file, input)
    }
}
