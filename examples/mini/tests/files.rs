//! Runs each `.mlir` file in `tests/files` by its `RUN` line.

use regionir_filetest::FileTests;

fn main() -> std::process::ExitCode {
    FileTests::new(mini::dialect::dialects(), mini::passes()).main("tests/files")
}
