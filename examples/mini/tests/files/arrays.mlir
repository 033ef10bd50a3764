// RUN: mini-opt %s --mini-lower | FileCheck %s

// CHECK-LABEL: func.func @read(%arg0: memref<?xi64>, %arg1: i64)
// CHECK:         %[[SIZE:.*]] = memref.dim %arg0
// CHECK-NEXT:    %[[LENGTH:.*]] = arith.index_cast %[[SIZE]]
// CHECK-NEXT:    %[[IS_VALID:.*]] = arith.cmpi ult, %arg1, %[[LENGTH]]
// CHECK-NEXT:    cf.assert %[[IS_VALID]], "{{.*}}the index is out of bounds"
// CHECK-NEXT:    %[[INDEX:.*]] = arith.index_cast %arg1
// CHECK-NEXT:    memref.load %arg0[%[[INDEX]]]
func.func @read(%array: !mini.array, %index: !mini.num) -> !mini.num {
  %element = mini.read %array[%index]
  return %element : !mini.num
}
