//! Compiling a program to native code, and running it.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use regionir::PrintOptions;

use crate::Program;

/// A way to run the llvm dialect as native code, for [`Checker::native`](crate::Checker::native).
pub trait Backend: fmt::Debug + Send + Sync {
    /// Compiles `program` and calls its `@main`, which takes nothing and returns an `i32`. Gives
    /// the bytes that the program has written with C's `putchar`. The program may also call
    /// `malloc`, and other functions of the C library.
    ///
    /// # Errors
    ///
    /// If the program cannot be compiled, or crashes. The check then fails with this message. While
    /// the program is reduced, the wording of its first two lines stays the same.
    fn run(&self, program: &Program) -> Result<Vec<u8>, String>;
}

/// A [`Backend`] that starts a command for each program, and so survives wrong code that crashes or
/// hangs. The command reads MLIR text from its standard input, and runs `@main`.
///
/// ```no_run
/// use regionir_testkit::CommandBackend;
///
/// let cranelift = CommandBackend::new("regionir-run", ["-"]);
/// let llvm = CommandBackend::new("sh", ["-c", "regionir-translate --mlir-to-llvmir | lli"]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CommandBackend {
    command: OsString,
    arguments: Vec<OsString>,
    timeout: Duration,
}

impl CommandBackend {
    /// A back end that starts `command` with these `arguments`.
    pub fn new(
        command: impl Into<OsString>,
        arguments: impl IntoIterator<Item: Into<OsString>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self { command: command.into(), arguments, timeout: Duration::from_secs(60) }
    }

    /// Sets how long the command may take for one program before it is killed: a minute by default.
    /// Processes that the command itself has started are not killed.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    fn start(&self) -> io::Result<Child> {
        let mut command = Command::new(&self.command);
        command.args(&self.arguments).stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }
}

impl Backend for CommandBackend {
    fn run(&self, program: &Program) -> Result<Vec<u8>, String> {
        let name = self.command.display();
        let mut child = self.start().map_err(|error| format!("cannot start '{name}': {error}"))?;
        let text = program.to_bytes(PrintOptions::default());
        let mut input = child.stdin.take().expect("it is a pipe");
        // If the command stops reading, its status says why.
        thread::spawn(move || input.write_all(&text));
        let output = read_on_a_thread(child.stdout.take().expect("it is a pipe"));
        let errors = read_on_a_thread(child.stderr.take().expect("it is a pipe"));

        let start = Instant::now();
        let output = output.recv_timeout(self.timeout);
        let status = wait_or_kill(&mut child, self.timeout.saturating_sub(start.elapsed()))
            .map_err(|error| format!("cannot wait for '{name}': {error}"))?;
        let (Ok(output), Some(status)) = (output, status) else {
            return Err(format!("'{name}' does not end in {:?}", self.timeout));
        };
        if !status.success() {
            let errors = errors.recv_timeout(self.timeout).unwrap_or_default();
            let errors = String::from_utf8_lossy(&errors);
            return Err(format!("'{name}' fails with {status}\n{}", errors.trim_start()));
        }
        Ok(output)
    }
}

/// The status of `child`, or `None` if it was killed because it did not end within `timeout`.
fn wait_or_kill(child: &mut Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if start.elapsed() >= timeout {
            child.kill()?;
            return child.wait().map(|_| None);
        }
        thread::sleep(Duration::from_micros(200));
    }
}

/// Reads `pipe` to its end, or up to a limit: wrong code may print for ever.
fn read_on_a_thread(pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    const MAX_BYTES: u64 = 1 << 28;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        // What was read before an error is the output.
        let _ = pipe.take(MAX_BYTES).read_to_end(&mut bytes);
        sender.send(bytes)
    });
    receiver
}
