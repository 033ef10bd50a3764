//! `mini FILE` compiles a program and runs it. With `--trace`, it shows the IR after each pass.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use regionir::transforms::pass::{IrDumps, PassManager, Selection};

fn run() -> Result<(), Box<dyn Error>> {
    let (flags, files): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg == "--trace");
    let [file] = &files[..] else { return Err("usage: mini [--trace] FILE".into()) };
    let source = std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
    let (mut ir, module) = mini::parse(file, &source)?;

    let mut dumps = IrDumps::new(io::stderr());
    if !flags.is_empty() {
        dumps.before = Selection::Named(vec!["lift-variables".into()]);
        dumps.after = Selection::All;
    }
    PassManager::new().observed_by(&mut dumps).run(&mut ir, module, &mini::pipeline())?;
    let print = |number| {
        // Unlike `println!`, this does not panic on a closed pipe.
        let _ = writeln!(io::stdout(), "{number}");
    };
    // SAFETY: The module is a lowered mini program.
    unsafe { mini::native::run(&ir, module, print) }?;
    Ok(())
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
