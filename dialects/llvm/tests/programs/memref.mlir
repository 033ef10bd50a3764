// Every op of the memref dialect. `@main` returns 0, or fails an assertion.

memref.global "private" constant @table : memref<2x3xindex> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @counter : memref<i32> = dense<7> {alignment = 64}
memref.global "private" @scratch : memref<4xi64> = uninitialized

func.func private @expect(%actual: index, %expected: index) {
  %same = index.cmp eq(%actual, %expected)
  cf.assert %same, "wrong number"
  return
}

// The numbers from 0 to 23.
func.func private @iota(%rows: index) -> memref<?x6xindex> {
  %0 = index.constant 0
  %1 = index.constant 1
  %24 = index.constant 24
  %m = memref.alloc(%rows) {alignment = 128} : memref<?x6xindex>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x6xindex> into memref<?xindex>
  scf.for %i = %0 to %24 step %1 {
    memref.store %i, %flat[%i] : memref<?xindex>
  }
  return %m : memref<?x6xindex>
}

func.func private @erase_rank(%m: memref<?x6xindex>) -> (index, memref<*xindex>) {
  %u = memref.cast %m : memref<?x6xindex> to memref<*xindex>
  %rank = memref.rank %u : memref<*xindex>
  return %rank, %u : index, memref<*xindex>
}

func.func private @views(%m: memref<?x6xindex>, %one: index, %two: index) {
  %0 = index.constant 0
  %3 = index.constant 3
  %6 = index.constant 6
  %9 = index.constant 9
  %13 = index.constant 13
  %15 = index.constant 15
  %19 = index.constant 19
  %21 = index.constant 21
  %back = index.constant -1

  %sub = memref.subview %m[%one, 1] [%two, 3] [%two, 2] : memref<?x6xindex> to memref<?x3xindex, strided<[?, 2], offset: ?>>
  %a = memref.load %sub[%one, %one] : memref<?x3xindex, strided<[?, 2], offset: ?>>
  call @expect(%a, %21) : (index, index) -> ()
  %size = memref.dim %sub, %one : memref<?x3xindex, strided<[?, 2], offset: ?>>
  call @expect(%size, %3) : (index, index) -> ()

  %reversed = memref.subview %m[3, %one] [4, 1] [%back, 1] : memref<?x6xindex> to memref<4xindex, strided<[?], offset: ?>>
  %b = memref.load %reversed[%one] : memref<4xindex, strided<[?], offset: ?>>
  call @expect(%b, %13) : (index, index) -> ()

  %t = memref.transpose %sub (i, j) -> (j, i) : memref<?x3xindex, strided<[?, 2], offset: ?>> to memref<3x?xindex, strided<[2, ?], offset: ?>>
  %dense = memref.alloca(%two) : memref<3x?xindex>
  memref.copy %t, %dense : memref<3x?xindex, strided<[2, ?], offset: ?>> to memref<3x?xindex>
  %c = memref.load %dense[%0, %one] : memref<3x?xindex>
  call @expect(%c, %19) : (index, index) -> ()

  // Rows are contiguous.
  %block = memref.subview %m[1, 2] [2, 2] [1, 1] : memref<?x6xindex> to memref<2x2xindex, strided<[6, 1], offset: 8>>
  %padded = memref.alloc() : memref<2x2xindex, strided<[5, 1], offset: 3>>
  memref.copy %block, %padded : memref<2x2xindex, strided<[6, 1], offset: 8>> to memref<2x2xindex, strided<[5, 1], offset: 3>>
  %d = memref.load %padded[%one, %one] : memref<2x2xindex, strided<[5, 1], offset: 3>>
  call @expect(%d, %15) : (index, index) -> ()
  memref.dealloc %padded : memref<2x2xindex, strided<[5, 1], offset: 3>>

  // The stride of a column comes from its outer dimension, as the inner one has size 1.
  %column = memref.subview %m[0, 3] [4, %one] [1, 1] : memref<?x6xindex> to memref<4x?xindex, strided<[6, 1], offset: 3>>
  %loose = memref.cast %column : memref<4x?xindex, strided<[6, 1], offset: 3>> to memref<4x?xindex, strided<[?, ?], offset: ?>>
  %line = memref.collapse_shape %loose [[0, 1]] : memref<4x?xindex, strided<[?, ?], offset: ?>> into memref<?xindex, strided<[?], offset: ?>>
  %e = memref.load %line[%one] : memref<?xindex, strided<[?], offset: ?>>
  call @expect(%e, %9) : (index, index) -> ()
  %square = memref.expand_shape %line [[0, 1]] output_shape [2, %two] : memref<?xindex, strided<[?], offset: ?>> into memref<2x?xindex, strided<[?, ?], offset: ?>>
  %f = memref.load %square[%one, %0] : memref<2x?xindex, strided<[?, ?], offset: ?>>
  call @expect(%f, %15) : (index, index) -> ()

  %base, %offset, %length, %stride = memref.extract_strided_metadata %line : memref<?xindex, strided<[?], offset: ?>> -> memref<index>, index, index, index
  call @expect(%offset, %3) : (index, index) -> ()
  call @expect(%stride, %6) : (index, index) -> ()
  %again = memref.reinterpret_cast %base to offset: [%one], sizes: [%length], strides: [%stride] : memref<index> to memref<?xindex, strided<[?], offset: ?>>
  %g = memref.load %again[%two] : memref<?xindex, strided<[?], offset: ?>>
  call @expect(%g, %13) : (index, index) -> ()
  return
}

