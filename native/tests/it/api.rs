//! Looking functions up, and what the host supplies.

use std::ptr::NonNull;

use expect_test::expect;
use regionir_native::{Compiler, Launch, ResultType, Returned};

use crate::support::{call, compile, compile_with, error_with, parse};

#[test]
fn a_signature_must_match_the_ir() {
    let executable = compile(
        "llvm.mlir.global @data(1 : i8) : i8
        llvm.func @pick(%flag: i1, %x: f32, %pointer: !llvm.ptr) -> f32 { llvm.return %x : f32 }
        llvm.func @pair(%x: !llvm.struct<(i32, i32)>) { llvm.return }
        llvm.func @declared()",
    );
    assert!(executable.function::<fn(bool, f32, Option<NonNull<u8>>) -> f32>("pick").is_ok());
    assert!(executable.function::<fn(bool, f32, extern "C" fn()) -> f32>("pick").is_ok());
    let errors = [
        executable.function::<fn(u8, f32, *mut u8) -> f32>("pick").unwrap_err(),
        executable.function::<fn(bool, f32, usize) -> f32>("pick").unwrap_err(),
        executable.function::<fn(bool, f32) -> f32>("pick").unwrap_err(),
        executable.function::<fn(bool, f32, *mut u8)>("pick").unwrap_err(),
        executable.function::<fn(i64)>("pair").unwrap_err(),
        executable.function::<fn()>("pack").unwrap_err(),
        executable.function::<fn()>("data").unwrap_err(),
        executable.function::<fn()>("declared").unwrap_err(),
    ];
    expect![[r#"
        error: '@pick' has the type (i1, f32, ptr) -> f32, not (i8, f32, ptr) -> f32
        error: '@pick' has the type (i1, f32, ptr) -> f32, not (i1, f32, i64) -> f32
        error: '@pick' has the type (i1, f32, ptr) -> f32, not (i1, f32) -> f32
        error: '@pick' has the type (i1, f32, ptr) -> f32, not (i1, f32, ptr) -> ()
        error: '@pair' has the type (!llvm.struct<(i32, i32)>) -> (), not (i64) -> ()
        error: the module defines no function '@pack'; did you mean 'pick', 'pair'?
        error: the module defines no function '@data'
        error: the module defines no function '@declared'"#]]
    .assert_eq(&errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn the_host_supplies_functions_and_data_before_the_process() {
    extern "C" fn not_abs(x: i32) -> i32 {
        x + 1000
    }
    let mut counter = 5_i32;
    let compiler = Compiler::new()
        .with_function("abs", not_abs as extern "C" fn(i32) -> i32)
        .with_data("counter", &raw mut counter);
    let executable = compile_with(
        &compiler,
        "llvm.func @abs(i32) -> i32
        llvm.mlir.global external @counter() : i32
        llvm.func @f() {
          %counter = llvm.mlir.addressof @counter : !llvm.ptr
          %0 = llvm.load %counter : !llvm.ptr -> i32
          %1 = llvm.call @abs(%0) : (i32) -> i32
          llvm.store %1, %counter : i32, !llvm.ptr
          llvm.return
        }",
    );
    drop(compiler);
    call!(executable, "f"() -> ());
    assert_eq!(counter, 1005);
}

#[test]
fn a_host_function_must_match_its_declaration() {
    extern "C" fn host(_: i8) {}
    let compiler = Compiler::new().with_function("host", host as extern "C" fn(i8));
    let user = "llvm.func @f() -> !llvm.ptr {
          %0 = llvm.mlir.addressof @host : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }";
    compile_with(&compiler, &format!("llvm.func @host(i8 {{llvm.signext}})\n{user}"));
    let declarations = [
        "llvm.func @host(i16)",
        "llvm.func @host(i8, ...)",
        "llvm.func @host(i8)",
        "llvm.mlir.global external @host() : i8",
    ];
    let errors = declarations.map(|line| error_with(&compiler, &format!("{line}\n{user}")));
    expect![[r#"
        <input>:1:1: error: 'llvm.func' op cannot be compiled: it has the type (i16) -> (), but the host's function has (i8) -> ()
        <input>:1:1: error: 'llvm.func' op cannot be compiled: it has the type (i8, ...) -> (), but the host's function has (i8) -> ()
        <input>:1:1: error: 'llvm.func' op cannot be compiled: parameter #0 must have 'llvm.signext' if, and only if, the host's function takes a signed integer there
        <input>:1:1: error: 'llvm.mlir.global' op cannot be compiled: the host supplies a function under its name"#]].assert_eq(&errors.join("\n"));
}

#[test]
fn compiling_leaves_the_module_alone() {
    let (ir, module) = parse(
        "llvm.func @f(%x: i64) -> i64 {
          %one = llvm.mlir.constant(1) : i64
          %variable = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
          llvm.store %x, %variable : i64, !llvm.ptr
          %0 = llvm.load %variable : !llvm.ptr -> i64
          llvm.return %0 : i64
        }",
    );
    let before = module.display(&ir).to_string();
    for compiler in [Compiler::new(), Compiler::new().without_optimization()] {
        let executable = compiler.compile(&ir, module).unwrap();
        assert_eq!(call!(executable, "f"(3_i64) -> i64), 3);
    }
    assert_eq!(module.display(&ir).to_string(), before);
}

#[test]
fn the_standard_dialects_are_lowered_in_a_copy() {
    let (ir, module) = parse(
        "func.func @sum_of_squares(%n: index) -> index {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %squares = memref.alloca(%n) : memref<?xindex>
          scf.for %i = %c0 to %n step %c1 {
            %square = arith.muli %i, %i : index
            memref.store %square, %squares[%i] : memref<?xindex>
          }
          %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
            %square = memref.load %squares[%i] : memref<?xindex>
            %next = arith.addi %sum, %square : index
            scf.yield %next : index
          }
          return %total : index
        }",
    );
    let before = module.display(&ir).to_string();
    let executable = regionir_native::compile(&ir, module).unwrap();
    assert_eq!(call!(executable, "sum_of_squares"(5_usize) -> usize), 30);
    assert_eq!(module.display(&ir).to_string(), before);
}

#[test]
fn a_launch_checks_the_type_of_its_entry() {
    let (ir, module) = parse(
        "llvm.func @main() -> f32 {
          %0 = llvm.mlir.constant(-0.0425 : f32) : f32
          llvm.return %0 : f32
        }",
    );
    let run = |result| {
        let mut launch = Launch::new(&ir, module);
        launch.result = result;
        // SAFETY: The program only returns a number.
        unsafe { launch.run() }
    };
    assert_eq!(run(None).unwrap(), Returned::F32(-0.0425));
    assert_eq!(run(Some(ResultType::F32)).unwrap().to_string(), "-4.250000e-02");
    expect!["<input>:1:1: error: '@main' has the type () -> f32, not () -> i64"]
        .assert_eq(&run(Some(ResultType::I64)).unwrap_err().to_string());
}

#[test]
fn a_sign_extended_bit_is_not_a_bool() {
    let executable =
        compile("llvm.func @f(%bit: i1) -> (i1 {llvm.signext}) { llvm.return %bit : i1 }");
    expect!["error: '@f' has the type (i1) -> i1 signext, not (i1) -> i1"]
        .assert_eq(&executable.function::<fn(bool) -> bool>("f").unwrap_err().to_string());
}
