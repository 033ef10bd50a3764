//! Local rewrites, and the drivers that apply them.
//!
//! A pattern is a closure or function that gets a builder and an op, and returns whether it changed
//! the IR. It may use any edit and any transform: the drivers learn what it did from the [edit
//! log](regionir_ir::Ir::record_edits). A pattern in a [fallible](Patterns::fallible) list may also
//! fail.
//!
//! ```
//! # use regionir::{Context, Dialects, Ir};
//! use regionir::transforms::patterns::{self, Patterns};
//!
//! let mut ir = Ir::new(&Context::new(Dialects::new()));
//! let module = ir.parse(
//!     r#"%x = "t.input"() : () -> i8
//!        %y = "t.copy"(%x) : (i8) -> i8
//!        "t.output"(%y) : (i8) -> ()"#,
//! )?;
//! let patterns = Patterns::new().on_name("t.copy", |b, copy| {
//!     b.replace_op(copy, [copy.operand_at(b, 0)]);
//!     true
//! });
//! assert!(patterns::apply(&mut ir, module, &patterns));
//! assert_eq!(module.body(&ir).ops(&ir).count(), 2);
//! # Ok::<(), regionir::Diagnostic>(())
//! ```

mod applier;
pub mod branches;
mod cycles;
mod greedy;
pub mod matchers;
mod once;
mod options;
pub mod region_flow;
mod set;
mod sources;
mod worklist;

pub(crate) use self::applier::Applier;
pub use self::greedy::{apply, apply_checked, apply_with};
pub use self::once::apply_once;
pub use self::options::{GreedyOptions, Order, Rewritten};
pub(crate) use self::set::Pattern;
pub use self::set::{Canonicalize, PatternResult, Patterns};
