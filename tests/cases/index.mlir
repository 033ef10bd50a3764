module {
  func.func @binary(%arg0: index, %arg1: index) {
    %0 = index.add %arg0, %arg1
    %1 = index.sub %arg0, %arg1
    %2 = index.mul %arg0, %arg1
    %3 = index.divs %arg0, %arg1
    %4 = index.divu %arg0, %arg1
    %5 = index.ceildivs %arg0, %arg1
    %6 = index.ceildivu %arg0, %arg1
    %7 = index.floordivs %arg0, %arg1
    %8 = index.rems %arg0, %arg1
    %9 = index.remu %arg0, %arg1
    %10 = index.maxs %arg0, %arg1
    %11 = index.maxu %arg0, %arg1
    %12 = index.mins %arg0, %arg1
    %13 = index.minu %arg0, %arg1
    %14 = index.shl %arg0, %arg1
    %15 = index.shrs %arg0, %arg1
    %16 = index.shru %arg0, %arg1
    %17 = index.and %arg0, %arg1
    %18 = index.or %arg0, %arg1
    %19 = index.xor %arg0, %arg1
    return
  }
}

// -----
module {
  func.func @comparisons(%arg0: index, %arg1: index) {
    %0 = index.cmp eq(%arg0, %arg1)
    %1 = index.cmp ne(%arg0, %arg1)
    %2 = index.cmp slt(%arg0, %arg1)
    %3 = index.cmp sle(%arg0, %arg1)
    %4 = index.cmp sgt(%arg0, %arg1)
    %5 = index.cmp sge(%arg0, %arg1)
    %6 = index.cmp ult(%arg0, %arg1)
    %7 = index.cmp ule(%arg0, %arg1)
    %8 = index.cmp ugt(%arg0, %arg1)
    %9 = index.cmp uge(%arg0, %arg1)
    %10 = index.cmp eq(%arg0, %arg1) {note = #index<cmp_predicate ult>}
    return
  }
}

// -----
module {
  func.func @casts(%arg0: index, %arg1: ui8) {
    %0 = index.casts %arg0 : index to i32
    %1 = index.castu %arg0 {note} : index to si128
    %2 = index.casts %arg1 : ui8 to index
    %3 = index.castu %arg1 : ui8 to index
    return
  }
}

// -----
module {
  func.func @constants() {
    %idx0 = index.constant 0
    %idx0_0 = index.constant 0
    %idx-3 = index.constant {note} -3
    %idx9223372036854775807 = index.constant 9223372036854775807
    %idx-9223372036854775808 = index.constant -9223372036854775808
    %true = index.bool.constant true
    %false = index.bool.constant {note} false
    %0 = index.sizeof
    %1 = index.sizeof {note}
    return
  }
}
