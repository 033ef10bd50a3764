//! Carrying IR from one `Ir` or one context to another.

mod contents;
mod declarations;
mod import;
mod migrate;
mod translator;
