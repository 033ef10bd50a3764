//! The two parsers, and the tables that they keep while they read. No grammar rules are here.
//!
//! Op schemas refer to these types, and the grammar code uses schemas. Keeping the two apart avoids
//! an import cycle.

mod line_cache;
mod op_parser;
mod operands;
mod options;
mod parsed;
mod parser;
mod type_cache;
mod value_table;

pub use self::op_parser::OpParser;
pub(super) use self::op_parser::{DeferredLoc, Label, LocOwner, Scope, WrittenProperty};
pub(super) use self::operands::TrailingLoc;
pub use self::operands::{Argument, OperandName};
pub use self::options::ParseOptions;
pub use self::parsed::Parsed;
pub(super) use self::parser::{Alias, Bookmark, Distinct, Expansion, NotedBody, ParseBody};
pub use self::parser::{Mark, Parser};
pub(super) use self::type_cache::CachedType;
pub(super) use self::value_table::{Defined, ForwardUse, NameKey};
