// RUN: regionir-opt %s --convert-to-llvm | FileCheck %s

// CHECK:       #loop_annotation = #llvm.loop_annotation<mustProgress = true>
// CHECK-LABEL: llvm.func @switch(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i8, %[[ARG1:[^ ]+]]: i64) -> i64 {
// CHECK-NEXT:    llvm.switch %[[ARG0]] : i8, ^bb3(%[[ARG1]] : i64) [
// CHECK-NEXT:      -56: ^bb3(%[[ARG1]] : i64)
// CHECK-NEXT:    ]
// CHECK-NEXT:  ^bb1:  // no predecessors
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  ^bb2(%[[V0:[^ ]+]]: i64):  // no predecessors
// CHECK-NEXT:    llvm.br ^bb3(%[[V0]] : i64) {loop_annotation = #loop_annotation}
// CHECK-NEXT:  ^bb3(%[[V1:[^ ]+]]: i64):  // 3 preds: ^bb0, ^bb0, ^bb2
// CHECK-NEXT:    llvm.return %[[V1]] : i64
// CHECK-NEXT:  }
func.func @switch(%flag: ui8, %i: index) -> index {
  cf.switch %flag : ui8, [default: ^exit(%i : index), 200: ^exit(%i : index), 200: ^dead]
^dead:
  ub.unreachable
^unreachable(%unused: index):
  cf.br ^exit(%unused : index) {llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^exit(%result: index):
  return %result : index
}

// Equal messages share a global.
// CHECK-LABEL: llvm.func @asserts(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1, %[[ARG1:[^ ]+]]: i1) {
// CHECK-NEXT:    llvm.cond_br %[[ARG0]], ^bb2, ^bb1
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.addressof @__regionir_string : !llvm.ptr
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.call @puts(%[[V0]]) : (!llvm.ptr) -> i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.zero : !llvm.ptr
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.call @fflush(%[[V2]]) : (!llvm.ptr) -> i32
// CHECK-NEXT:    llvm.call @abort() : () -> ()
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    llvm.cond_br %[[ARG1]], ^bb4, ^bb3
// CHECK-NEXT:  ^bb3:  // pred: ^bb2
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.addressof @__regionir_string : !llvm.ptr
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.call @puts(%[[V4]]) : (!llvm.ptr) -> i32
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.mlir.zero : !llvm.ptr
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.call @fflush(%[[V6]]) : (!llvm.ptr) -> i32
// CHECK-NEXT:    llvm.call @abort() : () -> ()
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  ^bb4:  // pred: ^bb2
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.mlir.global private constant @__regionir_string(
// CHECK-SAME:      "failed\00") {addr_space = 0 : i32}
// CHECK-LABEL: llvm.func @puts(
// CHECK-SAME:      !llvm.ptr) -> i32
// CHECK-LABEL: llvm.func @fflush(
// CHECK-SAME:      !llvm.ptr) -> i32
// CHECK-LABEL: llvm.func @abort(
// CHECK-SAME:      )
func.func @asserts(%a: i1, %b: i1) {
  cf.assert %a, "failed"
  cf.assert %b, "failed"
  return
}
