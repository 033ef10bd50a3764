// RUN: regionir-opt %s --checked-canonicalize | regionir-opt --verify-roundtrip | FileCheck %s

// Folds propagate poison.

// CHECK-LABEL: @addi(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : index
// CHECK-NEXT:    return %[[R]]
func.func @addi(%x: index) -> index {
  %p = ub.poison : index
  %r = arith.addi %x, %p : index
  return %r : index
}

// CHECK-LABEL: @divsi(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : index
// CHECK-NEXT:    return %[[R]]
func.func @divsi(%x: index) -> index {
  %p = ub.poison : index
  %r = arith.divsi %p, %x : index
  return %r : index
}

// CHECK-LABEL: @cmpi(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : i1
// CHECK-NEXT:    return %[[R]]
func.func @cmpi(%x: index) -> i1 {
  %p = ub.poison : index
  %r = arith.cmpi slt, %x, %p : index
  return %r : i1
}

// CHECK-LABEL: @index_cast(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : i8
// CHECK-NEXT:    return %[[R]]
func.func @index_cast() -> i8 {
  %p = ub.poison : index
  %r = arith.index_cast %p : index to i8
  return %r : i8
}

// CHECK-LABEL: @mulf(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : f32
// CHECK-NEXT:    return %[[R]]
func.func @mulf() -> f32 {
  %p = ub.poison : f32
  %r = arith.mulf %p, %p : f32
  return %r : f32
}

// CHECK-LABEL: @index_mul(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : index
// CHECK-NEXT:    return %[[R]]
func.func @index_mul(%x: index) -> index {
  %p = ub.poison : index
  %r = index.mul %p, %x
  return %r : index
}

// CHECK-LABEL: @index_cmp(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : i1
// CHECK-NEXT:    return %[[R]]
func.func @index_cmp(%x: index) -> i1 {
  %p = ub.poison : index
  %r = index.cmp eq(%x, %p)
  return %r : i1
}

// CHECK-LABEL: @exp(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : f32
// CHECK-NEXT:    return %[[R]]
func.func @exp() -> f32 {
  %p = ub.poison : f32
  %r = math.exp %p : f32
  return %r : f32
}

// CHECK-LABEL: @isnan(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : i1
// CHECK-NEXT:    return %[[R]]
func.func @isnan() -> i1 {
  %p = ub.poison : f32
  %r = math.isnan %p : f32
  return %r : i1
}

// A select is poison only if its condition is.
// CHECK-LABEL: @poison_if_true(
// CHECK-NEXT:    %[[R:.*]] = arith.constant true
// CHECK-NEXT:    return %[[R]]
func.func @poison_if_true(%c: i1) -> i1 {
  %p = ub.poison : i1
  %t = arith.constant true
  %r = arith.select %c, %p, %t : i1
  return %r : i1
}

// CHECK-LABEL: @poison_if_false(
// CHECK-NEXT:    %[[R:.*]] = arith.constant true
// CHECK-NEXT:    return %[[R]]
func.func @poison_if_false(%c: i1) -> i1 {
  %p = ub.poison : i1
  %t = arith.constant true
  %r = arith.select %c, %t, %p : i1
  return %r : i1
}

// CHECK-LABEL: @poison_condition(
// CHECK-NEXT:    %[[R:.*]] = ub.poison : i1
// CHECK-NEXT:    return %[[R]]
func.func @poison_condition(%c: i1) -> i1 {
  %p = ub.poison : i1
  %t = arith.constant true
  %r = arith.select %p, %c, %t : i1
  return %r : i1
}
