// RUN: regionir-opt %s --inline="default-pipeline=''" | FileCheck %s --check-prefix=COPIED
// RUN: regionir-opt %s --inline="default-pipeline= inlining-threshold=200" | FileCheck %s --check-prefix=COPIED
// RUN: regionir-opt %s --inline="default-pipeline= inlining-threshold=199" | FileCheck %s --check-prefix=KEPT
// RUN: regionir-opt %s --inline=inlining-threshold=0 | FileCheck %s --check-prefix=KEPT
// RUN: regionir-opt %s --inline=default-pipeline=cse,obey 2>&1 | FileCheck %s --check-prefix=MERGED
// RUN: regionir-opt %s --pass-pipeline='builtin.module(inline{op-pipelines={builtin.module(sccp),func.func(cse,obey)}})' \
// RUN:   2>&1 | FileCheck %s --check-prefix=MERGED
// RUN: not regionir-opt %s --inline=default-pipeline=cs 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not regionir-opt %s --inline='op-pipelines=func.fnc(cse)' 2>&1 | FileCheck %s --check-prefix=ANCHOR
// DEFINE: %{nest} = inline{default-pipeline=inline{default-pipeline=
// RUN: not regionir-opt %s --pass-pipeline='any(%{nest}%{nest}cse}}}})' 2>&1 | FileCheck %s --check-prefix=DEEP

// COPIED-LABEL:   @f(
// COPIED-COUNT-2:   arith.addi
// KEPT:           call @g
// MERGED:         remark: 'func.func' op is 42
// MERGED-LABEL:   module {
// MERGED-NEXT:    @f({{.*}} test.seen
// MERGED-NEXT:      %[[SUM:.*]] = arith.addi
// MERGED-NEXT:      arith.muli %[[SUM]], %[[SUM]]
// NAME:           there is no pass named 'cs'
// NAME:           in the option 'default-pipeline' of 'inline'
// ANCHOR:         func.fnc
// DEEP:           nest too deeply

func.func private @g(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  %product = arith.muli %a, %b : i32
  return %product : i32
}

func.func @f(%x: i32) -> i32 attributes {test.remark} {
  %y = call @g(%x) : (i32) -> i32
  return %y : i32
}
