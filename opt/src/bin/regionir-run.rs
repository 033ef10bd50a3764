//! `regionir-run`, with every dialect of the project.

use std::process::ExitCode;

/// Only Rust code uses it. The program that runs gets the C library's allocator.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // SAFETY: Whoever runs the command vouches for the program, as with any executable.
    regionir_opt::runner::main(regionir_opt::dialects(), |launch| unsafe { launch.run() })
}
