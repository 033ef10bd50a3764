//! Putting a program into this process's memory, and finding what it imports.

mod exit;
mod host;
mod loader;
mod mapping;
mod thread_locals;

pub(crate) use self::host::Host;
pub(crate) use self::loader::{Loaded, load};
