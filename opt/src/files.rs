//! Reading the input, and turning errors of input and output into diagnostics. A path of `None`
//! stands for the standard stream.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use regionir::{Diagnostic, Result};

use crate::streams::Streams;

/// All bytes of the input.
pub(crate) fn read(path: Option<&Path>, streams: &Streams) -> Result<Vec<u8>> {
    let bytes = match path {
        Some(path) => fs::read(path),
        None => streams.read_stdin(),
    };
    check_read(path, bytes)
}

/// Checks the `result` of reading from `path`.
pub(crate) fn check_read<T>(path: Option<&Path>, result: io::Result<T>) -> Result<T> {
    result.map_err(|error| {
        Diagnostic::new(format_args!("cannot read {}: {error}", describe(path, "standard input")))
    })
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
