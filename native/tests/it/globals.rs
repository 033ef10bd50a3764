//! Globals, aliases, constructors and destructors.

use std::cell::RefCell;
use std::ffi::CStr;
use std::thread;

use regionir_native::{Compiler, Executable};

use crate::support::{call, compile, compile_with};

fn read<T: Copy>(executable: &Executable, name: &str) -> T {
    // SAFETY: Each test reads a global as the type that it has.
    unsafe { executable.address(name).unwrap().cast::<T>().read() }
}

#[test]
fn attributes_become_bytes() {
    let executable = compile(
        r#"llvm.mlir.global constant @text("hi\00")
        llvm.mlir.global @list(dense<[[1, -2], [3, 4]]> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
        llvm.mlir.global @splat(dense<1.5> : tensor<3xf32>) : !llvm.array<3 x f32>
        llvm.mlir.global @padded(dense<[1, 2]> : tensor<2xi24>) : !llvm.array<2 x i24>
        llvm.mlir.global @flags(dense<[true, false, true]> : vector<3xi1>) : vector<3xi1>
        llvm.mlir.global @long(1.0 : f80) : f80
        llvm.mlir.global internal @zeros(#llvm.zero) {alignment = 16384} : !llvm.array<100000 x i64>"#,
    );
    assert_eq!(&read::<[u8; 3]>(&executable, "text"), b"hi\0");
    assert_eq!(read::<[i16; 4]>(&executable, "list"), [1, -2, 3, 4]);
    assert_eq!(read::<[f32; 3]>(&executable, "splat"), [1.5; 3]);
    assert_eq!(read::<[u32; 2]>(&executable, "padded"), [1, 2]);
    assert_eq!(read::<u8>(&executable, "flags"), 0b101);
    assert_eq!(read::<u128>(&executable, "long"), 0x3fff_8000_0000_0000_0000);
    assert_eq!(read::<[u64; 100]>(&executable, "zeros"), [0; 100]);
    assert_eq!(executable.address("zeros").unwrap().addr() % 16384, 0);
}

#[test]
fn initializers_hold_addresses() {
    let executable = compile(
        r#"!node = !llvm.struct<(i8, array<2 x ptr>, i64)>
        llvm.mlir.global constant @text("hello\00")
        llvm.mlir.global @node() : !node {
          %text = llvm.mlir.addressof @text : !llvm.ptr
          %node = llvm.mlir.addressof @node : !llvm.ptr
          %tail = llvm.getelementptr %text[3] : (!llvm.ptr) -> !llvm.ptr, i8
          %null = llvm.mlir.zero : !llvm.ptr
          %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !node
          %size = llvm.ptrtoint %end : !llvm.ptr to i64
          %none = llvm.mlir.undef : !llvm.array<2 x ptr>
          %half = llvm.insertvalue %node, %none[0] : !llvm.array<2 x ptr>
          %both = llvm.insertvalue %node, %half[1] : !llvm.array<2 x ptr>
          %0 = llvm.mlir.zero : !node
          %1 = llvm.insertvalue %both, %0[1] : !node
          %2 = llvm.insertvalue %null, %1[1, 0] : !node
          %3 = llvm.insertvalue %tail, %2[1, 1] : !node
          %4 = llvm.insertvalue %size, %3[2] : !node
          llvm.return %4 : !node
        }
        llvm.mlir.global constant @table() : !llvm.array<2 x i32> {
          %text = llvm.mlir.addressof @text : !llvm.ptr
          %table = llvm.mlir.addressof @table : !llvm.ptr
          %to = llvm.ptrtoint %text : !llvm.ptr to i64
          %from = llvm.ptrtoint %table : !llvm.ptr to i64
          %distance = llvm.sub %to, %from : i64
          %short = llvm.trunc %distance : i64 to i32
          %0 = llvm.mlir.zero : !llvm.array<2 x i32>
          %1 = llvm.insertvalue %short, %0[1] : !llvm.array<2 x i32>
          llvm.return %1 : !llvm.array<2 x i32>
        }
        llvm.func @look_up(%offset: i64) -> !llvm.ptr {
          %table = llvm.mlir.addressof @table : !llvm.ptr
          %r = llvm.call_intrinsic "llvm.load.relative.i64"(%table, %offset) : (!llvm.ptr, i64) -> !llvm.ptr
          llvm.return %r : !llvm.ptr
        }"#,
    );
    let text = executable.address("text").unwrap();
    assert_eq!(read::<[usize; 4]>(&executable, "node"), [0, 0, text.addr() + 3, 32]);
    let found = call!(executable, "look_up"(4_i64) -> *const _);
    // SAFETY: It is the address of `@text`.
    assert_eq!(unsafe { CStr::from_ptr(found) }, c"hello");
}

#[test]
fn aliases_lead_to_their_targets() {
    let executable = compile(
        "llvm.mlir.global @pair(dense<[1, 2]> : tensor<2xi32>) : !llvm.array<2 x i32>
        llvm.mlir.alias external @again : i32 {
          %0 = llvm.mlir.addressof @second : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }
        llvm.mlir.alias external @second : i32 {
          %0 = llvm.mlir.addressof @pair : !llvm.ptr
          %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, i32
          llvm.return %1 : !llvm.ptr
        }
        llvm.func @identity(%x: i32) -> i32 { llvm.return %x : i32 }
        llvm.mlir.alias external @same : !llvm.func<i32 (i32)> {
          %0 = llvm.mlir.addressof @identity : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }",
    );
    assert_eq!(read::<i32>(&executable, "again"), 2);
    assert_eq!(call!(executable, "same"(4) -> i32), 4);
}

#[test]
fn a_missing_weak_symbol_is_null() {
    let executable = compile(
        "llvm.func extern_weak @nowhere()
        llvm.func @f() -> !llvm.ptr {
          %0 = llvm.mlir.addressof @nowhere : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }",
    );
    assert!(call!(executable, "f"() -> *const u8).is_null());
}

#[test]
fn each_thread_and_module_has_its_own_thread_locals() {
    let text = "llvm.mlir.global internal thread_local @unused(1 : i8) : i8
        llvm.mlir.global internal thread_local @total(10 : i64) {alignment = 64} : i64
        llvm.func @add(%x: i64) -> i64 {
          %total = llvm.mlir.addressof @total : !llvm.ptr
          %old = llvm.load %total : !llvm.ptr -> i64
          %new = llvm.add %old, %x : i64
          llvm.store %new, %total : i64, !llvm.ptr
          llvm.return %new : i64
        }";
    let first = compile(text);
    let second = compile(text);
    assert_eq!(call!(first, "add"(1_i64) -> i64), 11);
    assert_eq!(call!(second, "add"(2_i64) -> i64), 12);
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(call!(first, "add"(100_i64) -> i64), 110));
    });
    assert_eq!(call!(first, "add"(1_i64) -> i64), 12);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn constructors_run_before_the_first_call_and_destructors_at_the_drop() {
    thread_local!(static LOG: RefCell<Vec<i32>> = const { RefCell::new(Vec::new()) });
    extern "C" fn note(step: i32) {
        LOG.with_borrow_mut(|log| log.push(step));
    }
    let step = |step| {
        format!(
            "llvm.func @step{step}() {{
               %0 = llvm.mlir.constant({step} : i32) : i32
               llvm.call @note(%0) : (i32) -> ()
               llvm.return
             }}"
        )
    };
    let text = [1, 2, 3, 4, 5].map(step).concat()
        + "llvm.func @note(i32)
        llvm.func @atexit(!llvm.ptr) -> i32
        llvm.mlir.global_ctors ctors = [@step2, @step1], priorities = [65535 : i32, 101 : i32],
          data = [#llvm.zero, #llvm.zero]
        llvm.mlir.global_dtors dtors = [@step4, @step5], priorities = [65535 : i32, 101 : i32],
          data = [#llvm.zero, #llvm.zero]
        llvm.func @main() -> i32 {
          %0 = llvm.mlir.addressof @step3 : !llvm.ptr
          %1 = llvm.call @atexit(%0) : (!llvm.ptr) -> i32
          llvm.return %1 : i32
        }";
    let compiler = Compiler::new().with_function("note", note as extern "C" fn(i32));

    drop(compile_with(&compiler, &text));
    let executable = compile_with(&compiler, &text);
    assert_eq!(LOG.take(), []);
    assert_eq!(call!(executable, "main"() -> i32), 0);
    assert_eq!(call!(executable, "main"() -> i32), 0);
    assert_eq!(LOG.take(), [1, 2]);
    drop(executable);
    assert_eq!(LOG.take(), [3, 3, 4, 5]);
}
