//! `mini FILE` compiles a program and runs it. With `--trace`, it shows the IR after each pass.

use std::error::Error;
use std::io::{self, Write};
use std::process::{self, ExitCode};

use regionir::transforms::pass::{IrDumps, PassManager, Selection};

fn run() -> Result<(), Box<dyn Error>> {
    let (flags, files): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|arg| arg == "--trace");
    let path = match &files[..] {
        [path] if !path.to_string_lossy().starts_with('-') => path,
        _ => return Err("usage: mini [--trace] FILE".into()),
    };
    let file = path.to_string_lossy();
    let source = std::fs::read_to_string(path).map_err(|error| format!("{file}: {error}"))?;
    let (mut ir, module) = mini::parse(&file, &source)?;

    let mut dumps = IrDumps::new(io::stderr());
    if !flags.is_empty() {
        dumps.before = Selection::Named(vec!["lift-variables".into()]);
        dumps.after = Selection::All;
    }
    PassManager::new().observed_by(&mut dumps).run(&mut ir, module, &mini::pipeline())?;
    // SAFETY: The module is a lowered mini program.
    unsafe { mini::native::run(&ir, module, print) }?;
    Ok(())
}

/// Ends the process if the write fails, since native code cannot be given the error.
fn print(number: i64) {
    match writeln!(io::stdout(), "{number}") {
        Ok(()) => {}
        // The reader has all that it wants, as in `mini FILE | head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(0),
        Err(error) => {
            eprintln!("error: cannot write the output: {error}");
            process::exit(1);
        }
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
