//! Writing MLIR text.
//!
//! `state` defines the two printers: `Printer` writes tokens, types and attributes, and `OpPrinter`
//! adds values, regions and ops. Most other files add the methods for one part of the grammar.
//!
//! The entry points are in `display`, and `file` has the steps: verify, name the values (`naming`),
//! find what needs an alias (`survey`), and write.

mod affine;
mod aliases;
mod attrs;
mod dialects;
mod display;
mod elements;
mod file;
mod format;
mod fragment;
mod generic;
mod locs;
mod naming;
mod ops;
mod parametric_format;
mod properties;
mod regions;
mod repeated_ops;
mod resources;
mod state;
mod survey;
mod threads;
mod tokens;
mod types;
mod values;

pub use self::display::Text;
pub use self::fragment::{Fragment, FragmentPrinter};
pub use self::parametric_format::print_fields;
pub use self::regions::RegionStyle;
pub use self::state::{OpPrinter, PrintOptions, Printer};
