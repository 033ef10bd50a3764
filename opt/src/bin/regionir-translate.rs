//! `regionir-translate`, with every dialect of the project.

use std::process::ExitCode;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    regionir_opt::translate::main(regionir_opt::dialects())
}
