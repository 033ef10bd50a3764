func.func @f(%x: i32) {
  %0 = math.exp %x : i32 // error: 'math.exp' op result #0 ('result') must be a float, or a vector or tensor of them, but is 'i32'
  return
}
// -----
func.func @f(%x: f32) {
  %0 = "math.exp"(%x) : (f32) -> f64 // error: 'math.exp' op 'result' must have type 'f32', going by 'input', but has 'f64'
  return
}
// -----
func.func @f(%x: tensor<?xf32>) {
  %0 = "math.exp"(%x) : (tensor<?xf32>) -> tensor<2xf32> // error: 'math.exp' op 'result' must have type 'tensor<?xf32>', going by 'input', but has 'tensor<2xf32>'
  return
}
// -----
func.func @f(%x: f32) {
  %0 = "math.exp"(%x) <{fastmath = 1}> : (f32) -> f32 // error: 'math.exp' op attribute 'fastmath' must be a #arith.fastmath, but is 1 : i64
  return
}
// -----
func.func @f(%x: memref<2xf32>) {
  %0 = math.sqrt %x : memref<2xf32> // error: 'math.sqrt' op result #0 ('result') must be a float, or a vector or tensor of them, but is 'memref<2xf32>'
  return
}
// -----
func.func @f(%x: f32, %y: f64) {
  %0 = "math.powf"(%x, %y) : (f32, f64) -> f32 // error: 'math.powf' op 'rhs' must have type 'f32', going by 'lhs', but has 'f64'
  return
}
// -----
func.func @f(%x: f32, %y: f64) {
  %0 = "math.fma"(%x, %x, %y) : (f32, f32, f64) -> f32 // error: 'math.fma' op 'addend' must have type 'f32', going by 'lhs', but has 'f64'
  return
}
// -----
func.func @f(%x: tensor<?xf32>, %y: tensor<2xf32>, %z: tensor<3xf32>) {
  %0 = "math.fma"(%x, %y, %z) : (tensor<?xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<?xf32> // error: 'math.fma' op works element by element, so its results and non-scalar operands must have one shape
  return
}
// -----
func.func @f(%x: i8) {
  %0 = math.clampf %x to [%x, %x] : i8 // error: 'math.clampf' op result #0 ('result') must be a float, or a vector or tensor of them, but is 'i8'
  return
}
// -----
func.func @f(%x: f32) {
  %0 = math.ctlz %x : f32 // error: 'math.ctlz' op result #0 ('result') must be a signless integer or index, or a vector or tensor of them, but is 'f32'
  return
}
// -----
func.func @f(%x: ui8) {
  %0 = math.absi %x : ui8 // error: 'math.absi' op result #0 ('result') must be a signless integer or index, or a vector or tensor of them, but is 'ui8'
  return
}
// -----
func.func @f(%x: i8, %y: i16) {
  %0 = "math.ipowi"(%x, %y) : (i8, i16) -> i8 // error: 'math.ipowi' op 'rhs' must have type 'i8', going by 'lhs', but has 'i16'
  return
}
// -----
func.func @f(%x: f32) {
  %0 = math.fpowi %x, %x : f32, f32 // error: 'math.fpowi' op operand #1 ('rhs') must be a signless integer or index, or a vector or tensor of them, but is 'f32'
  return
}
// -----
func.func @f(%x: vector<2xf32>, %n: i32) {
  %0 = math.fpowi %x, %n : vector<2xf32>, i32 // error: 'math.fpowi' op must have operands of the same shape
  return
}
// -----
func.func @f(%x: f32, %n: vector<2xi32>) {
  %0 = math.fpowi %x, %n : f32, vector<2xi32> // error: 'math.fpowi' op works element by element, so its results and non-scalar operands must have one shape
  return
}
// -----
func.func @f(%x: vector<2xf32>, %n: vector<3xi32>) {
  %0 = math.fpowi %x, %n : vector<2xf32>, vector<3xi32> // error: 'math.fpowi' op works element by element, so its results and non-scalar operands must have one shape
  return
}
// -----
func.func @f(%x: vector<2xf32>, %n: tensor<2xi32>) {
  %0 = math.fpowi %x, %n : vector<2xf32>, tensor<2xi32> // error: 'math.fpowi' op works element by element, so its results and non-scalar operands must have one shape
  return
}
// -----
func.func @f(%x: tensor<2xf32>, %n: tensor<*xi32>) {
  %0 = math.fpowi %x, %n : tensor<2xf32>, tensor<*xi32> // error: 'math.fpowi' op must have operands of the same shape
  return
}
// -----
func.func @f(%x: i32) {
  %0 = math.isnan %x : i32 // error: 'math.isnan' op operand #0 ('input') must be a float, or a vector or tensor of them, but is 'i32'
  return
}
// -----
func.func @f(%x: vector<2xf32>) {
  %0 = "math.isinf"(%x) : (vector<2xf32>) -> i1 // error: 'math.isinf' op 'result' must have type 'vector<2xi1>', going by 'input', but has 'i1'
  return
}
// -----
func.func @f(%x: f32) {
  %0:2 = "math.sincos"(%x) : (f32) -> (f32, f64) // error: 'math.sincos' op 'cos' must have type 'f32', going by 'input', but has 'f64'
  return
}
