//! The two printers, and the tables that they keep while they write. No grammar rules are here.
//!
//! Op schemas refer to these types, and the grammar code uses schemas. Keeping the two apart avoids
//! an import cycle.

mod definitions;
mod names;
mod op_printer;
mod options;
mod printer;
mod survey;
mod templates;

pub(super) use self::definitions::{AliasDefinition, Definitions, Placement};
pub(super) use self::names::{Counters, Name, Names, TextSpan};
pub use self::op_printer::OpPrinter;
pub use self::options::PrintOptions;
pub use self::printer::Printer;
pub(super) use self::printer::Sink;
pub(super) use self::survey::{AliasPolicy, Depths, Survey, Surveyed, Usage};
pub(super) use self::templates::{Hole, Reference, Template, WrittenReference};
