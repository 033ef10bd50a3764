// RUN: not --crash regionir-opt %s --cse --obey --mlir-pass-pipeline-crash-reproducer=%t \
// RUN:   --mlir-pass-pipeline-local-reproducer 2>&1 | FileCheck %s --check-prefix=NOTE
// RUN: FileCheck %s < %t
// RUN: not --crash regionir-opt %t --run-reproducer

// NOTE:  reproducer generated at
// CHECK: module {
// CHECK: pipeline: "builtin.module(obey)"
func.func @f() attributes {test.panic} { return }
