//! Reading bytecode.
//!
//! | Files | Their job |
//! |---|---|
//! | `error`, `cursor`, `limits` | Errors at an offset, numbers and sections, and the limits on depth and expansion |
//! | `sections`, `strings`, `dialects`, `entries`, `notes`, `resources`, `tables` | Finding the tables |
//! | `fields`, `decode`, `builtin_types`, `builtin_attrs` | Decoding a type or attribute at its first use |
//! | `properties`, `templates`, `values`, `use_order`, `ops` | Creating ops |
//! | `file`, `lazy` | A whole module, or a part of one |

mod builtin_attrs;
mod builtin_types;
mod cursor;
mod decode;
mod dialects;
mod entries;
mod error;
mod fields;
mod file;
mod lazy;
mod limits;
mod notes;
mod ops;
mod properties;
mod resources;
mod sections;
mod strings;
mod tables;
mod templates;
mod use_order;
mod values;

use regionir::{Diagnostic, Ir, ModuleOp, Op, ParseOptions, Result};

use self::file::{File, first_error, first_of};
pub use self::lazy::LazyModule;

/// Reads and verifies bytecode of any version, and returns it as a detached module. If the top op
/// of the file is not a module, it is wrapped in a new module.
///
/// # Errors
///
/// If the file is damaged, needs a dialect that the context lacks, or holds invalid IR. The error
/// gives the byte offset, and nothing that was read is left in `ir`.
#[doc(alias = "readBytecodeFile")]
pub fn read(ir: &mut Ir, bytes: &[u8]) -> Result<ModuleOp> {
    read_with(ir, bytes, &ParseOptions::default())
}

/// Like [`read`], with the options that text has.
pub fn read_with(ir: &mut Ir, bytes: &[u8], options: &ParseOptions) -> Result<ModuleOp> {
    File::open(ir, bytes, options)?.read_whole(ir, first_error).map_err(first_of)
}

/// Like [`read_with`], but verifies with [`Op::verify_all`].
///
/// # Errors
///
/// The first damage, or else one error for each invalid function. The list is never empty.
pub fn read_with_all_errors(
    ir: &mut Ir,
    bytes: &[u8],
    options: &ParseOptions,
) -> Result<ModuleOp, Vec<Diagnostic>> {
    File::open(ir, bytes, options).map_err(|error| vec![error])?.read_whole(ir, Op::verify_all)
}
