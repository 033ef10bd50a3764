// RUN: regionir-opt %s --allow-unregistered-dialect --checked-canonicalize \
// RUN:   | regionir-opt --allow-unregistered-dialect --verify-roundtrip | FileCheck %s

// CHECK-LABEL: func.func @constant_sizes(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: index) -> (memref<?x?xf32>, index, index) {
// CHECK-NEXT:    %[[C4:[^ ]+]] = arith.constant 4 : index
// CHECK-NEXT:    %[[ALLOC:[^ ]+]] = memref.alloc(%[[ARG0]]) {alignment = 8 : i64, note} : memref<4x?xf32>
// CHECK-NEXT:    %[[CAST:[^ ]+]] = memref.cast %[[ALLOC]] : memref<4x?xf32> to memref<?x?xf32>
// CHECK-NEXT:    return %[[CAST]], %[[C4]], %[[ARG0]] : memref<?x?xf32>, index, index
// CHECK-NEXT:  }
func.func @constant_sizes(%n: index) -> (memref<?x?xf32>, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc(%c4, %n) {alignment = 8, note} : memref<?x?xf32>
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  return %m, %rows, %columns : memref<?x?xf32>, index, index
}

// CHECK-LABEL: func.func @left_alone(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<4xf32>) -> (memref<?xf32>, memref<?x?xf32>, index, index, memref<?xf32, strided<[1], offset: ?>>) {
// CHECK-NEXT:    %[[C_1:[^ ]+]] = arith.constant -1 : index
// CHECK-NEXT:    %[[C4611686018427387904:[^ ]+]] = arith.constant 4611686018427387904 : index
// CHECK-NEXT:    %[[ALLOC:[^ ]+]] = memref.alloc(%[[C_1]]) : memref<?xf32>
// CHECK-NEXT:    %[[ALLOC_0:[^ ]+]] = memref.alloc(%[[C4611686018427387904]], %[[C4611686018427387904]]) : memref<?x?xf32>
// CHECK-NEXT:    %[[DIM:[^ ]+]] = memref.dim %[[ARG0]], %[[C_1]] : memref<4xf32>
// CHECK-NEXT:    %[[DIM_1:[^ ]+]] = memref.dim %[[ARG0]], %[[C4611686018427387904]] : memref<4xf32>
// CHECK-NEXT:    %[[SUBVIEW:[^ ]+]] = memref.subview %[[ARG0]][%[[C4611686018427387904]]] [%[[C4611686018427387904]]] [1] : memref<4xf32> to memref<?xf32, strided<[1], offset: ?>>
// CHECK-NEXT:    return %[[ALLOC]], %[[ALLOC_0]], %[[DIM]], %[[DIM_1]], %[[SUBVIEW]] : memref<?xf32>, memref<?x?xf32>, index, index, memref<?xf32, strided<[1], offset: ?>>
// CHECK-NEXT:  }
func.func @left_alone(%m: memref<4xf32>) -> (memref<?xf32>, memref<?x?xf32>, index, index, memref<?xf32, strided<[1], offset: ?>>) {
  %minus = arith.constant -1 : index
  %huge = arith.constant 4611686018427387904 : index
  %negative = memref.alloc(%minus) : memref<?xf32>
  %overflow = memref.alloc(%huge, %huge) : memref<?x?xf32>
  %before = memref.dim %m, %minus : memref<4xf32>
  %beyond = memref.dim %m, %huge : memref<4xf32>
  %outside = memref.subview %m[%huge] [%huge] [1] : memref<4xf32> to memref<?xf32, strided<[1], offset: ?>>
  return %negative, %overflow, %before, %beyond, %outside : memref<?xf32>, memref<?x?xf32>, index, index, memref<?xf32, strided<[1], offset: ?>>
}

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
// CHECK-NEXT:  module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
// CHECK-LABEL: func.func @narrow_index(
// CHECK-SAME:      ) -> memref<?xf32> {
// CHECK-NEXT:    %[[ALLOC:[^ ]+]] = memref.alloc() : memref<2xf32>
// CHECK-NEXT:    %[[CAST:[^ ]+]] = memref.cast %[[ALLOC]] : memref<2xf32> to memref<?xf32>
// CHECK-NEXT:    return %[[CAST]] : memref<?xf32>
// CHECK-NEXT:  }
// CHECK-NEXT:  }
  func.func @narrow_index() -> memref<?xf32> {
    %two = arith.constant 4294967298 : index
    %m = memref.alloc(%two) : memref<?xf32>
    return %m : memref<?xf32>
  }
}

