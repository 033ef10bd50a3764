// RUN: regionir-opt %s | FileCheck %s

// The parser of a call resolves the operands of its bundles before its arguments.

llvm.func @g(i32)

// CHECK-LABEL: llvm.func @bundles(
// CHECK-NEXT:    llvm.call @g(%arg0) ["tag"(%arg0 : i32)]
// CHECK-NEXT:    llvm.call @g(%arg0) ["tag"(%arg1 : i32)]
// CHECK-NEXT:    llvm.call @g(%arg0) ["tag"(%arg1 : i32)]
// CHECK-NEXT:    llvm.call @g(%arg1) ["tag"(%arg0 : i32)]
// CHECK-NEXT:    llvm.call @g(%arg1) ["tag"(%arg1 : i32)]
llvm.func @bundles(%a: i32, %b: i32) {
  llvm.call @g(%a) ["tag"(%a : i32)] : (i32) -> ()
  llvm.call @g(%a) ["tag"(%b : i32)] : (i32) -> ()
  llvm.call @g(%a) ["tag"(%b : i32)] : (i32) -> ()
  llvm.call @g(%b) ["tag"(%a : i32)] : (i32) -> ()
  llvm.call @g(%b) ["tag"(%b : i32)] : (i32) -> ()
  llvm.return
}
