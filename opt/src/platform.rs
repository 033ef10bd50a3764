//! The calls that differ between operating systems.

use std::path::Path;

pub(crate) use self::system::{copy_owner, is_stdout, kill_group, spawn_group};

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
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command};

    use rustix::fs::{fstat, stat};
    use rustix::process::{Pid, Signal, kill_process_group};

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

    /// Starts `command` in a process group of its own.
    pub(crate) fn spawn_group(command: &mut Command) -> io::Result<Child> {
        command.process_group(0).spawn()
    }

    /// Kills a child from [`spawn_group`], and all that it started.
    pub(crate) fn kill_group(child: &mut Child) -> io::Result<()> {
        // Also kill the child directly, in case it has left its group.
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        child.kill()
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;
    use std::process::{Child, Command};

    pub(crate) fn is_stdout(_: &Path) -> bool {
        false
    }

    pub(crate) fn copy_owner(_: &Metadata, _: &File) {}

    pub(crate) fn spawn_group(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub(crate) fn kill_group(child: &mut Child) -> io::Result<()> {
        child.kill()
    }
}
