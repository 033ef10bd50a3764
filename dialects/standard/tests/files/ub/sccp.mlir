// RUN: regionir-opt %s --sccp | FileCheck %s

// A value that is only sometimes poison is not taken for poison.
// CHECK-LABEL: @sometimes_poison(
// CHECK:         %[[NEXT:.*]] = arith.addi
// CHECK:         return %[[NEXT]]
func.func @sometimes_poison(%c: i1) -> i8 {
  %p = ub.poison : i8
  %one = arith.constant 1 : i8
  cf.br ^loop(%p : i8)
^loop(%x: i8):
  %next = arith.addi %x, %one : i8
  cf.cond_br %c, ^loop(%one : i8), ^exit
^exit:
  return %next : i8
}
