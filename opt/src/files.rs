//! Reading the input, and turning errors of input and output into diagnostics. A path of `None`
//! stands for the standard stream.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::SystemTime;

use regionir::{Diagnostic, Result};

use crate::streams::Streams;

/// All bytes of the input.
pub(crate) fn read(path: Option<&Path>, streams: &Streams) -> Result<Vec<u8>> {
    let bytes = match path {
        Some(path) => fs::read(path),
        None => streams.read_stdin(),
    };
    bytes.map_err(|error| {
        Diagnostic::new(format_args!("cannot read {}: {error}", describe(path, "standard input")))
    })
}

/// The input, whose bytes can be freed while it is a file that can be read again.
pub(crate) struct Input<'a> {
    bytes: Option<Vec<u8>>,
    /// If the input is a regular file, its path, and when it had last been modified.
    file: Option<(&'a Path, SystemTime)>,
}

impl<'a> Input<'a> {
    pub(crate) fn read(path: Option<&'a Path>, streams: &Streams) -> Result<Self> {
        let file = path.and_then(|path| Some((path, last_modified(path)?)));
        Ok(Self { bytes: Some(read(path, streams)?), file })
    }

    /// Frees the bytes, unless they could not be read again.
    pub(crate) fn release(&mut self) {
        if self.file.is_some() {
            self.bytes = None;
        }
    }

    /// The bytes. If they were released and the file has changed since, there are none.
    pub(crate) fn bytes(&self) -> Cow<'_, [u8]> {
        if let Some(bytes) = &self.bytes {
            return Cow::Borrowed(bytes);
        }
        let unchanged = self.file.filter(|&(path, modified)| last_modified(path) == Some(modified));
        unchanged.and_then(|(path, _)| fs::read(path).ok()).unwrap_or_default().into()
    }
}

/// When the file at `path` was last modified, if it is a regular one.
fn last_modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?.modified().ok()
}

/// Checks the `result` of writing to `path`. A broken pipe is not an error: a reader such as `head`
/// closes the pipe when it has read enough.
pub(crate) fn check_written(path: Option<&Path>, result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let output = describe(path, "standard output");
            Err(Diagnostic::new(format_args!("cannot write {output}: {error}")))
        }
        _ => Ok(()),
    }
}

fn describe(path: Option<&Path>, stream: &str) -> String {
    path.map_or(stream.into(), |path| format!("'{}'", path.display()))
}
