// RUN: regionir-opt %s --verify-roundtrip | FileCheck %s
// RUN: regionir-opt %s --sccp --inline --remove-dead-values --canonicalize | FileCheck %s

// What MLIR's verifier accepts is accepted, and the passes do not rely on more.

// CHECK: @zeros(dense<-0.000000e+00>
llvm.mlir.global common @zeros(dense<-0.0> : vector<2xf32>) : vector<2xf32>

// CHECK: @callee(%arg0: i64, %arg1: i64) -> i64
llvm.func internal @callee(%a: i64, %unused: i64) -> i64 attributes {sym_visibility = "private"} {
  llvm.return %a : i64
}

// CHECK-LABEL: @invokes
llvm.func @invokes(%p: !llvm.ptr) -> f32 attributes {personality = @invokes} {
  // CHECK: llvm.load %arg0 atomic
  %0 = llvm.load %p atomic seq_cst {alignment = 16} : !llvm.ptr -> !llvm.ppc_fp128
  // CHECK: "llvm.intr.coro.size"
  %1 = "llvm.intr.coro.size"() : () -> i64
  %2 = llvm.mlir.constant(1 : i8) : i8
  // CHECK: llvm.invoke @missing()
  llvm.invoke @missing() to ^next unwind ^failed : () -> ()
^next:
  // CHECK: %[[RESULT:.*]] = llvm.invoke @callee({{.*}} : (i8) -> f32
  %3 = llvm.invoke @callee(%2) to ^done unwind ^failed : (i8) -> f32
^done:
  // CHECK: llvm.return %[[RESULT]]
  llvm.return %3 : f32
^failed:
  %4 = llvm.landingpad cleanup : i32
  llvm.resume %4 : i32
}
