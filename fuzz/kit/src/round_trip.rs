//! The round trip through text: printing a program, and parsing the text again.
//!
//! A program may come back different for a good reason: a custom form can leave out what does not
//! matter, as `scf.forall` leaves out a step of 1. The caller decides which differences to accept.
//! The checker accepts any difference that preserves behaviour. The fuzz targets accept only a few
//! known differences.

use regionir::prelude::*;

use crate::Program;

/// How a program came back from its text.
pub(crate) enum Reparsed {
    /// It came back the same, apart from locations.
    Equivalent,
    /// It came back as this other program, which has the same custom form.
    PrintsAlike(Box<Program>),
}

/// Parses `text`, which was printed from `program`, and compares the two programs.
///
/// It fails if the text does not parse, or if the programs have different custom forms.
pub(crate) fn reparse(program: &Program, text: &[u8]) -> Result<Reparsed, String> {
    let parsed = parse_printed(&program.ir, text)?;
    if program.module.is_equivalent(&program.ir, &parsed.ir, parsed.module) {
        return Ok(Reparsed::Equivalent);
    }
    let custom = PrintOptions::default();
    compare_texts(&program.to_bytes(custom), &parsed.to_bytes(custom))?;
    Ok(Reparsed::PrintsAlike(Box::new(parsed)))
}

/// Parses and verifies text that the printer wrote.
pub(crate) fn parse_printed(ctx: &Context, text: &[u8]) -> Result<Program, String> {
    // Raise the nesting limit: printing adds a module and aliases, which count as nesting.
    let mut options = ParseOptions::default();
    options.max_nesting *= 2;

    let mut ir = Ir::new(ctx);
    match ir.parse_with(text, &options) {
        Ok(module) => Ok(Program::new(ir, module)),
        Err(error) => Err(format!("a program cannot be read back: {error}")),
    }
}

/// Compares the texts of a program before and after a round trip. The error shows the first line
/// that differs.
pub(crate) fn compare_texts(before: &[u8], after: &[u8]) -> Result<(), String> {
    if before == after {
        return Ok(());
    }
    let is_newline = |&byte: &u8| byte == b'\n';
    let mut lines = before.split(is_newline).zip(after.split(is_newline));
    let (old, new) = lines.find(|(old, new)| old != new).unwrap_or((before, after));
    let old = String::from_utf8_lossy(old);
    let new = String::from_utf8_lossy(new);
    Err(format!("reading a program back changes\n{old}\ninto\n{new}"))
}
