//! Mistakes in declarations and in calls of builders.
//!
//! `TRYBUILD=overwrite cargo test mistakes` rewrites the expected errors.

use std::fs;
use std::path::{Path, PathBuf};

fn files_within(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)];
    let mut files = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    assert!(!files.is_empty());
    files
}

#[test]
fn each_gives_one_error_that_says_what_to_do() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
    for path in files_within("tests/mistakes", "stderr") {
        let text = fs::read_to_string(&path).unwrap();
        let reports =
            text.lines().filter(|line| line.starts_with("error") || line.starts_with("warning"));
        assert_eq!(reports.count(), 1, "{}", path.display());
    }
}

/// `#[op]` cannot ask the compiler which methods `Op` has, so it keeps a list.
#[test]
fn no_method_of_op_can_be_hidden_unnoticed() {
    let listed: Vec<_> =
        include_str!("../../builder/macros/src/op/op_methods.txt").lines().collect();
    for path in files_within("ir/src", "rs") {
        let text = fs::read_to_string(path).unwrap();
        let impls = text.split("\nimpl Op {").skip(1).filter_map(|rest| rest.split("\n}").next());
        for rest in impls.flat_map(|items| items.split("\n    pub fn ").skip(1)) {
            let name = rest.split(['(', '<']).next().unwrap();
            assert!(listed.contains(&name), "add `{name}` to op_methods.txt");
        }
    }
}
