//! The two parsers, and the tables that they keep while they read. None of it knows the grammar.
//!
//! The hooks of a dialect name these types, so they are apart from the code that reads.

mod container_cache;
mod line_cache;
mod op_parser;
mod operands;
mod options;
mod parsed;
mod parser;
mod value_table;

pub(super) use self::container_cache::CachedContainer;
pub use self::op_parser::OpParser;
pub(super) use self::op_parser::{DeferredLoc, Label, LocOwner, Scope, WrittenProperty};
pub(super) use self::operands::TrailingLoc;
pub use self::operands::{Argument, OperandName};
pub use self::options::ParseOptions;
pub use self::parsed::Parsed;
pub(super) use self::parser::{Alias, Distinct};
pub use self::parser::{Mark, Parser};
pub(super) use self::value_table::{Defined, ForwardUse, NameKey};
