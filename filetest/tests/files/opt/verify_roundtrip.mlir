// RUN: not regionir-opt %s --verify-roundtrip 2>&1 | FileCheck %s
// RUN: regionir-opt %s

// CHECK: error: 'builtin.module' op changes when it is read back from its custom form
// CHECK: note: before: test.forgetful with{{$}}
// CHECK: note: after: test.forgetful without
"test.forgetful"() {lost} : () -> ()
