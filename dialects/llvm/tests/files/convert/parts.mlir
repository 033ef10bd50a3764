// RUN: regionir-opt %s --pass-pipeline="builtin.module(func.func(convert-arith-to-llvm{index-bitwidth=32}))" | FileCheck %s

// CHECK-LABEL: func.func @f(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: index) -> index {
// CHECK-NEXT:    %[[V0:[^ ]+]] = builtin.unrealized_conversion_cast %[[ARG0]] : index to i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = builtin.unrealized_conversion_cast %[[ARG0]] : index to i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mul %[[V0]], %[[V1]] : i32
// CHECK-NEXT:    %[[V3:[^ ]+]] = builtin.unrealized_conversion_cast %[[ARG0]] : index to i32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.add %[[V2]], %[[V3]] : i32
// CHECK-NEXT:    %[[V5:[^ ]+]] = builtin.unrealized_conversion_cast %[[V4]] : i32 to index
// CHECK-NEXT:    %[[V6:[^ ]+]] = index.add %[[V5]], %[[V5]]
// CHECK-NEXT:    return %[[V6]] : index
// CHECK-NEXT:  }
func.func @f(%i: index) -> index {
  %0 = arith.muli %i, %i : index
  %1 = arith.addi %0, %i : index
  %2 = index.add %1, %1
  return %2 : index
}
