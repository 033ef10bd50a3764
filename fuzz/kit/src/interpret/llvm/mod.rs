//! The semantics of the llvm dialect, after LLVM's Language Reference, on a little-endian target with
//! 64-bit pointers. They use none of the dialect's folds.
//!
//! A pointer is the handle of a buffer with an offset, and stays so when it is cast to an integer.
//! A null pointer is the integer 0. A struct, an array or a vector is a list. Memory is the buffers
//! that memrefs use too, so an external call sees and changes the same in both dialects.
//!
//! | Files, lowest layer first | Their job |
//! |---|---|
//! | `values` | types, constants and `undef` |
//! | `objects` | allocating, and finding the object that a pointer points into |
//! | `addresses` | pointers as numbers, and `llvm.getelementptr` |
//! | `bytes` | values as bytes, and back |
//! | `contents` | reading and writing objects |
//! | `integer`, `float`, `casts`, `aggregates`, `memory`, `library` | the ops, and the C library |
//! | `record`, `descriptors` | recording a run for native code, and turning memrefs into descriptors |
//! | `calls`, `ops` | calls, and choosing the semantics of an op |
//! | `entry` | calling an entry point |

mod addresses;
mod aggregates;
mod bytes;
mod calls;
mod casts;
mod contents;
mod descriptors;
mod entry;
mod float;
mod integer;
mod library;
mod memory;
mod objects;
mod ops;
mod record;
mod values;

pub(super) use self::entry::enter;
pub(crate) use self::entry::lowering_obstacle;
pub(crate) use self::library::is_library_function;
pub(super) use self::ops::{evaluate, successor};
pub(crate) use self::record::scalar_positions;
