//! `regionir-reduce`, run as a user runs it.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use expect_test::{Expect, expect};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

const INPUT: &str = "\
// A comment.
func.func private @unused()
func.func @f(%a: i8, %b: i8) -> i8 {
  %0 = arith.muli %a, %b : i8
  %1 = arith.divsi %0, %a : i8
  %2 = arith.xori %0, %1 : i8
  return %2 : i8
}
";
const REDUCED: &str = "\
module {
  func.func @f(%arg0: i8) {
    %0 = arith.divsi %arg0, %arg0 : i8
    return
  }
}
";
const DIVIDES: &str = r#"grep -q divsi "$1""#;

/// A process that is spawned while another thread writes a script inherits the open file, and the
/// script then cannot be executed. This lock keeps the two apart.
static WRITING_OR_STARTING: Mutex<()> = Mutex::new(());

/// A folder with `in.mlir` and `test.sh`.
struct Folder {
    dir: TempDir,
}

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new(script: &str) -> Self {
        let folder = Self { dir: TempDir::new().unwrap() };
        folder.write("in.mlir", INPUT, 0o644);
        folder.write("test.sh", &format!("#!/bin/sh\n{script}\n"), 0o755);
        folder
    }

    fn write(&self, name: &str, text: &str, mode: u32) {
        let _guard = WRITING_OR_STARTING.lock();
        let path = self.dir.path().join(name);
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.dir.path().join(name)).ok()
    }

    fn start(&self, args: &str) -> std::process::Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_regionir-reduce"));
        command.current_dir(&self.dir).args(args.split(' '));
        let _guard = WRITING_OR_STARTING.lock();
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn finish(&self, child: std::process::Child) -> Run {
        let output = child.wait_with_output().unwrap();
        assert_eq!(self.read("in.mlir").unwrap(), INPUT);
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    fn run(&self, args: &str) -> Run {
        self.finish(self.start(args))
    }

    #[track_caller]
    fn check_error(&self, args: &str, expected: Expect) {
        let Run { status, out, err } = self.run(args);
        assert_eq!((status, &*out, self.read("out.mlir")), (1, "", None));
        expected.assert_eq(&err);
    }
}

