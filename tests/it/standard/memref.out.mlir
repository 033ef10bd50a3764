module {
  func.func @constant_sizes(%arg0: index) -> (memref<?x?xf32>, index, index) {
    %c4 = arith.constant 4 : index
    %alloc = memref.alloc(%arg0) {alignment = 8 : i64, note} : memref<4x?xf32>
    %cast = memref.cast %alloc : memref<4x?xf32> to memref<?x?xf32>
    return %cast, %c4, %arg0 : memref<?x?xf32>, index, index
  }
  func.func @left_alone(%arg0: memref<4xf32>) -> (memref<?xf32>, memref<?x?xf32>, index, index, memref<?xf32, strided<[1], offset: ?>>) {
    %c-1 = arith.constant -1 : index
    %c4611686018427387904 = arith.constant 4611686018427387904 : index
    %alloc = memref.alloc(%c-1) : memref<?xf32>
    %alloc_0 = memref.alloc(%c4611686018427387904, %c4611686018427387904) : memref<?x?xf32>
    %dim = memref.dim %arg0, %c-1 : memref<4xf32>
    %dim_1 = memref.dim %arg0, %c4611686018427387904 : memref<4xf32>
    %subview = memref.subview %arg0[%c4611686018427387904] [%c4611686018427387904] [1] : memref<4xf32> to memref<?xf32, strided<[1], offset: ?>>
    return %alloc, %alloc_0, %dim, %dim_1, %subview : memref<?xf32>, memref<?x?xf32>, index, index, memref<?xf32, strided<[1], offset: ?>>
  }
  module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
    func.func @narrow_index() -> memref<?xf32> {
      %alloc = memref.alloc() : memref<2xf32>
      %cast = memref.cast %alloc : memref<2xf32> to memref<?xf32>
      return %cast : memref<?xf32>
    }
  }
  func.func @never_read(%arg0: f32, %arg1: index, %arg2: memref<2xf32>, %arg3: memref<memref<f32>>) {
    %alloca = memref.alloca() : memref<f32>
    memref.store %alloca, %arg3[] : memref<memref<f32>>
    memref.dealloc %arg2 : memref<2xf32>
    return
  }
  func.func @casts(%arg0: memref<4xf32>, %arg1: memref<5xf32>, %arg2: memref<memref<?xf32>>, %arg3: index) -> (memref<4xf32>, memref<5xf32>, index) {
    %c1 = arith.constant 1 : index
    %cast = memref.cast %arg0 : memref<4xf32> to memref<?xf32>
    %0 = memref.load %arg0[%arg3] : memref<4xf32>
    memref.store %0, %arg0[%arg3] : memref<4xf32>
    memref.store %cast, %arg2[] : memref<memref<?xf32>>
    memref.prefetch %arg0[%arg3], read, locality<1>, data : memref<4xf32>
    memref.copy %cast, %arg1 : memref<?xf32> to memref<5xf32>
    %cast_0 = memref.cast %cast : memref<?xf32> to memref<5xf32>
    return %arg0, %cast_0, %c1 : memref<4xf32>, memref<5xf32>, index
  }
  func.func @same_memory(%arg0: memref<4xf32>, %arg1: memref<0xf32>, %arg2: memref<?xf32>) -> (memref<4xf32>, memref<4xf32>) {
    %assume_align = memref.assume_alignment %arg0, 4 : memref<4xf32>
    %assume_align_0 = memref.assume_alignment %assume_align, 16 : memref<4xf32>
    return %arg0, %assume_align_0 : memref<4xf32>, memref<4xf32>
  }
  func.func @subviews(%arg0: memref<8x8xf32>, %arg1: memref<?xf32>, %arg2: index) -> (f32, memref<?xf32>, index) {
    %subview = memref.subview %arg0[%arg2, 3] [1, 2] [1, 4] : memref<8x8xf32> to memref<2xf32, strided<[4], offset: ?>>
    %0 = memref.load %subview[%arg2] : memref<2xf32, strided<[4], offset: ?>>
    return %0, %arg1, %arg2 : f32, memref<?xf32>, index
  }
  func.func @regroup(%arg0: memref<2x3x4xf32>, %arg1: memref<?x?xf32>, %arg2: index) -> (memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>) {
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
    %collapse_shape_0 = memref.collapse_shape %arg0 [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
    %collapse_shape_1 = memref.collapse_shape %arg1 [[0, 1]] : memref<?x?xf32> into memref<?xf32>
    %expand_shape = memref.expand_shape %collapse_shape_1 [[0, 1]] output_shape [%arg2, %arg2] : memref<?xf32> into memref<?x?xf32>
    return %arg0, %collapse_shape, %collapse_shape_0, %expand_shape : memref<2x3x4xf32>, memref<6x4xf32>, memref<24xf32>, memref<?x?xf32>
  }
  func.func @transposes(%arg0: memref<2x3xf32>) -> memref<2x3xf32> {
    return %arg0 : memref<2x3xf32>
  }
  func.func @metadata(%arg0: memref<?xf32, strided<[2], offset: ?>>, %arg1: memref<64xi8>, %arg2: index) -> (memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>) {
    %c2 = arith.constant 2 : index
    %cast = memref.cast %arg0 : memref<?xf32, strided<[2], offset: ?>> to memref<?xf32, strided<[?], offset: ?>>
    %view = memref.view %arg1[%arg2][] : memref<64xi8> to memref<4xf32>
    %cast_0 = memref.cast %view : memref<4xf32> to memref<?xf32>
    return %cast, %c2, %cast_0 : memref<?xf32, strided<[?], offset: ?>>, index, memref<?xf32>
  }
  func.func @size_at_the_time_of_the_reshape(%arg0: memref<8xf32>, %arg1: memref<1xi32>, %arg2: i32) -> index {
    %c0 = arith.constant 0 : index
    %0 = memref.load %arg1[%c0] : memref<1xi32>
    %1 = arith.index_cast %0 : i32 to index
    memref.store %arg2, %arg1[%c0] : memref<1xi32>
    return %1 : index
  }
  func.func private @use(memref<f32>)
  func.func @scopes(%arg0: memref<f32>) -> f32 {
    %0 = memref.load %arg0[] : memref<f32>
    memref.alloca_scope  {
      %alloca_0 = memref.alloca() : memref<f32>
      func.call @use(%alloca_0) : (memref<f32>) -> ()
    }
    %alloca = memref.alloca() : memref<f32>
    call @use(%alloca) : (memref<f32>) -> ()
    return %0 : f32
  }
  module @cycle_in_a_graph {
    %cast = memref.cast %cast_0 : memref<?xf32> to memref<4xf32>
    %cast_0 = memref.cast %cast : memref<4xf32> to memref<?xf32>
    %subview = memref.subview %subview[0] [2] [0] : memref<2xf32, strided<[0]>> to memref<2xf32, strided<[0]>>
    %dim = memref.dim %alloc, %dim : memref<?xf32>
    %alloc = memref.alloc(%dim) : memref<?xf32>
    memref.dealloc %cast : memref<4xf32>
    "t.use"(%subview, %alloc) : (memref<2xf32, strided<[0]>>, memref<?xf32>) -> ()
  }
}
