func.func @f() {
  %0 = "ub.poison"() <{value = 0 : i32}> : () -> i32 // error: 'ub.poison' op attribute 'value' must be a #ub.poison, but is 0 : i32
  return
}
// -----
func.func @f() {
  "ub.poison"() : () -> () // error: 'ub.poison' op needs 1 result, but has 0
  return
}
// -----
func.func @f() {
  %0 = ub.poison <> : i32 // error: expected an attribute value
  return
}
// -----
func.func @f() {
  ub.unreachable // error: 'ub.unreachable' op must be the last op of its block
  return
}
// -----
func.func @f(%x: i1) {
  "ub.unreachable"(%x) : (i1) -> () // error: 'ub.unreachable' op needs 0 operands, but has 1
}
