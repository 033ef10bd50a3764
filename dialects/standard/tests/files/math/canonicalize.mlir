// RUN: regionir-opt %s --checked-canonicalize | regionir-opt --verify-roundtrip | FileCheck %s

// The class of a number depends on its format.

// CHECK-LABEL: @smallest_normal(
// CHECK-NEXT:    %[[R:.*]] = arith.constant true
// CHECK-NEXT:    return %[[R]]
func.func @smallest_normal() -> i1 {
  %x = arith.constant 0x0400 : f16
  %r = math.isnormal %x : f16
  return %r : i1
}

// CHECK-LABEL: @largest_subnormal(
// CHECK-NEXT:    %[[R:.*]] = arith.constant false
// CHECK-NEXT:    return %[[R]]
func.func @largest_subnormal() -> i1 {
  %x = arith.constant 0x03FF : f16
  %r = math.isnormal %x : f16
  return %r : i1
}

// CHECK-LABEL: @zero(
// CHECK-NEXT:    %[[R:.*]] = arith.constant false
// CHECK-NEXT:    return %[[R]]
func.func @zero() -> i1 {
  %x = arith.constant 0.0 : f32
  %r = math.isnormal %x : f32
  return %r : i1
}

// CHECK-LABEL: @infinity(
// CHECK-NEXT:    %[[R:.*]] = arith.constant false
// CHECK-NEXT:    return %[[R]]
func.func @infinity() -> i1 {
  %x = arith.constant 0x7C00 : f16
  %r = math.isfinite %x : f16
  return %r : i1
}

// CHECK-LABEL: @negative_infinity(
// CHECK-NEXT:    %[[R:.*]] = arith.constant true
// CHECK-NEXT:    return %[[R]]
func.func @negative_infinity() -> i1 {
  %x = arith.constant 0xFC00 : f16
  %r = math.isinf %x : f16
  return %r : i1
}

// CHECK-LABEL: @nan(
// CHECK-NEXT:    %[[R:.*]] = arith.constant true
// CHECK-NEXT:    return %[[R]]
func.func @nan() -> i1 {
  %x = arith.constant 0x7E00 : f16
  %r = math.isnan %x : f16
  return %r : i1
}

// Operands of unequal shapes are not folded.
// CHECK-LABEL: @unequal_shapes(
// CHECK-NEXT:    arith.constant
// CHECK-NEXT:    ub.poison
// CHECK-NEXT:    math.powf
func.func @unequal_shapes() -> tensor<2xf32> {
  %0 = arith.constant dense<2.0> : tensor<2xf32>
  %1 = ub.poison : tensor<?xf32>
  %r = "math.powf"(%0, %1) : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
