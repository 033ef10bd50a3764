#map = affine_map<(d0)[s0] -> (d0 + s0)>
module {
  func.func @allocations(%arg0: index, %arg1: f32) {
    %alloc = memref.alloc() : memref<4xf32>
    %alloc_0 = memref.alloc(%arg0, %arg0) {alignment = 64 : i64} : memref<?x0x?xf32, 1>
    %alloc_1 = memref.alloc()[%arg0, %arg0] : memref<4xf32, strided<[?], offset: ?>>
    %alloca = memref.alloca(%arg0)[%arg0] : memref<?xf32, #map>
    %alloca_2 = memref.alloca() {alignment = 8 : i64, note} : memref<memref<*xi8>>
    %0 = memref.realloc %alloc : memref<4xf32> to memref<8xf32>
    %1 = memref.realloc %0(%arg0) {alignment = 16 : i64} : memref<8xf32> to memref<?xf32>
    memref.dealloc %1 : memref<?xf32>
    memref.alloca_scope  {
      %alloca_3 = memref.alloca() : memref<4611686018427387904x8xf32>
    }
    %2:2 = memref.alloca_scope  -> (f32, index) {
      memref.alloca_scope.return %arg1, %arg0 : f32, index
    } {note}
    return
  }
}

// -----
module {
  func.func @accesses(%arg0: memref<4x?xf32>, %arg1: memref<i32>, %arg2: memref<*xf32>, %arg3: index, %arg4: i32) {
    %0 = memref.load %arg0[%arg3, %arg3] : memref<4x?xf32>
    %1 = memref.load %arg1[] {alignment = 4 : i64, nontemporal = true} : memref<i32>
    memref.store %0, %arg0[%arg3, %arg3] {note} : memref<4x?xf32>
    memref.store %1, %arg1[] {nontemporal = true} : memref<i32>
    memref.copy %arg0, %arg2 : memref<4x?xf32> to memref<*xf32>
    memref.prefetch %arg0[%arg3, %arg3], read, locality<3>, data : memref<4x?xf32>
    memref.prefetch %arg1[], write, locality<0>, instr : memref<i32>
    %2 = memref.atomic_rmw maxnumf %0, %arg0[%arg3, %arg3] : (f32, memref<4x?xf32>) -> f32
    %3 = memref.atomic_rmw xori %arg4, %arg1[] : (i32, memref<i32>) -> i32
    %4 = memref.atomic_rmw assign %arg4, %arg1[] : (i32, memref<i32>) -> i32
    %5 = memref.generic_atomic_rmw %arg0[%arg3, %arg3] : memref<4x?xf32> {
    ^bb0(%arg5: f32):
      %6 = arith.mulf %arg5, %0 : f32
      memref.atomic_yield %6 : f32
    } {note}
    memref.dma_start %arg0[%arg3, %arg3], %arg0[%arg3, %arg3], %arg3, %arg1[] : memref<4x?xf32>, memref<4x?xf32>, memref<i32>
    memref.dma_start %arg1[], %arg1[], %arg3, %arg1[], %arg3, %arg3 : memref<i32>, memref<i32>, memref<i32>
    memref.dma_wait %arg1[], %arg3 : memref<i32>
    return
  }
}

// -----
module {
  func.func @casts_and_metadata(%arg0: memref<4x?xf32>, %arg1: memref<i32, 1>, %arg2: index) {
    %cast = memref.cast %arg0 : memref<4x?xf32> to memref<?x8xf32, strided<[?, 1], offset: ?>>
    %cast_0 = memref.cast %arg0 : memref<4x?xf32> to memref<*xf32>
    %memspacecast = memref.memory_space_cast %arg1 : memref<i32, 1> to memref<i32>
    %memspacecast_1 = memref.memory_space_cast %cast_0 : memref<*xf32> to memref<*xf32, 2>
    %assume_align = memref.assume_alignment %arg0, 16 : memref<4x?xf32>
    %0:2 = memref.distinct_objects %arg0, %arg1 : memref<4x?xf32>, memref<i32, 1>
    %dim = memref.dim %arg0, %arg2 : memref<4x?xf32>
    %dim_2 = memref.dim {note} %cast_0, %arg2 : memref<*xf32>
    %1 = memref.rank %cast_0 : memref<*xf32>
    %intptr = memref.extract_aligned_pointer_as_index %cast_0 : memref<*xf32> -> index
    %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
    %base_buffer_3, %offset_4 = memref.extract_strided_metadata %arg1 : memref<i32, 1> -> memref<i32, 1>, index {note}
    return
  }
}

// -----
#map = affine_map<(d0, d1) -> (d0 * -4 + d1 + 28)>
module {
  func.func @views(%arg0: memref<8x4xf32>, %arg1: memref<?xi8>, %arg2: memref<2xi32>, %arg3: memref<?xindex>, %arg4: index) {
    %subview = memref.subview %arg0[2, 1] [3, 2] [2, 1] : memref<8x4xf32> to memref<3x2xf32, strided<[8, 1], offset: 9>>
    %subview_0 = memref.subview %arg0[%arg4, 0] [1, %arg4] [1, %arg4] : memref<8x4xf32> to memref<?xf32, strided<[?], offset: ?>>
    %subview_1 = memref.subview %arg0[0, 0] [1, 1] [1, 1] : memref<8x4xf32> to memref<f32>
    %subview_2 = memref.subview %arg0[7, 0] [8, 4] [-1, 1] : memref<8x4xf32> to memref<8x4xf32, #map>
    %subview_3 = memref.subview %subview_1[] [] [] : memref<f32> to memref<f32>
    %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%arg4], sizes: [2, %arg4], strides: [%arg4, 1] : memref<8x4xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
    %reinterpret_cast_4 = memref.reinterpret_cast %arg0 to offset: [0], sizes: [], strides: [] : memref<8x4xf32> to memref<f32>
    %view = memref.view %arg1[%arg4][%arg4] : memref<?xi8> to memref<?x4xf64>
    %reshape = memref.reshape %arg0(%arg2) : (memref<8x4xf32>, memref<2xi32>) -> memref<?x?xf32>
    %reshape_5 = memref.reshape %arg0(%arg3) : (memref<8x4xf32>, memref<?xindex>) -> memref<*xf32>
    %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<8x4xf32> to memref<4x8xf32, strided<[1, 4]>>
    %expand_shape = memref.expand_shape %subview [[0, 1], [2]] output_shape [1, 3, 2] : memref<3x2xf32, strided<[8, 1], offset: 9>> into memref<1x3x2xf32, strided<[24, 8, 1], offset: 9>>
    %expand_shape_6 = memref.expand_shape %arg1 [[0, 1]] output_shape [%arg4, 4] : memref<?xi8> into memref<?x4xi8>
    %expand_shape_7 = memref.expand_shape %subview_1 [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<8x4xf32> into memref<32xf32>
    %collapse_shape_8 = memref.collapse_shape %expand_shape_7 [] : memref<1x1xf32> into memref<f32>
    return
  }
}

// -----
module {
  memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]> {alignment = 16 : i64}
  memref.global "public" @scratch : memref<64xi8, 1> = uninitialized
  memref.global @external : memref<f32>
  memref.global @empty : memref<0x2xf32> = dense<>
  memref.global @few : memref<2x2xf32> = sparse<[[0, 1]], 1.500000e+00>
  memref.global @weights : memref<2xi8> = dense_resource<weights>
  func.func @globals() {
    %0 = memref.get_global @primes : memref<3xi32>
    %1 = memref.get_global @external : memref<f32> {note}
    return
  }
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x010000000102"
    }
  }
#-}
