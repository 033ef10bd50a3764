// RUN: regionir-translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s

llvm.func @f(%a: i32) {
  // expected-error @below {{lower it to the llvm dialect first}}
  %0 = arith.addi %a, %a : i32
  llvm.return
}

// -----

llvm.func @f() attributes {personality = @f} {
  // expected-error @below {{the module has no function or global @missing}}
  llvm.invoke @missing() to ^done unwind ^pad : () -> ()
^pad:
  %e = llvm.landingpad cleanup : i32
  llvm.return
^done:
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{the llvm dialect does not declare it}}
  "llvm.intr.coro.end"() : () -> ()
  llvm.return
}

// -----

// expected-error @below {{LLVM IR has no such op in a module}}
func.func private @f()

// -----

llvm.func @f() {
  // expected-error @below {{LLVM IR has no type 'index'}}
  %0 = llvm.mlir.undef : !llvm.struct<(index)>
  %1 = llvm.freeze %0 : !llvm.struct<(index)>
  llvm.return
}

// -----

// expected-error @below {{must not be empty or have a NUL}}
llvm.func @"a\00"()

// -----

// expected-error @below {{LLVM reserves the names}}
llvm.func @llvm.mine() { llvm.return }

// -----

// expected-error @below {{does not suit}}
llvm.mlir.global @g(1.0 : f64) : f32

// -----

// expected-error @below {{would list more than 2^26 members}}
llvm.mlir.global @g(dense<1> : tensor<1000000000000xi8>) : !llvm.array<1000000000000 x i8>

// -----

llvm.mlir.global @g() : i64 {
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  %1 = llvm.ptrtoint %0 : !llvm.ptr to i64
  // expected-error @below {{no constant for its result}}
  %2 = llvm.mul %1, %1 : i64
  llvm.return %2 : i64
}

// -----

// expected-error @below {{in a cycle}}
llvm.mlir.alias external @a : i32 {
  %0 = llvm.mlir.addressof @a : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{'trunc' cannot make 'i64' of 'i32'}}
  %0 = llvm.trunc %a : i32 to i64
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{the alignment 3}}
  %0 = llvm.load %p {alignment = 3 : i64} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{the case 1 twice}}
  llvm.switch %a : i32, ^end [1: ^end, 1: ^end]
^end:
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %q: !llvm.ptr) {
  // expected-error @below {{passes one block different operands}}
  llvm.indirectbr %p : !llvm.ptr, [^end(%p : !llvm.ptr), ^end(%q : !llvm.ptr)]
^end(%x: !llvm.ptr):
  llvm.return
}

// -----

llvm.func @f() -> i32 attributes {personality = @f} {
  %r = llvm.invoke @f() to ^done unwind ^pad : () -> i32
^done:
  llvm.return %r : i32
^pad:
  %e = llvm.landingpad cleanup : i32
  // expected-error @below {{on a path where that has unwound}}
  llvm.return %r : i32
}

// -----

llvm.func @f() {
  // expected-error @below {{must follow a 'musttail' call}}
  llvm.call musttail @f() : () -> ()
  llvm.intr.trap
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: f32) {
  // expected-error @below {{'llvm.signext' does not suit 'f32'}}
  llvm.call %p(%x) : !llvm.ptr, (f32 {llvm.signext}) -> ()
  llvm.return
}

// -----

// expected-error @below {{a function cannot have 'noalias'}}
llvm.func @f() attributes {passthrough = ["noalias"]}

// -----

llvm.func @f(%a: i32, %c: i1) {
  // expected-error @below {{argument #1 of 'llvm.ctlz' must be a constant}}
  %0 = llvm.call_intrinsic "llvm.ctlz.i32"(%a, %c) : (i32, i1) -> i32
  llvm.return
}

// -----

llvm.func @f(%a: i8) {
  // expected-error @below {{'llvm.bswap' has no form for these types}}
  %0 = llvm.intr.bswap(%a) : (i8) -> i8
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{its constraints have 2 operands}}
  llvm.inline_asm "", "r,r" %a : (i32) -> ()
  llvm.return
}

// -----

// expected-error @below {{'Debug Info Version' cannot have this value}}
llvm.module_flags [#llvm.mlir.module_flag<warning, "Debug Info Version", 2 : i32>]

// -----

#file = #llvm.di_file<"a.c" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
#g = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "g", subprogramFlags = Definition>
llvm.func @f(%a: i32) {
  // expected-error @below {{another subprogram than its location is in}}
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #g> = %a : i32
  llvm.return
} loc(fused<#f>[unknown])

// -----

// expected-error @below {{a value cannot have the type}}
llvm.func @f(!llvm.struct<"FILE", opaque>)

// -----

// expected-error @below {{the flag 'PIC Level' cannot}}
llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", -1 : i32>]

// -----

// expected-error @below {{the part 'pe:64:64'}}
module attributes {llvm.data_layout = "pe:64:64"} {}

// -----

llvm.func @variadic(i32, ...)
llvm.func @f(%a: i32, %b: f64) attributes {personality = @f} {
  // expected-error @below {{its callee is variadic, so it needs 'var_callee_type'}}
  llvm.invoke @variadic(%a, %b) to ^done unwind ^pad : (i32, f64) -> ()
^pad:
  %e = llvm.landingpad cleanup : i32
  llvm.return
^done:
  llvm.return
}

// -----

module attributes {llvm.target_triple = "amdgcn-amd-amdhsa"} {
  llvm.func @f(%count: i32) {
    %0 = llvm.alloca %count x i32 : (i32) -> !llvm.ptr<5>
    // expected-error @below {{the target's stack is in address space 5}}
    %1 = llvm.alloca %count x i32 : (i32) -> !llvm.ptr
    llvm.return
  }
}

// -----

module attributes {llvm.target_triple = "x86_64-pc-windows-msvc"} {
  llvm.comdat @comdats {
    // expected-error @below {{in COFF, a comdat must not have the name of a private symbol}}
    llvm.comdat_selector @g any
  }
  llvm.mlir.global private @g(1 : i32) comdat(@comdats::@g) : i32
}

// -----

module attributes {llvm.data_layout = "p:24:8"} {
  llvm.func @f(%p: !llvm.ptr) {
    // expected-error @below {{the size of its value is not a power of two}}
    %0 = llvm.load %p atomic acquire {alignment = 4 : i64} : !llvm.ptr -> !llvm.ptr
    llvm.return
  }
}

// -----

// expected-error @below {{a vector is larger than 4 GiB}}
llvm.func @f(vector<2147483648xi64>)

// -----

// expected-error @below {{LLVM IR has no type '!llvm.struct<"a">'}}
llvm.mlir.global @g() : !llvm.struct<"a", (array<2 x struct<"a">>)>
