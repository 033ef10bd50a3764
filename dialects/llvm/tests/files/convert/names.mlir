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
// CHECK-NEXT:    llvm.call @free(%[[V2]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    llvm.call @free_0(%[[ARG0]]) : (i32) -> ()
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
