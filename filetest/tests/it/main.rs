//! The matcher's verdicts, the runner's failures, and regenerating directives.

mod failures;
mod update;
mod verdicts;

use std::fs;

use regionir_filetest::{FileTests, TestFailure};

/// Calls `run` on a file with the text `source`. Returns its report, and the file's text after it.
fn with_file(
    source: &str,
    run: impl FnOnce(&FileTests, &std::path::Path) -> Result<(), TestFailure>,
) -> (Result<(), String>, String) {
    let folder = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
    let path = folder.path().join("test.mlir");
    fs::write(&path, source).unwrap();
    let tests = FileTests::new(regionir_filetest::dialects(), regionir_filetest::passes())
        .command("crash", |_, _| panic!("as the test asks"));
    let result = run(&tests, &path)
        .map_err(|failure| failure.to_string().replace(path.to_str().unwrap(), "test.mlir"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "a draft is left");
    (result, fs::read_to_string(path).unwrap())
}
