//! `--verify-roundtrip`: checking that a module survives being printed and read again.

use regionir::{Diagnostic, Ir, ModuleOp, ParseOptions, PrintOptions, Result};

use crate::formats::read_module;

/// Checks that the generic form, the custom form and the bytecode each print the same after being
/// read. They are not compared with each other, since a custom form may leave out a property that
/// has its default value.
pub(crate) fn verify(ir: &Ir, module: ModuleOp, options: &ParseOptions) -> Result<()> {
    let mut options = options.clone();
    options.file_name = "<printed>".to_owned();
    options.first_line = 1;
    let bytecode = regionir_bytecode::write(ir, module)?;
    let forms = [
        ("generic", PrintOptions::GENERIC.with_debug_info(), None),
        // It has no place for some locations, such as that of a terminator that it leaves out.
        ("custom", PrintOptions::default(), None),
        ("bytecode", PrintOptions::GENERIC.with_debug_info(), Some(&bytecode)),
    ];
    for (form, print_options, stored) in forms {
        let before = text(ir, module, print_options);
        let mut copy = Ir::new(ir);
        // In the same context, the keys of resources would be taken already.
        copy.move_to_fresh_context();
        let reread =
            read_module(&mut copy, stored.unwrap_or(&before), &options).map_err(|error| {
                module
                    .error(ir, format_args!("cannot be read back from its {form} form"))
                    .with_note(error)
            })?;
        let after = text(&copy, reread, print_options);
        if before != after {
            let same = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
            let line_start = memchr::memrchr(b'\n', &before[..same]).map_or(0, |end| end + 1);
            let note = |when: &str, text: &[u8]| {
                let rest = String::from_utf8_lossy(&text[line_start..]);
                Diagnostic::new(format_args!(
                    "{when}: {}",
                    rest.lines().next().unwrap_or("").trim()
                ))
            };
            let error =
                module.error(ir, format_args!("changes when it is read back from its {form} form"));
            return Err(error.with_note(note("before", &before)).with_note(note("after", &after)));
        }
    }
    Ok(())
}

fn text(ir: &Ir, module: ModuleOp, options: PrintOptions) -> Vec<u8> {
    let mut text = Vec::new();
    module.write(ir, options, &mut text).expect("writing to a `Vec` cannot fail");
    text
}
