// RUN: regionir-opt %s --allow-unregistered-dialect --verify-roundtrip | FileCheck %s

// Text that was written before memref, math, index, ub and dlti were declared still reads.

// CHECK-LABEL: @memref
func.func @memref(%i: index) {
  // CHECK-NEXT: memref.alloc() {alignment = 8 : i64} : memref<f32>
  %0 = "memref.alloc"() {alignment = 8 : i64, operandSegmentSizes = array<i32: 0, 0>} : () -> memref<f32>
  // CHECK-NEXT: memref.load %alloc[] : memref<f32>
  %1 = "memref.load"(%0) <{nontemporal = false}> : (memref<f32>) -> f32
  // CHECK-NEXT: memref.alloca(%arg0) {alignment = 8 : i64} : memref<?xf32>
  %2 = "memref.alloca"(%i) {alignment = 8 : i64, operandSegmentSizes = array<i32: 1, 0>} : (index) -> memref<?xf32>
  // CHECK-NEXT: "memref.tensor_store"(%alloca) {note = #memref.note<1>}
  "memref.tensor_store"(%2) {note = #memref.note<1>} : (memref<?xf32>) -> ()
  return
}

// CHECK-LABEL: @scalars
func.func @scalars() {
  // CHECK-NEXT: %0 = ub.poison : index
  %0 = "ub.poison"() {value = #ub<poison>} : () -> index
  // CHECK-NEXT: %1 = ub.poison : f32
  %1 = "ub.poison"() <{value = #ub.poison<> : f32}> : () -> f32
  // CHECK-NEXT: ub.poison : i32
  %2 = "ub.poison"() <{value = #ub.poison}> : () -> i32
  // CHECK-NEXT: index.cmp ult(%0, %0)
  %3 = "index.cmp"(%0, %0) {pred = #index<cmp_predicate "ult">} : (index, index) -> i1
  // CHECK-NEXT: index.cmp eq(%0, %0)
  %4 = "index.cmp"(%0, %0) {pred = #index<cmp_predicate eq>} : (index, index) -> i1
  // CHECK-NEXT: math.exp %1 fastmath<afn> : f32
  %5 = "math.exp"(%1) {fastmath = #arith.fastmath<afn>} : (f32) -> f32
  // CHECK-NEXT: math.sqrt %1 : f32
  %6 = "math.sqrt"(%1) {fastmath = #arith.fastmath<none>} : (f32) -> f32
  // CHECK-NEXT: "math.gamma"(%1) {a = #math.mode<up>, b = #dlti.dl_spec<any text>} : (f32) -> !index.wide
  %7 = "math.gamma"(%1) {a = #math.mode<up>, b = #dlti.dl_spec<any text>} : (f32) -> !index.wide
  // CHECK-NEXT: "t.op"() {spec = #dlti.dl_spec<!t.ptr = 32 : i64>}
  "t.op"() {spec = #dlti.dl_spec<#dlti.dl_entry<!t.ptr, 32>>} : () -> ()
  return
}
