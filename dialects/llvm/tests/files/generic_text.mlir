// RUN: regionir-opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s

// Text that was written before the llvm dialect was declared still reads.

// CHECK-LABEL: @types_and_attributes
func.func @types_and_attributes() {
  // CHECK-NEXT: llvm.mlir.undef : !llvm.ptr<i8>
  %0 = "llvm.mlir.undef"() : () -> !llvm.ptr<i8>
  // CHECK-NEXT: "llvm.mlir.null"() : () -> !llvm.struct<"list", (ptr<struct<"list">>)>
  %1 = "llvm.mlir.null"() : () -> !llvm.struct<"list", (ptr<struct<"list">>)>
  // CHECK-NEXT: {a = #llvm.di_basic_type<size = 8>, b = #llvm.loopopts<disable_licm = true>} : () -> !llvm.vec<4 x ptr>
  %2 = "t.op"() {a = #llvm.di_basic_type<size = 8>, b = #llvm.loopopts<disable_licm = true>} : () -> !llvm.vec<4 x ptr>
  return
}

// CHECK-LABEL: @flags
func.func @flags(%i: i32, %p: !llvm.ptr) {
  // CHECK-NEXT: llvm.add %arg0, %arg0 overflow<nsw> : i32
  %0 = "llvm.add"(%i, %i) <{overflowFlags = #llvm.overflow<nsw>}> : (i32, i32) -> i32
  // CHECK-NEXT: llvm.trunc %arg0 overflow<nuw> : i32 to i8
  %1 = "llvm.trunc"(%i) <{overflowFlags = 2 : i64}> : (i32) -> i8
  // CHECK-NEXT: llvm.getelementptr inbounds %arg1[1]
  %2 = "llvm.getelementptr"(%p) <{elem_type = i8, noWrapFlags = 3 : i64, rawConstantIndices = array<i32: 1>}> : (!llvm.ptr) -> !llvm.ptr
  return
}
