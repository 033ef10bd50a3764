//! `regionir-run`, run as a user runs it.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::fs;
use std::process::Command;

use expect_test::{Expect, expect};
use tempfile::TempDir;

/// Prints its arguments without a final line break, and exits with their count plus 40.
const ECHO: &str = r#"llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%s,%s\00")
llvm.func @main(%count: i32, %arguments: !llvm.ptr) -> i32 {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %all = llvm.load %arguments : !llvm.ptr -> !llvm.array<3 x ptr>
  %first = llvm.extractvalue %all[1] : !llvm.array<3 x ptr>
  %second = llvm.extractvalue %all[2] : !llvm.array<3 x ptr>
  %0 = llvm.call @printf(%format, %first, %second) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %base = llvm.mlir.constant(40 : i32) : i32
  %status = llvm.add %base, %count : i32
  llvm.return %status : i32
}"#;

const ENTRIES: &str = r#"llvm.func @putchar(i32) -> i32
llvm.func @cbrtf(f32) -> f32
llvm.func @main() -> i32 {
  %0 = llvm.mlir.constant(62 : i32) : i32
  %1 = llvm.call @putchar(%0) : (i32) -> i32
  llvm.return %1 : i32
}
llvm.func @root() -> f32 {
  %0 = llvm.mlir.constant(64.0 : f32) : f32
  %1 = llvm.call @cbrtf(%0) : (f32) -> f32
  llvm.return %1 : f32
}
llvm.func @nothing() { llvm.return }"#;

/// A folder with `in.mlir`.
struct Folder(TempDir);

impl Folder {
    fn with(input: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write(input);
        folder
    }

    fn write(&self, input: &str) {
        fs::write(self.0.path().join("in.mlir"), input).unwrap();
    }

    /// The status, and all that the command prints.
    fn execute(&self, program: &str, args: &str) -> String {
        let mut command = Command::new(program);
        let output = command.args(args.split(' ')).current_dir(self.0.path()).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        format!("{}: {printed}", output.status.code().unwrap())
    }

    fn run(&self, args: &str) -> String {
        self.execute(env!("CARGO_BIN_EXE_regionir-run"), args)
    }

    #[track_caller]
    fn check(&self, args: &str, expected: Expect) {
        expected.assert_eq(&self.run(args));
    }
}

#[test]
fn main_gets_the_arguments_and_gives_the_status() {
    let folder = Folder::with(ECHO);
    assert_eq!(folder.run("in.mlir a b"), "43: a,b");
    assert_eq!(folder.run("-O0 in.mlir -- -o --help c"), "44: -o,--help");
}

#[test]
fn results_are_printed_as_mlir_runner_does() {
    let folder = Folder::with(ENTRIES);
    assert_eq!(folder.run("in.mlir -entry-point-result=i32"), "0: >62\n");
    assert_eq!(folder.run("in.mlir -e root"), "0: 4.000000e+00\n");
    assert_eq!(folder.run("-e nothing --entry-point-result=void -O3 in.mlir"), "0: ");
    folder.check(
        "in.mlir --entry-point-result=i64",
        expect![[r#"
        1: in.mlir:3:1: error: '@main' has the type () -> i32, not () -> i64
        llvm.func @main() -> i32 {
        ^
    "#]],
    );
    folder.check(
        "in.mlir -e rot",
        expect![[r#"
        1: error: the module defines no function '@rot'; did you mean 'root'?
    "#]],
    );
}

#[test]
fn an_object_file_is_written_whole_or_not_at_all() {
    let folder = Folder::with(ECHO);
    assert_eq!(folder.run("in.mlir -o out.o"), "0: ");
    folder.write("llvm.func @f(%x: f80) { llvm.return }");
    folder.check("in.mlir -o out.o", expect![[r#"
        1: in.mlir:1:1: error: 'llvm.func' op needs the type 'f80', which the Cranelift back end lacks
        llvm.func @f(%x: f80) { llvm.return }
        ^
        note: LLVM can compile it: export the module as LLVM IR, with 'regionir-translate --mlir-to-llvmir'
    "#]]);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 2);
    assert_eq!(folder.execute("cc", "out.o -o echo"), "0: ");
    assert_eq!(folder.execute(folder.0.path().join("echo").to_str().unwrap(), "a b"), "43: a,b");
}

#[test]
fn shared_libraries_supply_symbols() {
    let folder = Folder::with(ENTRIES);
    assert_eq!(folder.run("in.mlir -o entries.o"), "0: ");
    assert_eq!(folder.execute("cc", "-shared entries.o -lm -o libentries.so"), "0: ");
    folder.write(
        "llvm.func @root() -> f32
llvm.func @main() -> f32 {
  %0 = llvm.call @root() : () -> f32
  llvm.return %0 : f32
}",
    );
    assert_eq!(folder.run("in.mlir --shared-libs=./libentries.so"), "0: 4.000000e+00\n");
    folder.check("in.mlir", expect![[r#"
        1: in.mlir:1:1: error: 'llvm.func' op needs the symbol 'root', which is not in the module, the host's functions and data, the shared libraries or this process
        llvm.func @root() -> f32
        ^
    "#]]);
    assert!(folder.run("in.mlir --shared-libs=./none.so").contains("cannot load './none.so'"));
}
