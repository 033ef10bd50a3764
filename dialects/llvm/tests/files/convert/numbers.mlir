// RUN: regionir-opt %s --convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @flags(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i64, %[[ARG1:[^ ]+]]: f32) -> !llvm.struct<(i64, i1)> {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.add %[[ARG0]], %[[ARG0]] overflow<nsw> : i64
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.lshr exact %[[V0]], %[[ARG0]] : i64
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.intr.sqrt(%[[ARG1]]) {fastmathFlags = #llvm.fastmath<nnan, afn>} : (f32) -> f32
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.fcmp "ult" %[[V2]], %[[ARG1]] {fastmathFlags = #llvm.fastmath<ninf>} : f32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.poison : !llvm.struct<(i64, i1)>
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.insertvalue %[[V1]], %[[V4]][0] : !llvm.struct<(i64, i1)>
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.insertvalue %[[V3]], %[[V5]][1] : !llvm.struct<(i64, i1)>
// CHECK-NEXT:    llvm.return %[[V6]] : !llvm.struct<(i64, i1)>
// CHECK-NEXT:  }
func.func @flags(%i: index, %x: f32) -> (index, i1) {
  %0 = arith.addi %i, %i overflow<nsw> : index
  %1 = arith.shrui %0, %i exact : index
  %2 = math.sqrt %x fastmath<nnan,afn> : f32
  %3 = arith.cmpf ult, %2, %x fastmath<ninf> : f32
  return %1, %3 : index, i1
}

// No operand is negated, so the least number is divided rightly.
// CHECK-LABEL: llvm.func @floor(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i8, %[[ARG1:[^ ]+]]: i8) -> i8 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.sdiv %[[ARG0]], %[[ARG1]] : i8
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.srem %[[ARG0]], %[[ARG1]] : i8
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.constant(0 : i8) : i8
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.icmp "ne" %[[V1]], %[[V2]] : i8
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.xor %[[ARG0]], %[[ARG1]] : i8
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.mlir.constant(0 : i8) : i8
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.icmp "slt" %[[V4]], %[[V5]] : i8
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.and %[[V3]], %[[V6]] : i1
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.mlir.constant(-1 : i8) : i8
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.add %[[V0]], %[[V8]] : i8
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.select %[[V7]], %[[V9]], %[[V0]] : i1, i8
// CHECK-NEXT:    llvm.return %[[V10]] : i8
// CHECK-NEXT:  }
func.func @floor(%a: i8, %b: i8) -> i8 {
  %0 = arith.floordivsi %a, %b : i8
  return %0 : i8
}

// CHECK-LABEL: llvm.func @high_half(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: i8, %[[ARG1:[^ ]+]]: i8) -> i8 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.sext %[[ARG0]] : i8 to i16
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.sext %[[ARG1]] : i8 to i16
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mul %[[V0]], %[[V1]] : i16
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.constant(8 : i16) : i16
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.lshr %[[V2]], %[[V3]] : i16
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.trunc %[[V2]] : i16 to i8
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.trunc %[[V4]] : i16 to i8
// CHECK-NEXT:    llvm.return %[[V6]] : i8
// CHECK-NEXT:  }
func.func @high_half(%a: i8, %b: i8) -> i8 {
  %low, %high = arith.mulsi_extended %a, %b : i8
  return %high : i8
}

// CHECK-LABEL: llvm.func @rows(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: !llvm.array<2 x vector<4xi64>>) -> !llvm.array<2 x vector<4xi8>> {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.poison : !llvm.array<2 x vector<4xi8>>
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.extractvalue %[[ARG0]][0] : !llvm.array<2 x vector<4xi64>>
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.trunc %[[V1]] : vector<4xi64> to vector<4xi8>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.insertvalue %[[V2]], %[[V0]][0] : !llvm.array<2 x vector<4xi8>>
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.extractvalue %[[ARG0]][1] : !llvm.array<2 x vector<4xi64>>
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.trunc %[[V4]] : vector<4xi64> to vector<4xi8>
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.insertvalue %[[V5]], %[[V3]][1] : !llvm.array<2 x vector<4xi8>>
// CHECK-NEXT:    llvm.return %[[V6]] : !llvm.array<2 x vector<4xi8>>
// CHECK-NEXT:  }
func.func @rows(%a: vector<2x4xindex>) -> vector<2x4xi8> {
  %0 = arith.index_cast %a : vector<2x4xindex> to vector<2x4xi8>
  return %0 : vector<2x4xi8>
}

// CHECK-LABEL: llvm.func @lanes(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: vector<2xf16>) -> vector<2xf16> {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.poison : vector<2xf16>
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(0 : i32) : i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.extractelement %[[ARG0]][%[[V1]] : i32] : vector<2xf16>
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.fpext %[[V2]] : f16 to f32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.call @erff(%[[V3]]) : (f32) -> f32
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.fptrunc %[[V4]] : f32 to f16
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.insertelement %[[V5]], %[[V0]][%[[V1]] : i32] : vector<2xf16>
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.extractelement %[[ARG0]][%[[V7]] : i32] : vector<2xf16>
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.fpext %[[V8]] : f16 to f32
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.call @erff(%[[V9]]) : (f32) -> f32
// CHECK-NEXT:    %[[V11:[^ ]+]] = llvm.fptrunc %[[V10]] : f32 to f16
// CHECK-NEXT:    %[[V12:[^ ]+]] = llvm.insertelement %[[V11]], %[[V6]][%[[V7]] : i32] : vector<2xf16>
// CHECK-NEXT:    llvm.return %[[V12]] : vector<2xf16>
// CHECK-NEXT:  }
func.func @lanes(%x: vector<2xf16>) -> vector<2xf16> {
  %0 = math.erf %x : vector<2xf16>
  return %0 : vector<2xf16>
}

// CHECK-LABEL: llvm.func @toward_zero(
// CHECK-SAME:      %[[ARG0:[^ ]+]]: f64) -> f32 {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.fptrunc %[[ARG0]] : f64 to f32
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.bitcast %[[V0]] : f32 to i32
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.constant(-1 : i32) : i32
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.add %[[V1]], %[[V2]] : i32
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.constant(1 : i32) : i32
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.add %[[V1]], %[[V4]] : i32
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.fpext %[[V0]] : f32 to f64
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.intr.fabs(%[[ARG0]]) : (f64) -> f64
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.intr.fabs(%[[V6]]) : (f64) -> f64
// CHECK-NEXT:    %[[V9:[^ ]+]] = llvm.fcmp "ogt" %[[V8]], %[[V7]] : f64
// CHECK-NEXT:    %[[V10:[^ ]+]] = llvm.select %[[V9]], %[[V3]], %[[V1]] : i1, i32
// CHECK-NEXT:    %[[V11:[^ ]+]] = llvm.bitcast %[[V10]] : i32 to f32
// CHECK-NEXT:    llvm.return %[[V11]] : f32
// CHECK-NEXT:  }
func.func @toward_zero(%x: f64) -> f32 {
  %0 = arith.truncf %x toward_zero : f64 to f32
  return %0 : f32
}

// CHECK-LABEL: llvm.func @constants(
// CHECK-SAME:      ) -> !llvm.struct<(vector<1xi64>, i8, i1, i64)> {
// CHECK-NEXT:    %[[V0:[^ ]+]] = llvm.mlir.constant(dense<3> : vector<i64>) : vector<1xi64>
// CHECK-NEXT:    %[[V1:[^ ]+]] = llvm.mlir.constant(56 : i8) : i8
// CHECK-NEXT:    %[[V2:[^ ]+]] = llvm.mlir.constant(true) : i1
// CHECK-NEXT:    %[[V3:[^ ]+]] = llvm.mlir.poison : i64
// CHECK-NEXT:    %[[V4:[^ ]+]] = llvm.mlir.poison : !llvm.struct<(vector<1xi64>, i8, i1, i64)>
// CHECK-NEXT:    %[[V5:[^ ]+]] = llvm.insertvalue %[[V0]], %[[V4]][0] : !llvm.struct<(vector<1xi64>, i8, i1, i64)>
// CHECK-NEXT:    %[[V6:[^ ]+]] = llvm.insertvalue %[[V1]], %[[V5]][1] : !llvm.struct<(vector<1xi64>, i8, i1, i64)>
// CHECK-NEXT:    %[[V7:[^ ]+]] = llvm.insertvalue %[[V2]], %[[V6]][2] : !llvm.struct<(vector<1xi64>, i8, i1, i64)>
// CHECK-NEXT:    %[[V8:[^ ]+]] = llvm.insertvalue %[[V3]], %[[V7]][3] : !llvm.struct<(vector<1xi64>, i8, i1, i64)>
// CHECK-NEXT:    llvm.return %[[V8]] : !llvm.struct<(vector<1xi64>, i8, i1, i64)>
// CHECK-NEXT:  }
// CHECK-LABEL: llvm.func @erff(
// CHECK-SAME:      f32) -> f32
func.func @constants() -> (vector<index>, f8E4M3FN, i1, index) {
  %0 = arith.constant dense<3> : vector<index>
  %1 = arith.constant 1.0 : f8E4M3FN
  %2 = index.bool.constant true
  %3 = ub.poison : index
  return %0, %1, %2, %3 : vector<index>, f8E4M3FN, i1, index
}
