func.func @constant_sizes(%n: index) -> (memref<?x?xf32>, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc(%c4, %n) {alignment = 8, note} : memref<?x?xf32>
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  return %m, %rows, %columns : memref<?x?xf32>, index, index
}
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
  func.func @narrow_index() -> memref<?xf32> {
    %two = arith.constant 4294967298 : index
    %m = memref.alloc(%two) : memref<?xf32>
    return %m : memref<?xf32>
  }
}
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
func.func @same_memory(%m: memref<4xf32>, %e: memref<0xf32>, %d: memref<?xf32>) -> (memref<4xf32>, memref<4xf32>) {
  memref.copy %d, %e : memref<?xf32> to memref<0xf32>
  %0 = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, 1>
  %1 = memref.memory_space_cast %0 : memref<4xf32, 1> to memref<4xf32>
  %2 = memref.assume_alignment %m, 4 : memref<4xf32>
  %3 = memref.assume_alignment %2, 16 : memref<4xf32>
  %4 = memref.assume_alignment %3, 8 : memref<4xf32>
  return %1, %4 : memref<4xf32>, memref<4xf32>
}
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
func.func @regroup(%m: memref<2x3x4xf32>, %d: memref<?x?xf32>, %i: index) -> (memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>) {
  %flat = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %back = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xf32> into memref<2x3x4xf32>
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  %again = memref.collapse_shape %rows [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %list = memref.collapse_shape %d [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %other = memref.expand_shape %list [[0, 1]] output_shape [%i, %i] : memref<?xf32> into memref<?x?xf32>
  return %back, %rows, %again, %other : memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>
}
func.func @transposes(%m: memref<2x3xf32>) -> memref<2x3xf32> {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  %1 = memref.transpose %0 (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 3]>> to memref<2x3xf32>
  return %1 : memref<2x3xf32>
}
func.func @metadata(%m: memref<?xf32, strided<[2], offset: ?>>, %bytes: memref<64xi8>, %i: index) -> (memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>) {
  %c4 = arith.constant 4 : index
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
  %same = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride] : memref<f32> to memref<?xf32, strided<[?], offset: ?>>
  %view = memref.view %bytes[%i][%c4] : memref<64xi8> to memref<?xf32>
  return %same, %stride, %view : memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>
}
func.func @size_at_the_time_of_the_reshape(%m: memref<8xf32>, %shape: memref<1xi32>, %k: i32) -> index {
  %c0 = arith.constant 0 : index
  %0 = memref.reshape %m(%shape) : (memref<8xf32>, memref<1xi32>) -> memref<?xf32>
  memref.store %k, %shape[%c0] : memref<1xi32>
  %1 = memref.dim %0, %c0 : memref<?xf32>
  return %1 : index
}
func.func private @use(memref<f32>)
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
