// RUN: regionir-opt %s --store-to-load-forwarding --dead-store-elimination --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: llvm.func @unknown(
// CHECK-SAME:      )
llvm.func @unknown()
// CHECK-LABEL: llvm.func @setjmp(
// CHECK-SAME:      ) attributes {passthrough = ["returns_twice"]}
llvm.func @setjmp() attributes {passthrough = ["returns_twice"]}
// CHECK-LABEL: llvm.mlir.global external @first(
// CHECK-SAME:      0 : i32) {addr_space = 0 : i32} : i32
llvm.mlir.global external @first(0 : i32) : i32
// CHECK-LABEL: llvm.mlir.global external @second(
// CHECK-SAME:      0 : i32) {addr_space = 0 : i32} : i32
llvm.mlir.global external @second(0 : i32) : i32

// Neither another global nor other bytes of the same pointer are in the way.
// CHECK-LABEL: llvm.func @forwarded(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: i32, %[[ARG2:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.addressof @first : !llvm.ptr
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.addressof @second : !llvm.ptr
// CHECK-NEXT:    llvm.store %[[ARG1]], %[[V0]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.store %[[ARG2]], %[[V1]] : i32, !llvm.ptr
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.getelementptr %[[ARG0]][1] : (!llvm.ptr) -> !llvm.ptr, i32
// CHECK-NEXT:    llvm.store %[[ARG1]], %[[ARG0]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.store %[[ARG2]], %[[V2]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.return %[[ARG1]] : i32
// CHECK-NEXT:  }
llvm.func @forwarded(%p: !llvm.ptr, %x: i32, %y: i32) -> i32 {
  %first = llvm.mlir.addressof @first : !llvm.ptr
  %second = llvm.mlir.addressof @second : !llvm.ptr
  llvm.store %y, %first : i32, !llvm.ptr
  llvm.store %x, %first : i32, !llvm.ptr
  llvm.store %y, %second : i32, !llvm.ptr
  %a = llvm.load %first : !llvm.ptr -> i32
  %next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %a, %p : i32, !llvm.ptr
  llvm.store %y, %next : i32, !llvm.ptr
  %b = llvm.load %p : !llvm.ptr -> i32
  llvm.return %b : i32
}

// An overlapping store, a fence and a volatile access each keep a load.
// CHECK-LABEL: llvm.func @kept(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: i32, %[[ARG2:[^ ]+]]: i8) -> i32 {
// CHECK-NEXT:    llvm.store %[[ARG1]], %[[ARG0]] : i32, !llvm.ptr
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.getelementptr %[[ARG0]][3] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT:    llvm.store %[[ARG2]], %[[V0]] : i8, !llvm.ptr
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.load %[[ARG0]] : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.fence acquire
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.load %[[ARG0]] : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.store volatile %[[V1]], %[[ARG0]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.store volatile %[[V2]], %[[ARG0]] : i32, !llvm.ptr
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.load %[[ARG0]] : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.return %[[V3]] : i32
// CHECK-NEXT:  }
llvm.func @kept(%p: !llvm.ptr, %x: i32, %byte: i8) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  %within = llvm.getelementptr %p[3] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %byte, %within : i8, !llvm.ptr
  %a = llvm.load %p : !llvm.ptr -> i32
  llvm.fence acquire
  %b = llvm.load %p : !llvm.ptr -> i32
  llvm.store volatile %a, %p : i32, !llvm.ptr
  llvm.store volatile %b, %p : i32, !llvm.ptr
  %c = llvm.load %p : !llvm.ptr -> i32
  llvm.return %c : i32
}

// After the second return, the load sees the last store.
// CHECK-LABEL: llvm.func @returns_twice(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32, %[[ARG1:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.alloca %[[V0]] x i32 : (i32) -> !llvm.ptr
// CHECK-NEXT:    llvm.store %[[ARG0]], %[[V1]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.call @setjmp() : () -> ()
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.load %[[V1]] : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.store %[[ARG1]], %[[V1]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.call @unknown() : () -> ()
// CHECK-NEXT:    llvm.return %[[V2]] : i32
// CHECK-NEXT:  }
llvm.func @returns_twice(%x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.call @setjmp() : () -> ()
  %value = llvm.load %slot : !llvm.ptr -> i32
  llvm.store %y, %slot : i32, !llvm.ptr
  llvm.call @unknown() : () -> ()
  llvm.return %value : i32
}

// The first load and the division by a constant leave the loop. The other two might trap.
// CHECK-LABEL: llvm.func @hoisted(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: !llvm.ptr, %[[ARG3:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(3 : i32) : i32
// CHECK-NEXT:    llvm.cond_br %[[ARG0]], ^bb1(%[[ARG3]] : i32), ^bb4(%[[ARG3]] : i32)
// CHECK-NEXT:  ^bb1(%[[V1:[^ ]+]]: i32):  // pred: ^bb0
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.load %[[ARG1]] : !llvm.ptr -> i32
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.sdiv %[[ARG3]], %[[V0]] : i32
// CHECK-NEXT:    llvm.br ^bb2(%[[V1]] : i32)
// CHECK-NEXT:  ^bb2(%[[V4:[^ ]+]]: i32):  // 2 preds: ^bb1, ^bb3
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.icmp "slt" %[[V4]], %[[V2]] : i32
// CHECK-NEXT:    llvm.cond_br %[[V5]], ^bb3, ^bb4(%[[V4]] : i32)
// CHECK-NEXT:  ^bb3:  // pred: ^bb2
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.load %[[ARG2]] : !llvm.ptr -> i32
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.sdiv %[[V0]], %[[ARG3]] : i32
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.add %[[V4]], %[[V3]] : i32
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.add %[[V8]], %[[V6]] : i32
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.add %[[V9]], %[[V7]] : i32
// CHECK-NEXT:    llvm.br ^bb2(%[[V10]] : i32)
// CHECK-NEXT:  ^bb4(%[[V11:[^ ]+]]: i32):  // 2 preds: ^bb0, ^bb2
// CHECK-NEXT:    llvm.return %[[V11]] : i32
// CHECK-NEXT:  }
llvm.func @hoisted(%c: i1, %p: !llvm.ptr, %q: !llvm.ptr, %x: i32) -> i32 {
  %three = llvm.mlir.constant(3 : i32) : i32
  llvm.cond_br %c, ^head(%x : i32), ^done(%x : i32)
^head(%i: i32):
  %always = llvm.load %p : !llvm.ptr -> i32
  %more = llvm.icmp "slt" %i, %always : i32
  llvm.cond_br %more, ^body, ^done(%i : i32)
^body:
  %safe = llvm.sdiv %x, %three : i32
  %sometimes = llvm.load %q : !llvm.ptr -> i32
  %unsafe = llvm.sdiv %three, %x : i32
  %0 = llvm.add %i, %safe : i32
  %1 = llvm.add %0, %sometimes : i32
  %2 = llvm.add %1, %unsafe : i32
  llvm.br ^head(%2 : i32)
^done(%result: i32):
  llvm.return %result : i32
}
