// RUN: regionir-opt %s --split-input-file --remove-dead-values | FileCheck %s

// The unused argument and result go, and `llvm.returned` with the result.
// CHECK-LABEL: llvm.func @use(
// CHECK-SAME:      !llvm.ptr)
llvm.func @use(!llvm.ptr)
// CHECK-LABEL: llvm.func @personality(
// CHECK-SAME:      ...) -> i32
llvm.func @personality(...) -> i32

// CHECK-LABEL: llvm.func internal @pruned(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr) {
// CHECK-NEXT:    llvm.call @use(%[[ARG0]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func internal @pruned(%unused: i32 {llvm.noundef}, %p: !llvm.ptr {llvm.returned}) -> !llvm.ptr {
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return %p : !llvm.ptr
}

// CHECK-LABEL: llvm.func @caller(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32, %[[ARG1:[^ ]+]]: !llvm.ptr) -> i32 attributes {personality = @personality} {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(0 : i32) : i32
// CHECK-NEXT:    llvm.call @pruned(%[[ARG1]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    llvm.invoke @pruned(%[[ARG1]]) to ^bb2(%[[ARG0]] : i32) unwind ^bb1 : (!llvm.ptr) -> ()
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
// CHECK-NEXT:    llvm.br ^bb2(%[[V0]] : i32)
// CHECK-NEXT:  ^bb2(%[[V2:[^ ]+]]: i32):  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:    llvm.return %[[V2]] : i32
// CHECK-NEXT:  }
llvm.func @caller(%x: i32, %p: !llvm.ptr) -> i32 attributes {personality = @personality} {
  %0 = llvm.call @pruned(%x, %p) : (i32, !llvm.ptr) -> !llvm.ptr
  %1 = llvm.invoke @pruned(%x, %p) to ^done(%x : i32) unwind ^pad(%x : i32) : (i32, !llvm.ptr) -> !llvm.ptr
^pad(%dead: i32):
  %exception = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.br ^done(%zero : i32)
^done(%result: i32):
  llvm.return %result : i32
}

// -----

// Only `@exact` gives its constant to the caller. No signature changes but its own.
// CHECK-LABEL: llvm.func @use(
// CHECK-SAME:      ...)
llvm.func @use(...)
// CHECK-LABEL: llvm.mlir.global internal @global(
// CHECK-SAME:      0 : i32) {addr_space = 0 : i32} : i32
llvm.mlir.global internal @global(0 : i32) : i32

// CHECK-LABEL: llvm.func internal @exact(
// CHECK-SAME:      ) attributes {no_inline} {
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func internal @exact(%x: i32) -> i32 attributes {no_inline} {
  llvm.return %x : i32
}

// CHECK-LABEL: llvm.func weak @replaceable(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    llvm.return %[[V0]] : i32
// CHECK-NEXT:  }
llvm.func weak @replaceable(%unused: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}

// CHECK-LABEL: llvm.func internal @by_value(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr {llvm.byval = i32}) {
// CHECK-NEXT:    llvm.call @use(%[[ARG0]]) vararg(!llvm.func<void (...)>) : (!llvm.ptr) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func internal @by_value(%copy: !llvm.ptr {llvm.byval = i32}) {
  llvm.call @use(%copy) vararg(!llvm.func<void (...)>) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func internal @address_taken(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) {
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func internal @address_taken(%unused: i32) {
  llvm.return
}

// CHECK-LABEL: llvm.func internal @tail_callee(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    llvm.return %[[V0]] : i32
// CHECK-NEXT:  }
llvm.func internal @tail_callee(%unused: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.return %one : i32
}

// CHECK-LABEL: llvm.func internal @tail_caller(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(7 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.call musttail @tail_callee(%[[V0]]) : (i32) -> i32
// CHECK-NEXT:    llvm.return %[[V1]] : i32
// CHECK-NEXT:  }
llvm.func internal @tail_caller(%x: i32) -> i32 {
  %0 = llvm.call musttail @tail_callee(%x) : (i32) -> i32
  llvm.return %0 : i32
}

// CHECK-LABEL: llvm.func @main(
// CHECK-SAME:      ) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(7 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.addressof @global : !llvm.ptr
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.addressof @address_taken : !llvm.ptr
// CHECK-NEXT:    llvm.call @exact() : () -> ()
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.call @replaceable(%[[V0]]) : (i32) -> i32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.call @tail_caller(%[[V0]]) : (i32) -> i32
// CHECK-NEXT:    llvm.call @by_value(%[[V1]]) : (!llvm.ptr {llvm.byval = i32}) -> ()
// CHECK-NEXT:    llvm.call @use(%[[V0]], %[[V3]], %[[V2]]) vararg(!llvm.func<void (...)>) : (i32, i32, !llvm.ptr) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @main() {
  %seven = llvm.mlir.constant(7 : i32) : i32
  %global = llvm.mlir.addressof @global : !llvm.ptr
  %function = llvm.mlir.addressof @address_taken : !llvm.ptr
  %0 = llvm.call @exact(%seven) : (i32) -> i32
  %1 = llvm.call @replaceable(%seven) : (i32) -> i32
  %2 = llvm.call @tail_caller(%seven) : (i32) -> i32
  llvm.call @by_value(%global) : (!llvm.ptr {llvm.byval = i32}) -> ()
  llvm.call @use(%0, %1, %function) vararg(!llvm.func<void (...)>) : (i32, i32, !llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @target(i32, i32) -> i32

// A `musttail` call fixes its caller's signature, even if a cast comes before the return.
// CHECK-LABEL: llvm.func internal @forward(
// CHECK-SAME:      %{{[^ ]+}}: i32, %{{[^ ]+}}: i32) -> i32 {
llvm.func internal @forward(%x: i32, %unused: i32) -> i32 {
  %0 = llvm.call musttail @target(%x, %x) : (i32, i32) -> i32
  %1 = llvm.bitcast %0 : i32 to i32
  llvm.return %1 : i32
}

llvm.func @calls_forward(%x: i32) {
  %0 = llvm.call @forward(%x, %x) : (i32, i32) -> i32
  llvm.return
}
