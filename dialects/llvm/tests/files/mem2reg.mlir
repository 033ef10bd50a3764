// RUN: regionir-opt %s --split-input-file --mem2reg --canonicalize | FileCheck %s

// CHECK-LABEL: llvm.func @escape(
// CHECK-SAME:      !llvm.ptr)
llvm.func @escape(!llvm.ptr)
// CHECK-LABEL: llvm.func @setjmp(
// CHECK-SAME:      !llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
llvm.func @setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}

// CHECK-LABEL: llvm.func @markers(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i1, %[[ARG1:[^ ]+]]: i32, %[[ARG2:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    llvm.cond_br %[[ARG0]], ^bb1(%[[ARG2]] : i32), ^bb1(%[[ARG1]] : i32)
// CHECK-NEXT:  ^bb1(%[[V0:[^ ]+]]: i32):  // 2 preds: ^bb0, ^bb0
// CHECK-NEXT:    llvm.return %[[V0]] : i32
// CHECK-NEXT:  }
llvm.func @markers(%c: i1, %x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.cond_br %c, ^then, ^done
^then:
  llvm.store %y, %slot : i32, !llvm.ptr
  llvm.br ^done
^done:
  %start = llvm.intr.invariant.start 4, %slot : !llvm.ptr
  %value = llvm.load %slot : !llvm.ptr -> i32
  llvm.intr.invariant.end %start, 4, %slot : !llvm.ptr
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.return %value : i32
}

// 0x11223344 becomes 0x11223355.
// CHECK-LABEL: llvm.func @little_endian(
// CHECK-SAME:      ) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(287454037 : i32) : i32
// CHECK-NEXT:    llvm.return %[[V0]] : i32
// CHECK-NEXT:  }
llvm.func @little_endian() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %word = llvm.mlir.constant(0x11223344 : i32) : i32
  %byte = llvm.mlir.constant(0x55 : i8) : i8
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %word, %slot : i32, !llvm.ptr
  llvm.store %byte, %slot : i8, !llvm.ptr
  %value = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %value : i32
}

// Poison in the bytes that a narrow store leaves must not reach the bytes that it writes.
// CHECK-LABEL: llvm.func @narrow_store(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: f32, %[[ARG1:[^ ]+]]: i8) -> i16 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(-256 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.freeze %[[ARG0]] : f32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.freeze %[[ARG1]] : i8
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.bitcast %[[V1]] : f32 to i32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.zext %[[V2]] : i8 to i32
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.and %[[V3]], %[[V0]] : i32
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.or %[[V5]], %[[V4]] : i32
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.trunc %[[V6]] : i32 to i16
// CHECK-NEXT:    llvm.return %[[V7]] : i16
// CHECK-NEXT:  }
llvm.func @narrow_store(%old: f32, %new: i8) -> i16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x f32 : (i32) -> !llvm.ptr
  llvm.store %old, %slot : f32, !llvm.ptr
  llvm.store %new, %slot : i8, !llvm.ptr
  %value = llvm.load %slot : !llvm.ptr -> i16
  llvm.return %value : i16
}

