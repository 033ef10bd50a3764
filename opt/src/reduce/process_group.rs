//! Runs a command so that it can be ended together with all that it starts.

use std::io;
use std::process::{Child, Command};

/// Starts `command` in a process group of its own, on systems that have such groups.
pub(super) fn spawn(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn()
}

/// Kills a child from [`spawn`], and all that it started.
pub(super) fn kill(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    // Also kill the child directly, in case it has left its group.
    child.kill()
}
