// The source of the files beside it. Each location is given, so that the name of this file is not.
#origin = loc("sample.toy":1:2)
module @sample attributes {t.flag} {
  memref.global "private" constant @table : memref<2xi16> = dense<[7, -300]> {alignment = 16} loc(#origin)
  func.func private @external(memref<?x4xf32, strided<[4, 1], offset: ?>, 1>, memref<*xi8>) loc("declaration")
  func.func @count(%limit: index loc("limit"("sample.toy":3:4)), %flag: i1 loc(unknown)) -> index {
    %zero = arith.constant 0 : index loc("sample.toy":4:1 to :9)
    %one = arith.constant 1 : index loc("sample.toy":5:1 to 6:300)
    %buffer = memref.alloc(%limit) {alignment = 64} : memref<?xindex> loc(#origin)
    %scalar = memref.alloca() : memref<f32> loc(#origin)
    %view = memref.subview %buffer[%one] [2] [1] : memref<?xindex> to memref<2xindex, strided<[1], offset: ?>> loc(#origin)
    cf.br ^define loc(callsite("callee" at #origin))
  ^use(%seen: index loc(#origin)):
    %total = arith.addi %seen, %sum overflow<nsw> : index loc(fused<"merged">[#origin])
    return %total : index loc(fused["left", "right"])
  ^define:
    %sum = "scf.for"(%zero, %limit, %one, %zero) ({
    ^body(%index: index loc(#origin), %partial: index loc(#origin)):
      %next = arith.addi %partial, %one : index loc(#origin)
      scf.yield %next : index loc(#origin)
    }) : (index, index, index, index) -> index loc(#origin)
    cf.cond_br %flag, ^use(%sum : index), ^use(%one : index) loc(#origin)
  } loc(#origin)
  "undotted"() {
    numbers = [true, -1 : i8, 200 : ui8, -70000 : si32, -1 : i128, 18446744073709551616 : i70, 0 : i0],
    floats = [1.5 : bf16, -2.0 : f16, 0.1 : f32, 0.1 : f64, 3.0 : f80, -4.0 : f128, 0.5 : f8E5M2, 1.0 : tf32],
    texts = ["", "a\00\FF", "typed" : i32, @sample::@count, @table],
    bits = [dense<true> : tensor<20xi1>, dense<[true, false, true]> : tensor<3xi1>, array<i1: true, false>],
    elements = [dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, dense<> : tensor<0xi8>, array<i64>,
      dense<["a", "b"]> : tensor<2x!t.string>, dense<"same"> : tensor<3x!t.string>,
      sparse<[[1, 0]], [9]> : tensor<2x2xi32>, dense_resource<weights> : tensor<2xi32>],
    types = [none, tuple<i1, index>, (i8) -> (), vector<2x[4]xf32>, vector<i8>, tensor<*xf32>,
      tensor<?x2xf32, "encoding">, memref<*xf32, 2>],
    others = [affine_map<(d0)[s0] -> (d0 + s0)>, #t.opaque<"x">, {nested = unit}, loc("in an attribute"),
      distinct[0]<1>, distinct[1]<1>, distinct[0]<1>]
  } : () -> () loc(#origin)
} loc(unknown)
{-#
  dialect_resources: { builtin: { weights: "0x400000000100000002000000" } },
  external_resources: { tool: { note: "text", enabled: true, data: "0x08000000ABCD" } }
#-}
