// RUN: regionir-opt %s --split-input-file --verify-diagnostics \
// RUN:   --pass-pipeline="builtin.module(func.func(convert-cf-to-llvm))"

func.func @structured(%c: i1) {
  scf.if %c {
    // expected-error @below {{it needs branches inside a 'scf.if': run 'convert-scf-to-cf' first}}
    cf.assert %c, "no"
  }
  return
}

// -----

func.func @declares(%c: i1) {
  // expected-error @below {{it needs a symbol: run the pass on the module}}
  cf.assert %c, "no"
  return
}
