//! The calls that differ between operating systems.

use std::path::Path;

pub(crate) use self::system::{copy_owner, is_stdout};

/// Whether the absolute `path` names an open file descriptor, as `/dev/fd/3` does.
pub(crate) fn is_descriptor(path: &Path) -> bool {
    let Some(Ok(folder)) = path.parent().map(Path::canonicalize) else { return false };
    // On Linux, `/dev/fd` is a link to a folder in `/proc`.
    folder == Path::new("/dev/fd") || folder.starts_with("/proc")
}

#[cfg(unix)]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::Path;

    use rustix::fs::{fstat, stat};

    /// Whether `path` is the file, pipe or device that standard output writes to.
    pub(crate) fn is_stdout(path: &Path) -> bool {
        match (stat(path), fstat(io::stdout())) {
            (Ok(file), Ok(stdout)) => file.st_dev == stdout.st_dev && file.st_ino == stdout.st_ino,
            _ => false,
        }
    }

    /// Gives `to` the group and owner in `from`. This needs privileges, so a failure is ignored.
    pub(crate) fn copy_owner(from: &Metadata, to: &File) {
        let _ = fchown(to, None, Some(from.gid()));
        let _ = fchown(to, Some(from.uid()), None);
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::path::Path;

    pub(crate) fn is_stdout(_: &Path) -> bool {
        false
    }

    pub(crate) fn copy_owner(_: &Metadata, _: &File) {}
}
