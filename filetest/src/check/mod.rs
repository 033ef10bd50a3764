//! A work-alike of LLVM's FileCheck.

mod command;
mod directive;
mod matcher;
mod numeric;
mod options;
mod pattern;
mod search;
mod variables;

pub use self::command::file_check;
pub(crate) use self::command::read_input;
pub(crate) use self::directive::find_head;
pub(crate) use self::options::Options;