func.func private @unranked(%m: memref<?x6xindex>, %one: index, %two: index) {
  %0 = index.constant 0
  %3 = index.constant 3
  %4 = index.constant 4
  %6 = index.constant 6
  %13 = index.constant 13
  %23 = index.constant 23
  %rank, %u = call @erase_rank(%m) : (memref<?x6xindex>) -> (index, memref<*xindex>)
  call @expect(%rank, %two) : (index, index) -> ()
  %columns = memref.dim %u, %one : memref<*xindex>
  call @expect(%columns, %6) : (index, index) -> ()

  %other = memref.alloc() : memref<6x4xindex>
  %t = memref.transpose %other (i, j) -> (j, i) : memref<6x4xindex> to memref<4x6xindex, strided<[1, 4]>>
  %v = memref.alloca_scope -> memref<*xindex> {
    %v = memref.cast %t : memref<4x6xindex, strided<[1, 4]>> to memref<*xindex>
    memref.alloca_scope.return %v : memref<*xindex>
  }
  memref.copy %u, %v : memref<*xindex> to memref<*xindex>
  %a = memref.load %other[%one, %two] : memref<6x4xindex>
  call @expect(%a, %13) : (index, index) -> ()
  %back = memref.alloca() : memref<4x6xindex>
  memref.copy %v, %back : memref<*xindex> to memref<4x6xindex>
  %b = memref.load %back[%two, %one] : memref<4x6xindex>
  call @expect(%b, %13) : (index, index) -> ()
  %o = memref.cast %other : memref<6x4xindex> to memref<*xindex>
  memref.dealloc %o : memref<*xindex>

  %shape = memref.alloca() : memref<3xindex>
  memref.store %two, %shape[%0] : memref<3xindex>
  memref.store %3, %shape[%one] : memref<3xindex>
  memref.store %4, %shape[%two] : memref<3xindex>
  %cube = memref.reshape %u(%shape) : (memref<*xindex>, memref<3xindex>) -> memref<?x3x?xindex>
  %c = memref.load %cube[%one, %0, %one] : memref<?x3x?xindex>
  call @expect(%c, %13) : (index, index) -> ()
  %list = memref.cast %shape : memref<3xindex> to memref<?xindex>
  %any = memref.reshape %m(%list) : (memref<?x6xindex>, memref<?xindex>) -> memref<*xindex>
  %far = memref.memory_space_cast %any : memref<*xindex> to memref<*xindex, 1>
  %near = memref.memory_space_cast %far : memref<*xindex, 1> to memref<*xindex>
  %ranked = memref.cast %near : memref<*xindex> to memref<?x?x?xindex>
  %d = memref.load %ranked[%one, %two, %3] : memref<?x?x?xindex>
  call @expect(%d, %23) : (index, index) -> ()
  return
}

