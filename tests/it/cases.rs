//! The files in `tests/cases`, whose parts `// -----` separates. `scripts/check_cases.py` has
//! `mlir-opt` judge the same files.
//!
//! | File | Each part |
//! |---|---|
//! | `DIALECT.mlir` | prints as it is written, also after a trip through the generic form |
//! | `DIALECT-invalid.mlir` | is refused with the message, and on the line, of its `// error: ` |

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use regionir::dialects;
use regionir::prelude::*;

use crate::support::{checked_text, parse};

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
    let ctx = Context::new(dialects::standard());
    let mut generic = PrintOptions::default();
    generic.generic = true;
    for (dialect, text) in files().into_iter().filter(|(name, _)| !name.ends_with("-invalid")) {
        let mut found = HashSet::new();
        for case in parts(&text) {
            let (ir, module) = parse(case);
            assert_eq!(checked_text(&ir, module).trim(), case.trim());
            let (other, reread) = parse(&module.display_with(&ir, generic).to_string());
            assert_eq!(checked_text(&other, reread).trim(), case.trim());
            found.extend(module.walk(&ir).map(|op| op.name(&ir).to_owned()));
        }
        for schema in ctx.dialect(&dialect).expect("a file is named after a dialect").ops() {
            assert!(found.contains(schema.name), "{dialect}.mlir has no {}", schema.name);
        }
    }
}

#[test]
fn invalid_cases_are_refused_on_the_marked_line() {
    let ctx = Context::new(dialects::standard());
    for (_, text) in files().into_iter().filter(|(name, _)| name.ends_with("-invalid")) {
        for case in parts(&text) {
            let mut lines = case.lines().zip(1..);
            let wanted =
                lines.find_map(|(text, line)| Some((line, text.split_once(" // error: ")?.1)));
            let error = Ir::new(&ctx).parse(case).expect_err(case);
            let (_, line, _) = error.position().unwrap();
            assert_eq!(Some((line, error.message())), wanted, "{case}");
        }
    }
}