// CHECK-LABEL: func.func @never_read(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: f32, %[[ARG1:[^ ]+]]: index, %[[ARG2:[^ ]+]]: memref<2xf32>, %[[ARG3:[^ ]+]]: memref<memref<f32>>) {
// CHECK-NEXT:    %[[ALLOCA:[^ ]+]] = memref.alloca() : memref<f32>
// CHECK-NEXT:    memref.store %[[ALLOCA]], %[[ARG3]][] : memref<memref<f32>>
// CHECK-NEXT:    memref.dealloc %[[ARG2]] : memref<2xf32>
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @never_read(%x: f32, %i: index, %old: memref<2xf32>, %cell: memref<memref<f32>>) {
  %heap = memref.alloc() : memref<f32>
  memref.store %x, %heap[] : memref<f32>
  memref.dealloc %heap : memref<f32>
  %escapes = memref.alloca() : memref<f32>
  memref.store %escapes, %cell[] : memref<memref<f32>>
  %new = memref.realloc %old : memref<2xf32> to memref<4xf32>
  memref.store %x, %new[%i] : memref<4xf32>
  memref.dealloc %new : memref<4xf32>
  return
}

// CHECK-LABEL: func.func @casts(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<4xf32>, %[[ARG1:[^ ]+]]: memref<5xf32>, %[[ARG2:[^ ]+]]: memref<memref<?xf32>>, %[[ARG3:[^ ]+]]: index) -> (memref<4xf32>, memref<5xf32>, index) {
// CHECK-NEXT:    %[[C1:[^ ]+]] = arith.constant 1 : index
// CHECK-NEXT:    %[[CAST:[^ ]+]] = memref.cast %[[ARG0]] : memref<4xf32> to memref<?xf32>
// CHECK-NEXT:    %[[V0:[^ ]+]] = memref.load %[[ARG0]][%[[ARG3]]] : memref<4xf32>
// CHECK-NEXT:    memref.store %[[V0]], %[[ARG0]][%[[ARG3]]] : memref<4xf32>
// CHECK-NEXT:    memref.store %[[CAST]], %[[ARG2]][] : memref<memref<?xf32>>
// CHECK-NEXT:    memref.prefetch %[[ARG0]][%[[ARG3]]], read, locality<1>, data : memref<4xf32>
// CHECK-NEXT:    memref.copy %[[CAST]], %[[ARG1]] : memref<?xf32> to memref<5xf32>
// CHECK-NEXT:    %[[CAST_0:[^ ]+]] = memref.cast %[[CAST]] : memref<?xf32> to memref<5xf32>
// CHECK-NEXT:    return %[[ARG0]], %[[CAST_0]], %[[C1]] : memref<4xf32>, memref<5xf32>, index
// CHECK-NEXT:  }
func.func @casts(%m: memref<4xf32>, %five: memref<5xf32>, %cell: memref<memref<?xf32>>, %i: index) -> (memref<4xf32>, memref<5xf32>, index) {
  %any = memref.cast %m : memref<4xf32> to memref<?xf32>
  %x = memref.load %any[%i] : memref<?xf32>
  memref.store %x, %any[%i] : memref<?xf32>
  memref.store %any, %cell[] : memref<memref<?xf32>>
  memref.prefetch %any[%i], read, locality<1>, data : memref<?xf32>
  memref.copy %any, %m : memref<?xf32> to memref<4xf32>
  memref.copy %any, %five : memref<?xf32> to memref<5xf32>
  %back = memref.cast %any : memref<?xf32> to memref<4xf32>
  %wrong = memref.cast %any : memref<?xf32> to memref<5xf32>
  %unranked = memref.cast %any : memref<?xf32> to memref<*xf32>
  %rank = memref.rank %unranked : memref<*xf32>
  return %back, %wrong, %rank : memref<4xf32>, memref<5xf32>, index
}

