func.func @f() {
  %0 = memref.alloc() : memref<?xf32> // error: 'memref.alloc' op needs one operand for each dynamic size: it has 0 for 1
  return
}
// -----
func.func @f(%i: index) {
  %0 = memref.alloc(%i) : memref<8xf32> // error: 'memref.alloc' op needs one operand for each dynamic size: it has 1 for 0
  return
}
// -----
func.func @f() {
  %0 = memref.alloc() : memref<4xf32, strided<[?]>> // error: 'memref.alloc' op needs one operand for each symbol of its layout: it has 0 for 1
  return
}
// -----
func.func @f() {
  %0 = memref.alloc() {alignment = 3} : memref<8xf32> // error: 'memref.alloc' op must have a positive power of two as its alignment
  return
}
// -----
func.func @f() {
  %0 = memref.alloc() : memref<*xf32> // error: 'memref.alloc' op result #0 ('memref') must be a ranked memref, but is 'memref<*xf32>'
  return
}
// -----
func.func @f() {
  %0 = memref.alloca() : memref<?xf32> // error: 'memref.alloca' op needs one operand for each dynamic size: it has 0 for 1
  return
}
// -----
func.func @f(%i: index) {
  %0 = memref.alloca()[%i] : memref<8xf32> // error: 'memref.alloca' op needs one operand for each symbol of its layout: it has 1 for 0
  return
}
// -----
func.func @f() {
  %0 = memref.alloca() {alignment = 0} : memref<8xf32> // error: 'memref.alloca' op must have a positive power of two as its alignment
  return
}
// -----
%0 = memref.alloca() : memref<8xf32> // error: 'memref.alloca' op must be in a function or in a 'memref.alloca_scope'
// -----
func.func @f(%x: f32) {
  memref.dealloc %x : f32 // error: 'memref.dealloc' op operand #0 ('memref') must be a memref, but is 'f32'
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.realloc %m : memref<8x4xf32> to memref<8xf32> // error: 'memref.realloc' op must have a source and a result of rank 1
  return
}
// -----
func.func @f(%t: memref<8xf32, strided<[2]>>) {
  %0 = memref.realloc %t : memref<8xf32, strided<[2]>> to memref<8xf32> // error: 'memref.realloc' op must have a source and a result with the identity layout
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.realloc %l : memref<8xf32> to memref<8xf32, 1> // error: 'memref.realloc' op must keep the memory space of its source
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.realloc %l : memref<8xf32> to memref<2xi32> // error: 'memref.realloc' op must keep the element type of its source
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.realloc %l : memref<8xf32> to memref<?xf32> // error: 'memref.realloc' op needs one operand for each dynamic size: it has 0 for 1
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>) {
  %0 = memref.realloc %l(%i) : memref<8xf32> to memref<8xf32> // error: 'memref.realloc' op needs one operand for each dynamic size: it has 1 for 0
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.realloc %l {alignment = -4} : memref<8xf32> to memref<8xf32> // error: 'memref.realloc' op must have a positive power of two as its alignment
  return
}
// -----
func.func @f(%x: f32) {
  %0 = memref.alloca_scope -> (i32) { // error: 'memref.alloca_scope' op passes 'f32' as value #0, where 'i32' should be, from region #0 to its results
    memref.alloca_scope.return %x : f32
  }
  return
}
// -----
memref.alloca_scope.return // error: 'memref.alloca_scope.return' op must stand directly in 'memref.alloca_scope'
// -----
func.func @f(%i: index, %m: memref<8x4xf32>) {
  %0 = memref.load %m[%i] : memref<8x4xf32> // error: 'memref.load' op needs one index for each dimension: it has 1 for rank 2
  return
}
// -----
func.func @f(%u: memref<*xf32>) {
  %0 = memref.load %u[] : memref<*xf32> // error: expected a ranked memref type
  return
}
// -----
func.func @f(%s: memref<f32>) {
  %0 = memref.load %s[] {alignment = 6} : memref<f32> // error: 'memref.load' op must have a positive power of two as its alignment
  return
}
// -----
func.func @f(%s: memref<f32>) {
  %0 = "memref.load"(%s) : (memref<f32>) -> i32 // error: 'memref.load' op 'result' must have type 'f32', going by 'memref', but has 'i32'
  return
}
// -----
func.func @f(%i: index, %x: f32, %s: memref<f32>) {
  memref.store %x, %s[%i] : memref<f32> // error: 'memref.store' op needs one index for each dimension: it has 1 for rank 0
  return
}
// -----
func.func @f(%x: f32, %s: memref<f32>) {
  memref.store %x, %s[] {alignment = 6} : memref<f32> // error: 'memref.store' op must have a positive power of two as its alignment
  return
}
// -----
func.func @f(%k: i32, %s: memref<f32>) {
  "memref.store"(%k, %s) : (i32, memref<f32>) -> () // error: 'memref.store' op 'value' must have type 'f32', going by 'memref', but has 'i32'
  return
}
// -----
func.func @f(%m: memref<8x4xf32>, %l: memref<8xf32>) {
  memref.copy %l, %m : memref<8xf32> to memref<8x4xf32> // error: 'memref.copy' op must copy between compatible shapes
  return
}
// -----
func.func @f(%d: memref<?xf32>, %n: memref<2xi32>) {
  memref.copy %d, %n : memref<?xf32> to memref<2xi32> // error: 'memref.copy' op must copy between memrefs of one element type
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  memref.prefetch %l[], read, locality<0>, data : memref<8xf32> // error: 'memref.prefetch' op needs one index for each dimension: it has 0 for rank 1
  return
}
// -----
func.func @f(%s: memref<f32>) {
  memref.prefetch %s[], read, locality<4>, data : memref<f32> // error: 'memref.prefetch' op must have a locality from 0 to 3
  return
}
// -----
func.func @f(%s: memref<f32>) {
  memref.prefetch %s[], both, locality<0>, data : memref<f32> // error: expected 'write' or 'read'
  return
}
// -----
func.func @f(%x: f32, %s: memref<f32>) {
  %0 = memref.atomic_rmw addi %x, %s[] : (f32, memref<f32>) -> f32 // error: 'memref.atomic_rmw' op needs integers for this kind of update
  return
}
// -----
func.func @f(%i: index, %k: i32, %n: memref<2xi32>) {
  %0 = memref.atomic_rmw addf %k, %n[%i] : (i32, memref<2xi32>) -> i32 // error: 'memref.atomic_rmw' op needs floats for this kind of update
  return
}
// -----
func.func @f(%x: f32, %l: memref<8xf32>) {
  %0 = memref.atomic_rmw addf %x, %l[] : (f32, memref<8xf32>) -> f32 // error: 'memref.atomic_rmw' op needs one index for each dimension: it has 0 for rank 1
  return
}
// -----
func.func @f(%k: i32, %s: memref<f32>) {
  %0 = memref.atomic_rmw assign %k, %s[] : (i32, memref<f32>) -> i32 // error: 'memref.atomic_rmw' op must have a value of the memref's element type
  return
}
// -----
func.func @f(%i: index, %ix: memref<index>) {
  %0 = memref.atomic_rmw addi %i, %ix[] : (index, memref<index>) -> index // error: 'memref.atomic_rmw' op operand #0 ('value') must be a signless integer or a float, but is 'index'
  return
}
// -----
func.func @f(%x: f32, %s: memref<f32>) {
  %0 = memref.generic_atomic_rmw %s[] : memref<f32> { // error: 'memref.generic_atomic_rmw' op has 'i32' as #0 of the arguments of its body, but 'f32' among its results
  ^bb0(%old: i32):
    memref.atomic_yield %x : f32
  }
  return
}
// -----
func.func @f(%ix: memref<index>) {
  %0 = memref.generic_atomic_rmw %ix[] : memref<index> { // error: 'memref.generic_atomic_rmw' op must update a signless integer or a float
  ^bb0(%old: index):
    memref.atomic_yield %old : index
  }
  return
}
// -----
func.func @f(%s: memref<f32>) {
  %0 = memref.generic_atomic_rmw %s[] : memref<f32> {
  ^bb0(%old: f32):
    memref.store %old, %s[] : memref<f32> // error: 'memref.store' op must have no effects in a 'memref.generic_atomic_rmw'
    memref.atomic_yield %old : f32
  }
  return
}
// -----
func.func @f(%k: i32, %s: memref<f32>) {
  %0 = memref.generic_atomic_rmw %s[] : memref<f32> {
  ^bb0(%old: f32):
    memref.atomic_yield %k : i32 // error: 'memref.atomic_yield' op has 'i32' as #0 of its operands, but 'f32' among the results of its parent
  }
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>, %s: memref<f32>) {
  memref.dma_start %l[], %s[], %i, %s[] : memref<8xf32>, memref<f32>, memref<f32> // error: 'memref.dma_start' op needs values of type 'index' for its source
  return
}
// -----
func.func @f(%i: index, %s: memref<f32>) {
  memref.dma_start %s[], %s[], %i, %s[], %i : memref<f32>, memref<f32>, memref<f32> // error: expected a stride and a number of elements for each stride
  return
}
// -----
func.func @f(%k: i32, %s: memref<f32>) {
  "memref.dma_start"(%s, %s, %k, %s) : (memref<f32>, memref<f32>, i32, memref<f32>) -> () // error: 'memref.dma_start' op needs values of type 'index' for its number of elements
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>, %s: memref<f32>) {
  "memref.dma_start"(%s, %s, %i, %l) : (memref<f32>, memref<f32>, index, memref<8xf32>) -> () // error: 'memref.dma_start' op has too few operands for its tag
  return
}
// -----
func.func @f(%i: index, %s: memref<f32>) {
  "memref.dma_start"(%s, %s, %i, %s, %i, %i, %i) : (memref<f32>, memref<f32>, index, memref<f32>, index, index, index) -> () // error: 'memref.dma_start' op has too many operands
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>) {
  memref.dma_wait %l[], %i : memref<8xf32> // error: 'memref.dma_wait' op needs one index for each dimension: it has 0 for rank 1
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.cast %l : memref<8xf32> to memref<4xf32> // error: 'memref.cast' op cannot cast 'memref<8xf32>' to 'memref<4xf32>'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.cast %l : memref<8xf32> to memref<8xf32, strided<[2]>> // error: 'memref.cast' op cannot cast 'memref<8xf32>' to 'memref<8xf32, strided<[2]>>'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.cast %l : memref<8xf32> to memref<8xf32, strided<[1], offset: 1>> // error: 'memref.cast' op cannot cast 'memref<8xf32>' to 'memref<8xf32, strided<[1], offset: 1>>'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.cast %l : memref<8xf32> to memref<*xf32, 1> // error: 'memref.cast' op cannot cast 'memref<8xf32>' to 'memref<*xf32, 1>'
  return
}
// -----
func.func @f(%u: memref<*xf32>) {
  %0 = memref.cast %u : memref<*xf32> to memref<2xi32> // error: 'memref.cast' op cannot cast 'memref<*xf32>' to 'memref<2xi32>'
  return
}
// -----
func.func @f(%u: memref<*xf32>) {
  %0 = memref.cast %u : memref<*xf32> to memref<*xf32> // error: 'memref.cast' op cannot cast 'memref<*xf32>' to 'memref<*xf32>'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.transpose %l (i) -> (i) : memref<8xf32> to memref<8xf32> // error: 'memref.transpose' op must have the type 'memref<8xf32, strided<[1]>>'
  return
}
// -----
func.func @f(%w: memref<8xf32, affine_map<(i) -> (i floordiv 2)>>) {
  %0 = memref.cast %w : memref<8xf32, affine_map<(i) -> (i floordiv 2)>> to memref<8xf32> // error: 'memref.cast' op cannot cast 'memref<8xf32, affine_map<(d0) -> (d0 floordiv 2)>>' to 'memref<8xf32>'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.memory_space_cast %l : memref<8xf32> to memref<?xf32, 1> // error: 'memref.memory_space_cast' op must keep the shape and the layout of its source
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.memory_space_cast %l : memref<8xf32> to memref<8xi32, 1> // error: 'memref.memory_space_cast' op must keep the element type of its source
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.assume_alignment %l, 12 : memref<8xf32> // error: 'memref.assume_alignment' op must have a positive power of two as its alignment
  return
}
// -----
func.func @f() {
  "memref.distinct_objects"() : () -> () // error: 'memref.distinct_objects' op needs at least one memref
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = "memref.distinct_objects"(%l) : (memref<8xf32>) -> memref<?xf32> // error: 'memref.distinct_objects' op 'results' must have type 'memref<8xf32>', going by 'sources', but has 'memref<?xf32>'
  return
}
// -----
func.func @f(%i: index, %s: memref<f32>) {
  %0 = memref.dim %s, %i : memref<f32> // error: 'memref.dim' op needs a memref that has dimensions
  return
}
// -----
func.func @f(%x: f32) {
  %0 = memref.rank %x : f32 // error: 'memref.rank' op operand #0 ('source') must be a memref, but is 'f32'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.extract_aligned_pointer_as_index %l : memref<8xf32> -> i64 // error: 'memref.extract_aligned_pointer_as_index' op result #0 ('address') must be index, but is 'i64'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0:2 = memref.extract_strided_metadata %l : memref<8xf32> -> memref<f32>, index // error: 'memref.extract_strided_metadata' op 'sizes_and_strides' must have type 'index, index', going by 'source', but has ''
  return
}
// -----
func.func @f(%s: memref<f32>) {
  %0:2 = memref.extract_strided_metadata %s : memref<f32> -> memref<i32>, index // error: 'memref.extract_strided_metadata' op 'base_buffer' must have type 'memref<f32>', going by 'source', but has 'memref<i32>'
  return
}
// -----
func.func @f(%w: memref<8xf32, affine_map<(i) -> (i floordiv 2)>>) {
  %0:4 = memref.extract_strided_metadata %w : memref<8xf32, affine_map<(i) -> (i floordiv 2)>> -> memref<f32>, index, index, index // error: 'memref.extract_strided_metadata' op operand #0 ('source') must be a strided memref, but is 'memref<8xf32, affine_map<(d0) -> (d0 floordiv 2)>>'
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.subview %m[0] [8] [1] : memref<8x4xf32> to memref<8xf32> // error: 'memref.subview' op has a list of 1 offsets, but needs 2
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.subview %l[-1] [1] [1] : memref<8xf32> to memref<1xf32, strided<[1], offset: -1>> // error: 'memref.subview' op must not have a negative offset or size
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>) {
  %0 = memref.subview %l[8] [%i] [1] : memref<8xf32> to memref<?xf32, strided<[1], offset: 8>> // error: 'memref.subview' op leaves the bounds of its source in dimension 0
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.subview %l[0] [5] [2] : memref<8xf32> to memref<5xf32, strided<[2]>> // error: 'memref.subview' op leaves the bounds of its source in dimension 0
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.subview %l[1] [4] [1] : memref<8xf32> to memref<4xf32> // error: 'memref.subview' op must have the type 'memref<4xf32, strided<[1], offset: 1>>', from which it may drop dimensions of size 1
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.subview %m[0, 0] [8, 1] [1, 1] : memref<8x4xf32> to memref<8xf32> // error: 'memref.subview' op must have the type 'memref<8x1xf32, strided<[4, 1]>>', from which it may drop dimensions of size 1
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.subview %m[0, 0] [2, 4] [1, 1] : memref<8x4xf32> to memref<4xf32> // error: 'memref.subview' op must have the type 'memref<2x4xf32, strided<[4, 1]>>', from which it may drop dimensions of size 1
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.subview %l[0] [8] [1] : memref<8xf32> to memref<8xf32, 1> // error: 'memref.subview' op must have the type 'memref<8xf32, strided<[1]>>', from which it may drop dimensions of size 1
  return
}
// -----
func.func @f(%w: memref<8xf32, affine_map<(i) -> (i floordiv 2)>>) {
  %0 = memref.subview %w[0] [8] [1] : memref<8xf32, affine_map<(i) -> (i floordiv 2)>> to memref<8xf32> // error: 'memref.subview' op operand #0 ('source') must be a strided memref, but is 'memref<8xf32, affine_map<(d0) -> (d0 floordiv 2)>>'
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>) {
  %0 = "memref.subview"(%l, %i) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 8>, static_strides = array<i64: 1>}> : (memref<8xf32>, index) -> memref<8xf32> // error: 'memref.subview' op must have one operand for each dynamic entry of a list
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.reinterpret_cast %l to offset: [0, 0], sizes: [8], strides: [1] : memref<8xf32> to memref<8xf32> // error: 'memref.reinterpret_cast' op has a list of 2 offsets, but needs 1
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.reinterpret_cast %l to offset: [1], sizes: [8], strides: [1] : memref<8xf32> to memref<8xf32> // error: 'memref.reinterpret_cast' op must have the offset that its type states
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>) {
  %0 = memref.reinterpret_cast %l to offset: [0], sizes: [%i], strides: [1] : memref<8xf32> to memref<8xf32> // error: 'memref.reinterpret_cast' op must have the sizes that its type states
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.reinterpret_cast %l to offset: [0], sizes: [8], strides: [2] : memref<8xf32> to memref<8xf32> // error: 'memref.reinterpret_cast' op must have the strides that its type states
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.reinterpret_cast %l to offset: [0], sizes: [2], strides: [1] : memref<8xf32> to memref<2xi32> // error: 'memref.reinterpret_cast' op must keep the element type of its source
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.reinterpret_cast %l to offset: [0], sizes: [8], strides: [1] : memref<8xf32> to memref<8xf32, 1> // error: 'memref.reinterpret_cast' op must keep the memory space of its source
  return
}
// -----
func.func @f(%i: index, %l: memref<8xf32>) {
  %0 = memref.view %l[%i][] : memref<8xf32> to memref<f32> // error: 'memref.view' op needs a source of 'i8' with rank 1
  return
}
// -----
func.func @f(%i: index, %b: memref<64xi8>) {
  %0 = memref.view %b[%i][] : memref<64xi8> to memref<8xf32, strided<[2]>> // error: 'memref.view' op must have a source and a result with the identity layout
  return
}
// -----
func.func @f(%i: index, %b: memref<64xi8>) {
  %0 = memref.view %b[%i][] : memref<64xi8> to memref<?xf32> // error: 'memref.view' op needs one operand for each dynamic size: it has 0 for 1
  return
}
// -----
func.func @f(%i: index, %b: memref<64xi8>) {
  %0 = memref.view %b[%i][] : memref<64xi8> to memref<f32, 1> // error: 'memref.view' op must keep the memory space of its source
  return
}
// -----
func.func @f(%l: memref<8xf32>, %n: memref<2xi32>) {
  %0 = memref.reshape %l(%n) : (memref<8xf32>, memref<2xi32>) -> memref<8xf32> // error: 'memref.reshape' op needs a shape of the static length 1
  return
}
// -----
func.func @f(%n: memref<2xi32>, %t: memref<8xf32, strided<[2]>>) {
  %0 = memref.reshape %t(%n) : (memref<8xf32, strided<[2]>>, memref<2xi32>) -> memref<8x4xf32> // error: 'memref.reshape' op must have a source and a result with the identity layout
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.reshape %l(%l) : (memref<8xf32>, memref<8xf32>) -> memref<*xf32> // error: 'memref.reshape' op needs a shape of signless integers or indices with rank 1
  return
}
// -----
func.func @f(%b: memref<64xi8>, %n: memref<2xi32>) {
  %0 = memref.reshape %b(%n) : (memref<64xi8>, memref<2xi32>) -> memref<8x4xf32> // error: 'memref.reshape' op must keep the element type of its source
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.transpose %m (i, j) -> (i, i) : memref<8x4xf32> to memref<8x4xf32> // error: expected an affine map that permutes its dimensions
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.transpose %m (i) -> (i) : memref<8x4xf32> to memref<8x4xf32> // error: 'memref.transpose' op must permute the 2 dimensions of its source
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<8x4xf32> to memref<4x8xf32> // error: 'memref.transpose' op must have a type equivalent to 'memref<4x8xf32, strided<[1, 4]>>'
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.expand_shape %l [[0, 1]] output_shape [2, 3] : memref<8xf32> into memref<2x3xf32> // error: 'memref.expand_shape' op must have groups whose sizes multiply to the sizes of its source
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.expand_shape %l [[1, 0]] output_shape [2, 4] : memref<8xf32> into memref<2x4xf32> // error: expected an array of groups of consecutive dimensions, from 0 on
  return
}
// -----
func.func @f(%l: memref<8xf32>) {
  %0 = memref.expand_shape %l [[0, 1]] output_shape [4, 2] : memref<8xf32> into memref<2x4xf32> // error: 'memref.expand_shape' op must have the sizes that its type states
  return
}
// -----
func.func @f(%t: memref<8xf32, strided<[2]>>) {
  %0 = memref.expand_shape %t [[0, 1]] output_shape [2, 4] : memref<8xf32, strided<[2]>> into memref<2x4xf32> // error: 'memref.expand_shape' op must have the type 'memref<2x4xf32, strided<[8, 2]>>'
  return
}
// -----
func.func @f(%s: memref<f32>) {
  %0 = memref.expand_shape %s [] output_shape [8] : memref<f32> into memref<8xf32> // error: 'memref.expand_shape' op needs sizes of 1 to go with rank 0
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.collapse_shape %m [[0]] : memref<8x4xf32> into memref<8xf32> // error: 'memref.collapse_shape' op must put each of the 2 expanded dimensions in a group
  return
}
// -----
func.func @f(%m: memref<8x4xf32>) {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<8x4xf32> into memref<?xf32> // error: 'memref.collapse_shape' op must have the type 'memref<32xf32>'
  return
}
// -----
func.func @f(%g: memref<2x2xf32, strided<[4, 1]>>) {
  %0 = memref.collapse_shape %g [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32, strided<[1]>> // error: 'memref.collapse_shape' op cannot merge dimensions that are not contiguous
  return
}
// -----
memref.global @g : memref<?xf32> // error: expected a memref type with a static shape
// -----
memref.global @g : memref<f32> {alignment = 5} // error: 'memref.global' op must have a positive power of two as its alignment
// -----
memref.global "secret" @g : memref<f32> // error: 'memref.global' op must have the visibility "public", "private" or "nested"
// -----
memref.global @g : memref<f32> = 1.0 // error: expected elements or 'uninitialized'
// -----
"memref.global"() <{sym_name = "g", type = memref<?xf32>}> : () -> () // error: 'memref.global' op must have a memref type with a static shape
// -----
"memref.global"() <{initial_value = 1, sym_name = "g", type = memref<f32>}> : () -> () // error: 'memref.global' op must have elements or 'unit' as its initial value
// -----
"memref.global"() <{initial_value = dense<1> : tensor<3xi32>, sym_name = "g", type = memref<2xi32>}> : () -> () // error: 'memref.global' op must have a tensor of its own shape and element type as its initial value
// -----
%0 = memref.get_global @missing : memref<f32> // error: 'memref.get_global' op refers to @missing, which is not a 'memref.global'
// -----
memref.global @g : memref<f32>
%0 = memref.get_global @g : memref<8xf32> // error: 'memref.get_global' op must have the global's type, 'memref<f32>'
