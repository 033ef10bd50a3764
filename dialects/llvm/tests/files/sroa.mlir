// RUN: regionir-opt %s --sroa --mem2reg --canonicalize | FileCheck %s

!record = !llvm.struct<(i8, array<2 x i32>)>

// CHECK-LABEL: llvm.func @escape(
// CHECK-SAME:      !llvm.ptr)
llvm.func @escape(!llvm.ptr)

// A path by type and one by byte offset reach the same element.
// CHECK-LABEL: llvm.func @paths(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    llvm.return %[[ARG0]] : i32
// CHECK-NEXT:  }
llvm.func @paths(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !record : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  %array = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !record
  %by_type = llvm.getelementptr %array[0, %one] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x i32>
  llvm.store %x, %by_type : i32, !llvm.ptr
  %by_offset = llvm.getelementptr %slot[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %value = llvm.load %by_offset : !llvm.ptr -> i32
  llvm.return %value : i32
}

// CHECK-LABEL: llvm.func @fill_and_move(
// CHECK-SAME:      ) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(16843009 : i32) : i32
// CHECK-NEXT:    llvm.return %[[V0]] : i32
// CHECK-NEXT:  }
llvm.func @fill_and_move() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %size = llvm.mlir.constant(12 : i32) : i32
  %byte = llvm.mlir.constant(1 : i8) : i8
  %first = llvm.alloca %three x i32 : (i32) -> !llvm.ptr
  %second = llvm.alloca %one x !llvm.array<3 x i32> : (i32) -> !llvm.ptr
  "llvm.intr.memset.inline"(%first, %byte) <{isVolatile = false, len = 12 : i64}> : (!llvm.ptr, i8) -> ()
  "llvm.intr.memmove"(%second, %first, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %last = llvm.getelementptr %second[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %value = llvm.load %last : !llvm.ptr -> i32
  llvm.return %value : i32
}

// The three bytes of padding are copied too.
// CHECK-LABEL: llvm.func @padding(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: !llvm.ptr) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.load %[[ARG0]] {alignment = 8 : i64} : !llvm.ptr -> i8
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.getelementptr %[[ARG0]][1] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.load %[[V1]] {alignment = 1 : i64} : !llvm.ptr -> i24
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.getelementptr %[[ARG0]][4] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.load %[[V3]] {alignment = 4 : i64} : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.store %[[V0]], %[[ARG1]] {alignment = 1 : i64} : i8, !llvm.ptr
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.getelementptr %[[ARG1]][1] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT:    llvm.store %[[V2]], %[[V5]] {alignment = 1 : i64} : i24, !llvm.ptr
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.getelementptr %[[ARG1]][4] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT:    llvm.store %[[V4]], %[[V6]] {alignment = 1 : i64} : i32, !llvm.ptr
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @padding(%in: !llvm.ptr, %out: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(8 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%slot, %in, %size) <{arg_attrs = [{}, {llvm.align = 8 : i64}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%out, %slot, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

// The load was aligned to 8 within the struct, but is not within the array alone.
// CHECK-LABEL: llvm.func @alignment(
// CHECK-SAME:      ) -> i64 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.alloca %[[V0]] x !llvm.array<3 x i32> {alignment = 4 : i64} : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.getelementptr %[[V1]][4] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.load %[[V2]] {alignment = 4 : i64} : !llvm.ptr -> i64
// CHECK-NEXT:    llvm.return %[[V3]] : i64
// CHECK-NEXT:  }
llvm.func @alignment() -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i32, array<3 x i32>)> {alignment = 16 : i64} : (i32) -> !llvm.ptr
  %tail = llvm.getelementptr %slot[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %value = llvm.load %tail {alignment = 8 : i64} : !llvm.ptr -> i64
  llvm.return %value : i64
}

// Nothing here is split.
// CHECK-LABEL: llvm.func @kept(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i64, %[[ARG1:[^ ]+]]: i32, %[[ARG2:[^ ]+]]: i64) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(8 : i32) : i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.alloca %[[V0]] x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.getelementptr %[[V2]][0, %[[ARG0]]] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i32>
// CHECK-NEXT:    llvm.store %[[ARG1]], %[[V3]] : i32, !llvm.ptr
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.alloca %[[V0]] x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
// CHECK-NEXT:    llvm.store %[[ARG2]], %[[V4]] : i64, !llvm.ptr
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.alloca %[[V0]] x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
// CHECK-NEXT:    llvm.store volatile %[[ARG1]], %[[V5]] : i32, !llvm.ptr
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.alloca %[[V0]] x !llvm.struct<(i8, array<2 x i32>)> : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.getelementptr %[[V6]][0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, array<2 x i32>)>
// CHECK-NEXT:    llvm.call @escape(%[[V7]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.alloca %[[V0]] x !llvm.struct<(i8, array<2 x i32>)> : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.getelementptr %[[V8]][0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, array<2 x i32>)>
// CHECK-NEXT:    "llvm.intr.memmove"(%[[V9]], %[[V8]], %[[V1]]) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @kept(%i: i64, %x: i32, %wide: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %eight = llvm.mlir.constant(8 : i32) : i32
  %indexed = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  %element = llvm.getelementptr %indexed[0, %i] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i32>
  llvm.store %x, %element : i32, !llvm.ptr
  %straddled = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  llvm.store %wide, %straddled : i64, !llvm.ptr
  %volatile = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  llvm.store volatile %x, %volatile : i32, !llvm.ptr
  %escaping = llvm.alloca %one x !record : (i32) -> !llvm.ptr
  %field = llvm.getelementptr %escaping[0, 1] : (!llvm.ptr) -> !llvm.ptr, !record
  llvm.call @escape(%field) : (!llvm.ptr) -> ()
  %overlapping = llvm.alloca %one x !record : (i32) -> !llvm.ptr
  %array = llvm.getelementptr %overlapping[0, 1] : (!llvm.ptr) -> !llvm.ptr, !record
  "llvm.intr.memmove"(%array, %overlapping, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

// CHECK-LABEL: @copy_of_bytes
// CHECK: llvm.alloca {{.*}} !llvm.array<6 x i8>
// CHECK-COUNT-2: llvm.intr.memcpy
// CHECK-NEXT: llvm.return
llvm.func @copy_of_bytes(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %six = llvm.mlir.constant(6 : i32) : i32
  %bits = llvm.alloca %one x !llvm.struct<(array<6 x i8>)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%bits, %from, %six) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%to, %bits, %six) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}
