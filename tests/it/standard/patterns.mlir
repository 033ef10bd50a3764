func.func @offsets(%x: i8, %y: i8) -> (i8, i8, i8, i8, i8, i8) {
  %c100 = arith.constant 100 : i8
  %m1 = arith.constant -1 : i8
  %0 = arith.addi %c100, %x overflow<nsw> : i8
  %1 = arith.addi %0, %c100 overflow<nsw> : i8
  %2 = arith.subi %m1, %0 : i8
  %3 = arith.muli %y, %m1 : i8
  %4 = arith.addi %3, %x : i8
  %5 = arith.muli %3, %c100 : i8
  %6 = arith.subi %x, %y : i8
  %7 = arith.subi %6, %x : i8
  %8 = arith.addi %y, %6 : i8
  return %1, %2, %4, %5, %7, %8 : i8, i8, i8, i8, i8, i8
}
func.func @casts(%x: i8, %y: i8, %n: index) -> (i32, i1, i16, i8, index, i8) {
  %c8 = arith.constant 8 : i16
  %0 = arith.extui %x : i8 to i16
  %1 = arith.extui %y : i8 to i16
  %2 = arith.andi %0, %1 : i16
  %3 = arith.extsi %2 : i16 to i32
  %4 = arith.cmpi eq, %0, %1 : i16
  %5 = arith.trunci %3 : i32 to i16
  %6 = arith.muli %0, %1 : i16
  %7 = arith.shrsi %6, %c8 : i16
  %8 = arith.trunci %7 : i16 to i8
  %9 = arith.index_cast %n : index to i8
  %lossy = arith.index_cast %9 : i8 to index
  %low, %high = arith.mulsi_extended %x, %y : i8
  return %3, %4, %5, %8, %lossy, %low : i32, i1, i16, i8, index, i8
}
func.func @truths(%c: i1, %x: i64, %y: i64) -> (i1, i64, i64, i1, i1) {
  %true = arith.constant true
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %0 = arith.cmpi slt, %one, %x : i64
  %1 = arith.xori %0, %true : i1
  %not = arith.xori %c, %true : i1
  %2 = arith.select %not, %zero, %one : i64
  %3 = arith.select %c, %x, %y : i64
  %4 = arith.select %c, %3, %one : i64
  %f = arith.sitofp %x : i64 to f32
  %near = arith.constant -2.5 : f32
  %far = arith.constant 1.0e10 : f32
  %5 = arith.cmpf ole, %f, %near : f32
  %inexact = arith.cmpf oeq, %f, %far : f32
  return %1, %2, %4, %5, %inexact : i1, i64, i64, i1, i1
}
func.func @zeros(%x: f32) -> (f32, f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = arith.addf %x, %plus : f32
  %1 = arith.addf %minus, %x : f32
  %2 = arith.mulf %x, %plus : f32
  return %0, %1, %2 : f32, f32, f32
}
func.func @adjacent_ifs(%c: i1, %x: i8) -> (i8, i8) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0:2 = scf.if %c -> (i8, i8) {
    %1 = "t.first"(%c) : (i1) -> i8
    scf.yield %1, %1 : i8, i8
  } else {
    scf.yield %x, %x : i8, i8
  }
  scf.if %not {
    "t.second"(%0#0) : (i8) -> ()
  }
  return %0#0, %0#1 : i8, i8
}
func.func @nested_ifs(%c: i1, %d: i1, %x: i8, %y: i8) -> i8 {
  %0 = scf.if %c -> i8 {
    scf.if %d {
      "t.both"() : () -> ()
    } else {
    }
    scf.yield %x : i8
  } else {
    scf.yield %y : i8
  }
  return %0 : i8
}
func.func @short_loops(%n: index, %x: i8) -> (i8, i8, i8, i8) {
  %one = arith.constant 1 : index
  %next = arith.addi %n, %one overflow<nsw> : index
  %0 = scf.for %i = %n to %next step %one iter_args(%a = %x) -> i8 {
    %1 = "t.once"(%i, %a) : (index, i8) -> i8
    scf.yield %1 : i8
  }
  %2 = scf.for %i = %n to %n step %one iter_args(%a = %x) -> i8 {
    %3 = "t.never"() : () -> i8
    scf.yield %3 : i8
  }
  %4:2 = scf.for %i = %one to %n step %one iter_args(%a = %x, %b = %x) -> (i8, i8) {
    "t.swap"(%a, %b) : (i8, i8) -> ()
    scf.yield %b, %a : i8, i8
  }
  %low = arith.constant 1 : i8
  %high = arith.constant -1 : i8
  %5 = scf.for unsigned %i = %low to %high step %low iter_args(%a = %x) -> i8 : i8 {
    scf.yield %high : i8
  }
  return %0, %2, %4#1, %5 : i8, i8, i8, i8
}
func.func @while_with_guard(%x: i8, %n: i8) -> i8 {
  %0:3 = scf.while (%a = %x) : (i8) -> (i8, i8, i1) {
    %more = arith.cmpi slt, %a, %n : i8
    %1 = scf.if %more -> i8 {
      %2 = "t.step"(%a) : (i8) -> i8
      scf.yield %2 : i8
    } else {
      scf.yield %n : i8
    }
    scf.condition(%more) %1, %1, %more : i8, i8, i1
  } do {
  ^bb0(%b: i8, %c: i8, %holds: i1):
    %3 = "t.use"(%b, %c, %holds) : (i8, i8, i1) -> i8
    scf.yield %3 : i8
  }
  return %0#1 : i8
}
func.func @grids(%n: index, %x: i8) -> i8 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i, %j) = (%zero, %zero) to (%one, %n) step (%one, %one) {
    scf.parallel (%k) = (%one) to (%n) step (%one) {
      "t.point"(%i, %j, %k) : (index, index, index) -> ()
    }
  }
  %0 = scf.parallel (%i) = (%zero) to (%one) step (%one) init (%x) -> i8 {
    %1 = "t.term"(%i) : (index) -> i8
    scf.reduce(%1 : i8) {
    ^bb0(%a: i8, %b: i8):
      %2 = arith.subi %a, %b : i8
      scf.reduce.return %2 : i8
    }
  }
  scf.forall (%i, %j) = (%zero, %one) to (%one, %n) step (1, %one) {
    "t.thread"(%i, %j) : (index, index) -> ()
  }
  scf.forall (%i) in (%zero) {
    "t.never"() : () -> ()
  }
  return %0 : i8
}
func.func @blocks(%c: i1, %x: i8, %y: i8) -> i8 {
  %0 = scf.execute_region -> i8 {
    cf.cond_br %c, ^left, ^right
  ^left:
    scf.yield %x : i8
  ^right:
    scf.yield %y : i8
  }
  cf.switch %0 : i8, [default: ^other, 1: ^one, 2: ^other]
^one:
  cf.switch %0 : i8, [default: ^other, 1: ^end]
^other:
  cf.cond_br %c, ^check, ^spin
^check:
  cf.assert %c, "known"
  %f = constant @offsets : (i8, i8) -> (i8, i8, i8, i8, i8, i8)
  %1:6 = call_indirect %f(%x, %y) : (i8, i8) -> (i8, i8, i8, i8, i8, i8)
  cf.cond_br %c, ^end, ^spin
^spin:
  cf.br ^again
^again:
  cf.br ^spin
^end:
  return %0 : i8
}
