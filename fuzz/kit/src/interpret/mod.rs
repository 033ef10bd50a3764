//! An interpreter for functions of any dialect.
//!
//! An op without semantics runs as an *uninterpreted function*: its results are a hash of its name,
//! attributes and operands. Such a hash is called a *digest*.
//!
//! | Files, lowest layer first | Their job |
//! |---|---|
//! | `digest`, `geometry`, `datum`, `digester` | hashes, the values that a program computes, and the hashes of those |
//! | `run` | the result of a run, and which differences between two runs are allowed |
//! | `data_model` | the user's settings for types and attributes |
//! | `resources`, `memory` | the state that effects read and change, and the buffers of memrefs and variables |
//! | `repetition` | detecting that a run does not terminate |
//! | `graph` | the order of the ops and events of a graph region |
//! | `recording`, `llvm_state` | what a run keeps for the llvm dialect |
//! | `machine` | the state of one run; control flow between ops, blocks and functions |
//! | `access` | reading and writing buffers |
//! | `variables`, `uninterpreted`, `flow` | running an op by its declaration alone |
//! | `step` | what the semantics of an op can see and do |
//! | `standard`, `llvm` | the semantics of the standard dialects, and of the llvm dialect |
//! | `interpreter` | the public [`Interpreter`], which chooses the semantics for each op |

mod access;
mod data_model;
mod datum;
mod digest;
mod digester;
mod flow;
mod geometry;
mod graph;
mod interpreter;
#[cfg(feature = "llvm")]
pub(crate) mod llvm;
#[cfg(feature = "llvm")]
mod llvm_state;
mod machine;
mod memory;
#[cfg(feature = "llvm")]
pub(crate) mod recording;
mod repetition;
mod resources;
mod run;
mod standard;
mod step;
mod uninterpreted;
mod variables;

pub use self::datum::{Allocation, Byte, Closure, Datum, MemRef, Pointer};
pub(crate) use self::datum::{display_list, int_width};
pub use self::interpreter::{Interpreter, Semantics};
pub(crate) use self::run::Original;
pub use self::run::{Event, Halt, Resource, Run};
pub use self::step::Step;
