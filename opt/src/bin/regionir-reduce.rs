//! `regionir-reduce`, with every dialect of the project.

use std::process::ExitCode;

fn main() -> ExitCode {
    regionir_opt::reduce::main(regionir_opt::dialects())
}
