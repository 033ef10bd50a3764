//! Object files. They are linked by `cc`, which Rust itself needs for linking.

use std::fs;
use std::num::NonZeroUsize;
use std::process::Command;

use regionir_native::Compiler;

use crate::support::parse;

fn object(compiler: &Compiler, text: &str) -> Vec<u8> {
    let (ir, module) = parse(text);
    compiler.object_file(&ir, module).unwrap_or_else(|error| panic!("{error}"))
}

/// What the program of these modules prints.
fn link_and_run(modules: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let mut link = Command::new("cc");
    for (index, text) in modules.iter().enumerate() {
        let path = folder.path().join(format!("{index}.o"));
        fs::write(&path, object(&Compiler::new(), text)).unwrap();
        link.arg(path);
    }
    let linked = link.args(["-pie", "-lm", "-o"]).arg(&program).output().unwrap();
    // The linker warns about an executable stack, and about relocations in read-only sections.
    assert_eq!(String::from_utf8_lossy(&linked.stderr), "");
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn two_objects_link_by_their_linkages() {
    let main = r#"llvm.func @show(i64)
        llvm.func @bump()
        llvm.func extern_weak @missing()
        llvm.mlir.global external @other_name() : i64
        llvm.mlir.global external thread_local @per_thread() : i64
        llvm.mlir.global common @shared(0 : i64) : i64
        llvm.mlir.global internal @own(1 : i64) : i64
        llvm.mlir.global weak @replaced(2 : i64) : i64
        llvm.func internal @show_at(%place: !llvm.ptr) {
          %0 = llvm.load %place : !llvm.ptr -> i64
          llvm.call @show(%0) : (i64) -> ()
          llvm.return
        }
        llvm.func @main() -> i32 {
          %own = llvm.mlir.addressof @own : !llvm.ptr
          %replaced = llvm.mlir.addressof @replaced : !llvm.ptr
          %alias = llvm.mlir.addressof @other_name : !llvm.ptr
          %shared = llvm.mlir.addressof @shared : !llvm.ptr
          %per_thread = llvm.mlir.addressof @per_thread : !llvm.ptr
          llvm.call @show_at(%own) : (!llvm.ptr) -> ()
          llvm.call @show_at(%replaced) : (!llvm.ptr) -> ()
          llvm.call @show_at(%alias) : (!llvm.ptr) -> ()
          llvm.call @show_at(%shared) : (!llvm.ptr) -> ()
          llvm.call @show_at(%per_thread) : (!llvm.ptr) -> ()
          %missing = llvm.mlir.addressof @missing : !llvm.ptr
          %status = llvm.ptrtoint %missing : !llvm.ptr to i32
          llvm.return %status : i32
        }"#;
    let library = r#"llvm.func @printf(!llvm.ptr, ...) -> i32
        llvm.mlir.global private constant @format("%ld %g\0A\00")
        llvm.mlir.global private constant @formats() {section = "formats"} : !llvm.ptr {
          %0 = llvm.mlir.addressof @format : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }
        llvm.mlir.global thread_local @per_thread(50 : i64) : i64
        llvm.mlir.global common @shared(0 : i64) : i64
        llvm.mlir.global internal @own(30 : i64) : i64
        llvm.mlir.global @replaced(20 : i64) : i64
        llvm.mlir.alias external @other_name : i64 {
          %0 = llvm.mlir.addressof @own : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }
        llvm.mlir.global_ctors ctors = [@bump, @bump], priorities = [65535 : i32, 101 : i32],
          data = [#llvm.zero, #llvm.zero]
        llvm.mlir.global_dtors dtors = [@bump], priorities = [65535 : i32], data = [#llvm.zero]
        llvm.func @bump() {
          %shared = llvm.mlir.addressof @shared : !llvm.ptr
          %step = llvm.mlir.constant(100) : i64
          %old = llvm.atomicrmw add %shared, %step monotonic : !llvm.ptr, i64
          llvm.call @show(%old) : (i64) -> ()
          llvm.return
        }
        llvm.func @show(%x: i64) {
          %formats = llvm.mlir.addressof @formats : !llvm.ptr
          %format = llvm.load %formats : !llvm.ptr -> !llvm.ptr
          %0 = llvm.sitofp %x : i64 to f64
          %1 = llvm.intr.sqrt(%0) : (f64) -> f64
          %2 = llvm.intr.floor(%1) : (f64) -> f64
          %3 = llvm.call @printf(%format, %x, %2) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, f64) -> i32
          llvm.return
        }"#;
    assert_eq!(
        link_and_run(&[main, library]),
        "0 0\n100 10\n1 1\n20 4\n30 5\n200 14\n50 7\n200 14\n"
    );
}

#[test]
fn the_bytes_are_the_same_for_any_number_of_threads() {
    let function = |index: usize| {
        let step = |n| format!("%x{} = llvm.intr.sin(%x{n}) : (f64) -> f64\n", n + 1);
        let count = 10 + index % 17;
        let steps = (0..count).map(step).collect::<String>();
        format!(
            "llvm.func @f{index}(%x: f64) -> f64 {{
               %one = llvm.mlir.constant(1) : i64
               %variable = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
               llvm.store %x, %variable : f64, !llvm.ptr
               %other = llvm.alloca %one x f64 : (i64) -> !llvm.ptr
               llvm.store %x, %other : f64, !llvm.ptr
               llvm.br ^swap
             ^swap:
               %x0 = llvm.load %variable : !llvm.ptr -> f64
               %y = llvm.load %other : !llvm.ptr -> f64
               {steps}
               llvm.store %y, %variable : f64, !llvm.ptr
               llvm.store %x{count}, %other : f64, !llvm.ptr
               %repeats = llvm.fcmp \"olt\" %y, %x0 : f64
               llvm.cond_br %repeats, ^swap, ^done
             ^done:
               %r = llvm.call @f{}(%x{count}) : (f64) -> f64
               llvm.return %r : f64
             }}",
            index / 2
        )
    };
    let text = (0..100).map(function).collect::<String>();
    let on =
        |count| object(&Compiler::new().with_threads(NonZeroUsize::new(count).unwrap()), &text);
    assert!(on(1) == on(4));
}
