//! Running the user's script on a *candidate*: a smaller version of the input.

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

use super::process_group;

/// How many of the last lines of the script's output an error shows.
const SHOWN_LINES: usize = 20;

/// The least and the most time between two checks of whether the script has ended.
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(200);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How one run of the script ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Interesting,
    Uninteresting(ExitStatus),
    TimedOut,
    Interrupted,
}

pub(super) struct Script {
    path: PathBuf,
    args: Vec<OsString>,
    timeout: Duration,
    /// The folder for the script's output and for the candidate, so that the input is never touched.
    folder: TempDir,
    is_interrupted: Arc<AtomicBool>,
}

impl Script {
    /// Prepares to run the script. From now on, a termination signal only sets a flag, for
    /// [`test`](Self::test) to report.
    pub(super) fn new(path: &Path, args: Vec<OsString>, timeout: Duration) -> Result<Self> {
        let failed = |what, error| Diagnostic::new(format_args!("cannot {what}: {error}"));
        let folder = TempDir::with_prefix("regionir-reduce")
            .map_err(|error| failed("make a temporary folder", error))?;
        let is_interrupted = Arc::default();
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&is_interrupted))
                .map_err(|error| failed("watch for interrupts", error))?;
        }
        // Prefix a script in the current folder with `./`, or it would be looked up only on the
        // `PATH`.
        let is_in_current_folder = path.is_file() && path.parent() == Some(Path::new(""));
        let path = if is_in_current_folder { Path::new(".").join(path) } else { path.to_owned() };
        Ok(Self { path, args, timeout, folder, is_interrupted })
    }

    /// Runs the script on a file that holds `text`.
    pub(super) fn test(&self, text: &[u8]) -> Result<Verdict> {
        let mut command = self.prepare(text).map_err(|error| {
            let folder = self.folder.path().display();
            Diagnostic::new(format_args!("cannot write in '{folder}': {error}"))
        })?;
        // The script gets its own process group, so that killing it also kills its children.
        let child = process_group::spawn(&mut command);
        child.and_then(|child| self.wait(child)).map_err(|error| self.explain(&error))
    }

    /// Writes the candidate, and returns the command that tests it.
    fn prepare(&self, text: &[u8]) -> io::Result<Command> {
        let candidate = self.folder.path().join("candidate.mlir");
        fs::write(&candidate, text)?;
        let log = File::create(self.log())?;
        let mut command = Command::new(&self.path);
        command.args(&self.args).arg(candidate);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        Ok(command)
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
                Some(status) => return Ok(Verdict::Uninteresting(status)),
                None if start.elapsed() > self.timeout => break Verdict::TimedOut,
                None => {}
            }
            // Sleep for a tenth of the time so far, so that polling barely delays a quick script.
            thread::sleep((start.elapsed() / 10).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL));
        };
        process_group::kill(&mut child)?;
        child.wait()?;
        Ok(verdict)
    }

    /// The error for a script that could not be run, with its likely cause.
    fn explain(&self, error: &io::Error) -> Diagnostic {
        // This is `None` if the file cannot be read.
        let has_shebang = fs::read(&self.path).ok().map(|bytes| bytes.starts_with(b"#!"));
        let reason = match (error.kind(), has_shebang) {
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
