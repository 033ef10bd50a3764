module {
  func.func @f(%arg0: index, %arg1: i1, %arg2: tensor<4xf32>, %arg3: i32, %arg4: f32, %arg5: vector<2xi1>, %arg6: vector<2xf32>, %arg7: f8E8M0FNU) {
    %0:2 = scf.forall (%arg8) in (%arg0) shared_outs(%arg9 = %arg2, %arg10 = %arg2) -> (tensor<4xf32>, tensor<4xf32>) {
      scf.forall.in_parallel {
      } {t.a}
    } {mapping = [#gpu.thread<x>], t.b}
    scf.forall (%arg8, %arg9) = (0, %arg0) to (%arg0, 3) step (1, 2) {
    }
    scf.forall () in () {
    }
    scf.parallel (%arg8) = (%arg0) to (%arg0) step (%arg0) {
      scf.reduce 
    } {t.b}
    %1:2 = scf.parallel (%arg8) = (%arg0) to (%arg0) step (%arg0) init (%arg4, %arg3) -> (f32, i32) {
      scf.reduce(%arg4, %arg3 : f32, i32) {
      ^bb0(%arg9: f32, %arg10: f32):
        scf.reduce.return %arg9 {t.a} : f32
      }, {
      ^bb0(%arg9: i32, %arg10: i32):
        scf.reduce.return %arg9 : i32
      } {t.c}
    }
    scf.for %arg8 = %arg0 to %arg0 step %arg0 {
    }
    scf.for unsigned %arg8 = %arg0 to %arg0 step %arg0 {
    }
    scf.if %arg1 {
    }
    %2 = scf.if %arg1 -> ((i1) -> i1) {
      %18 = "t.a"() : () -> ((i1) -> i1)
      scf.yield %18 : (i1) -> i1
    } else {
      %18 = "t.a"() : () -> ((i1) -> i1)
      scf.yield %18 : (i1) -> i1
    }
    scf.index_switch %arg0 
    default {
    }
    scf.index_switch %arg0 
    case 1 {
      scf.yield
    }
    case 2 {
      scf.yield {t.a}
    }
    default {
      scf.yield {t.a}
    }
    %3:2 = scf.index_switch %arg0 -> i1, i1 
    default {
      scf.yield %arg1, %arg1 : i1, i1
    }
    scf.execute_region no_inline {
      scf.yield
    } {t.a}
    scf.execute_region no_inline {
      scf.yield
    }
    %4 = arith.select %arg5, %arg6, %arg6 {t.a} : vector<2xi1>, vector<2xf32>
    %5 = arith.select %arg1, %arg6, %arg6 : vector<2xf32>
    %6 = arith.truncf %arg4 upward fastmath<fast> {t.a} : f32 to f16
    %7 = arith.truncf %arg4 fastmath<none> : f32 to f16
    %8 = arith.scaling_truncf %arg4, %arg7 upward fastmath<nnan,ninf> : f32, f8E8M0FNU to f16
    %9 = arith.trunci %arg3 overflow<nsw, nuw> : i32 to i8
    %10 = arith.divsi %arg3, %arg3 exact : i32
    %sum, %overflow = arith.addui_extended %arg3, %arg3 : i32, i1
    %low, %high = arith.mulsi_extended %arg3, %arg3 : i32
    %low_0, %high_1 = arith.mului_extended %arg3, %arg3 : i32
    %11 = arith.cmpf false, %arg4, %arg4 : f32
    %12 = arith.addi %arg3, %arg3 : i32
    %c18446744073709551615_i128 = arith.constant 18446744073709551615 : i128
    %c0_i0 = arith.constant 0 : i0
    %c-5 = arith.constant -5 : index
    %13 = arith.extf %arg4 fastmath<none> : f32 to f64
    %14 = call @g() {no_inline, res_attrs = [{t.a}]} : () -> i1
    cf.assert %arg1, "m" {t.a}
    cf.cond_br %arg1 weights([1, 2]), ^bb1, ^bb2(%arg3 : i32) {t.a}
  ^bb1:  // 11 preds: ^bb0, ^bb2, ^bb2, ^bb3, ^bb3, ^bb3, ^bb4, ^bb4, ^bb5, ^bb5, ^bb5
    cf.switch %arg3 : i32, [
      default: ^bb2(%arg3 : i32)]
  ^bb2(%15: i32):  // 3 preds: ^bb0, ^bb1, ^bb2
    cf.switch %arg3 : i32, [
      default: ^bb1,
      4294967295: ^bb2(%arg3 : i32),
      2: ^bb1
    ] {t.a}
  ^bb3:  // no predecessors
    cf.switch %arg1 : i1, [
      default: ^bb1,
      1: ^bb1,
      0: ^bb1
    ]
  ^bb4:  // no predecessors
    %16 = "t.a"() : () -> ui8
    cf.switch %16 : ui8, [
      default: ^bb1,
      200: ^bb1
    ]
  ^bb5:  // no predecessors
    %17 = "t.a"() : () -> i128
    cf.switch %17 : i128, [
      default: ^bb1,
      7: ^bb1,
      5: ^bb1
    ]
  }
  func.func private @g() -> i1 attributes {no_inline}
  func.func private @h(i1 {t.a}) -> i1
  func.func private @k(i1, i1 {t.a})
  func.func public @z(%arg0: i1) {
    return
  }
  func.func @arith(%arg0: index, %arg1: tensor<4xf32>, %arg2: i32, %arg3: f32, %arg4: vector<2xi1>, %arg5: memref<?xi32>, %arg6: f8E8M0FNU) {
    %0 = arith.addi %arg2, %arg2 overflow<nuw> {t.a} : i32
    %1 = arith.addi %arg0, %arg0 : index
    %2 = arith.subi %arg2, %arg2 overflow<nuw> {t.a} : i32
    %3 = arith.subi %arg0, %arg0 : index
    %4 = arith.muli %arg2, %arg2 overflow<nuw> {t.a} : i32
    %5 = arith.muli %arg0, %arg0 : index
    %6 = arith.shli %arg2, %arg2 overflow<nuw> {t.a} : i32
    %7 = arith.shli %arg0, %arg0 : index
    %8 = arith.divsi %arg2, %arg2 exact : i32
    %9 = arith.divui %arg2, %arg2 exact : i32
    %10 = arith.shrsi %arg2, %arg2 exact : i32
    %11 = arith.shrui %arg2, %arg2 exact : i32
    %12 = arith.ceildivsi %arg4, %arg4 : vector<2xi1>
    %13 = arith.ceildivui %arg4, %arg4 : vector<2xi1>
    %14 = arith.floordivsi %arg4, %arg4 : vector<2xi1>
    %15 = arith.remsi %arg4, %arg4 : vector<2xi1>
    %16 = arith.remui %arg4, %arg4 : vector<2xi1>
    %17 = arith.andi %arg4, %arg4 : vector<2xi1>
    %18 = arith.ori %arg4, %arg4 : vector<2xi1>
    %19 = arith.xori %arg4, %arg4 : vector<2xi1>
    %20 = arith.maxsi %arg4, %arg4 : vector<2xi1>
    %21 = arith.maxui %arg4, %arg4 : vector<2xi1>
    %22 = arith.minsi %arg4, %arg4 : vector<2xi1>
    %23 = arith.minui %arg4, %arg4 : vector<2xi1>
    %24 = arith.addf %arg1, %arg1 fastmath<fast> : tensor<4xf32>
    %25 = arith.subf %arg1, %arg1 fastmath<reassoc> : tensor<4xf32>
    %26 = arith.mulf %arg1, %arg1 fastmath<nnan,ninf> : tensor<4xf32>
    %27 = arith.divf %arg1, %arg1 fastmath<nsz> : tensor<4xf32>
    %28 = arith.remf %arg1, %arg1 fastmath<arcp> : tensor<4xf32>
    %29 = arith.maximumf %arg1, %arg1 fastmath<contract> : tensor<4xf32>
    %30 = arith.minimumf %arg1, %arg1 fastmath<afn> : tensor<4xf32>
    %31 = arith.maxnumf %arg1, %arg1 : tensor<4xf32>
    %32 = arith.minnumf %arg1, %arg1 fastmath<nsz,afn> : tensor<4xf32>
    %33 = arith.negf %arg3 fastmath<nnan> : f32
    %34 = arith.extsi %arg4 : vector<2xi1> to vector<2xi8>
    %35 = arith.extui %arg2 : i32 to i33
    %36 = arith.sitofp %arg2 : i32 to bf16
    %37 = arith.uitofp %arg2 : i32 to f64
    %38 = arith.fptosi %arg1 : tensor<4xf32> to tensor<4xi8>
    %39 = arith.fptoui %arg3 : f32 to i1
    %40 = arith.index_cast %arg5 : memref<?xi32> to memref<?xindex>
    %41 = arith.index_castui %arg0 : index to i8
    %42 = arith.bitcast %arg5 : memref<?xi32> to memref<?xf32>
    %43 = arith.scaling_extf %arg3, %arg6 fastmath<afn> : f32, f8E8M0FNU to f64
    %44 = arith.cmpi uge, %arg4, %arg4 : vector<2xi1>
    %45 = arith.cmpf uno, %arg1, %arg1 fastmath<nsz> : tensor<4xf32>
    %cst = arith.constant dense<1.000000e+00> : vector<[2]xf32>
    %false = arith.constant false
    return
  }
  func.func nested @loops(%arg0: i16 {t.a}, %arg1: i1) -> (i16 {t.r}, i1) attributes {t.z} {
    %0 = scf.for unsigned %arg2 = %arg0 to %arg0 step %arg0 iter_args(%arg3 = %arg0) -> (i16)  : i16 {
      scf.yield %arg2 : i16
    } {t.a}
    %1:2 = scf.while (%arg2 = %arg0) : (i16) -> (i16, i1) {
      scf.condition(%arg1) {t.a} %arg2, %arg1 : i16, i1
    } do {
    ^bb0(%arg2: i16, %arg3: i1):
      scf.yield %arg2 : i16
    } attributes {t.b}
    scf.while : () -> () {
      scf.condition(%arg1)
    } do {
      scf.yield
    }
    scf.if %arg1 {
    } else {
    } {t.a}
    %2 = scf.execute_region -> i1 {
      cf.br ^bb1(%arg1 : i1) {t.a}
    ^bb1(%4: i1):  // pred: ^bb0
      scf.yield %4 : i1
    }
    %f = constant {t.a} @g : () -> i1
    %3 = call_indirect %f() {t.a} : () -> i1
    return {t.a} %0, %3 : i16, i1
  }
}
