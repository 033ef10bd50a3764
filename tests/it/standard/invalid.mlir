func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.addf %x, %x : i32 // error: 'arith.addf' op result #0 ('result') must be a float, or a vector or tensor of them, but is 'i32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.andi %f, %f : f32 // error: 'arith.andi' op result #0 ('result') must be a signless integer or index, or a vector or tensor of them, but is 'f32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = "arith.addi"(%x, %n) : (i32, index) -> i32 // error: 'arith.addi' op 'rhs' must have type 'i32', going by 'lhs', but has 'index'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = "arith.addi"(%x, %x) <{overflowFlags = 1}> : (i32, i32) -> i32 // error: 'arith.addi' op attribute 'overflowFlags' must be a #arith.overflow, but is 1 : i64
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.addi %x, %x overflow<fast> : i32 // error: expected 'nsw' or 'nuw'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0:2 = arith.addui_extended %x, %x : i32, i8 // error: 'arith.addui_extended' op result #1 ('overflow') must be i1, or a vector or tensor of it, but is 'i8'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0:2 = arith.addui_extended %v, %v : vector<2xi1>, i1 // error: 'arith.addui_extended' op 'overflow' must have type 'vector<2xi1>', going by 'lhs', but has 'i1'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0:2 = "arith.mulsi_extended"(%x, %x) : (i32, i32) -> (i32, i64) // error: 'arith.mulsi_extended' op 'high' must have type 'i32', going by 'lhs', but has 'i64'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.constant 1 : si8 // error: 'arith.constant' op must have a signless type if it is an integer
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.constant "s" : i8 // error: 'arith.constant' op must have an integer, a float or elements as its value
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.constant [1] // error: expected an attribute with a type
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8> // error: 'arith.constant' op must be a splat, as the size of its vector is scalable
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extsi %x : i32 to i32 // error: 'arith.extsi' op must give a type wider than 'i32', but gives 'i32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extui %x : i32 to index // error: 'arith.extui' op result #0 ('result') must be a signless integer, or a vector or tensor of them, but is 'index'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.trunci %x : i32 to i64 // error: 'arith.trunci' op must give a type narrower than 'i32', but gives 'i64'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extf %f : f32 to f16 // error: 'arith.extf' op must give a type wider than 'f32', but gives 'f16'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.truncf %f : f32 to f32 // error: 'arith.truncf' op must give a type narrower than 'f32', but gives 'f32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extsi %v : vector<2xi1> to vector<3xi8> // error: 'arith.extsi' op works element by element, so its results and non-scalar operands must have one shape
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extsi %v : vector<2xi1> to tensor<2xi8> // error: 'arith.extsi' op works element by element, so its results and non-scalar operands must have one shape
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extsi %x : i32 to vector<2xi64> // error: 'arith.extsi' op works element by element, so its results and non-scalar operands must have one shape
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extf %t : tensor<4xf32> to tensor<?xf64> // error: 'arith.extf' op must give a result of the shape of its operand
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.extf %t : tensor<4xf32> to tensor<4xf64, 1> // error: 'arith.extf' op must give a result of the shape of its operand
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.sitofp %n : index to f32 // error: 'arith.sitofp' op operand #0 ('input') must be a signless integer, or a vector or tensor of them, but is 'index'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.fptosi %f : f32 to f32 // error: 'arith.fptosi' op result #0 ('result') must be a signless integer, or a vector or tensor of them, but is 'f32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.bitcast %f : f32 to i64 // error: 'arith.bitcast' op must give a type as wide as 'f32', but gives 'i64'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.bitcast %n : index to index // error: 'arith.bitcast' op must cast between signless integers and floats
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.bitcast %f : f32 to memref<f32> // error: 'arith.bitcast' op must give a result of the shape of its operand
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.index_castui %n : index to index // error: 'arith.index_castui' op must cast between index and a signless integer
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.index_cast %n : index to si32 // error: 'arith.index_cast' op must cast between index and a signless integer
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.scaling_extf %f, %x : f32, i32 to f64 // error: 'arith.scaling_extf' op operand #1 ('scale') must be a float, or a vector or tensor of them, but is 'i32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.scaling_truncf %f, %f : f32, f32 to f64 // error: 'arith.scaling_truncf' op must give a type narrower than 'f32', but gives 'f64'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.cmpf oeq, %x, %x : i32 // error: 'arith.cmpf' op operand #0 ('lhs') must be a float, or a vector or tensor of them, but is 'i32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.cmpi oeq, %x, %x : i32 // error: expected 'eq', 'ne', 'slt', 'sle', 'sgt', 'sge', 'ult', 'ule', 'ugt' or 'uge'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = "arith.cmpi"(%x, %x) <{predicate = 10}> : (i32, i32) -> i1 // error: 'arith.cmpi' op attribute 'predicate' must be 'eq', 'ne', 'slt', 'sle', 'sgt', 'sge', 'ult', 'ule', 'ugt' or 'uge', but is 10 : i64
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.select %v, %t, %t : vector<2xi1>, tensor<4xf32> // error: 'arith.select' op must have a condition that is i1, or has the shape of its result
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = arith.select %c, %x : i32 // error: expected a condition and two values
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.for %i = %f to %f step %f : f32 {} // error: 'scf.for' op operand #0 ('lower') must be a signless integer or index, but is 'f32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "scf.for"(%n, %n, %n) ({ // error: 'scf.for' op must have an induction variable of type 'index'
  ^bb0(%i: i32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "scf.for"(%n, %n, %n) ({ // error: 'scf.for' op must have an induction variable of type 'index'
    scf.yield
  }) : (index, index, index) -> ()
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "scf.for"(%n, %n, %n) ({ // error: 'scf.for' op passes 0 values where 1 should be, from its operands to region #0
  ^bb0(%i: index, %j: i1):
    scf.yield
  }) : (index, index, index) -> ()
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = "scf.for"(%n, %n, %n) ({ // error: 'scf.for' op 'results' must have type '', going by 'inits', but has 'i1'
  ^bb0(%i: index):
    scf.yield
  }) : (index, index, index) -> i1
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> i32 { // error: 'scf.for' op passes 0 values where 1 should be, from region #0 to region #0
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x) -> i32 { // error: 2 operands are given 1 types
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.for %i = %n to %n step %n { // error: 'scf.for' op passes 1 value where 0 should be, from region #0 to region #0
    scf.yield %x : i32
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.for %i = %n to %n step %n {
    scf.condition(%c) // error: 'scf.condition' op must stand directly in 'scf.while'
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.if %c -> i32 { // error: 'scf.if' op has results, so it must have an else block
    scf.yield %x : i32
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.if %c -> i32 { // error: 'scf.if' op passes 'f32' as value #0, where 'i32' should be, from region #1 to its results
    scf.yield %x : i32
  } else {
    scf.yield %f : f32
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "scf.if"(%c) ({}, {}) : (i1) -> () // error: 'scf.if' op region #0 ('then_region') must have exactly one block
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.if %c { // error: 'scf.if' op region #0 ('then_region') must have no arguments
  ^bb0(%a: i1):
    scf.yield
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.if %c { // error: 'scf.if' op region #0 ('then_region') must have exactly one block
    cf.br ^a
^a:
    scf.yield
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.while : () -> () { // error: 'scf.while' op region #1 must end in 'scf.yield', but ends in 'scf.condition'
    scf.condition(%c)
  } do {
    scf.condition(%c)
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.while (%a = %x) : (i32) -> () { // error: 'scf.while' op passes 0 values where 1 should be, from region #1 to region #0
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.while (%a = %x) : () -> () { // error: 1 operands are given 0 types
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.while : () -> i1 { // error: 'scf.while' op passes 0 values where 1 should be, from region #0 to its results
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.execute_region { // error: 'scf.execute_region' op must have a block
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.execute_region { // error: 'scf.execute_region' op region #0 ('body') must have no arguments
  ^bb0(%a: i1):
    scf.yield
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.execute_region -> i32 { // error: 'scf.execute_region' op passes 'f32' as value #0, where 'i32' should be, from region #0 to its results
    scf.yield %f : f32
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.index_switch %n // error: 'scf.index_switch' op has the case 1 twice
  case 1 {
    scf.yield
  }
  case 1 {
    scf.yield
  }
  default {
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({ // error: 'scf.index_switch' op has 0 case regions, but 1 values
    scf.yield
  }) : (index) -> ()
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.index_switch %n -> i32 // error: 'scf.index_switch' op passes 'f32' as value #0, where 'i32' should be, from region #0 to its results
  default {
    scf.yield %f : f32
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.parallel () = () to () step () { // error: 'scf.parallel' op must have a dimension
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.parallel (%i) = (%n, %n) to (%n) step (%n) { // error: expected one value for each of the 1 induction variables
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %z = arith.constant 0 : index
  scf.parallel (%i) = (%n) to (%n) step (%z) { // error: 'scf.parallel' op must have positive steps
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.parallel (%i) = (%n) to (%n) step (%n) { // error: 'scf.parallel' op must end in 'scf.reduce'
    scf.yield
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 { // error: 'scf.parallel' op has 1 results, but 0 reductions
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%f : f32) { // error: 'scf.reduce' op has 'f32' as #0 of its operands, but 'i32' among the loop's results
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { // error: 'scf.reduce' op has 1 value as the arguments of a region, but needs 2 for the two to combine
    ^bb0(%a: i32):
      scf.reduce.return %a : i32
    }
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %f : f32 // error: 'scf.reduce.return' op must return the type that it combines, 'i32'
    }
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { // error: 'scf.reduce' op region #0 must end in 'scf.reduce.return', but ends in 't.end'
    ^bb0(%a: i32, %b: i32):
      "t.end"() : () -> ()
    }
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.reduce.return %x : i32 // error: 'scf.reduce.return' op must be the last op of its block
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.forall.in_parallel { // error: 'scf.forall.in_parallel' op must be the last op of its block
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.forall (%i) in (1, 2) { // error: expected one value for each of the 1 induction variables
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = scf.forall (%i) in (1) shared_outs(%o = %x) -> i32 { // error: 'scf.forall' op operand #0 ('outputs') must be a ranked tensor, but is 'i32'
  }
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.forall (%i) in (1) { // error: 'scf.forall' op must have a device's attribute in 'mapping' for each of its 1 dimensions
  } {mapping = [1]}
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  scf.forall (%i, %j) in (1, 2) { // error: 'scf.forall' op must have a device's attribute in 'mapping' for each of its 2 dimensions
  } {mapping = [#gpu.thread<x>]}
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: -9223372036854775808>}> ({ // error: 'scf.forall' op must have one operand for each dynamic bound or step
  ^bb0(%i: index):
    scf.forall.in_parallel {}
  }) : () -> ()
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  cf.cond_br %c weights([1]), ^a, ^a // error: 'cf.cond_br' op must have a weight for each of its two successors
^a:
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  cf.cond_br %c weights([0, 0]), ^a, ^a // error: 'cf.cond_br' op must have a weight that is not zero
^a:
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  cf.switch %x : i32, [default: ^a, 1: ^a(%x : i32)] // error: 'cf.switch' op passes 1 value where 0 should be, to successor #1
^a:
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  cf.switch %n : index, [default: ^a] // error: expected an integer type
^a:
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: 'cf.switch' op must have a dense value of type 'i32' for each of its 1 cases
^a:
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "cf.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<2xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: 'cf.switch' op must have a dense value of type 'i32' for each of its 1 cases
^a:
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "cf.assert"(%c) : (i1) -> () // error: 'cf.assert' op requires attribute 'msg'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  call @f() : () -> () // error: 'func.call' op has 0 values as its arguments, but needs 6 for the callee's inputs
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %0 = constant @none : () -> () // error: 'func.constant' op refers to @none, which is not a function
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  "func.call_indirect"(%x) : (i32) -> () // error: 'func.call_indirect' op operand #0 ('callee') must be a function, but is 'i32'
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  %g = "t.f"() : () -> ((i1) -> ())
  "func.call_indirect"(%g, %x) : ((i1) -> (), i32) -> () // error: 'func.call_indirect' op has 'i32' as #0 of its arguments, but 'i1' among the callee's inputs
  return
}
// -----
func.func @f(%n: index, %c: i1, %x: i32, %f: f32, %t: tensor<4xf32>, %v: vector<2xi1>) {
  func.func private @inner() // error: 'func.func' op is a symbol, so it must stand directly in a symbol table
  return
}
// -----
func.func private @f(i1 {plain}) // error: 'func.func' op input attribute 'plain' must have a dialect's prefix
// -----
func.func private @f() -> (i1 {plain}) // error: 'func.func' op result attribute 'plain' must have a dialect's prefix
// -----
func.func private @f(i1) attributes {arg_attrs = []} // error: 'func.func' op must have one dictionary in 'arg_attrs' for each input
// -----
func.func private @f() attributes {sym_name = "g"} // error: 'sym_name' is already given by the signature
// -----
func.func @f() { // error: a function's body cannot be empty: leave it out to declare one
}
// -----
func.func private @f(%a: i1, i1) // error: expected a value such as %x
// -----
func.func private @f(i1, %a: i1) // error: expected a type
// -----
func.func @f(i1) { // error: 'func.func' op has 0 values as the arguments of its body, but needs 1 for its inputs
  return
}
// -----
"func.func"() <{sym_name = "f", function_type = i1, sym_visibility = "private"}> ({}) : () -> () // error: 'func.func' op must have a function type
// -----
"func.func"() <{sym_name = "f", function_type = () -> (), sym_visibility = "odd"}> ({}) : () -> () // error: 'func.func' op must have the visibility "public", "private" or "nested"
// -----
func.func private @g() -> i1
func.func @f() {
  %0 = call @g() : () -> i8 // error: 'func.call' op has 'i8' as #0 of its results, but 'i1' among the callee's
  return
}
// -----
module @g {}
func.func @f() {
  call @g() : () -> () // error: 'func.call' op refers to @g, which is not a function
  return
}
// -----
func.return // error: 'func.return' op must stand directly in 'func.func'

// -----
func.func @f(%n: index) {
  scf.index_switch %n // error: 'scf.index_switch' op region #0 must end in 'scf.yield', but ends in 'func.return'
  default {
    func.return
  }
  return
}

// -----
func.func @f() {
  scf.while : () -> () { // error: 'scf.while' op region #0 must end in 'scf.condition', but ends in 'func.return'
    func.return
  } do {
    scf.yield
  }
  return
}

// -----
func.func @f(%a: i32) {
  %0 = "arith.andi"(%a, %a) <{note}> : (i32, i32) -> i32 // error: 'arith.andi' op takes no properties, but has 'note'
  return
}
