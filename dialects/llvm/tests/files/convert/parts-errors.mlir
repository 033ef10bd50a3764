// RUN: regionir-opt %s --split-input-file --verify-diagnostics \
// RUN:   --pass-pipeline="builtin.module(func.func(convert-cf-to-llvm,finalize-memref-to-llvm))"

func.func @structured(%c: i1, %m: memref<f32>, %x: f32) {
  scf.if %c {
    // expected-error @below {{it needs branches inside a 'scf.if': run 'convert-scf-to-cf' first}}
    %0 = memref.atomic_rmw mulf %x, %m[] : (f32, memref<f32>) -> f32
  }
  return
}

// -----

func.func @declares(%c: i1) {
  // expected-error @below {{it needs a symbol: run the pass on the module}}
  cf.assert %c, "no"
  return
}
