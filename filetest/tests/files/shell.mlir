// REQUIRES: present, !absent
// RUN: mlir-opt %s -canonicalize | FileCheck %s
// RUN: toy-opt < %s --pass-pipeline='builtin.module(func.func(canonicalize))' \
// RUN:   | toy-opt -o %t && FileCheck %s --input-file %t --implicit-check-not=arith
// RUN: regionir-opt %S/shell.mlir --canonicalize > %t.second
// RUN: diff %t %t.second
// RUN: regionir-opt %s --canonicalize -o /dev/stdout | diff - %t
// RUN: echo one > %t && echo "t w o" >> %t && cat %t | count 2
// RUN: echo 'oops' | not regionir-opt 2>&1 >/dev/null | FileCheck %s --check-prefix=ERROR
// RUN: not --crash crash 2>&1 | FileCheck %s --check-prefix PANIC
// DEFINE: %{pass} = --cse
// DEFINE: %{run} = regionir-opt %s %{pass}
// RUN: %{run} | not FileCheck %s
// REDEFINE: %{pass} = --canonicalize
// RUN: %{run} | FileCheck %s

// ERROR: <stdin>:1:1: error:
// PANIC: as the test asks

// CHECK-LABEL: func.func @add_zero(
// CHECK-SAME:      %[[X:.*]]: i32
// CHECK-NEXT:    return %[[X]]
func.func @add_zero(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
