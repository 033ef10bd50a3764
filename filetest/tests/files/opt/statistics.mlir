// RUN: regionir-opt %s --mlir-pass-statistics -o /dev/null 2>&1 \
// RUN:   --pass-pipeline='builtin.module(func.func(cse,obey,control-flow-sink),symbol-dce,inline)' | FileCheck %s
// RUN: regionir-opt %s --obey --cse --obey --mlir-pass-statistics --mlir-pass-statistics-display=list \
// RUN:   2>&1 >/dev/null | FileCheck %s --check-prefix=LIST

// CHECK:      ... Pass statistics report ...
// CHECK:      cse
// CHECK-NEXT:   (S) 1 num-cse'd
// CHECK-NEXT:   (S) 1 num-dce'd
// CHECK-NEXT:   (S) 0 ops-created
// CHECK-NEXT:   (S) 2 ops-erased
// CHECK-NEXT:   (S) 0 ops-moved
// CHECK-NEXT: obey
// CHECK:        (S) 11 visited - Ops that were visited
// CHECK-NEXT: control-flow-sink
// CHECK-NEXT:   (S) 1 num-sunk
// CHECK:        (S) 1 ops-moved
// CHECK-NEXT: symbol-dce
// CHECK-NEXT:   (S) 1 num-dce'd
// CHECK:      inline
// CHECK-NEXT:   (S) 1 num-inlined

// LIST:     cse
// LIST:     obey
// LIST:       (S) 26 visited
// LIST-NOT: obey

func.func private @unused()
func.func private @log(i32)
func.func private @nothing() { return }
func.func @f(%x: i32, %c: i1) {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  %dead = arith.muli %a, %x : i32
  scf.if %c {
    func.call @log(%b) : (i32) -> ()
  }
  call @nothing() : () -> ()
  return
}
