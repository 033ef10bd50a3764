// RUN: mini-opt %s --mini-simplify | FileCheck %s

// CHECK-LABEL: func.func @merge(
// CHECK-NEXT:    %[[THREE:.*]] = mini.const 3
// CHECK-NEXT:    %[[SUM:.*]] = mini.binary add %arg0, %[[THREE]]
// CHECK-NEXT:    return %[[SUM]]
func.func @merge(%x: !mini.num) -> !mini.num {
  %one = mini.const 1
  %two = mini.const 2
  %inner = mini.binary add %x, %one
  %outer = mini.binary add %inner, %two
  return %outer : !mini.num
}
