//! The pass manager. It knows no particular pass; [`crate::pass`] adds the list of built-in passes.

mod analysis;
mod context;
mod ir_dumps;
mod manager;
mod observer;
mod option_text;
mod options;
mod pass;
mod pipeline;
mod pipeline_text;
mod registry;
mod statistics;
mod timing;

pub use self::analysis::Analysis;
pub use self::context::PassContext;
pub use self::ir_dumps::{IrDumps, Selection};
pub use self::manager::PassManager;
pub use self::observer::{Observer, Outcome, PassRun};
pub use self::options::{OptionValue, PassOption};
pub use self::pass::{CreatePass, FnPass, Pass, from_fn};
pub use self::pipeline::Pipeline;
pub use self::registry::Passes;
pub use self::statistics::{Counter, Statistics};
pub use self::timing::Timing;
