//! The files in `tests/cases`, whose parts `// -----` separates. `scripts/check_cases.py` has
//! `mlir-opt` judge the same files. The llvm dialect's crate includes this module for its own cases.
//!
//! | File | Each part |
//! |---|---|
//! | `NAME.mlir` | prints as it is written, also after a trip through the generic form |
//! | `NAME-invalid.mlir` | is refused with the message, and on the line, of its `// error: ` |
//!
//! If `NAME` is a dialect, `NAME.mlir` must also have each of its ops. Invalid cases are read without
//! unregistered dialects, so that a malformed type or attribute is not kept as text.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use regionir::prelude::*;

use crate::dialects_of_cases;
use crate::support::{checked_text, parse_in};

/// The name, without `.mlir`, and the text of each file.
fn files() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let read = |path: &Path| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        (name.to_owned(), fs::read_to_string(path).unwrap())
    };
    fs::read_dir(folder).unwrap().map(|entry| read(&entry.unwrap().path())).collect()
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split("// -----\n")
}

#[test]
fn valid_cases_print_as_written_and_have_every_op() {
    let ctx = Context::new(dialects_of_cases());
    let mut generic = PrintOptions::default();
    generic.generic = true;
    for (name, text) in files().into_iter().filter(|(name, _)| !name.ends_with("-invalid")) {
        let mut found = HashSet::new();
        for case in parts(&text) {
            let (ir, module) = parse_in(dialects_of_cases(), case);
            assert_eq!(checked_text(&ir, module).trim(), case.trim());
            let generic_text = module.display_with(&ir, generic).to_string();
            let (other, reread) = parse_in(dialects_of_cases(), &generic_text);
            assert_eq!(checked_text(&other, reread).trim(), case.trim());
            found.extend(module.walk(&ir).map(|op| op.name(&ir).to_owned()));
        }
        for schema in ctx.dialect(&name).into_iter().flat_map(Dialect::ops) {
            assert!(found.contains(schema.name), "{name}.mlir has no {}", schema.name);
        }
    }
}

#[test]
fn invalid_cases_are_refused_on_the_marked_line() {
    let ctx = Context::new(dialects_of_cases());
    let mut options = ParseOptions::default();
    options.allow_unregistered_dialects = false;
    for (_, text) in files().into_iter().filter(|(name, _)| name.ends_with("-invalid")) {
        for case in parts(&text) {
            let mut lines = case.lines().zip(1..);
            let wanted =
                lines.find_map(|(text, line)| Some((line, text.split_once(" // error: ")?.1)));
            let error = Ir::new(&ctx).parse_with(case, &options).expect_err(case);
            let (_, line, _) = error.position().unwrap();
            assert_eq!(Some((line, error.message())), wanted, "{case}");
        }
    }
}
