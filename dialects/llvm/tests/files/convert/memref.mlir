// RUN: regionir-opt %s --convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.mlir.global private constant @table(
// CHECK-SAME:      dense<[1, 2]> : tensor<2xi64>) {addr_space = 0 : i32} : !llvm.array<2 x i64>
// CHECK-LABEL: llvm.mlir.global external @elsewhere(
// CHECK-SAME:      ) {addr_space = 0 : i32} : f32
memref.global "private" constant @table : memref<2xindex> = dense<[1, 2]>
memref.global "private" @elsewhere : memref<f32>
// CHECK-LABEL: llvm.mlir.global external @number(
// CHECK-SAME:      [1.000000e+00 : f32, 2.000000e+00 : f32]) {addr_space = 0 : i32} : !llvm.struct<(f32, f32)>
memref.global @number : memref<complex<f32>> = dense<(1.0, 2.0)>

// The size saturates, and the padding keeps the pointer's provenance.
// CHECK-LABEL: llvm.func @allocate(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i64) -> i64 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(4 : i64) : i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = "llvm.intr.umul.with.overflow"(%[[ARG0]], %[[V0]]) : (i64, i64) -> !llvm.struct<(i64, i1)>
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.extractvalue %[[V1]][0] : !llvm.struct<(i64, i1)>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.extractvalue %[[V1]][1] : !llvm.struct<(i64, i1)>
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.constant(-1 : i64) : i64
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.select %[[V3]], %[[V4]], %[[V2]] : i1, i64
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.mlir.constant(63 : i64) : i64
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.intr.uadd.sat(%[[V5]], %[[V6]]) : (i64, i64) -> i64
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.call @malloc(%[[V7]]) : (i64) -> !llvm.ptr
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.mlir.zero : !llvm.ptr
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.icmp "eq" %[[V8]], %[[V9]] : !llvm.ptr
// CHECK-NEXT:    %[[V11:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V12:[^ ]+]] = llvm.icmp "ne" %[[V7]], %[[V11]] : i64
// CHECK-NEXT:    %[[V13:[^ ]+]] = llvm.and %[[V10]], %[[V12]] : i1
// CHECK-NEXT:    llvm.call @__regionir_trap_if(%[[V13]]) : (i1) -> ()
// CHECK-NEXT:    %[[V14:[^ ]+]] = llvm.ptrtoint %[[V8]] : !llvm.ptr to i64
// CHECK-NEXT:    %[[V15:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V16:[^ ]+]] = llvm.sub %[[V15]], %[[V14]] : i64
// CHECK-NEXT:    %[[V17:[^ ]+]] = llvm.mlir.constant(63 : i64) : i64
// CHECK-NEXT:    %[[V18:[^ ]+]] = llvm.and %[[V16]], %[[V17]] : i64
// CHECK-NEXT:    %[[V19:[^ ]+]] = llvm.getelementptr %[[V8]][%[[V18]]] : (!llvm.ptr, i64) -> !llvm.ptr, i8
// CHECK-NEXT:    %[[V20:[^ ]+]] = llvm.ptrtoint %[[V19]] : !llvm.ptr to i64
// CHECK-NEXT:    llvm.call @free(%[[V8]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    llvm.return %[[V20]] : i64
// CHECK-NEXT:  }
func.func @allocate(%n: index) -> index {
  %m = memref.alloc(%n) {alignment = 64} : memref<?xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<?xi32> -> index
  memref.dealloc %m : memref<?xi32>
  return %address : index
}

// No descriptor is left.
// CHECK-LABEL: llvm.func @view(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i64, %[[ARG3:[^ ]+]]: i64, %[[ARG4:[^ ]+]]: i64, %[[ARG5:[^ ]+]]: i64, %[[ARG6:[^ ]+]]: i64, %[[ARG7:[^ ]+]]: i64) -> f32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(8 : i64) : i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mul %[[ARG7]], %[[V0]] : i64
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.add %[[ARG7]], %[[V1]] : i64
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.getelementptr inbounds %[[ARG1]][%[[V2]]] : (!llvm.ptr, i64) -> !llvm.ptr, f32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.load %[[V3]] {nontemporal} : !llvm.ptr -> f32
// CHECK-NEXT:    llvm.return %[[V4]] : f32
// CHECK-NEXT:  }
func.func @view(%m: memref<8x8xf32>, %i: index) -> f32 {
  %column = memref.subview %m[0, %i] [8, 1] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[8], offset: ?>>
  %x = memref.load %column[%i] {nontemporal = true} : memref<8xf32, strided<[8], offset: ?>>
  return %x : f32
}

