// RUN: regionir-opt %s --convert-to-llvm | FileCheck %s

// This is not the library's function, so it is renamed.
// CHECK-LABEL: llvm.func @free_0(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) attributes {sym_visibility = "private"} {
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
func.func private @free(%x: i32) {
  return
}

// This is the library's function, with another signature, so it is called by address.
// CHECK-LABEL: llvm.func @malloc(
// CHECK-SAME:      i32) -> i64 attributes {sym_visibility = "private"}
func.func private @malloc(i32) -> i64

// CHECK-LABEL: llvm.func @f(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(4 : i64) : i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.addressof @malloc : !llvm.ptr
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.call %[[V1]](%[[V0]]) : !llvm.ptr, (i64) -> !llvm.ptr
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.zero : !llvm.ptr
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.icmp "eq" %[[V2]], %[[V3]] : !llvm.ptr
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.icmp "ne" %[[V0]], %[[V5]] : i64
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.and %[[V4]], %[[V6]] : i1
// CHECK-NEXT:    llvm.call @__regionir_trap_if(%[[V7]]) : (i1) -> ()
// CHECK-NEXT:    llvm.call @free(%[[V2]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    llvm.call @free_0(%[[ARG0]]) : (i32) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func internal @__regionir_trap_if(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1) {
// CHECK-NEXT:    llvm.cond_br %[[ARG0]], ^bb1, ^bb2
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    llvm.intr.trap
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @free(
// CHECK-SAME:      !llvm.ptr)
func.func @f(%x: i32) {
  %m = memref.alloc() : memref<f32>
  memref.dealloc %m : memref<f32>
  call @free(%x) : (i32) -> ()
  return
}
