//! Random programs in the llvm dialect, of the shapes that a C front end makes.
//!
//! The declarations of llvm's ops do not say which addresses are valid, so these programs are not made
//! from them. They are written as text, statement by statement, like a C program. Each function
//! folds the values that it has not used, and its variables, into a *checksum* that it returns.
//!
//! | Files, lowest layer first | Their job |
//! |---|---|
//! | `types` | the types, with their layout on x86-64 |
//! | `writer` | the state while one program is written |
//! | `values` | constants, conversions and single ops |
//! | `arithmetic`, `poison` | the statements that compute, without poison and with it |
//! | `places`, `memory` | addresses, and the statements that access memory |
//! | `control`, `functions` | branches and loops; functions, calls and globals |
//! | `program` | choosing statements, and the whole program |
//!
//! These files add methods to the writer. The methods are mutually recursive, as statements are.

mod arithmetic;
mod control;
mod functions;
mod memory;
mod places;
mod poison;
mod program;
mod types;
mod values;
mod writer;

pub(super) use self::program::generate;
