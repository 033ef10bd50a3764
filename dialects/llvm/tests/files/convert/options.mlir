// RUN: regionir-opt %s --convert-to-llvm="use-bare-ptr-memref-call-conv use-generic-functions" | FileCheck %s

// CHECK-LABEL: llvm.func @aligned(
// CHECK-SAME:      ) -> !llvm.ptr {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(32 : i64) : i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(32 : i64) : i64
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.call @_mlir_memref_to_llvm_aligned_alloc(%[[V1]], %[[V0]]) : (i64, i64) -> !llvm.ptr
// CHECK-NEXT:    llvm.return %[[V2]] : !llvm.ptr
// CHECK-NEXT:  }
func.func @aligned() -> memref<3xf32> {
  %m = memref.alloc() {alignment = 32} : memref<3xf32>
  return %m : memref<3xf32>
}

// An inner module has its own width, and its own declarations. A size is as wide as a pointer.
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
// CHECK-NEXT:  module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
// CHECK-LABEL: llvm.func @narrow(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.sext %[[ARG0]] : i32 to i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.call @_mlir_memref_to_llvm_alloc(%[[V0]]) : (i64) -> !llvm.ptr
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.constant(32 : i32) : i32
// CHECK-NEXT:    llvm.return %[[V2]] : i32
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @_mlir_memref_to_llvm_alloc(
// CHECK-SAME:      i64) -> !llvm.ptr
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @_mlir_memref_to_llvm_aligned_alloc(
// CHECK-SAME:      i64, i64) -> !llvm.ptr
  func.func @narrow(%n: index) -> index {
    %m = memref.alloc(%n) : memref<?xi8>
    %width = index.sizeof
    return %width : index
  }
}
