//! Editing the functions of a module on several threads.
//!
//! An `Ir` has one writer. So each thread copies a function into an `Ir` of its own and edits the
//! copy. When all have finished, the calling thread writes the new bodies back.

mod edits;
mod scratch;

pub use self::edits::Edited;
