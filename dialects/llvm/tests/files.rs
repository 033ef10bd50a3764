//! The IR-in, IR-out tests in `files/`.

use std::process::ExitCode;

use regionir_filetest::FileTests;

fn main() -> ExitCode {
    let dialects = regionir_filetest::dialects().with(regionir_llvm::dialect());
    let passes = regionir_filetest::passes().with(regionir_llvm::passes());
    FileTests::new(dialects.clone(), passes)
        .command("regionir-translate", move |args, streams| {
            regionir_opt::translate::run(dialects.clone(), args, streams)
        })
        .main("tests/files")
}
