// RUN: regionir-opt %s --checked-canonicalize | regionir-opt --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @constants_merge(
// CHECK-NEXT:    %[[TEN:.*]] = index.constant 10
// CHECK-NEXT:    %[[R:.*]] = index.add %arg0, %[[TEN]]
// CHECK-NEXT:    return %[[R]]
func.func @constants_merge(%x: index) -> index {
  %five = index.constant 5
  %t = index.add %five, %x
  %r = index.add %t, %five
  return %r : index
}

// CHECK-LABEL: @maximum_decides(
// CHECK-NEXT:    %[[R:.*]] = index.bool.constant true
// CHECK-NEXT:    return %[[R]]
func.func @maximum_decides(%x: index) -> i1 {
  %zero = index.constant 0
  %five = index.constant 5
  %t = index.maxs %x, %five
  %r = index.cmp slt(%zero, %t)
  return %r : i1
}

// A signed minimum does not decide an unsigned comparison.
// CHECK-LABEL: @signed_minimum(
// CHECK-NEXT:    index.constant 5
// CHECK-NEXT:    index.mins
// CHECK-NEXT:    index.cmp ule
func.func @signed_minimum(%x: index) -> i1 {
  %five = index.constant 5
  %t = index.mins %x, %five
  %r = index.cmp ule(%t, %five)
  return %r : i1
}

// CHECK-LABEL: @difference_is_zero(
// CHECK-NEXT:    %[[FIVE:.*]] = index.constant 5
// CHECK-NEXT:    %[[R:.*]] = index.cmp eq(%arg0, %[[FIVE]])
// CHECK-NEXT:    return %[[R]]
func.func @difference_is_zero(%x: index) -> i1 {
  %zero = index.constant 0
  %five = index.constant 5
  %t = index.sub %x, %five
  %r = index.cmp eq(%t, %zero)
  return %r : i1
}

// The difference can wrap.
// CHECK-LABEL: @difference_is_negative(
// CHECK-NEXT:    index.constant
// CHECK-NEXT:    index.constant
// CHECK-NEXT:    index.sub
func.func @difference_is_negative(%x: index) -> i1 {
  %zero = index.constant 0
  %five = index.constant 5
  %t = index.sub %x, %five
  %r = index.cmp slt(%t, %zero)
  return %r : i1
}

// CHECK-LABEL: @cast_through_index(
// CHECK-NEXT:    arith.index_castui
// CHECK-NEXT:    %[[R:.*]] = arith.muli
// CHECK-NEXT:    return %[[R]]
func.func @cast_through_index(%x: index) -> i64 {
  %wide = arith.index_castui %x : index to i64
  %square = arith.muli %wide, %wide : i64
  %cut = arith.index_cast %square : i64 to index
  %r = arith.index_cast %cut : index to i64
  return %r : i64
}

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  // CHECK-LABEL: @cast_through_narrower_index(
  // CHECK-NEXT:    arith.index_castui
  // CHECK-NEXT:    arith.muli
  // CHECK-NEXT:    i64 to index
  func.func @cast_through_narrower_index(%x: index) -> i64 {
    %wide = arith.index_castui %x : index to i64
    %square = arith.muli %wide, %wide : i64
    %cut = arith.index_cast %square : i64 to index
    %r = arith.index_cast %cut : index to i64
    return %r : i64
  }
}
