//! Reading MLIR text.
//!
//! `state` defines the two parsers: `Parser` reads tokens, types and attributes, and `OpParser`
//! adds values, regions and ops. Every other file adds the methods for one part of the grammar. The
//! entry points are in `file`.

mod affine;
mod attrs;
mod dialects;
mod elements;
mod file;
mod format;
mod fragment;
mod locs;
mod numbers;
mod op_names;
mod opaque;
mod ops;
mod parametric_format;
pub(crate) mod properties;
mod regions;
mod repeated_lines;
mod resources;
mod state;
mod threads;
mod tokens;
mod types;
mod values;

pub use self::fragment::{FragmentParser, NestedAttr};
pub use self::parametric_format::parse_fields;
pub use self::state::{Argument, Mark, OpParser, OperandName, ParseOptions, Parsed, Parser};