// Only the allocation that no later iteration can see leaves the loop.
// CHECK-LABEL: llvm.func @loop(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i64, %[[ARG3:[^ ]+]]: i1) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.insertvalue %[[ARG0]], %[[V0]][0] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.insertvalue %[[ARG1]], %[[V1]][1] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.insertvalue %[[V3]], %[[V2]][2] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.alloca %[[V5]] x i8 : (i64) -> !llvm.ptr
// CHECK-NEXT:    llvm.br ^bb1(%[[V4]] : !llvm.struct<(ptr, ptr, i64)>)
// CHECK-NEXT:  ^bb1(%[[V7:[^ ]+]]: !llvm.struct<(ptr, ptr, i64)>):  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.alloca %[[V8]] x i1 : (i64) -> !llvm.ptr
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V11:[^ ]+]] = llvm.insertvalue %[[V9]], %[[V10]][0] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V12:[^ ]+]] = llvm.insertvalue %[[V9]], %[[V11]][1] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    %[[V13:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    %[[V14:[^ ]+]] = llvm.insertvalue %[[V13]], %[[V12]][2] : !llvm.struct<(ptr, ptr, i64)>
// CHECK-NEXT:    llvm.cond_br %[[ARG3]], ^bb1(%[[V14]] : !llvm.struct<(ptr, ptr, i64)>), ^bb2
// CHECK-NEXT:  ^bb2:  // pred: ^bb1
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
func.func @loop(%first: memref<i1>, %again: i1) {
  cf.br ^loop(%first : memref<i1>)
^loop(%previous: memref<i1>):
  %local = memref.alloca() : memref<i8>
  %carried = memref.alloca() : memref<i1>
  cf.cond_br %again, ^loop(%carried : memref<i1>), ^exit
^exit:
  return
}

// CHECK-LABEL: llvm.func @copy(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i64, %[[ARG3:[^ ]+]]: i64, %[[ARG4:[^ ]+]]: i64, %[[ARG5:[^ ]+]]: !llvm.ptr, %[[ARG6:[^ ]+]]: !llvm.ptr, %[[ARG7:[^ ]+]]: i64, %[[ARG8:[^ ]+]]: i64, %[[ARG9:[^ ]+]]: i64) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(4 : i64) : i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(2 : i64) : i64
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:    llvm.call @__regionir_copy(%[[ARG1]], %[[ARG6]], %[[V0]], %[[V1]], %[[V2]]) : (!llvm.ptr, !llvm.ptr, i64, i64, i64) -> ()
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(4 : i64) : i64
// CHECK-NEXT:    "llvm.intr.memcpy"(%[[ARG6]], %[[ARG6]], %[[V3]]) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @malloc(
// CHECK-SAME:      i64) -> !llvm.ptr
// CHECK-LABEL: llvm.func internal @__regionir_trap_if(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1) {
// CHECK-NEXT:    llvm.cond_br %[[ARG0]], ^bb1, ^bb2
// CHECK-NEXT:  ^bb1:  // pred: ^bb0
// CHECK-NEXT:    llvm.intr.trap
// CHECK-NEXT:    llvm.unreachable
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @free(
// CHECK-SAME:      !llvm.ptr)
// CHECK-LABEL: llvm.func internal @__regionir_copy(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: i64, %[[ARG3:[^ ]+]]: i64, %[[ARG4:[^ ]+]]: i64) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(0 : i64) : i64
// CHECK-NEXT:    llvm.br ^bb1(%[[V0]], %[[ARG0]], %[[ARG1]] : i64, !llvm.ptr, !llvm.ptr)
// CHECK-NEXT:  ^bb1(%[[V1:[^ ]+]]: i64, %[[V2:[^ ]+]]: !llvm.ptr, %[[V3:[^ ]+]]: !llvm.ptr):  // 2 preds: ^bb0, ^bb2
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.icmp "slt" %[[V1]], %[[ARG2]] : i64
// CHECK-NEXT:    llvm.cond_br %[[V4]], ^bb2, ^bb3
// CHECK-NEXT:  ^bb2:  // pred: ^bb1
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.load %[[V2]] : !llvm.ptr -> i8
// CHECK-NEXT:    llvm.store %[[V5]], %[[V3]] : i8, !llvm.ptr
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.getelementptr %[[V2]][%[[ARG3]]] : (!llvm.ptr, i64) -> !llvm.ptr, i8
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.getelementptr %[[V3]][%[[ARG4]]] : (!llvm.ptr, i64) -> !llvm.ptr, i8
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.add %[[V1]], %[[V8]] : i64
// CHECK-NEXT:    llvm.br ^bb1(%[[V9]], %[[V6]], %[[V7]] : i64, !llvm.ptr, !llvm.ptr)
// CHECK-NEXT:  ^bb3:  // pred: ^bb1
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
func.func @copy(%a: memref<4xi8, strided<[2]>>, %b: memref<4xi8>) {
  memref.copy %a, %b : memref<4xi8, strided<[2]>> to memref<4xi8>
  memref.copy %b, %b : memref<4xi8> to memref<4xi8>
  return
}
