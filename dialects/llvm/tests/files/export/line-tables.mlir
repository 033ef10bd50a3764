// RUN: regionir-opt %s --ensure-debug-info-scope-on-llvm-func --mlir-print-debuginfo \
// RUN:   | regionir-translate --mlir-to-llvmir | FileCheck %s

// CHECK: declare void @g()
// CHECK: define void @f() !dbg [[F:![0-9]+]] {
// CHECK-NEXT: call void @g(), !dbg [[NAMED:![0-9]+]]
// CHECK-NEXT: call void @g(), !dbg [[ELSEWHERE:![0-9]+]]
// CHECK-NEXT: call void @g(), !dbg [[INLINED:![0-9]+]]
// CHECK-NEXT: ret void, !dbg [[FUSED:![0-9]+]]
// CHECK: [[NAMED]] = !DILocation(line: 2, column: 3, scope: [[F]])
// CHECK: [[ELSEWHERE]] = !DILocation(line: 7, column: 1, scope: [[PART:![0-9]+]])
// CHECK: [[CALL:![0-9]+]] = !DILocation(line: 4, column: 3, scope: [[F]])
// CHECK: [[INLINED]] = !DILocation(line: 9, column: 5, scope: [[HELPER:![0-9]+]], inlinedAt: [[CALL]])
// CHECK: [[FUSED]] = !DILocation(line: 5, column: 3, scope: [[F]])
// CHECK: [[F]] = distinct !DISubprogram(name: "f", {{.*}} line: 1,
// CHECK: [[PART]] = distinct !DILexicalBlockFile(scope: [[F]], file: [[B:![0-9]+]],
// CHECK: [[HELPER]] = distinct !DISubprogram(name: "helper", scope: [[B]], file: [[B]],
// CHECK: [[B]] = !DIFile(filename: "b.toy",
// CHECK: emissionKind: LineTablesOnly
llvm.func @g()
llvm.func @f() {
  llvm.call @g() : () -> () loc("x"("a.toy":2:3))
  llvm.call @g() : () -> () loc("b.toy":7:1)
  llvm.call @g() : () -> () loc(callsite("helper"("b.toy":9:5) at "a.toy":4:3))
  llvm.return loc(fused["a.toy":5:3, "a.toy":6:3])
} loc("a.toy":1:1)
