//! `regionir-opt`, run as a user runs it.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use expect_test::{Expect, expect};

const TWICE: &str = "\
func.func @f(%a: i8) -> i8 {
  %0 = arith.muli %a, %a : i8
  %1 = arith.muli %a, %a : i8
  %2 = arith.xori %0, %1 : i8
  return %2 : i8
}
";
const BAD: &str = "func.func @f() {\n  return %x : i8\n}\n";
const EMPTY_MODULE: &str = "module {\n}\n\n";

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

fn opt() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_regionir-opt"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn finish(command: &mut Command, input: &str) -> Run {
    let mut child = command.spawn().unwrap();
    // It may exit without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(args: &[&str], input: &str) -> Run {
    finish(opt().args(args), input)
}

fn run_in(folder: &Path, args: &[&str], input: &str) -> Run {
    finish(opt().current_dir(folder).args(args), input)
}

#[track_caller]
fn check_error(args: &[&str], input: &str, expected: Expect) {
    let run = run(args, input);
    assert_eq!((run.status, &*run.out), (Some(1), ""));
    expected.assert_eq(&run.err);
}

fn headings(run: &Run) -> Vec<&str> {
    let lines = run.err.lines();
    lines
        .filter_map(|line| line.strip_prefix("// -----// IR Dump ")?.strip_suffix(" //----- //"))
        .collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn output_ends_in_a_blank_line() {
    let run = run(&[], "");
    assert_eq!((run.status, &*run.out, &*run.err), (Some(0), EMPTY_MODULE, ""));
}

#[test]
fn every_spelling_of_a_pipeline_does_the_same() {
    let wanted = run(&["--cse", "--canonicalize"], TWICE).out;
    assert!(wanted.contains("arith.constant 0") && !wanted.contains("muli"), "{wanted}");
    for args in [
        &["-cse", "-canonicalize=top-down=false max-iterations=3", "-"][..],
        &["--pass-pipeline=builtin.module(cse,canonicalize)"],
        &["-pass-pipeline", " builtin.module( func.func(cse), any(canonicalize{top-down}) ) "],
    ] {
        assert_eq!(run(args, TWICE).out, wanted, "{args:?}");
    }
}

#[test]
fn pass_flags_keep_their_order_and_may_repeat() {
    let run = run(&["--cse", "--strip-debuginfo", "--cse", "--dump-pass-pipeline"], "");
    assert_eq!(run.err, "builtin.module(cse,strip-debuginfo,cse)\n");
}

#[test]
fn printing_flags_take_effect() {
    assert!(run(&["-mlir-print-op-generic"], "").out.starts_with("\"builtin.module\"()"));
    assert_eq!(run(&["--mlir-print-op-generic=false"], "").out, EMPTY_MODULE);
    assert!(run(&["--mlir-print-debuginfo"], TWICE).out.contains("loc(\"<stdin>\":2:8)"));
    assert!(!run(&["--mlir-print-debuginfo", "--strip-debuginfo"], TWICE).out.contains("<stdin>"));
}

#[test]
fn unknown_dialects_need_their_flag() {
    let input = "\"toy.op\"() : () -> ()";
    assert_eq!(run(&[], input).status, Some(1));
    assert_eq!(run(&["--allow-unregistered-dialect"], input).status, Some(0));
}

#[test]
fn errors_say_where_and_what() {
    check_error(
        &[],
        BAD,
        expect![[r#"
        <stdin>:2:10: error: use of undeclared value '%x'
          return %x : i8
                 ^
    "#]],
    );
    check_error(
        &["--pass-pipeline=builtin.module(cse,canonicalise)"],
        "",
        expect![[r#"
        <pipeline>:1:20: error: there is no pass named 'canonicalise'; did you mean 'canonicalize'?
        builtin.module(cse,canonicalise)
                           ^
    "#]],
    );
    check_error(
        &["--pass-pipeline=builtin.module(licm)"],
        "",
        expect![[r#"
        <pipeline>:1:16: error: there is no pass named 'licm'; did you mean 'loop-invariant-code-motion'?
        builtin.module(licm)
                       ^
    "#]],
    );
    check_error(
        &["--pass-pipeline=builtin.module(cse"],
        "",
        expect![[r#"
        <pipeline>:1:19: error: expected ',' or ')'
        builtin.module(cse
                          ^
    "#]],
    );
    check_error(
        &["--pass-pipeline=cse"],
        "",
        expect![[r#"
        <pipeline>:1:1: error: a pipeline starts with the op that it runs on, as in 'builtin.module(cse)'
        cse
        ^
    "#]],
    );
    check_error(
        &["--canonicalize=max-iterations=many"],
        "",
        expect![[r#"
        error: the option 'max-iterations' of 'canonicalize' must be a count, or -1 for no limit, not 'many'
    "#]],
    );
    check_error(
        &["--cse=fast"],
        "",
        expect![[r#"
        error: 'cse' has no option 'fast'; it has none
    "#]],
    );
    check_error(
        &["--mlir-print-ir-after=sce"],
        "",
        expect![[r#"
            error: there is no pass named 'sce'; did you mean 'cse', 'sccp'?
        "#]],
    );
    check_error(
        &["--pass-pipeline=builtin.module(func.func(arith.xori(cse)))"],
        TWICE,
        expect![[r#"
            <stdin>:4:8: error: 'arith.xori' op is not known to be isolated from above, so no pipeline can nest in it
              %2 = arith.xori %0, %1 : i8
                   ^
        "#]],
    );
}

#[test]
fn bad_arguments_exit_with_1() {
    for (args, hint) in [
        (&["-canonicalise"][..], "--canonicalize"),
        (&["--cse", "--pass-pipeline=builtin.module()"], "cannot be used with"),
        (&["no-such-file.mlir"], "cannot read 'no-such-file.mlir'"),
        (&["-o", "no-such-folder/out.mlir"], "cannot write 'no-such-folder/out.mlir'"),
    ] {
        let run = run(args, "");
        assert!(run.status == Some(1) && run.err.contains(hint), "{args:?}: {}", run.err);
    }
}

#[test]
fn it_lists_what_it_has() {
    let dialects = run(&["--show-dialects"], "").out;
    assert!(dialects.starts_with("Available Dialects: arith,builtin,cf,dlti,func,"), "{dialects}");
    assert!(run(&["--list-passes"], "").out.contains("\n--cse "));
    let help = run(&["--help"], "");
    assert!(help.status == Some(0) && help.out.contains("max-iterations=-1"), "{}", help.out);
}

#[test]
fn split_parts_fail_alone_and_keep_their_line_numbers() {
    let run = run(&["--split-input-file"], &format!("// -----\n\n{BAD}// -----\nmodule @m {{}}"));
    assert_eq!(run.out, format!("{EMPTY_MODULE}// -----\n// -----\nmodule @m {{\n}}\n\n"));
    assert!(run.status == Some(1) && run.err.starts_with("<stdin>:4:10: error:"), "{}", run.err);
}

#[test]
fn split_markers_can_be_chosen() {
    let run = run(&["--split-input-file=// cut", "--output-split-marker=// next"], "// cut\n");
    assert_eq!(run.out, format!("{EMPTY_MODULE}// next\n{EMPTY_MODULE}"));
}

#[test]
fn dumps_follow_their_flags() {
    let dumps =
        |flags: &[&str]| run(&[&["--cse", "--cse", "--strip-debuginfo"], flags].concat(), TWICE);
    assert_eq!(headings(&dumps(&["--mlir-print-ir-before=cse"])), ["Before Cse (cse)"; 2]);
    assert_eq!(
        headings(&dumps(&["-mlir-print-ir-before-all", "-mlir-print-ir-after-all"])).len(),
        6
    );
    let changes = dumps(&["--mlir-print-ir-after=cse", "--mlir-print-ir-after-change"]);
    assert_eq!(headings(&changes), ["After Cse (cse)"]);
    assert_eq!(changes.err.matches("muli").count(), 1);
    assert_eq!(dumps(&["--mlir-print-ir-after-failure"]).err, "");
}

#[test]
fn timing_has_a_row_for_each_pass_of_the_pipeline() {
    let input = format!("{TWICE}{}", TWICE.replace("@f", "@g"));
    let run = run(&["--pass-pipeline=builtin.module(func.func(cse),cse)", "--mlir-timing"], &input);
    let rows: Vec<_> =
        run.err.lines().filter_map(|line| line.split_once("%)  ")).map(|(_, name)| name).collect();
    assert_eq!(rows, ["Parser", "cse", "cse", "Output", "Rest", "Total"]);
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let file = folder.join("a.mlir");
    let half_bad = format!("{TWICE}// -----\n{BAD}");
    fs::write(&file, &half_bad).unwrap();
    assert_eq!(
        run_in(folder, &["a.mlir", "-split-input-file", "-o", "a.mlir"], "").status,
        Some(1)
    );
    assert_eq!(run_in(folder, &["-o", "b.mlir"], BAD).status, Some(1));
    assert_eq!(fs::read_to_string(&file).unwrap(), half_bad);

    fs::write(&file, TWICE).unwrap();
    assert_eq!(run_in(folder, &["a.mlir", "-cse", "-o=a.mlir"], "").status, Some(0));
    assert_eq!(fs::read_to_string(&file).unwrap(), run(&["-cse"], TWICE).out);
    assert_eq!(names_in(folder), ["a.mlir"]);
}

#[cfg(unix)]
#[test]
fn output_goes_through_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let mode = |name| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
    fs::write(at("ordinary"), "").unwrap();
    fs::write(at("old"), "").unwrap();
    fs::set_permissions(at("old"), fs::Permissions::from_mode(0o741)).unwrap();
    for (target, link) in [("old", "link"), ("new", "dangling")] {
        symlink(target, at(link)).unwrap();
        assert_eq!(run(&["-o", at(link).to_str().unwrap()], "").status, Some(0));
        assert!(at(link).is_symlink());
        assert_eq!(fs::read_to_string(at(target)).unwrap(), EMPTY_MODULE);
    }
    assert_eq!((mode("old"), mode("new")), (0o741, mode("ordinary")));
}

#[cfg(unix)]
#[test]
fn devices_and_descriptors_are_written_in_place() {
    let silent = run(&["-o", "/dev/null"], "");
    assert_eq!((silent.status, &*silent.out), (Some(0), ""));
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    for name in ["/dev/stdout", "/dev/fd/1"] {
        assert_eq!(run(&["-o", name], "").out, EMPTY_MODULE);
        fs::write(&log, "earlier\n").unwrap();
        finish(
            opt().args(["-o", name]).stdout(fs::File::options().append(true).open(&log).unwrap()),
            "",
        );
        assert_eq!(fs::read_to_string(&log).unwrap(), format!("earlier\n{EMPTY_MODULE}"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_behind_another_descriptor_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let link = folder.path().join("link");
    std::os::unix::fs::symlink("/dev/stderr", &link).unwrap();
    for name in [Path::new("/dev/fd/2"), &link] {
        fs::write(&log, "earlier\n").unwrap();
        let file = fs::File::options().append(true).open(&log).unwrap();
        finish(opt().arg("-o").arg(name).stderr(file), "");
        assert_eq!(fs::read_to_string(&log).unwrap(), format!("earlier\n{EMPTY_MODULE}"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_replaced_even_if_its_path_leads_through_proc() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out");
    std::os::unix::fs::symlink("/proc/self/cwd/out", folder.path().join("link")).unwrap();
    for name in ["/proc/self/cwd/out", "link"] {
        fs::write(&file, "earlier\n").unwrap();
        assert_eq!(run_in(folder.path(), &["-o", name], "").status, Some(0));
        assert_eq!(fs::read_to_string(&file).unwrap(), EMPTY_MODULE, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_cycle_of_links_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("link", folder.path().join("link")).unwrap();
    assert_eq!(run_in(folder.path(), &["-o", "link"], "").status, Some(1));
    assert!(folder.path().join("link").is_symlink());
}

#[cfg(unix)]
#[test]
fn a_failed_run_leaves_no_file_behind_a_dangling_link() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("new", folder.path().join("link")).unwrap();
    let half_bad = format!("{TWICE}// -----\n{BAD}");
    let run = run_in(folder.path(), &["-split-input-file", "-o", "link"], &half_bad);
    assert_eq!(run.status, Some(1));
    assert_eq!(names_in(folder.path()), ["link"]);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = opt().spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(TWICE.as_bytes()).unwrap();
    let mut err = String::new();
    child.stderr.take().unwrap().read_to_string(&mut err).unwrap();
    assert_eq!((child.wait().unwrap().code(), &*err), (Some(0), ""));
}

#[test]
fn invalid_ir_can_be_printed_but_not_transformed() {
    const FLAG: &str = "--mlir-very-unsafe-disable-verifier-on-parsing";
    let text = "func.func @f(%a: i8) { %0 = arith.extsi %a : i8 to i4  return }";
    assert_eq!(run(&[], text).status, Some(1));
    assert!(run(&[FLAG], text).out.contains(r#""arith.extsi"(%arg0) : (i8) -> i4"#));
    assert!(run(&[FLAG, "--cse"], text).err.contains("must give a type wider than"));
    assert_eq!(run(&[FLAG, "--cse"], TWICE).out, run(&["--cse"], TWICE).out);
}

#[test]
fn each_invalid_function_is_reported() {
    let input = "func.func @f() -> i8 {\n  return\n}\nfunc.func @g() -> i1 {\n  return\n}\n";
    let unverified = ["--mlir-very-unsafe-disable-verifier-on-parsing", "--cse"];
    for args in [&[][..], &unverified] {
        let run = run(args, input);
        assert_eq!((run.status, &*run.out), (Some(1), ""));
        let errors: Vec<_> = run.err.lines().filter(|line| line.contains(": error: ")).collect();
        assert_eq!(errors.len(), 2, "{}", run.err);
        assert!(errors[0].contains(":2:3:") && errors[1].contains(":5:3:"), "{}", run.err);
        assert_eq!(run.err.lines().filter(|line| line.ends_with("  return")).count(), 2);
    }
}

#[test]
fn bytecode_is_written_on_request_and_read_by_its_first_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |args: &[&str], input| run_in(folder.path(), args, input);
    // The string has the marker, which must not split bytecode.
    let input = format!("module attributes {{t.text = \"// -----\"}} {{\n{TWICE}}}");
    let written = in_folder(&["--emit-bytecode", "-o", "stored.mlir"], &input);
    assert_eq!((written.status, &*written.out, &*written.err), (Some(0), "", ""));
    let bytes = fs::read(folder.path().join("stored.mlir")).unwrap();
    assert!(bytes.starts_with(b"ML\xEFR"));

    let expected = run(&["--cse", "--mlir-print-debuginfo"], &input).out;
    let args = ["stored.mlir", "--cse", "--mlir-print-debuginfo", "--split-input-file"];
    assert_eq!(in_folder(&args, "").out, expected);

    fs::write(folder.path().join("cut.mlirbc"), &bytes[..20]).unwrap();
    let cut = in_folder(&["cut.mlirbc"], "");
    assert_eq!(cut.status, Some(1));
    assert_eq!(cut.err, "error: cut.mlirbc, byte 16: the data ends too early\n");
}

#[test]
fn an_error_of_a_pass_shows_its_line_of_a_large_file() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("// {}\n\"t.op\"() : () -> ()\n", "-".repeat(2 << 20));
    fs::write(folder.path().join("large.mlir"), text).unwrap();
    let pipeline = "--pass-pipeline=builtin.module(t.op(cse))";
    let run = run_in(folder.path(), &["large.mlir", "--allow-unregistered-dialect", pipeline], "");
    assert!(run.err.starts_with("large.mlir:2:1: error: "), "{}", run.err);
    assert!(run.err.contains("\n\"t.op\"() : () -> ()\n^"), "{}", run.err);
}
