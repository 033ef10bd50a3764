module {
  func.func @offsets(%arg0: i8, %arg1: i8) -> (i8, i8, i8, i8, i8, i8) {
    %c0_i8 = arith.constant 0 : i8
    %c-100_i8 = arith.constant -100 : i8
    %c-101_i8 = arith.constant -101 : i8
    %c-56_i8 = arith.constant -56 : i8
    %0 = arith.addi %arg0, %c-56_i8 : i8
    %1 = arith.subi %c-101_i8, %arg0 : i8
    %2 = arith.subi %arg0, %arg1 : i8
    %3 = arith.muli %arg1, %c-100_i8 : i8
    %4 = arith.subi %c0_i8, %arg1 : i8
    return %0, %1, %2, %3, %4, %arg0 : i8, i8, i8, i8, i8, i8
  }
  func.func @casts(%arg0: i8, %arg1: i8, %arg2: index) -> (i32, i1, i16, i8, index, i8) {
    %0 = arith.andi %arg0, %arg1 : i8
    %1 = arith.extui %0 : i8 to i32
    %2 = arith.cmpi eq, %arg0, %arg1 : i8
    %3 = arith.extui %0 : i8 to i16
    %low, %high = arith.mului_extended %arg0, %arg1 : i8
    %4 = arith.index_cast %arg2 : index to i8
    %5 = arith.index_cast %4 : i8 to index
    %6 = arith.muli %arg0, %arg1 : i8
    return %1, %2, %3, %high, %5, %6 : i32, i1, i16, i8, index, i8
  }
  func.func @truths(%arg0: i1, %arg1: i64, %arg2: i64) -> (i1, i64, i64, i1, i1) {
    %c-2_i64 = arith.constant -2 : i64
    %cst = arith.constant 1.000000e+10 : f32
    %c1_i64 = arith.constant 1 : i64
    %0 = arith.cmpi sle, %arg1, %c1_i64 : i64
    %1 = arith.extui %arg0 : i1 to i64
    %2 = arith.select %arg0, %arg1, %c1_i64 : i64
    %3 = arith.sitofp %arg1 : i64 to f32
    %4 = arith.cmpi slt, %arg1, %c-2_i64 : i64
    %5 = arith.cmpf oeq, %3, %cst : f32
    return %0, %1, %2, %4, %5 : i1, i64, i64, i1, i1
  }
  func.func @zeros(%arg0: f32) -> (f32, f32, f32) {
    %cst = arith.constant 0.000000e+00 : f32
    %0 = arith.addf %arg0, %cst : f32
    %1 = arith.mulf %arg0, %cst : f32
    return %0, %arg0, %1 : f32, f32, f32
  }
  func.func @adjacent_ifs(%arg0: i1, %arg1: i8) -> (i8, i8) {
    %true = arith.constant true
    %0 = scf.if %arg0 -> (i8) {
      %1 = "t.first"(%true) : (i1) -> i8
      scf.yield %1 : i8
    } else {
      "t.second"(%arg1) : (i8) -> ()
      scf.yield %arg1 : i8
    }
    return %0, %0 : i8, i8
  }
  func.func @nested_ifs(%arg0: i1, %arg1: i1, %arg2: i8, %arg3: i8) -> i8 {
    %0 = arith.select %arg0, %arg2, %arg3 : i8
    %1 = arith.select %arg0, %arg1, %arg0 : i1
    scf.if %1 {
      "t.both"() : () -> ()
    }
    return %0 : i8
  }
  func.func @short_loops(%arg0: index, %arg1: i8) -> (i8, i8, i8, i8) {
    %c-1_i8 = arith.constant -1 : i8
    %c1 = arith.constant 1 : index
    %0 = "t.once"(%arg0, %arg1) : (index, i8) -> i8
    scf.for %arg2 = %c1 to %arg0 step %c1 {
      "t.swap"(%arg1, %arg1) : (i8, i8) -> ()
    }
    return %0, %arg1, %arg1, %c-1_i8 : i8, i8, i8, i8
  }
  func.func @while_with_guard(%arg0: i8, %arg1: i8) -> i8 {
    %true = arith.constant true
    %0 = scf.while (%arg2 = %arg0) : (i8) -> i8 {
      %1 = arith.cmpi slt, %arg2, %arg1 : i8
      scf.condition(%1) %arg2 : i8
    } do {
    ^bb0(%arg2: i8):
      %1 = "t.step"(%arg2) : (i8) -> i8
      %2 = "t.use"(%1, %1, %true) : (i8, i8, i1) -> i8
      scf.yield %2 : i8
    }
    return %arg1 : i8
  }
  func.func @grids(%arg0: index, %arg1: i8) -> i8 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%arg2, %arg3) = (%c0, %c1) to (%arg0, %arg0) step (%c1, %c1) {
      "t.point"(%c0, %arg2, %arg3) : (index, index, index) -> ()
      scf.reduce 
    }
    %0 = "t.term"(%c0) : (index) -> i8
    %1 = arith.subi %arg1, %0 : i8
    scf.forall (%arg2) = (1) to (%arg0) step (1) {
      "t.thread"(%c0, %arg2) : (index, index) -> ()
    }
    return %1 : i8
  }
  func.func @blocks(%arg0: i1, %arg1: i8, %arg2: i8) -> i8 {
    %0 = arith.select %arg0, %arg1, %arg2 : i8
    cf.switch %0 : i8, [
      default: ^bb1,
      1: ^bb4
    ]
  ^bb1:  // pred: ^bb0
    cf.cond_br %arg0, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    %1:6 = call @offsets(%arg1, %arg2) : (i8, i8) -> (i8, i8, i8, i8, i8, i8)
    cf.br ^bb4
  ^bb3:  // 2 preds: ^bb1, ^bb3
    cf.br ^bb3
  ^bb4:  // 2 preds: ^bb0, ^bb2
    return %0 : i8
  }
}
