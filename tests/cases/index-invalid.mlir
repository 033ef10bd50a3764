func.func @f(%x: i64) {
  %0 = "index.add"(%x, %x) : (i64, i64) -> i64 // error: 'index.add' op operand #0 ('lhs') must be index, but is 'i64'
  return
}
// -----
func.func @f(%x: index) {
  %0 = "index.divs"(%x) : (index) -> index // error: 'index.divs' op needs 2 operands, but has 1
  return
}
// -----
func.func @f(%x: index) {
  %0 = index.casts %x : index to index // error: 'index.casts' op must cast between index and an integer
  return
}
// -----
func.func @f(%x: i8) {
  %0 = index.castu %x : i8 to i16 // error: 'index.castu' op must cast between index and an integer
  return
}
// -----
func.func @f(%x: index) {
  %0 = index.casts %x : index to f32 // error: 'index.casts' op must cast between index and an integer
  return
}
// -----
func.func @f(%x: vector<2xindex>) {
  %0 = index.castu %x : vector<2xindex> to vector<2xi8> // error: 'index.castu' op must cast between index and an integer
  return
}
// -----
func.func @f(%x: index) {
  %0 = index.cmp less(%x, %x) // error: expected 'eq', 'ne', 'slt', 'sle', 'sgt', 'sge', 'ult', 'ule', 'ugt' or 'uge'
  return
}
// -----
func.func @f(%x: index) {
  %0 = "index.cmp"(%x, %x) <{pred = 0 : i32}> : (index, index) -> i1 // error: 'index.cmp' op attribute 'pred' must be a #index.cmp_predicate, but is 0 : i32
  return
}
// -----
func.func @f(%x: index) {
  %0 = "index.cmp"(%x, %x) <{pred = #index<cmp_predicate eq>}> : (index, index) -> i8 // error: 'index.cmp' op result #0 ('result') must be i1, but is 'i8'
  return
}
// -----
func.func @f() {
  %0 = "index.constant"() <{value = 1 : i64}> : () -> index // error: 'index.constant' op attribute 'value' must be an integer of type index, but is 1 : i64
  return
}
// -----
func.func @f() {
  %0 = index.constant 9223372036854775808 // error: this integer is out of range
  return
}
// -----
func.func @f() {
  %0 = index.constant true // error: expected an integer of type index
  return
}
// -----
func.func @f() {
  %0 = index.bool.constant 2 // error: this integer does not fit in one bit
  return
}
// -----
func.func @f() {
  %0 = "index.sizeof"() : () -> i64 // error: 'index.sizeof' op result #0 ('result') must be index, but is 'i64'
  return
}
