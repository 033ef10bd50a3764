// RUN: regionir-opt %s --cse | FileCheck %s

// A reshape reads its shape, so two are not merged across a write to it.
// CHECK-LABEL: @shape_is_written
// CHECK-NEXT:    %[[FIRST:.*]] = memref.reshape
// CHECK-NEXT:    memref.store
// CHECK-NEXT:    %[[SECOND:.*]] = memref.reshape
// CHECK-NEXT:    return %[[FIRST]], %[[SECOND]]
func.func @shape_is_written(%m: memref<8xf32>, %shape: memref<?xindex>, %i: index) -> (memref<*xf32>, memref<*xf32>) {
  %0 = memref.reshape %m(%shape) : (memref<8xf32>, memref<?xindex>) -> memref<*xf32>
  memref.store %i, %shape[%i] : memref<?xindex>
  %1 = memref.reshape %m(%shape) : (memref<8xf32>, memref<?xindex>) -> memref<*xf32>
  return %0, %1 : memref<*xf32>, memref<*xf32>
}
