//! The command `mini`. A run-time error ends the process, so it is tested here.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs a program that must fail. Returns what it writes to standard output, and then its error.
fn failure(file: &str, source: &str) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    fs::write(folder.join(file), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mini"));
    let output = command.current_dir(folder).arg(file).output().unwrap();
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
