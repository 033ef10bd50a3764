module {
  func.func @unary(%arg0: f32) {
    %0 = math.absf %arg0 : f32
    %1 = math.acos %arg0 : f32
    %2 = math.acosh %arg0 : f32
    %3 = math.asin %arg0 : f32
    %4 = math.asinh %arg0 : f32
    %5 = math.atan %arg0 : f32
    %6 = math.atanh %arg0 : f32
    %7 = math.cbrt %arg0 : f32
    %8 = math.ceil %arg0 : f32
    %9 = math.cos %arg0 : f32
    %10 = math.cosh %arg0 : f32
    %11 = math.erf %arg0 : f32
    %12 = math.erfc %arg0 : f32
    %13 = math.exp %arg0 : f32
    %14 = math.exp2 %arg0 : f32
    %15 = math.expm1 %arg0 : f32
    %16 = math.floor %arg0 : f32
    %17 = math.log %arg0 : f32
    %18 = math.log10 %arg0 : f32
    %19 = math.log1p %arg0 : f32
    %20 = math.log2 %arg0 : f32
    %21 = math.round %arg0 : f32
    %22 = math.roundeven %arg0 : f32
    %23 = math.rsqrt %arg0 : f32
    %24 = math.sin %arg0 : f32
    %25 = math.sinh %arg0 : f32
    %26 = math.sqrt %arg0 : f32
    %27 = math.tan %arg0 : f32
    %28 = math.tanh %arg0 : f32
    %29 = math.trunc %arg0 : f32
    return
  }
}

// -----
module {
  func.func @binary_and_ternary(%arg0: f64, %arg1: f64, %arg2: i32) {
    %0 = math.atan2 %arg0, %arg1 : f64
    %1 = math.copysign %arg0, %arg1 : f64
    %2 = math.powf %arg0, %arg1 : f64
    %3 = math.fma %arg0, %arg1, %arg0 : f64
    %4 = math.clampf %arg0 to [%arg1, %arg0] : f64
    %5 = math.fpowi %arg0, %arg2 : f64, i32
    %sin, %cos = math.sincos %arg0 : f64
    return
  }
}

// -----
module {
  func.func @classes(%arg0: f16, %arg1: vector<4xbf16>) {
    %0 = math.isfinite %arg0 : f16
    %1 = math.isinf %arg0 : f16
    %2 = math.isnan %arg0 : f16
    %3 = math.isnormal %arg0 : f16
    %4 = math.isnan %arg1 {fastmath = #arith.fastmath<fast>} : vector<4xbf16>
    return
  }
}

// -----
module {
  func.func @integers(%arg0: i8, %arg1: index, %arg2: tensor<?xi64>) {
    %0 = math.absi %arg0 : i8
    %1 = math.ctlz %arg0 : i8
    %2 = math.cttz %arg0 : i8
    %3 = math.ctpop %arg0 : i8
    %4 = math.ipowi %arg0, %arg0 : i8
    %5 = math.ctpop %arg1 : index
    %6 = math.ipowi %arg2, %arg2 {note} : tensor<?xi64>
    return
  }
}

// -----
module {
  func.func @flags_and_shapes(%arg0: vector<[2]xf32>, %arg1: tensor<*xf32>, %arg2: vector<[2]xindex>) {
    %0 = math.sqrt %arg0 fastmath<nnan,ninf> {note} : vector<[2]xf32>
    %1 = math.powf %arg1, %arg1 fastmath<fast> : tensor<*xf32>
    %2 = math.fma %arg0, %arg0, %arg0 fastmath<contract> : vector<[2]xf32>
    %3 = math.clampf %arg1 to [%arg1, %arg1] fastmath<nnan> : tensor<*xf32>
    %4 = math.fpowi %arg0, %arg2 fastmath<afn> : vector<[2]xf32>, vector<[2]xindex>
    %sin, %cos = math.sincos %arg1 fastmath<afn> : tensor<*xf32>
    return
  }
}