// CHECK-LABEL: func.func @same_memory(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<4xf32>, %[[ARG1:[^ ]+]]: memref<0xf32>, %[[ARG2:[^ ]+]]: memref<?xf32>) -> (memref<4xf32>, memref<4xf32>) {
// CHECK-NEXT:    %[[ASSUME_ALIGN:[^ ]+]] = memref.assume_alignment %[[ARG0]], 4 : memref<4xf32>
// CHECK-NEXT:    %[[ASSUME_ALIGN_0:[^ ]+]] = memref.assume_alignment %[[ASSUME_ALIGN]], 16 : memref<4xf32>
// CHECK-NEXT:    return %[[ARG0]], %[[ASSUME_ALIGN_0]] : memref<4xf32>, memref<4xf32>
// CHECK-NEXT:  }
func.func @same_memory(%m: memref<4xf32>, %e: memref<0xf32>, %d: memref<?xf32>) -> (memref<4xf32>, memref<4xf32>) {
  memref.copy %d, %e : memref<?xf32> to memref<0xf32>
  %0 = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, 1>
  %1 = memref.memory_space_cast %0 : memref<4xf32, 1> to memref<4xf32>
  %2 = memref.assume_alignment %m, 4 : memref<4xf32>
  %3 = memref.assume_alignment %2, 16 : memref<4xf32>
  %4 = memref.assume_alignment %3, 8 : memref<4xf32>
  return %1, %4 : memref<4xf32>, memref<4xf32>
}

// CHECK-LABEL: func.func @subviews(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<8x8xf32>, %[[ARG1:[^ ]+]]: memref<?xf32>, %[[ARG2:[^ ]+]]: index) -> (f32, memref<?xf32>, index) {
// CHECK-NEXT:    %[[SUBVIEW:[^ ]+]] = memref.subview %[[ARG0]][%[[ARG2]], 3] [1, 2] [1, 4] : memref<8x8xf32> to memref<2xf32, strided<[4], offset: ?>>
// CHECK-NEXT:    %[[V0:[^ ]+]] = memref.load %[[SUBVIEW]][%[[ARG2]]] : memref<2xf32, strided<[4], offset: ?>>
// CHECK-NEXT:    return %[[V0]], %[[ARG1]], %[[ARG2]] : f32, memref<?xf32>, index
// CHECK-NEXT:  }
func.func @subviews(%m: memref<8x8xf32>, %d: memref<?xf32>, %i: index) -> (f32, memref<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %row = memref.subview %m[%i, 1] [1, 4] [1, %c2] : memref<8x8xf32> to memref<4xf32, strided<[?], offset: ?>>
  %part = memref.subview %row[1] [2] [2] : memref<4xf32, strided<[?], offset: ?>> to memref<2xf32, strided<[?], offset: ?>>
  %x = memref.load %part[%i] : memref<2xf32, strided<[?], offset: ?>>
  %size = memref.dim %d, %c0 : memref<?xf32>
  %whole = memref.subview %d[0] [%size] [1] : memref<?xf32> to memref<?xf32>
  %some = memref.subview %m[0, 0] [1, %i] [1, 1] : memref<8x8xf32> to memref<?xf32>
  %length = memref.dim %some, %c0 : memref<?xf32>
  return %x, %whole, %length : f32, memref<?xf32>, index
}