#[test]
fn the_result_goes_to_standard_output_and_progress_to_standard_error() {
    let folder = Folder::new(&format!("echo noise; echo more >&2; {DIVIDES}"));
    let Run { status, out, err } = folder.run("in.mlir --test test.sh");
    assert_eq!((status, &*out), (0, REDUCED));
    let (progress, _time) = err.rsplit_once(" and ").unwrap();
    expect![[r#"
        test 1: 5 ops (keep one function)
        test 5: 4 ops (erase ops)
        test 6: 3 ops (erase ops)
        test 8: 3 ops (remove slots)
        reduced 6 ops to 3 in 9 tests"#]]
    .assert_eq(progress);
}

#[test]
fn a_command_takes_arguments() {
    let folder = Folder::new("");
    let args = "in.mlir --test grep --test-arg -qi --test-arg=DIVSI -o out.mlir";
    let Run { status, out, .. } = folder.run(args);
    assert_eq!((status, &*out, folder.read("out.mlir").as_deref()), (0, "", Some(REDUCED)));
}

#[test]
fn a_script_may_destroy_its_candidate() {
    let folder = Folder::new(&format!(r#"{DIVIDES}; status=$?; rm "$1"; exit $status"#));
    assert_eq!(folder.run("in.mlir --test ./test.sh -o /dev/stdout").out, REDUCED);
}

#[test]
fn candidates_are_printed_as_the_flags_say() {
    let folder = Folder::new(r#"grep -q '// A\|"arith.divsi"' "$1""#);
    folder.check_error("in.mlir --test test.sh -o out.mlir", expect![[r#"
        error: the input is interesting, but not once it is read and printed again, which drops comments and names (see --mlir-print-debuginfo and --mlir-print-op-generic): the script must succeed, but ended with exit status: 1
    "#]]);
    let Run { status, out, .. } = folder.run("in.mlir --test test.sh -mlir-print-op-generic");
    assert!(status == 0 && out.contains("\"arith.divsi\"") && !out.contains("muli"), "{out}");
}

#[test]
fn candidates_keep_bytes_that_are_not_utf8() {
    let folder = Folder::new(r#"LC_ALL=C grep -q "$(printf '\377')" "$1""#);
    let at = |name| folder.dir.path().join(name);
    fs::write(at("raw.mlir"), b"\"t.op\"() {a = #t.raw<\"\xff\">} : () -> ()").unwrap();
    let run = folder.run("raw.mlir --test test.sh --allow-unregistered-dialect -o out.mlir");
    assert_eq!(run.status, 0, "{}", run.err);
    assert!(fs::read(at("out.mlir")).unwrap().contains(&0xff));
}

#[test]
fn a_script_that_cannot_run_is_an_error() {
    let folder = Folder::new("");
    folder.write("plain.sh", "#!/bin/sh\n", 0o644);
    folder.write("odd.sh", "#!/no/such/shell\n", 0o755);
    folder.check_error(
        "in.mlir --test ./none.sh -o out.mlir",
        expect![[r#"
        error: cannot run './none.sh': there is no such file
    "#]],
    );
    folder.check_error(
        "in.mlir --test plain.sh -o out.mlir",
        expect![[r#"
        error: cannot run './plain.sh': it is not executable (try chmod +x)
    "#]],
    );
    folder.check_error(
        "in.mlir --test odd.sh -o out.mlir",
        expect![[r#"
            error: cannot run './odd.sh': the interpreter in its first line is missing
        "#]],
    );
    folder.check_error(
        "in.mlir --test ./ -o out.mlir",
        expect![[r#"
        error: cannot run './': it is a folder
    "#]],
    );
}

#[test]
fn bad_input_is_an_error() {
    let folder = Folder::new("echo 'no crash here' >&2; exit 3");
    folder.write("bad.mlir", "func.func @f() {\n  return %x : i8\n}\n", 0o644);
    folder.check_error(
        "in.mlir --test test.sh -o out.mlir",
        expect![[r#"
        script: no crash here
        error: the input is not interesting: the script must succeed, but ended with exit status: 3
    "#]],
    );
    folder.check_error(
        "bad.mlir --test test.sh -o out.mlir",
        expect![[r#"
        bad.mlir:2:10: error: use of undeclared value '%x'
          return %x : i8
                 ^
    "#]],
    );
    folder.check_error(
        "none.mlir --test test.sh -o out.mlir",
        expect![[r#"
        error: cannot read 'none.mlir': No such file or directory (os error 2)
    "#]],
    );
    assert!(folder.run("in.mlir --test test.sh --timeout 0").err.contains("a number above zero"));
}

#[test]
fn a_bad_output_is_refused_before_any_test() {
    let folder = Folder::new("touch ran");
    symlink("in.mlir", folder.dir.path().join("link.mlir")).unwrap();
    folder.check_error(
        "in.mlir --test test.sh -o link.mlir",
        expect![[r#"
        error: 'link.mlir' is the input, which would be lost: write to another file
    "#]],
    );
    folder.check_error(
        "in.mlir --test test.sh -o test.sh",
        expect![[r#"
        error: 'test.sh' is the script, which would be lost: write to another file
    "#]],
    );
    folder.check_error(
        "in.mlir --test test.sh -o none/out.mlir",
        expect![[r#"
        error: cannot write 'none/out.mlir': No such file or directory (os error 2)
    "#]],
    );
    assert_eq!(folder.read("ran"), None);
}

#[test]
fn a_slow_script_is_killed_with_its_children() {
    // The child holds a pipe open, so reading that ends only once the child is dead.
    let hang = "[ -e slept ] && exit 1; touch slept; sleep 600 > pipe & wait";
    let folder = Folder::new(&format!("{DIVIDES} || {{ {hang}; }}"));
    let pipe = folder.dir.path().join("pipe");
    let guard = WRITING_OR_STARTING.lock();
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    drop(guard);
    let child = folder.start("in.mlir --test test.sh --timeout 2");
    assert_eq!(fs::read(pipe).unwrap(), b"");
    let Run { status, out, err } = folder.finish(child);
    assert_eq!((status, &*out), (0, REDUCED));
    assert!(err.contains("(1 timed out)"), "{err}");

    Folder::new("sleep 600").check_error(
        "in.mlir --test test.sh --timeout 0.1",
        expect![[r#"
        error: the input is not interesting: the script took longer than --timeout allows
    "#]],
    );
}

#[test]
fn an_interrupt_keeps_the_best_so_far() {
    let hang = r#"grep -q xori "$1" || { touch waiting; sleep 600; }"#;
    let folder = Folder::new(&format!("{DIVIDES} && {{ {hang}; }}"));
    let child = folder.start("in.mlir --test test.sh -o out.mlir");
    for _ in (0..3000).take_while(|_| folder.read("waiting").is_none()) {
        sleep(Duration::from_millis(10));
    }
    let saved = folder.read("out.mlir").unwrap();
    assert!(saved.contains("xori") && !saved.contains("@unused"), "{saved}");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let Run { status, err, .. } = folder.finish(child);
    assert_eq!((status, folder.read("out.mlir")), (1, Some(saved)));
    assert!(err.contains("interrupted, having reduced 6 ops to 4"), "{err}");
}

#[test]
fn bytecode_is_reduced_as_text() {
    let folder = Folder::new(r#"grep -q 'arith.divsi %' "$1""#);
    let mut ir = regionir::Ir::new(&regionir::Context::new(regionir_opt::dialects()));
    let module = ir.parse(INPUT).unwrap();
    let bytes = regionir_bytecode::write(&ir, module).unwrap();
    fs::write(folder.dir.path().join("in.mlirbc"), bytes).unwrap();
    let Run { status, out, .. } = folder.run("in.mlirbc --test test.sh");
    assert_eq!((status, &*out), (0, REDUCED));
}
