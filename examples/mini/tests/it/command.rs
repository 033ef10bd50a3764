//! The command `mini`. A run-time error ends the process, so it is tested here.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

/// Writes `source` to `file`, and returns the command that runs it.
fn command(file: impl AsRef<OsStr>, source: &str) -> Command {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    fs::write(folder.join(file.as_ref()), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mini"));
    command.current_dir(folder).arg(file);
    command
}

/// Runs a program that must fail. Returns what it writes to standard output, and then its error.
fn failure(file: impl AsRef<OsStr>, source: &str) -> String {
    let output = command(file, source).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn an_index_out_of_bounds() {
    for access in ["a[3];", "a[-1];", "a[3] = 1;", "a[-9223372036854775807 - 1] = 1;"] {
        let source = format!("fn main() {{ let a = [7; 3]; print(a[2]);\n{access} print(0); }}");
        let expected = "7\nindex.mini:2:2: error: the index is out of bounds\n";
        assert_eq!(failure("index.mini", &source), expected);
    }
}

#[test]
fn an_invalid_length() {
    for length in ["-1", "268435457", "9223372036854775807"] {
        let source = format!("fn main() {{ [0; {length}]; }}");
        let expected = "length.mini:1:13: error: the length is negative or too large\n";
        assert_eq!(failure("length.mini", &source), expected);
    }
}

#[test]
fn functions_may_have_the_names_of_the_c_library() {
    // The recursion keeps the functions from being inlined.
    let functions = ["malloc", "puts", "fflush", "abort"]
        .map(|name| format!("fn {name}(n) {{ if n {{ {name}(n - 1) + 1 }} }}"));
    let main =
        "fn main() { let n = malloc(1) + puts(2) + fflush(3) + abort(4); print(n);\n[0; n][n] }";
    let expected = "10\nnames.mini:2:7: error: the index is out of bounds\n";
    assert_eq!(failure("names.mini", &format!("{main}{}", functions.concat())), expected);
}

#[test]
fn an_unknown_flag_shows_the_usage() {
    assert_eq!(failure("--help", "fn main() {}"), "usage: mini [--trace] FILE\n");
}

#[test]
fn a_file_name_need_not_be_utf8() {
    let error = failure(OsStr::from_bytes(b"\xff.mini"), "fn main() { x }");
    assert!(error.contains(".mini:1:13: error:"), "{error}");
}

#[test]
fn a_failed_write_ends_the_program() {
    // It prints more than a pipe holds. If it gets past the loop, the read fails.
    let source = "fn main() { let n = 0; while n < 100000 { print(n); n = n + 1; } [0; 0][0] }";
    let mut command = command("write.mini", source);

    let (_, closed_pipe) = io::pipe().unwrap();
    let output = command.stdout(closed_pipe).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");

    let output = command.stdout(File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.starts_with(b"error: cannot write the output"), "{output:?}");
}
