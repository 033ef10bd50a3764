// RUN: regionir-translate --mlir-to-llvmir --split-input-file %s | FileCheck %s

// CHECK-LABEL: define i32 @twice(
// CHECK-NEXT:    br i1 %0, label %4, label %edge.0, !llvm.loop [[LOOP:![0-9]+]]
// CHECK:       edge.0:
// CHECK-NEXT:    br label %4, !llvm.loop [[LOOP]]
// CHECK:         %5 = phi i32 [ %1, %3 ], [ %2, %edge.0 ]
llvm.func @twice(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32) {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^join(%x: i32):
  llvm.return %x : i32
}

// -----

// An edge with the operands of the first one needs no block, but an entry of its own.
// CHECK-LABEL: define i8 @cases(
// CHECK-NEXT:    switch i8 %0, label %3 [
// CHECK-NEXT:      i8 0, label %3
// CHECK-NEXT:      i8 -1, label %edge.0
// CHECK-NEXT:    ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
// CHECK:         phi i8 [ %0, %2 ], [ %0, %2 ], [ %1, %edge.0 ]
llvm.func @cases(%a: i8, %b: i8) -> i8 {
  llvm.switch %a : i8, ^join(%a : i8) [0: ^join(%a : i8), 255: ^join(%b : i8)] {branch_weights = array<i32: 1, 2, 3>}
^join(%x: i8):
  llvm.return %x : i8
}

// -----

// CHECK-LABEL: define i32 @unordered(
// CHECK:         ret i32 %4
// CHECK:         %4 = add i32 %0, 7
// CHECK:         %6 = phi i32{{$}}
// CHECK-NEXT:    %7 = mul i32 %7, %6
llvm.func @unordered(%a: i32) -> i32 {
  llvm.br ^define
^use:
  llvm.return %sum : i32
^define:
  %seven = llvm.mlir.constant(7 : i32) : i32
  %sum = llvm.add %a, %seven : i32
  llvm.br ^use
^unreachable(%x: i32):
  %cycle = llvm.mul %cycle, %x : i32
  llvm.br ^use
}

// -----

// CHECK: @target = internal global ptr blockaddress(@jump, %tag.1)
// CHECK: indirectbr ptr %0, [label %tag.1, label %tag.1]
// CHECK: tag.1:
// CHECK-NEXT: phi i32 [ %1, %3 ], [ %1, %3 ]
llvm.mlir.global internal @target() : !llvm.ptr {
  %0 = llvm.blockaddress <function = @jump, tag = <id = 2>> : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func @jump(%p: !llvm.ptr, %a: i32, %b: i32) {
  llvm.indirectbr %p : !llvm.ptr, [^there(%a : i32), ^there(%a : i32)]
^there(%x: i32):
  llvm.blocktag <id = 1>
  llvm.blocktag <id = 2>
  llvm.return
}

// -----

// CHECK-LABEL: define i32 @catches(i32 %0) personality ptr @personality {
// CHECK:         %3 = invoke i32 @throws(i32 %0) to label %4 unwind label %6
// CHECK:         br label %[[JOIN:[0-9]+]]
// CHECK:         %7 = phi i32 [ 0, %1 ]
// CHECK-NEXT:    landingpad { ptr, i32 } cleanup catch ptr @type filter [1 x ptr] [ptr @type]
// CHECK:       [[JOIN]]:
// CHECK-NEXT:    phi i32 [ %3, %4 ], [ %7, %6 ]
llvm.mlir.global external constant @type() : !llvm.ptr
llvm.func @personality(...) -> i32
llvm.func @throws(i32) -> i32
llvm.func @catches(%a: i32) -> i32 attributes {personality = @personality} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %type = llvm.mlir.addressof @type : !llvm.ptr
  %none = llvm.mlir.undef : !llvm.array<1 x ptr>
  %list = llvm.insertvalue %type, %none[0] : !llvm.array<1 x ptr>
  %r = llvm.invoke @throws(%a) to ^done(%a : i32) unwind ^pad(%zero : i32) : (i32) -> i32
^done(%unused: i32):
  llvm.br ^join(%r : i32)
^pad(%code: i32):
  %e = llvm.landingpad cleanup (catch %type : !llvm.ptr) (filter %list : !llvm.array<1 x ptr>) : !llvm.struct<(ptr, i32)>
  llvm.br ^join(%code : i32)
^join(%x: i32):
  llvm.return %x : i32
}

// -----

// CHECK-LABEL: define i32 @forwards(
// CHECK-NEXT:    musttail call i32 (ptr, ...) @forwards(ptr byval(i64) %0, ...)
llvm.func @forwards(%p: !llvm.ptr {llvm.byval = i64}, ...) -> i32 {
  %r = llvm.call musttail @forwards(%p) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.byval = i64}) -> i32
  llvm.return %r : i32
}
