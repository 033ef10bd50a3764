//! The runner's `FileCheck` as a program, which `scripts/compare_filecheck.py` compares with LLVM's.

use std::process::ExitCode;

use regionir_opt::Streams;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let streams = Streams::of_process();
    regionir_filetest::file_check(&args, &streams).unwrap_or_else(|error| {
        streams.report(error);
        ExitCode::from(2)
    })
}
