// DEFINE: %{run} = regionir-opt %s --pass-pipeline='builtin.module(symbol-dce,func.func(cse,obey))'
// RUN: not %{run} --mlir-pass-pipeline-crash-reproducer=%t 2>&1 | FileCheck %s --check-prefixes=ERROR,NOTE
// RUN: FileCheck %s --check-prefix=WHOLE --implicit-check-not='{test.seen' < %t
// RUN: not regionir-opt %t --run-reproducer 2>&1 | FileCheck %s --check-prefix=ERROR

// RUN: not %{run} --mlir-pass-pipeline-crash-reproducer=%t.local --mlir-pass-pipeline-local-reproducer
// RUN: FileCheck %s --check-prefix=LOCAL < %t.local
// RUN: not regionir-opt %t.local --run-reproducer 2>&1 | FileCheck %s --check-prefix=ERROR

// A run that succeeds writes no reproducer, unless it is asked to.
// RUN: echo old > %t && regionir-opt %s --cse --mlir-pass-pipeline-crash-reproducer=%t && count 1 < %t
// RUN: regionir-opt %s --symbol-dce --mlir-generate-reproducer=%t > %t.out
// RUN: regionir-opt %t --run-reproducer | diff - %t.out
// RUN: regionir-opt %t --run-reproducer --cse --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=MORE

// ERROR: error: 'func.func' op is wrong
// NOTE:  note: reproducer generated at
// MORE:  builtin.module(symbol-dce,cse)

// WHOLE:      @unused
// WHOLE:      mlir_reproducer: {
// WHOLE-NEXT:   pipeline: "builtin.module(symbol-dce,func.func(cse,obey))",
// WHOLE-NEXT:   disable_threading: false,
// WHOLE-NEXT:   verify_each: true

// LOCAL-NOT: @unused
// LOCAL:     @good() attributes {test.seen}
// LOCAL:     @bad() attributes {test.fail} {
// LOCAL:     pipeline: "builtin.module(func.func(obey))"

func.func private @unused()
func.func @good() { return }
func.func @bad() attributes {test.fail} { return }
