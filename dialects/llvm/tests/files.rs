//! The IR-in, IR-out tests in `files/`.

use std::process::ExitCode;

use regionir_filetest::FileTests;

fn main() -> ExitCode {
    let dialects = regionir_filetest::dialects().with(regionir_llvm::dialect());
    let passes = regionir_filetest::passes().with(regionir_llvm::passes());
    FileTests::new(dialects, passes).main("tests/files")
}
