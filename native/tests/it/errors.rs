//! What cannot be compiled.

use expect_test::{Expect, expect};
use regionir::prelude::*;
use regionir_native::Compiler;

use crate::support::{Numbers, compile, context, error_with};

#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&error_with(&Compiler::new(), text));
}

/// Checks the first line of the error for each function body.
#[track_caller]
fn check_bodies(bodies: &[&str], expected: Expect) {
    let first_line = |body| {
        let text = format!("llvm.func @f(%n: i64, %p: !llvm.ptr) {{\n{body}\nllvm.return\n}}");
        // Optimization would remove the unused allocations.
        let error = error_with(&Compiler::new().without_optimization(), &text);
        error.lines().next().unwrap().to_owned() + "\n"
    };
    expected.assert_eq(&bodies.iter().map(first_line).collect::<String>());
}

#[test]
fn long_double_points_to_the_export() {
    check(
        "llvm.func @f(%p: !llvm.ptr) {\n  %0 = llvm.load %p : !llvm.ptr -> f80\n  llvm.return\n}",
        expect![[r#"
            <input>:2:8: error: 'llvm.load' op needs the type 'f80', which the Cranelift back end lacks
            note: LLVM can compile it: export the module as LLVM IR, with 'regionir-translate --mlir-to-llvmir'"#]],
    );
}

#[test]
fn what_cranelift_lacks_is_named() {
    check_bodies(
        &[
            r#"llvm.inline_asm "nop", "" : () -> ()"#,
            r#"llvm.call_intrinsic "llvm.x86.sse2.pause"() : () -> ()"#,
            "%0 = llvm.load %p : !llvm.ptr -> vector<[4]xi32>",
            "%0 = llvm.load %p : !llvm.ptr -> i100000",
            "%0 = llvm.load %p : !llvm.ptr -> !llvm.array<1000000000 x i8>",
            "%0 = llvm.inttoptr %n : i64 to !llvm.ptr<257>",
            "llvm.call musttail %p(%n, %p) : !llvm.ptr, (i64, !llvm.ptr) -> ()",
            "llvm.call %p(%p) : !llvm.ptr, (!llvm.ptr {llvm.byval = i64, llvm.align = 8192}) -> ()",
            "llvm.call win64cc %p() : !llvm.ptr, () -> ()",
        ],
        expect![[r#"
            <input>:2:1: error: 'llvm.inline_asm' op needs inline assembly, which the Cranelift back end lacks
            <input>:2:1: error: 'llvm.call_intrinsic' op needs the intrinsic 'llvm.x86.sse2.pause', which the Cranelift back end lacks
            <input>:2:6: error: 'llvm.load' op needs the type 'vector<[4]xi32>', which the Cranelift back end lacks
            <input>:2:6: error: 'llvm.load' op needs the type 'i100000', which the Cranelift back end lacks
            <input>:2:6: error: 'llvm.load' op needs a value as large as '!llvm.array<1000000000 x i8>', which the Cranelift back end lacks
            <input>:2:6: error: 'llvm.inttoptr' op needs the type '!llvm.ptr<257>', which the Cranelift back end lacks
            <input>:2:1: error: 'llvm.call' op needs guaranteed tail calls, which the Cranelift back end lacks
            <input>:2:1: error: 'llvm.call' op needs an argument that is aligned to 8192 bytes, which the Cranelift back end lacks
            <input>:2:1: error: 'llvm.call' op needs the calling convention 'win64cc', which the Cranelift back end lacks
        "#]],
    );
}

#[test]
fn too_many_words_of_arguments_are_refused() {
    let huge = "!llvm.array<600 x i8192>";
    check(
        &format!("llvm.func @f(%x: {huge}) {{ llvm.return }}"),
        expect![[r#"
        <input>:1:1: error: 'llvm.func' op needs arguments of more than 65535 words, which the Cranelift back end lacks
        note: LLVM can compile it: export the module as LLVM IR, with 'regionir-translate --mlir-to-llvmir'"#]],
    );
    check_bodies(
        &[&format!(
            "%bit = llvm.trunc %n : i64 to i1 %x = llvm.mlir.zero : {huge}
             llvm.cond_br %bit, ^next(%x : {huge}), ^next(%x : {huge})
             ^next(%y: {huge}):"
        )],
        expect![[r#"
            <input>:3:14: error: 'llvm.cond_br' op needs arguments of more than 65535 words, which the Cranelift back end lacks
        "#]],
    );
}

#[test]
fn exceptions_are_refused() {
    check(
        "llvm.func @personality(...) -> i32
        llvm.func @f() attributes {personality = @personality} {
          llvm.invoke @f() to ^done unwind ^caught : () -> ()
        ^caught:
          %0 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
          llvm.br ^done
        ^done:
          llvm.return
        }",
        expect![[r#"
            <input>:3:11: error: 'llvm.invoke' op needs exceptions, which the Cranelift back end lacks
            note: LLVM can compile it: export the module as LLVM IR, with 'regionir-translate --mlir-to-llvmir'"#]],
    );
}

#[test]
fn what_the_verifier_lets_through_is_an_error() {
    check_bodies(
        &[
            "%0 = llvm.bitcast %n : i64 to f32",
            r#"%0 = llvm.call_intrinsic "llvm.sqrt.f64"(%n) : (i64) -> f64"#,
            "%0 = llvm.alloca %n x i8 {alignment = 3} : (i64) -> !llvm.ptr",
            r#"%0 = llvm.alloca %n x !llvm.struct<"hidden", opaque> : (i64) -> !llvm.ptr"#,
            "%0 = llvm.mlir.constant(4000000000) : i64 %1 = llvm.alloca %0 x i8 : (i64) -> !llvm.ptr
             llvm.call @f(%n, %1) : (i64, !llvm.ptr) -> ()",
            r#"%0 = llvm.alloca %n x !llvm.struct<"endless", (i8, struct<"endless">)> : (i64) -> !llvm.ptr"#,
            "llvm.intr.vastart %p : !llvm.ptr",
        ],
        expect![[r#"
            <input>:2:6: error: 'llvm.bitcast' op cannot be compiled: LLVM does not allow these types of operands and results
            <input>:2:6: error: 'llvm.call_intrinsic' op cannot be compiled: LLVM does not allow these types of operands and results
            <input>:2:6: error: 'llvm.alloca' op cannot be compiled: the alignment 3 must be a power of two, and at most 16777216
            <input>:2:6: error: 'llvm.alloca' op cannot be compiled: '!llvm.struct<"hidden", opaque>' has no size, or is too large
            <input>:2:48: error: 'llvm.alloca' op cannot be compiled: the stack frame exceeds 1073741824 bytes
            <input>:2:6: error: 'llvm.alloca' op cannot be compiled: '!llvm.struct<"endless">' contains itself
            <input>:2:1: error: 'llvm.intr.vastart' op cannot be compiled: its function is not variadic
        "#]],
    );
}

#[test]
fn modules_that_cannot_be_linked_are_refused() {
    let modules = [
        r#"module attributes {llvm.target_triple = "wasm32-unknown-unknown"} {}"#,
        r#"module attributes {llvm.data_layout = "e-p:32:32"} {}"#,
        r#"module attributes {llvm.data_layout = "e-p:64:64:64:32"} {}"#,
        r#"module attributes {llvm.data_layout = "E"} {}"#,
        r#"module attributes {llvm.data_layout = "e-p1:32:32"} { llvm.mlir.global @p(#llvm.zero) : !llvm.ptr<1> }"#,
        r#"module attributes {llvm.target_triple = "x86_64-pc-windows-msvc"} {}"#,
        r#"module attributes {llvm.module_asm = ["nop"]} {}"#,
        r#"llvm.mlir.global @"a\00b"(1 : i8) : i8"#,
        "llvm.mlir.global @huge(#llvm.zero) : !llvm.array<5000000000 x i8>",
        "llvm.mlir.alias external @loop : i8 {
           %0 = llvm.mlir.addressof @loop : !llvm.ptr
           llvm.return %0 : !llvm.ptr
         }",
    ];
    let first_line = |text| error_with(&Compiler::new(), text).lines().next().unwrap().to_owned();
    expect![[r#"
        <input>:1:1: error: 'builtin.module' op needs cross-compilation to 'wasm32-unknown-unknown', which the Cranelift back end lacks
        <input>:1:1: error: 'builtin.module' op needs pointers of 32 bits, which the Cranelift back end lacks
        <input>:1:1: error: 'builtin.module' op needs pointer offsets of 32 bits, which the Cranelift back end lacks
        <input>:1:1: error: 'builtin.module' op needs a big-endian data layout, which the Cranelift back end lacks
        <input>:1:55: error: 'llvm.mlir.global' op needs pointers of 32 bits, which the Cranelift back end lacks
        <input>:1:1: error: 'builtin.module' op needs cross-compilation to 'x86_64-pc-windows-msvc', which the Cranelift back end lacks
        <input>:1:1: error: 'builtin.module' op needs module-level assembly, which the Cranelift back end lacks
        <input>:1:1: error: 'llvm.mlir.global' op cannot be compiled: the name of a symbol or a section must not hold a zero byte
        <input>:1:1: error: 'llvm.mlir.global' op cannot be compiled: its 5000000000 bytes exceed the limit of 2147483647
        <input>:1:1: error: 'llvm.mlir.alias' op cannot be compiled: it must lead to a definition, and be thread-local only if that is"#]].assert_eq(&modules.map(first_line).join("\n"));
}

#[test]
fn a_missing_symbol_is_an_error_only_if_it_is_used() {
    compile("llvm.func @nowhere_to_be_found(f80)");
    check(
        "llvm.func @f() {
          llvm.call @nowhere_to_be_found() : () -> ()
          llvm.return
        }
        llvm.func @nowhere_to_be_found()",
        expect![
            "<input>:5:9: error: 'llvm.func' op needs the symbol 'nowhere_to_be_found', which is not in the module, the host's functions and data, the shared libraries or this process"
        ],
    );
}

#[test]
fn an_op_without_a_lowering_is_refused() {
    check(
        "func.func @f() {\n  %0 = arith.constant dense<1> : tensor<2xi8>\n  return\n}",
        expect![
            "<input>:2:8: error: 'arith.constant' op has the type 'tensor<2xi8>', which cannot be lowered: turn tensors into memrefs first"
        ],
    );
}

#[test]
fn the_context_needs_the_llvm_dialect() {
    let mut ir = Ir::new(&Context::new(Dialects::new()));
    let module = ir.parse("").unwrap();
    let error = regionir_native::compile(&ir, module).unwrap_err();
    assert!(error.message().contains("regionir_llvm::dialect()"), "{error}");
}

/// The verifier allows many combinations of types that LLVM does not, and checks no intrinsic that
/// is called by name. Each must give code that Cranelift's verifier accepts, or else an error.
#[test]
fn no_combination_of_types_panics() {
    let ops = "add sdiv ashr fadd frem fneg select freeze bitcast addrspacecast trunc zext sext \
        ptrtoint inttoptr fpext fptrunc sitofp uitofp fptosi fptoui extractelement insertelement va_arg \
        load store intr.powi intr.lround intr.ucmp intr.frexp intr.sincos intr.unknown unknown";
    let intrinsics = "abs ctlz cttz bswap fshl fshr scmp smax stepvector sadd.with.overflow \
        umul.with.overflow sshl.sat usub.sat vector.reduce.add vector.reduce.fmax fabs sqrt copysign maxnum \
        fma powi ldexp frexp modf fptoui.sat lrint pow expect is.constant ptrmask load.relative stacksave \
        stackrestore va_copy trap get.rounding canonicalize";
    let types = "i1 i13 i32 i64 i128 i200 bf16 f32 f64 !llvm.ptr vector<1xf32> vector<2xf32> \
        vector<3xi1> vector<5xi64> vector<2x!llvm.ptr> !llvm.struct<()> !llvm.struct<(f32,i32)> \
        !llvm.struct<(i13,i1)> !llvm.array<2xf16>";
    let types = Vec::from_iter(types.split_whitespace().map(|ty| ty.replace("2xf16", "2 x f16")));
    let ops = ops.split_whitespace().map(|name| (format!(r#""llvm.{name}""#), 80));
    let intrinsics = intrinsics.split_whitespace();
    let intrinsics = intrinsics.map(|name| (format!(r#"llvm.call_intrinsic "llvm.{name}""#), 40));

    let ctx = context();
    let mut numbers = Numbers(1);
    let mut compiled = 0;
    for (op, rounds) in ops.chain(intrinsics) {
        for _ in 0..rounds {
            let pair = [(); 2].map(|()| types[numbers.below(types.len())].as_str());
            let picks = Vec::from_iter(
                (0..[1, 1, 2, 2, 3][numbers.below(5)]).map(|_| numbers.below(3) / 2),
            );
            let names = Vec::from_iter(picks.iter().map(|&pick| ["%x", "%y"][pick])).join(", ");
            let operand_types = Vec::from_iter(picks.iter().map(|&pick| pair[pick])).join(", ");
            let result = pair[numbers.below(2)];
            let text = format!(
                "llvm.func @f(%x: {}, %y: {}) -> {result} {{
                   %r = {op}({names}) : ({operand_types}) -> {result}
                   llvm.return %r : {result}
                 }}",
                pair[0], pair[1]
            );
            let mut ir = Ir::new(&ctx);
            let Ok(module) = ir.parse(&text) else { continue };
            match regionir_native::compile(&ir, module) {
                Ok(_) => compiled += 1,
                Err(error) => assert_eq!(
                    error.position().map(|(_, line, _)| line),
                    Some(2),
                    "{text}\n{error}"
                ),
            }
        }
    }
    assert!(compiled > 200, "{compiled}");
}
