// RUN: mini-opt %s --mini-lower | FileCheck %s

!pair = tuple<!mini.num, !mini.array>

// CHECK-LABEL: func.func @swap(
// CHECK-SAME:      %arg0: i64, %arg1: memref<?xi64>, %arg2: i64) -> (i64, i64, memref<?xi64>)
// CHECK-NEXT:    return %arg2, %arg0, %arg1
func.func @swap(%both: tuple<!pair, !mini.num>) -> tuple<!mini.num, !pair> {
  %first = mini.field %both[0] : tuple<!pair, !mini.num>
  %second = mini.field %both[1] : tuple<!pair, !mini.num>
  %swapped = mini.tuple %second, %first : (!mini.num, !pair)
  return %swapped : tuple<!mini.num, !pair>
}
