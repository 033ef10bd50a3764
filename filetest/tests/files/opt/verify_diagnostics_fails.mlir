// RUN: not regionir-opt %s --split-input-file --verify-diagnostics --obey 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ALL --implicit-check-not=error:
// RUN: not regionir-opt %s --split-input-file --verify-diagnostics=only-expected --obey 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not=error:

// ALL: :[[@LINE+3]]:1: error: unexpected error: 'func.func' op is wrong
// CHECK: :[[@LINE+1]]:4: error: expected warning "is wrong" was not produced
// expected-warning @below {{is wrong}}
func.func private @f() attributes {test.fail}

// -----

// CHECK: :[[@LINE+2]]:4: error: expected remark "is 42" was not produced
func.func private @f()
// expected-remark @below {{is 42}}

// -----

// CHECK: :[[@LINE+1]]:1: error: '@next' is not
// expected-error @next {{a}}
// CHECK: :[[@LINE+1]]:1: error: invalid regex
// expected-error-re {{a{{(}}}}
