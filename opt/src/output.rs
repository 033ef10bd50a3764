//! Writing a file whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Where the output goes. A file is replaced only by [`commit`](Self::commit).
pub(crate) enum Output {
    Standard(io::StdoutLock<'static>),
    /// A device, a pipe or an inherited descriptor, which cannot be replaced.
    Stream(File),
    Replacement {
        draft: NamedTempFile,
        target: PathBuf,
    },
}

impl Output {
    pub(crate) fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("/dev/stdout")) else {
            return Ok(Self::Standard(io::stdout().lock()));
        };
        // Opening it also refuses a file that may not be written, which renaming would not.
        let existing = match OpenOptions::new().append(true).open(path) {
            Ok(file) => Some((file.metadata()?, file)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(path)?;
        let metadata = match existing {
            Some((metadata, file)) if !metadata.is_file() || is_descriptor(&target) => {
                return Ok(Self::Stream(file));
            }
            existing => existing.map(|(metadata, _)| metadata),
        };
        // Made like any new file, it gets the permissions that the umask allows.
        let create = |path: &Path| File::create_new(path);
        let draft =
            tempfile::Builder::new().prefix(".regionir-opt").make_in(folder_of(&target), create)?;
        if let Some(metadata) = metadata {
            keep_owner(draft.as_file(), &metadata);
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Replacement { draft, target })
    }

    pub(crate) fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(out) => out,
            Self::Stream(file) => file,
            Self::Replacement { draft, .. } => draft.as_file_mut(),
        }
    }

    pub(crate) fn commit(mut self) -> io::Result<()> {
        self.writer().flush()?;
        match self {
            Self::Replacement { draft, target } => {
                draft.persist(target).map(drop).map_err(|it| it.error)
            }
            Self::Standard(_) | Self::Stream(_) => Ok(()),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether `path` names an open descriptor, whose holder would not see a replacement.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize(folder_of(path))
        .is_ok_and(|folder| folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
}

/// Where the links from `path` end, whether or not a file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() || is_descriptor(&path) {
            return Ok(path);
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Only some users may give a file away, so a failure is no error.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}
