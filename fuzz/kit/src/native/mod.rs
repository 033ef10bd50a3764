//! Native code as a second oracle.
//!
//! The interpreter records some runs of a program in the llvm dialect. A *driver* is then added to the
//! program: a `@main` that repeats those runs, and a body for each external function. The driver
//! follows a *script*, which gives the program what the interpreter gave it, and prints what the
//! program gives back. So a back end needs only to run `@main`, in this process or in another.
//!
//! | File, lowest layer first | Its job |
//! |---|---|
//! | `backend` | compiling and running a program |
//! | `script` | the driver's commands, and the output that they must give |
//! | `driver` | adding the driver to a program |

mod backend;
pub(crate) mod driver;
pub(crate) mod script;

pub use self::backend::{Backend, CommandBackend};
