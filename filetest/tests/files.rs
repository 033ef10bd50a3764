//! The tests in `files/`, which use each feature of `RUN` lines.

use std::process::ExitCode;

use regionir_filetest::FileTests;

fn main() -> ExitCode {
    FileTests::new(regionir_filetest::dialects(), regionir_filetest::passes())
        .command("crash", |_, _| panic!("as the test asks"))
        .feature("present")
        .main("tests/files")
}
