//! `regionir-translate`, run as a process.

use std::fs;
use std::process::Command;

#[test]
fn the_output_is_written_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let translate = |input: &str| {
        fs::write(folder.path().join("in.mlir"), input).unwrap();
        let run = Command::new(env!("CARGO_BIN_EXE_regionir-translate"))
            .args(["-mlir-to-llvmir", "--split-input-file", "in.mlir", "-o", "out.ll"])
            .current_dir(&folder)
            .output()
            .unwrap();
        (run, fs::read_to_string(folder.path().join("out.ll")).unwrap())
    };

    let (run, output) = translate("llvm.func @f()");
    assert!(run.status.success());
    assert_eq!(output, "declare void @f()\n\n");

    let (run, output) = translate("llvm.func @g()\n// -----\nfunc.func private @h()");
    assert_eq!(run.status.code(), Some(1));
    assert!(run.stderr.starts_with(b"in.mlir:3:1: error: 'func.func' op cannot be exported"));
    assert_eq!(output, "declare void @f()\n\n");
}
