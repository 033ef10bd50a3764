//! Small programs of the llvm dialect, compiled and run.

#[cfg(all(target_arch = "x86_64", unix))]
mod abi;
mod api;
mod control;
mod errors;
mod floats;
mod globals;
mod integers;
mod memory;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod objects;
#[cfg(all(target_arch = "x86_64", unix))]
mod stack;
mod support;
