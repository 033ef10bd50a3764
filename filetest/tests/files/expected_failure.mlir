// RUN: regionir-opt %s | FileCheck %s
// XFAIL: *

// CHECK: func.func
