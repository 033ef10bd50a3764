// RUN: mini-opt %s --mem2reg | FileCheck %s --implicit-check-not=mini.var

// A variable that a branch assigns becomes a result of the `mini.if`.
// CHECK-LABEL: func.func @choose(
// CHECK-NEXT:    %[[CHOSEN:.*]] = mini.if %arg0 -> !mini.array
// CHECK-NEXT:      mini.yield %arg2
// CHECK-NEXT:    else
// CHECK-NEXT:      mini.yield %arg1
// CHECK:         return %[[CHOSEN]]
func.func @choose(%condition: !mini.num, %first: !mini.array, %second: !mini.array) -> !mini.array {
  %variable = mini.let %first : !mini.array
  mini.if %condition {
    mini.set %variable = %second : !mini.var<!mini.array>
    mini.yield
  } else {
    mini.yield
  }
  %chosen = mini.get %variable : !mini.var<!mini.array>
  return %chosen : !mini.array
}
