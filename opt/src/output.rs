//! Writing the output file atomically.
//!
//! A regular file is replaced atomically: the text goes to a *draft* in the same folder, which is
//! then renamed. Links are followed, and the file keeps its permissions and, if possible, its owner.
//! Anything else is written directly.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::iter::successors;
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::platform;
use crate::streams::Streams;

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Where the output goes. A file is replaced only by [`commit`](Self::commit).
pub(crate) enum Output {
    Stdout(Box<dyn Write + Send>),
    /// A device, a pipe or an inherited descriptor, which cannot be replaced.
    Stream(File),
    Replacement {
        draft: NamedTempFile,
        target: PathBuf,
    },
}

impl Output {
    /// Opens the file at `path`, or else standard output.
    pub(crate) fn open(path: Option<&Path>, streams: &Streams) -> io::Result<Self> {
        let Some(path) = path.filter(|path| !streams.is_stdout(path)) else {
            return Ok(Self::Stdout(streams.stdout()));
        };
        let chain = link_chain(path::absolute(path)?);
        let target = chain.last().expect("the chain starts with `path`").clone();

        // Opening the file also refuses a read-only one and a cycle of links. Renaming would not.
        let file = match File::options().append(true).open(path) {
            Ok(file) => file,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Self::replacement(target, None);
            }
            Err(error) => return Err(error),
        };

        // The holder of a descriptor would not see a file that replaces the one that it has open.
        let metadata = file.metadata()?;
        if !metadata.is_file() || chain.iter().any(|link| platform::is_descriptor(link)) {
            return Ok(Self::Stream(file));
        }
        Self::replacement(target, Some(&metadata))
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

/// `path`, and then the target of each symbolic link in turn. Unlike `canonicalize`, this
/// works if the last target does not exist yet.
fn link_chain(path: PathBuf) -> Vec<PathBuf> {
    let target_of = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    successors(Some(path), target_of).take(1 + MAX_LINKS).collect()
}
