// RUN: regionir-translate --mlir-to-llvmir --split-input-file %s | FileCheck %s

// LLVM's defaults would put an i64 at another offset than the passes do.
// CHECK: target datalayout = "e-i64:64:64-i128:128:128"
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}

// -----

// An i128 is aligned like the widest entry, in both layouts.
// CHECK: target datalayout = "i64:32:64"
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<[32, 64]> : vector<2xi64>>} {}

// -----

// CHECK: target datalayout = "i128:64:64-v128:64:64-i64:64:64"
module attributes {
  dlti.dl_spec = #dlti.dl_spec<i128 = dense<64> : vector<2xi64>, vector<128xi1> = dense<64> : vector<2xi64>>
} {}

// -----

// A string brings LLVM's defaults to both layouts.
// CHECK: target datalayout = "E-S128"
module attributes {llvm.data_layout = "E", dlti.dl_spec = #dlti.dl_spec<"dlti.stack_alignment" = 128 : i64>} {}

// -----

// CHECK-NOT: target datalayout
// CHECK: declare void @f()
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  llvm.func @f()
}