// CHECK-LABEL: llvm.func @fill_and_copy(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i8, %[[ARG1:[^ ]+]]: !llvm.ptr) {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(16843009 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.zext %[[ARG0]] : i8 to i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mul %[[V1]], %[[V0]] : i32
// CHECK-NEXT:    llvm.store %[[V2]], %[[ARG1]] {alignment = 1 : i64} : i32, !llvm.ptr
// CHECK-NEXT:    llvm.return
// CHECK-NEXT:  }
llvm.func @fill_and_copy(%byte: i8, %out: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %four = llvm.mlir.constant(4 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %four) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  "llvm.intr.memcpy"(%out, %slot, %four) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

// Each of these stays in memory. Copying the struct as a value would lose its padding.
// CHECK-LABEL: llvm.func @kept(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i32, %[[ARG1:[^ ]+]]: !llvm.ptr, %[[ARG2:[^ ]+]]: !llvm.ptr) -> i64 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(8 : i32) : i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.alloca %[[V0]] x i32 : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.alloca %[[V0]] x i32 : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.alloca %[[V0]] x i64 : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.alloca %[[V0]] x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.alloca %[[V1]] x i32 : (i32) -> !llvm.ptr
// CHECK-NEXT:    llvm.store volatile %[[ARG0]], %[[V2]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.store %[[ARG0]], %[[V3]] atomic release {alignment = 4 : i64} : i32, !llvm.ptr
// CHECK-NEXT:    "llvm.intr.memcpy"(%[[V4]], %[[ARG1]], %[[V1]]) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
// CHECK-NEXT:    llvm.call @escape(%[[V4]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    "llvm.intr.memcpy"(%[[V5]], %[[ARG1]], %[[V1]]) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
// CHECK-NEXT:    "llvm.intr.memcpy"(%[[ARG2]], %[[V5]], %[[V1]]) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.load %[[V6]] : !llvm.ptr -> i64
// CHECK-NEXT:    llvm.return %[[V7]] : i64
// CHECK-NEXT:  }
llvm.func @kept(%x: i32, %in: !llvm.ptr, %out: !llvm.ptr) -> i64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %eight = llvm.mlir.constant(8 : i32) : i32
  %volatile = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %atomic = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %escaping = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %padded = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  %array = llvm.alloca %eight x i32 : (i32) -> !llvm.ptr
  llvm.store volatile %x, %volatile : i32, !llvm.ptr
  llvm.store %x, %atomic atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  "llvm.intr.memcpy"(%escaping, %in, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.call @escape(%escaping) : (!llvm.ptr) -> ()
  "llvm.intr.memcpy"(%padded, %in, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%out, %padded, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %wider = llvm.load %array : !llvm.ptr -> i64
  llvm.return %wider : i64
}

// Only `%changed` is live after `setjmp` and stored to later, so it alone stays in memory.
// CHECK-LABEL: llvm.func @returns_twice(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.ptr, %[[ARG1:[^ ]+]]: i32, %[[ARG2:[^ ]+]]: i32) -> i32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.alloca %[[V0]] x i32 : (i32) -> !llvm.ptr
// CHECK-NEXT:    llvm.store %[[ARG1]], %[[V1]] : i32, !llvm.ptr
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.call @setjmp(%[[ARG0]]) : (!llvm.ptr) -> i32
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.load %[[V1]] : !llvm.ptr -> i32
// CHECK-NEXT:    llvm.store %[[ARG2]], %[[V1]] : i32, !llvm.ptr
// CHECK-NEXT:    llvm.call @escape(%[[ARG0]]) : (!llvm.ptr) -> ()
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.add %[[V3]], %[[ARG1]] : i32
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.add %[[V4]], %[[V2]] : i32
// CHECK-NEXT:    llvm.return %[[V5]] : i32
// CHECK-NEXT:  }
llvm.func @returns_twice(%buffer: !llvm.ptr, %x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %changed = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %fixed = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %later = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %changed : i32, !llvm.ptr
  llvm.store %x, %fixed : i32, !llvm.ptr
  %status = llvm.call @setjmp(%buffer) : (!llvm.ptr) -> i32
  llvm.store %status, %later : i32, !llvm.ptr
  %a = llvm.load %changed : !llvm.ptr -> i32
  %b = llvm.load %fixed : !llvm.ptr -> i32
  %c = llvm.load %later : !llvm.ptr -> i32
  llvm.store %y, %changed : i32, !llvm.ptr
  llvm.call @escape(%buffer) : (!llvm.ptr) -> ()
  %sum = llvm.add %a, %b : i32
  %total = llvm.add %sum, %c : i32
  llvm.return %total : i32
}

// -----

// 0x11223344 becomes 0x55223344, of which the load reads 0x5522.
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
// CHECK:       module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
// CHECK-LABEL: llvm.func @big_endian(
// CHECK-SAME:      ) -> i16 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(21794 : i16) : i16
// CHECK-NEXT:    llvm.return %[[V0]] : i16
// CHECK-NEXT:  }
  llvm.func @big_endian() -> i16 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %word = llvm.mlir.constant(0x11223344 : i32) : i32
    %byte = llvm.mlir.constant(0x55 : i8) : i8
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store %word, %slot : i32, !llvm.ptr
    llvm.store %byte, %slot : i8, !llvm.ptr
    %value = llvm.load %slot : !llvm.ptr -> i16
    llvm.return %value : i16
  }
}
