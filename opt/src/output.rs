//! Writing a file whole or not at all.
//!
//! A regular file is replaced atomically: the text goes to a *draft* in the same folder, which is
//! then renamed. Links are followed, and the file keeps its permissions and, if possible, its owner.
//! Anything else is written directly.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::platform;

/// Where the output goes. A file is replaced only by [`commit`](Self::commit).
pub(crate) enum Output {
    Stdout(io::StdoutLock<'static>),
    /// A device, a pipe or an inherited descriptor, which cannot be replaced.
    Stream(File),
    Replacement {
        draft: NamedTempFile,
        target: PathBuf,
    },
}

impl Output {
    /// Opens the file at `path`, or else standard output.
    pub(crate) fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path.filter(|path| !platform::is_stdout(path)) else {
            return Ok(Self::Stdout(io::stdout().lock()));
        };
        // Opening the file also refuses one that may not be written, which renaming would not.
        let file = match File::options().append(true).open(path) {
            Ok(file) => file,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Self::replacement(path_of_new_file(path)?, None);
            }
            Err(error) => return Err(error),
        };

        let metadata = file.metadata()?;
        if !metadata.is_file() || platform::is_descriptor(path) {
            return Ok(Self::Stream(file));
        }
        Self::replacement(fs::canonicalize(path)?, Some(&metadata))
    }

    /// Makes a draft for the absolute path `target`. `old` describes the file that is there now.
    fn replacement(target: PathBuf, old: Option<&Metadata>) -> io::Result<Self> {
        let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
        // Made like any new file, the draft gets the permissions that the umask allows.
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().prefix(".regionir-opt").make_in(folder, create)?;
        if let Some(old) = old {
            platform::copy_owner(old, draft.as_file());
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self::Replacement { draft, target })
    }

    pub(crate) fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stdout(out) => out,
            Self::Stream(file) => file,
            Self::Replacement { draft, .. } => draft.as_file_mut(),
        }
    }

    /// Finishes the output. If it is dropped instead, a draft is deleted.
    pub(crate) fn commit(mut self) -> io::Result<()> {
        self.writer().flush()?;
        if let Self::Replacement { draft, target } = self {
            draft.persist(target)?;
        }
        Ok(())
    }
}

/// The absolute path at which writing to `path` would create a file.
fn path_of_new_file(path: &Path) -> io::Result<PathBuf> {
    if !path.is_symlink() {
        return path::absolute(path);
    }
    // The system resolves only a link whose target exists, so the target is made for a moment.
    File::options().append(true).create(true).open(path)?;
    let target = fs::canonicalize(path)?;
    fs::remove_file(&target)?;
    Ok(target)
}
