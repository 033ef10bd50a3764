//! Asking the user's script about a candidate.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use regionir::{Diagnostic, Result};
use tempfile::TempDir;

/// How many of the last lines of the script's output an error shows.
const SHOWN_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Interesting,
    Boring(ExitStatus),
    TimedOut,
    Interrupted,
}

pub(super) struct Script {
    path: PathBuf,
    args: Vec<OsString>,
    timeout: Duration,
    /// It holds the candidate, so that the script never touches the input, and the script's output.
    folder: TempDir,
    is_interrupted: Arc<AtomicBool>,
}

impl Script {
    /// From now on, a signal to stop is only noted, for [`judge`](Self::judge) to report.
    pub(super) fn new(path: &Path, args: Vec<OsString>, timeout: Duration) -> Result<Self> {
        let failed = |what, error| Diagnostic::new(format_args!("cannot {what}: {error}"));
        let folder = TempDir::with_prefix("regionir-reduce")
            .map_err(|error| failed("make a temporary folder", error))?;
        let is_interrupted = Arc::default();
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&is_interrupted))
                .map_err(|error| failed("watch for interrupts", error))?;
        }
        // A bare name would be looked up only on the `PATH`.
        let is_here = path.is_file() && path.parent() == Some(Path::new(""));
        let path = if is_here { Path::new(".").join(path) } else { path.to_owned() };
        Ok(Self { path, args, timeout, folder, is_interrupted })
    }

    pub(super) fn judge(&self, text: &[u8]) -> Result<Verdict> {
        let candidate = self.folder.path().join("candidate.mlir");
        let log = fs::write(&candidate, text).and_then(|()| File::create(self.log()));
        let (out, err) = log.and_then(|log| Ok((log.try_clone()?, log))).map_err(|error| {
            let folder = self.folder.path().display();
            Diagnostic::new(format_args!("cannot write in '{folder}': {error}"))
        })?;
        let mut command = Command::new(&self.path);
        command.args(&self.args).arg(candidate).stdin(Stdio::null()).stdout(out).stderr(err);
        spawn(&mut command).and_then(|child| self.wait(child)).map_err(|error| self.explain(&error))
    }

    /// The end of what the script last printed.
    pub(super) fn last_lines(&self) -> Vec<String> {
        let bytes = fs::read(self.log()).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> = text.lines().collect();
        lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().map(|&line| line.into()).collect()
    }

    fn log(&self) -> PathBuf {
        self.folder.path().join("output")
    }

    fn wait(&self, mut child: Child) -> io::Result<Verdict> {
        let start = Instant::now();
        let verdict = loop {
            if self.is_interrupted.load(Ordering::Relaxed) {
                break Verdict::Interrupted;
            }
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(Verdict::Interesting),
                Some(status) => return Ok(Verdict::Boring(status)),
                None if start.elapsed() > self.timeout => break Verdict::TimedOut,
                None => {}
            }
            // Sleeping adds a tenth at most to the time of a quick script.
            let nap = start.elapsed() / 10;
            thread::sleep(nap.clamp(Duration::from_micros(200), Duration::from_millis(50)));
        };
        kill(&mut child)?;
        child.wait().map(|_| verdict)
    }

    fn explain(&self, error: &io::Error) -> Diagnostic {
        let first_bytes = fs::read(&self.path).ok().map(|bytes| bytes.starts_with(b"#!"));
        let reason = match (error.kind(), first_bytes) {
            (ErrorKind::NotFound, Some(true)) => {
                "the interpreter in its first line is missing".into()
            }
            (ErrorKind::NotFound, None) => "there is no such file".into(),
            (ErrorKind::PermissionDenied, _) if self.path.is_dir() => "it is a folder".into(),
            (ErrorKind::PermissionDenied, _) => "it is not executable (try chmod +x)".into(),
            (_, Some(false)) => format!("{error} (a script must start with #!)"),
            _ => error.to_string(),
        };
        Diagnostic::new(format_args!("cannot run '{}': {reason}", self.path.display()))
    }
}

/// In a group of its own, so that the compiler that it starts can be killed with it.
#[cfg(unix)]
fn spawn(command: &mut Command) -> io::Result<Child> {
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

#[cfg(unix)]
fn kill(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process_group};
    // The script may have left its group.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    child.kill()
}

#[cfg(not(unix))]
fn spawn(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

#[cfg(not(unix))]
fn kill(child: &mut Child) -> io::Result<()> {
    child.kill()
}