// CHECK-LABEL: func.func @regroup(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<2x3x4xf32>, %[[ARG1:[^ ]+]]: memref<?x?xf32>, %[[ARG2:[^ ]+]]: index) -> (memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>) {
// CHECK-NEXT:    %[[COLLAPSE_SHAPE:[^ ]+]] = memref.collapse_shape %[[ARG0]] {{\[\[}}0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
// CHECK-NEXT:    %[[COLLAPSE_SHAPE_0:[^ ]+]] = memref.collapse_shape %[[ARG0]] {{\[\[}}0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
// CHECK-NEXT:    %[[COLLAPSE_SHAPE_1:[^ ]+]] = memref.collapse_shape %[[ARG1]] {{\[\[}}0, 1]] : memref<?x?xf32> into memref<?xf32>
// CHECK-NEXT:    %[[EXPAND_SHAPE:[^ ]+]] = memref.expand_shape %[[COLLAPSE_SHAPE_1]] {{\[\[}}0, 1]] output_shape [%[[ARG2]], %[[ARG2]]] : memref<?xf32> into memref<?x?xf32>
// CHECK-NEXT:    return %[[ARG0]], %[[COLLAPSE_SHAPE]], %[[COLLAPSE_SHAPE_0]], %[[EXPAND_SHAPE]] : memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>
// CHECK-NEXT:  }
func.func @regroup(%m: memref<2x3x4xf32>, %d: memref<?x?xf32>, %i: index) -> (memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>) {
  %flat = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %back = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xf32> into memref<2x3x4xf32>
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  %again = memref.collapse_shape %rows [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %list = memref.collapse_shape %d [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %other = memref.expand_shape %list [[0, 1]] output_shape [%i, %i] : memref<?xf32> into memref<?x?xf32>
  return %back, %rows, %again, %other : memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>
}

// CHECK-LABEL: func.func @transposes(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<2x3xf32>) -> memref<2x3xf32> {
// CHECK-NEXT:    return %[[ARG0]] : memref<2x3xf32>
// CHECK-NEXT:  }
func.func @transposes(%m: memref<2x3xf32>) -> memref<2x3xf32> {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  %1 = memref.transpose %0 (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 3]>> to memref<2x3xf32>
  return %1 : memref<2x3xf32>
}

// CHECK-LABEL: func.func @metadata(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<?xf32, strided<[2], offset: ?>>, %[[ARG1:[^ ]+]]: memref<64xi8>, %[[ARG2:[^ ]+]]: index) -> (memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>) {
// CHECK-NEXT:    %[[C2:[^ ]+]] = arith.constant 2 : index
// CHECK-NEXT:    %[[CAST:[^ ]+]] = memref.cast %[[ARG0]] : memref<?xf32, strided<[2], offset: ?>> to memref<?xf32, strided<[?], offset: ?>>
// CHECK-NEXT:    %[[VIEW:[^ ]+]] = memref.view %[[ARG1]][%[[ARG2]]][] : memref<64xi8> to memref<4xf32>
// CHECK-NEXT:    %[[CAST_0:[^ ]+]] = memref.cast %[[VIEW]] : memref<4xf32> to memref<?xf32>
// CHECK-NEXT:    return %[[CAST]], %[[C2]], %[[CAST_0]] : memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>
// CHECK-NEXT:  }
func.func @metadata(%m: memref<?xf32, strided<[2], offset: ?>>, %bytes: memref<64xi8>, %i: index) -> (memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>) {
  %c4 = arith.constant 4 : index
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
  %same = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride] : memref<f32> to memref<?xf32, strided<[?], offset: ?>>
  %view = memref.view %bytes[%i][%c4] : memref<64xi8> to memref<?xf32>
  return %same, %stride, %view : memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>
}

// CHECK-LABEL: func.func @size_at_the_time_of_the_reshape(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<8xf32>, %[[ARG1:[^ ]+]]: memref<1xi32>, %[[ARG2:[^ ]+]]: i32) -> index {
// CHECK-NEXT:    %[[C0:[^ ]+]] = arith.constant 0 : index
// CHECK-NEXT:    %[[V0:[^ ]+]] = memref.load %[[ARG1]][%[[C0]]] : memref<1xi32>
// CHECK-NEXT:    %[[V1:[^ ]+]] = arith.index_cast %[[V0]] : i32 to index
// CHECK-NEXT:    memref.store %[[ARG2]], %[[ARG1]][%[[C0]]] : memref<1xi32>
// CHECK-NEXT:    return %[[V1]] : index
// CHECK-NEXT:  }
func.func @size_at_the_time_of_the_reshape(%m: memref<8xf32>, %shape: memref<1xi32>, %k: i32) -> index {
  %c0 = arith.constant 0 : index
  %0 = memref.reshape %m(%shape) : (memref<8xf32>, memref<1xi32>) -> memref<?xf32>
  memref.store %k, %shape[%c0] : memref<1xi32>
  %1 = memref.dim %0, %c0 : memref<?xf32>
  return %1 : index
}

// CHECK-LABEL: func.func private @use(
// CHECK-SAME:      memref<f32>)
func.func private @use(memref<f32>)

// CHECK-LABEL: func.func @scopes(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: memref<f32>) -> f32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = memref.load %[[ARG0]][] : memref<f32>
// CHECK-NEXT:    memref.alloca_scope  {
// CHECK-NEXT:      %[[ALLOCA_0:[^ ]+]] = memref.alloca() : memref<f32>
// CHECK-NEXT:      func.call @use(%[[ALLOCA_0]]) : (memref<f32>) -> ()
// CHECK-NEXT:    }
// CHECK-NEXT:    %[[ALLOCA:[^ ]+]] = memref.alloca() : memref<f32>
// CHECK-NEXT:    call @use(%[[ALLOCA]]) : (memref<f32>) -> ()
// CHECK-NEXT:    return %[[V0]] : f32
// CHECK-NEXT:  }
func.func @scopes(%m: memref<f32>) -> f32 {
  %x = memref.alloca_scope -> (f32) {
    %0 = memref.load %m[] : memref<f32>
    memref.alloca_scope.return %0 : f32
  }
  memref.alloca_scope {
    %kept = memref.alloca() : memref<f32>
    func.call @use(%kept) : (memref<f32>) -> ()
  }
  memref.alloca_scope {
    %last = memref.alloca() : memref<f32>
    func.call @use(%last) : (memref<f32>) -> ()
  }
  return %x : f32
}

// CHECK-LABEL: module @cycle_in_a_graph {
// CHECK-NEXT:  %[[CAST:[^ ]+]] = memref.cast %[[CAST_0:[^ ]+]] : memref<?xf32> to memref<4xf32>
// CHECK-NEXT:  %[[CAST_0:[^ ]+]] = memref.cast %[[CAST]] : memref<4xf32> to memref<?xf32>
// CHECK-NEXT:  %[[SUBVIEW:[^ ]+]] = memref.subview %[[SUBVIEW]][0] [2] [0] : memref<2xf32, strided<[0]>> to memref<2xf32, strided<[0]>>
// CHECK-NEXT:  %[[DIM:[^ ]+]] = memref.dim %[[ALLOC:[^ ]+]], %[[DIM]] : memref<?xf32>
// CHECK-NEXT:  %[[ALLOC:[^ ]+]] = memref.alloc(%[[DIM]]) : memref<?xf32>
// CHECK-NEXT:  memref.dealloc %[[CAST]] : memref<4xf32>
// CHECK-NEXT:  "t.use"(%[[SUBVIEW]], %[[ALLOC]]) : (memref<2xf32, strided<[0]>>, memref<?xf32>) -> ()
// CHECK-NEXT:  }
module @cycle_in_a_graph {
  %a = memref.cast %b : memref<?xf32> to memref<4xf32>
  %b = memref.cast %a : memref<4xf32> to memref<?xf32>
  %c = memref.subview %d[0] [2] [1] : memref<2xf32, strided<[0]>> to memref<2xf32, strided<[0]>>
  %d = memref.subview %c[0] [2] [0] : memref<2xf32, strided<[0]>> to memref<2xf32, strided<[0]>>
  %e = memref.dim %f, %e : memref<?xf32>
  %f = memref.alloc(%e) : memref<?xf32>
  memref.dealloc %a : memref<4xf32>
  "t.use"(%d, %f) : (memref<2xf32, strided<[0]>>, memref<?xf32>) -> ()
}
