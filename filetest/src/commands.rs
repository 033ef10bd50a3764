//! The commands that a `RUN` line can name.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::ExitCode;

use regionir::{Diagnostic, Result};
use regionir_opt::Streams;

use crate::check::file_check;
use crate::files::read_input;

/// A command that runs in this process.
pub(crate) type Command = dyn Fn(&[String], &Streams) -> Result<ExitCode> + Send + Sync;

pub(crate) struct Commands {
    by_name: BTreeMap<String, Box<Command>>,
    /// What any other name that ends in `-opt` runs.
    opt: Box<Command>,
}

impl Commands {
    /// `opt`, and the built-in commands.
    pub(crate) fn new(opt: Box<Command>) -> Self {
        let mut commands = Self { by_name: BTreeMap::new(), opt };
        commands.insert("FileCheck", Box::new(file_check));
        commands.insert("cat", Box::new(cat));
        commands.insert("count", Box::new(count));
        commands.insert("diff", Box::new(diff));
        commands.insert("echo", Box::new(echo));
        commands
    }

    pub(crate) fn insert(&mut self, name: &str, command: Box<Command>) {
        self.by_name.insert(name.to_owned(), command);
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Command> {
        match self.by_name.get(name) {
            Some(command) => Ok(command),
            None if name.ends_with("-opt") => Ok(&self.opt),
            None => {
                let names: Vec<_> = self.by_name.keys().map(String::as_str).collect();
                Err(Diagnostic::new(format_args!(
                    "the command '{name}' is not registered; there are not, NAME-opt, {}",
                    names.join(", ")
                )))
            }
        }
    }
}

fn write(bytes: &[u8], streams: &Streams) -> Result<ExitCode> {
    streams.stdout().write_all(bytes).map_err(Diagnostic::new)?;
    Ok(ExitCode::SUCCESS)
}

fn refuse_flags(args: &[String]) -> Result<()> {
    match args.iter().find(|arg| arg.len() > 1 && arg.starts_with('-')) {
        Some(flag) => Err(Diagnostic::new(format_args!("the flag '{flag}' is not supported"))),
        None => Ok(()),
    }
}

fn cat(args: &[String], streams: &Streams) -> Result<ExitCode> {
    refuse_flags(args)?;
    if args.is_empty() {
        return write(&read_input("-", streams)?, streams);
    }
    let files = args.iter().map(|path| read_input(path, streams)).collect::<Result<Vec<_>>>()?;
    write(&files.concat(), streams)
}

fn echo(args: &[String], streams: &Streams) -> Result<ExitCode> {
    refuse_flags(&args[..args.len().min(1)])?;
    write(format!("{}\n", args.join(" ")).as_bytes(), streams)
}

/// LLVM's `count N`, which checks that standard input has `N` lines.
fn count(args: &[String], streams: &Streams) -> Result<ExitCode> {
    let expected: usize =
        args.join(" ").parse().map_err(|_| Diagnostic::new("count needs a number of lines"))?;
    let actual = memchr::memchr_iter(b'\n', &read_input("-", streams)?).count();
    if actual != expected {
        streams.report(format_args!("expected {expected} lines, but there are {actual}"));
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Compares two files, and reports the first line that differs.
fn diff(args: &[String], streams: &Streams) -> Result<ExitCode> {
    // `-u` changes only the form of the report.
    let args = if args.first().is_some_and(|first| first == "-u") { &args[1..] } else { args };
    refuse_flags(args)?;
    let [left_path, right_path] = args else { return Err(Diagnostic::new("diff needs two files")) };
    let left = read_input(left_path, streams)?;
    let right = read_input(right_path, streams)?;
    if left == right {
        return Ok(ExitCode::SUCCESS);
    }
    let common_len = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
    let index = memchr::memchr_iter(b'\n', &left[..common_len]).count();
    for (path, bytes) in [(left_path, left), (right_path, right)] {
        let text = String::from_utf8_lossy(&bytes);
        streams.report(format_args!(
            "{path}:{}: {}",
            index + 1,
            text.lines().nth(index).unwrap_or("(the end)")
        ));
    }
    Ok(ExitCode::FAILURE)
}
