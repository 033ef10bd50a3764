//! The standard streams of a command: those of the process, or buffers in memory.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::platform;

/// The standard input, output and error of a command.
///
/// ```
/// use regionir_opt::{Capture, Streams};
///
/// let output = Capture::new();
/// let streams = Streams::in_memory("input", &output, &output);
/// assert_eq!(streams.read_stdin()?, b"input");
/// streams.report("a message");
/// assert_eq!(output.take(), b"a message\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Streams {
    /// `None` stands for the streams of the process.
    buffers: Option<Buffers>,
}

#[derive(Debug)]
struct Buffers {
    stdin: Vec<u8>,
    stdout: Capture,
    stderr: Capture,
}

impl Streams {
    /// The streams of this process.
    pub fn of_process() -> Self {
        Self { buffers: None }
    }

    /// Streams in memory. If `stdout` and `stderr` are one capture, it gets both, in order.
    pub fn in_memory(stdin: impl Into<Vec<u8>>, stdout: &Capture, stderr: &Capture) -> Self {
        let buffers =
            Buffers { stdin: stdin.into(), stdout: stdout.clone(), stderr: stderr.clone() };
        Self { buffers: Some(buffers) }
    }

    /// All bytes of standard input.
    pub fn read_stdin(&self) -> io::Result<Vec<u8>> {
        if let Some(buffers) = &self.buffers {
            return Ok(buffers.stdin.clone());
        }
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A writer to standard output.
    pub fn stdout(&self) -> Box<dyn Write + Send> {
        match &self.buffers {
            Some(buffers) => Box::new(buffers.stdout.clone()),
            None => Box::new(io::stdout()),
        }
    }

    /// Whether writing to `path` means writing to standard output.
    pub(crate) fn is_stdout(&self, path: &Path) -> bool {
        match self.buffers {
            Some(_) => path == Path::new("/dev/stdout"),
            None => platform::is_stdout(path),
        }
    }

    /// A writer to standard error.
    pub fn stderr(&self) -> Box<dyn Write + Send> {
        match &self.buffers {
            Some(buffers) => Box::new(buffers.stderr.clone()),
            None => Box::new(io::stderr()),
        }
    }

    /// Writes `text` and a line break to standard error. It does not panic if that is closed.
    pub fn report(&self, text: impl Display) {
        // Standard error has no buffer, so this makes it one write.
        let _ = self.stderr().write_all(format!("{text}\n").as_bytes());
    }
}

/// A buffer that collects what is written to it, or to any of its clones.
#[derive(Clone, Debug, Default)]
pub struct Capture(Arc<Mutex<Vec<u8>>>);

impl Capture {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Removes and returns what was written.
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.bytes())
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
