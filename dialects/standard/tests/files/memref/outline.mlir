// RUN: regionir-opt %s --split-input-file --verify-diagnostics \
// RUN:   --outline-regions=op=scf.execute_region | FileCheck %s

// Only heap memory may outlive outlined code.

// CHECK-LABEL: @heap(
// CHECK:         call @[[OUTLINED:[a-z]+]]()
// CHECK:       func.func private @[[OUTLINED]]()
// CHECK-NEXT:    memref.alloc()
func.func @heap() {
  %0 = scf.execute_region -> memref<?xf32> {
    %1 = memref.alloc() : memref<4xf32>
    %2 = memref.cast %1 : memref<4xf32> to memref<?xf32>
    scf.yield %2 : memref<?xf32>
  }
  return
}

// -----

func.func @stack() {
  %0 = scf.execute_region -> memref<?xf32> {
    // expected-error @below {{stack}}
    %1 = memref.alloca() : memref<4xf32>
    %2 = memref.cast %1 : memref<4xf32> to memref<?xf32>
    scf.yield %2 : memref<?xf32>
  }
  return
}
