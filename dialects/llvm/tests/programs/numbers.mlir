// Numeric ops at the edges of their ranges. `@main` returns 0, or fails an assertion.

func.func private @floor(%a: i8, %b: i8, %expected: i8) {
  %actual = arith.floordivsi %a, %b : i8
  %same = arith.cmpi eq, %actual, %expected : i8
  cf.assert %same, "floor"
  return
}

func.func private @ceil(%a: i8, %b: i8, %expected: i8) {
  %actual = arith.ceildivsi %a, %b : i8
  %same = arith.cmpi eq, %actual, %expected : i8
  cf.assert %same, "ceil"
  return
}

func.func private @ceil_unsigned(%a: i8, %b: i8, %expected: i8) {
  %actual = arith.ceildivui %a, %b : i8
  %same = arith.cmpi eq, %actual, %expected : i8
  cf.assert %same, "ceil_unsigned"
  return
}

func.func private @power(%a: i8, %b: i8, %expected: i8) {
  %actual = math.ipowi %a, %b : i8
  %same = arith.cmpi eq, %actual, %expected : i8
  cf.assert %same, "power"
  return
}

func.func private @float_power(%a: f32, %b: i64, %expected: f32) {
  %actual = math.fpowi %a, %b : f32, i64
  %same = arith.cmpf oeq, %actual, %expected : f32
  cf.assert %same, "float_power"
  return
}

func.func private @toward_zero(%a: f32, %expected: f16) {
  %actual = arith.truncf %a toward_zero : f32 to f16
  %same = arith.cmpf oeq, %actual, %expected : f16
  cf.assert %same, "toward_zero"
  return
}

func.func private @downward(%a: f32, %expected: f16) {
  %actual = arith.truncf %a downward : f32 to f16
  %same = arith.cmpf oeq, %actual, %expected : f16
  cf.assert %same, "downward"
  return
}

func.func private @upward(%a: f32, %expected: f16) {
  %actual = arith.truncf %a upward : f32 to f16
  %same = arith.cmpf oeq, %actual, %expected : f16
  cf.assert %same, "upward"
  return
}

func.func private @to_nearest_away(%a: f32, %expected: f16) {
  %actual = arith.truncf %a to_nearest_away : f32 to f16
  %same = arith.cmpf oeq, %actual, %expected : f16
  cf.assert %same, "to_nearest_away"
  return
}

func.func private @scale(%a: f4E2M1FN, %b: f8E8M0FNU, %expected: f32) {
  %actual = arith.scaling_extf %a, %b : f4E2M1FN, f8E8M0FNU to f32
  %same = arith.cmpf oeq, %actual, %expected : f32
  cf.assert %same, "scale"
  return
}

func.func @main() -> i64 {
  %i8_minus_128 = arith.constant -128 : i8
  %i8_127 = arith.constant 127 : i8
  %i8_minus_2 = arith.constant -2 : i8
  %i8_2 = arith.constant 2 : i8
  %i8_minus_64 = arith.constant -64 : i8
  %i8_minus_1 = arith.constant -1 : i8
  %i8_0 = arith.constant 0 : i8
  %i8_minus_127 = arith.constant -127 : i8
  %i8_64 = arith.constant 64 : i8
  %i8_7 = arith.constant 7 : i8
  %i8_1 = arith.constant 1 : i8
  %f32_minus_1.0 = arith.constant -1.0 : f32
  %i64_4611686018427387905 = arith.constant 4611686018427387905 : i64
  %f32_minus_2.0 = arith.constant -2.0 : f32
  %i64_minus_2 = arith.constant -2 : i64
  %f32_0.25 = arith.constant 0.25 : f32
  %f32_2051.0 = arith.constant 2051.0 : f32
  %f16_2050.0 = arith.constant 2050.0 : f16
  %f32_1.0e6 = arith.constant 1.0e6 : f32
  %f16_65504.0 = arith.constant 65504.0 : f16
  %f32_minus_2049.0 = arith.constant -2049.0 : f32
  %f16_minus_2050.0 = arith.constant -2050.0 : f16
  %f32_2049.0 = arith.constant 2049.0 : f32
  %f32_minus_2051.0 = arith.constant -2051.0 : f32
  %f32_2048.5 = arith.constant 2048.5 : f32
  %f16_2048.0 = arith.constant 2048.0 : f16
  %f4E2M1FN_1.5 = arith.constant 1.5 : f4E2M1FN
  %f8E8M0FNU_8.0 = arith.constant 8.0 : f8E8M0FNU
  %f32_12.0 = arith.constant 12.0 : f32
  call @floor(%i8_minus_128, %i8_127, %i8_minus_2) : (i8, i8, i8) -> ()
  call @floor(%i8_minus_128, %i8_2, %i8_minus_64) : (i8, i8, i8) -> ()
  call @floor(%i8_127, %i8_minus_128, %i8_minus_1) : (i8, i8, i8) -> ()
  call @floor(%i8_minus_1, %i8_minus_128, %i8_0) : (i8, i8, i8) -> ()
  call @ceil(%i8_minus_128, %i8_2, %i8_minus_64) : (i8, i8, i8) -> ()
  call @ceil(%i8_minus_128, %i8_minus_127, %i8_2) : (i8, i8, i8) -> ()
  call @ceil(%i8_127, %i8_2, %i8_64) : (i8, i8, i8) -> ()
  call @ceil(%i8_minus_1, %i8_2, %i8_0) : (i8, i8, i8) -> ()
  call @ceil_unsigned(%i8_minus_1, %i8_2, %i8_minus_128) : (i8, i8, i8) -> ()
  call @ceil_unsigned(%i8_0, %i8_2, %i8_0) : (i8, i8, i8) -> ()
  call @power(%i8_minus_2, %i8_7, %i8_minus_128) : (i8, i8, i8) -> ()
  call @power(%i8_minus_1, %i8_minus_127, %i8_minus_1) : (i8, i8, i8) -> ()
  call @power(%i8_2, %i8_minus_1, %i8_0) : (i8, i8, i8) -> ()
  call @power(%i8_0, %i8_0, %i8_1) : (i8, i8, i8) -> ()
  call @float_power(%f32_minus_1.0, %i64_4611686018427387905, %f32_minus_1.0) : (f32, i64, f32) -> ()
  call @float_power(%f32_minus_2.0, %i64_minus_2, %f32_0.25) : (f32, i64, f32) -> ()
  call @toward_zero(%f32_2051.0, %f16_2050.0) : (f32, f16) -> ()
  call @toward_zero(%f32_1.0e6, %f16_65504.0) : (f32, f16) -> ()
  call @downward(%f32_minus_2049.0, %f16_minus_2050.0) : (f32, f16) -> ()
  call @downward(%f32_2051.0, %f16_2050.0) : (f32, f16) -> ()
  call @upward(%f32_2049.0, %f16_2050.0) : (f32, f16) -> ()
  call @upward(%f32_minus_2051.0, %f16_minus_2050.0) : (f32, f16) -> ()
  call @to_nearest_away(%f32_minus_2049.0, %f16_minus_2050.0) : (f32, f16) -> ()
  call @to_nearest_away(%f32_2048.5, %f16_2048.0) : (f32, f16) -> ()
  call @scale(%f4E2M1FN_1.5, %f8E8M0FNU_8.0, %f32_12.0) : (f4E2M1FN, f8E8M0FNU, f32) -> ()
  %success = arith.constant 0 : i64
  return %success : i64
}
