// RUN: regionir-opt %s --convert-to-llvm="use-bare-ptr-memref-call-conv use-generic-functions" | FileCheck %s

// CHECK-LABEL: llvm.func @aligned(
// CHECK-SAME:      ) -> !llvm.ptr {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(32 : i64) : i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(32 : i64) : i64
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.call @_mlir_memref_to_llvm_aligned_alloc(%[[V1]], %[[V0]]) : (i64, i64) -> !llvm.ptr
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.zero : !llvm.ptr
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.icmp "eq" %[[V2]], %[[V3]] : !llvm.ptr
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.icmp "ne" %[[V0]], %[[V5]] : i64
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.and %[[V4]], %[[V6]] : i1
// CHECK-NEXT:    llvm.call @__regionir_trap_if(%[[V7]]) : (i1) -> ()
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
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.zero : !llvm.ptr
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.icmp "eq" %[[V1]], %[[V2]] : !llvm.ptr
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.icmp "ne" %[[V0]], %[[V4]] : i64
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.and %[[V3]], %[[V5]] : i1
// CHECK-NEXT:    llvm.call @__regionir_trap_if(%[[V6]]) : (i1) -> ()
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.mlir.constant(32 : i32) : i32
// CHECK-NEXT:    llvm.return %[[V7]] : i32
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @_mlir_memref_to_llvm_alloc(
// CHECK-SAME:      i64) -> !llvm.ptr
// CHECK-LABEL: llvm.func internal @__regionir_trap_if(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1) {
// CHECK-NEXT:    llvm.cond_br %[[ARG0]], ^bb1, ^bb2
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    llvm.intr.trap
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @_mlir_memref_to_llvm_aligned_alloc(
// CHECK-SAME:      i64, i64) -> !llvm.ptr
// CHECK-LABEL: llvm.func internal @__regionir_trap_if(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1) {
// CHECK-NEXT:    llvm.cond_br %[[ARG0]], ^bb1, ^bb2
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    llvm.intr.trap
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
  func.func @narrow(%n: index) -> index {
    %m = memref.alloc(%n) : memref<?xi8>
    %width = index.sizeof
    return %width : index
  }
}
