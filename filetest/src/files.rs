//! Finding, reading and writing files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regionir::{Diagnostic, Result};
use regionir_opt::Streams;
use tempfile::NamedTempFile;

/// It works in a `RUN` line on every platform.
const NULL_DEVICE: &str = "/dev/null";

/// The `.mlir` files in `folder` and below, in sorted order. There is at least one.
pub(crate) fn find_tests(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            let name = entry.file_name();
            // Editors keep locks and backups in hidden files.
            if name == "Inputs" || name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "mlir") {
                files.push(path);
            }
        }
    }
    if files.is_empty() {
        return Err(io::Error::other("it has no .mlir file"));
    }
    files.sort();
    Ok(files)
}

pub(crate) fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let path = path.as_ref();
    if path == Path::new(NULL_DEVICE) {
        return Ok(Vec::new());
    }
    fs::read(path).map_err(|error| file_error("read", path, &error))
}

/// The bytes of the file `path`, or of standard input for `-`.
pub(crate) fn read_input(path: &str, streams: &Streams) -> Result<Vec<u8>> {
    if path != "-" {
        return read(path);
    }
    streams.read_stdin().map_err(|error| file_error("read", Path::new(path), &error))
}

/// Writes to `path`, as a shell's `>` or `>>` does.
pub(crate) fn write(path: &str, appends: bool, bytes: &[u8]) -> Result<()> {
    if path == NULL_DEVICE {
        return Ok(());
    }
    let file =
        File::options().create(true).write(true).append(appends).truncate(!appends).open(path);
    file.and_then(|mut file| file.write_all(bytes))
        .map_err(|error| file_error("write", Path::new(path), &error))
}

/// Replaces the file at `path` atomically. It follows links, and keeps the file's permissions.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    let replace = || {
        let target = path.canonicalize()?;
        let mut draft = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().set_permissions(target.metadata()?.permissions())?;
        draft.persist(target)?;
        Ok(())
    };
    replace().map_err(|error| file_error("write", path, &error))
}

pub(crate) fn file_error(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format_args!("cannot {verb} '{}': {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_files_and_inputs_are_not_tests() {
        let root = tempfile::tempdir().unwrap();
        let names = ["b.mlir", "a/c.mlir", ".#b.mlir", ".old/d.mlir", "a/Inputs/e.mlir", "f.txt"];
        let paths = names.map(|name| root.path().join(name));
        for path in &paths {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        assert_eq!(find_tests(root.path()).unwrap(), [paths[1].clone(), paths[0].clone()]);
    }
}
