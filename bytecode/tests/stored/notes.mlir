// What only regionir's notes can hold: aliases and distinct attributes in text, and the properties
// of an op that MLIR has and regionir lacks.
#size = 4 : i8
!pair = tuple<i1, i1>
module {
  %box = "t.new"() <{kind = distinct[3]<"box">}> {tag = #t.tag<#size, distinct[3]<"box">>} : () -> !t.box<!pair, distinct[3]<"box">> loc(unknown)
  "t.whole"() <[1, 2]> {data = #t.data<dense_resource<hidden> : tensor<1xi8>>} : () -> () loc(unknown)
  "vector.print"() <{stringLiteral = "hello"}> {t.extra} : () -> () loc(unknown)
} loc(unknown)
{-# dialect_resources: { builtin: { hidden: "0x010000002A" } } #-}
