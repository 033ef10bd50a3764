//! The functions and data that a module in memory can import.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::sync::{Arc, OnceLock};

use libloading::Library;
use regionir::prelude::*;

use crate::signature::sealed::Prototype;

/// What the host supplies under a name.
#[derive(Clone, Debug)]
pub(super) struct Supplied {
    pub(super) address: usize,
    /// The signature of a function, if the host gave one.
    pub(super) prototype: Option<Prototype>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Host {
    supplied: HashMap<Vec<u8>, Supplied>,
    pub(super) libraries: Vec<Arc<Library>>,
}

impl Host {
    pub(crate) fn supply(&mut self, name: &[u8], address: usize, prototype: Option<Prototype>) {
        self.supplied.insert(name.into(), Supplied { address, prototype });
    }

    /// # Safety
    ///
    /// It must be sound to run the library's initializers now, and its finalizers at any time.
    pub(crate) unsafe fn open_library(&mut self, path: &OsStr) -> Result<()> {
        // SAFETY: The caller vouches for the library.
        let library = unsafe { Library::new(path) }.map_err(|error| {
            Diagnostic::new(format_args!("cannot load '{}': {error}", path.display()))
        })?;
        self.libraries.push(Arc::new(library));
        Ok(())
    }

    pub(super) fn supplied(&self, name: &[u8]) -> Option<&Supplied> {
        self.supplied.get(name)
    }

    pub(super) fn supplied_names(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(self.supplied.keys().flat_map(|name| str::from_utf8(name)));
        names.sort_unstable();
        names
    }

    /// Searches the shared libraries, then the process, then the math library.
    pub(super) fn search(&self, name: &[u8]) -> Option<usize> {
        let mut libraries =
            self.libraries.iter().map(|library| &**library).chain(system_libraries());
        libraries.find_map(|library| {
            // SAFETY: The address is only read as a number, so no type is claimed for it.
            let symbol = unsafe { library.get::<*const u8>(name) }.ok()?;
            (!symbol.is_null()).then(|| symbol.expose_provenance())
        })
    }
}

/// They are opened once, and stay open.
fn system_libraries<'a>() -> &'a [Library] {
    static LIBRARIES: OnceLock<Vec<Library>> = OnceLock::new();
    LIBRARIES.get_or_init(|| {
        #[cfg(unix)]
        let process = Some(libloading::os::unix::Library::this().into());
        #[cfg(not(unix))]
        let process = None;
        // A Rust program need not have loaded the math library.
        let name = if cfg!(windows) { "ucrtbase.dll" } else { "libm.so.6" };
        // SAFETY: This is a part of the system's C library, whose initializers are sound.
        let math = unsafe { Library::new(name) }.ok();
        process.into_iter().chain(math).collect()
    })
}