func.func private @atomics() {
  %0 = index.constant 0
  %two = arith.constant 2 : i32
  %counter = memref.get_global @counter : memref<i32>
  %a = memref.atomic_rmw addi %two, %counter[] : (i32, memref<i32>) -> i32
  %b = memref.atomic_rmw muli %a, %counter[] : (i32, memref<i32>) -> i32
  %c = memref.generic_atomic_rmw %counter[] : memref<i32> {
  ^bb0(%old: i32):
    %new = arith.subi %old, %b : i32
    memref.atomic_yield %new : i32
  }
  %d = memref.load %counter[] : memref<i32>
  %sum = arith.addi %c, %d : i32
  %total = arith.index_cast %sum : i32 to index
  %117 = index.constant 117
  call @expect(%total, %117) : (index, index) -> ()

  %three = arith.constant 3.0 : f32
  %floats = memref.alloca() : memref<1xf32>
  memref.store %three, %floats[%0] : memref<1xf32>
  %e = memref.atomic_rmw mulf %three, %floats[%0] : (f32, memref<1xf32>) -> f32
  %f = memref.atomic_rmw addf %e, %floats[%0] : (f32, memref<1xf32>) -> f32
  %g = memref.load %floats[%0] : memref<1xf32>
  %twelve = arith.constant 12.0 : f32
  %same = arith.cmpf oeq, %g, %twelve : f32
  cf.assert %same, "wrong float"
  return
}

func.func private @buffers(%one: index, %two: index) {
  %0 = index.constant 0
  %5 = index.constant 5
  %8 = index.constant 8
  %64 = index.constant 64
  %table = memref.get_global @table : memref<2x3xindex>
  %tag = memref.alloca() : memref<1xi32>
  %small = memref.alloc(%two) : memref<?xindex>
  memref.dma_start %table[%one, %0], %small[%0], %two, %tag[%0] : memref<2x3xindex>, memref<?xindex>, memref<1xi32>
  memref.dma_wait %tag[%0], %two : memref<1xi32>
  %large = memref.realloc %small(%64) {alignment = 64} : memref<?xindex> to memref<?xindex>
  %aligned = memref.assume_alignment %large, 64 : memref<?xindex>
  %address = memref.extract_aligned_pointer_as_index %aligned : memref<?xindex> -> index
  %misalignment = index.remu %address, %64
  call @expect(%misalignment, %0) : (index, index) -> ()
  %scratch = memref.get_global @scratch : memref<4xi64>
  %x, %y = memref.distinct_objects %aligned, %scratch : memref<?xindex>, memref<4xi64>
  memref.prefetch %x[%one], read, locality<3>, data : memref<?xindex>
  %a = memref.load %x[%one] : memref<?xindex>
  call @expect(%a, %5) : (index, index) -> ()
  memref.dealloc %large : memref<?xindex>

  %bytes = memref.alloc() : memref<32xi8>
  %words = memref.view %bytes[%8][%two] : memref<32xi8> to memref<?xi32>
  %word = arith.constant 0x05050505 : i32
  memref.store %word, %words[%one] : memref<?xi32>
  %13 = index.constant 13
  %byte = memref.load %bytes[%13] : memref<32xi8>
  %b = arith.index_castui %byte : i8 to index
  call @expect(%b, %5) : (index, index) -> ()
  memref.dealloc %bytes : memref<32xi8>
  return
}

// A buffer that the next iteration reads cannot share its memory with that iteration's buffer.
func.func private @allocas_in_a_loop(%one: index, %two: index) {
  %0 = index.constant 0
  %first = memref.alloca() : memref<index>
  memref.store %0, %first[] : memref<index>
  %3 = index.constant 3
  %last = scf.for %i = %one to %3 step %one iter_args(%previous = %first) -> memref<index> {
    %next = memref.alloca() : memref<index>
    memref.store %i, %next[] : memref<index>
    %old = memref.load %previous[] : memref<index>
    %expected = index.sub %i, %one
    func.call @expect(%old, %expected) : (index, index) -> ()
    scf.yield %next : memref<index>
  }
  // Without sharing, these would overflow the stack.
  %many = index.constant 200
  scf.for %i = %0 to %many step %one {
    %buffer = memref.alloca() : memref<100000xi8>
    %byte = arith.constant 1 : i8
    memref.store %byte, %buffer[%i] : memref<100000xi8>
  }
  return
}

func.func @main() -> i64 {
  %one = index.constant 1
  %two = index.constant 2
  %four = index.constant 4
  %m = call @iota(%four) : (index) -> memref<?x6xindex>
  call @views(%m, %one, %two) : (memref<?x6xindex>, index, index) -> ()
  %f = constant @unranked : (memref<?x6xindex>, index, index) -> ()
  call_indirect %f(%m, %one, %two) : (memref<?x6xindex>, index, index) -> ()
  call @atomics() : () -> ()
  call @buffers(%one, %two) : (index, index) -> ()
  call @allocas_in_a_loop(%one, %two) : (index, index) -> ()
  memref.dealloc %m : memref<?x6xindex>
  %zero = arith.constant 0 : i64
  return %zero : i64
}
