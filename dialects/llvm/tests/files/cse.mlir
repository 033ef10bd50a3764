// RUN: regionir-opt %s --verify-roundtrip --cse | FileCheck %s

// Equal arithmetic is merged. Loads are not merged across a store, and volatile ones never are.
// CHECK-LABEL: llvm.func @f(
// CHECK-NEXT:    %[[SUM:.*]] = llvm.add
// CHECK-NEXT:    llvm.mul %[[SUM]], %[[SUM]]
// CHECK-NEXT:    %[[BEFORE:.*]] = llvm.load
// CHECK-NEXT:    llvm.store
// CHECK-NEXT:    %[[AFTER:.*]] = llvm.load
// CHECK-COUNT-2: llvm.load volatile
// CHECK-NEXT:    llvm.sub %[[AFTER]], %[[BEFORE]]
llvm.func @f(%p: !llvm.ptr, %x: i32) -> i32 {
  %a = llvm.add %x, %x : i32
  %b = llvm.add %x, %x : i32
  %product = llvm.mul %a, %b : i32
  %before = llvm.load %p : !llvm.ptr -> i32
  llvm.store %product, %p : i32, !llvm.ptr
  %after = llvm.load %p : !llvm.ptr -> i32
  %first = llvm.load volatile %p : !llvm.ptr -> i32
  %second = llvm.load volatile %p : !llvm.ptr -> i32
  %change = llvm.sub %after, %before : i32
  llvm.return %change : i32
}
