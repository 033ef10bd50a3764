// RUN: regionir-opt %s --split-input-file --verify-diagnostics --obey -o %t 2>&1 | count 0
// RUN: FileCheck %s < %t

// expected-note @below {{holds it}}
module {
  // expected-warning @below {{is odd}}
  // expected-remark-re @below {{is {{[0-9]+}} (or so)}}
  func.func private @kept() attributes {test.warn, test.remark}
  // expected-note @above {{a hint}}
  // CHECK: @kept
}

// -----

func.func private @f() attributes {test.fail} // expected-error {{is wrong}}

// -----

// expected-error@+2 {{%x}}

"func.return"(%x) : (i32) -> ()

// -----

func.return
// expected-error@-1 {{'func.return' op}}

// -----

// expected-error @unknown {{is wrong}}
module attributes {test.fail} {} loc(unknown)
