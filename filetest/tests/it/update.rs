//! Regenerating directives.

use expect_test::expect;

use crate::with_file;

#[track_caller]
fn updated(source: &str) -> String {
    let (result, text) = with_file(source, |tests, path| tests.update_file(path));
    result.unwrap();
    text
}

#[test]
fn directives_go_above_their_functions_and_comments_stay() {
    let source = "\
// RUN: toy-opt %s --split-input-file --cse | FileCheck %s

// A comment about @f.
// CHECK: stale
func.func @f(%x: i32) -> i32 {
  %a = func.call @g(%x) : (i32) -> i32 // CHECK: stale too
  // OTHER: stays
  return %a : i32
}

func.func private @g(i32) -> i32

// -----

func.func @h(%c: i1) -> tensor<1x2xi8> {
  %t = scf.if %c -> tensor<1x2xi8> {
    %a = arith.constant dense<[[1, 2]]> : tensor<1x2xi8>
    scf.yield %a : tensor<1x2xi8>
  } else {
    %b = arith.constant dense<[[3, 4]]> : tensor<1x2xi8>
    scf.yield %b : tensor<1x2xi8>
  }
  return %t : tensor<1x2xi8>
}
";
    expect![[r#"
        // RUN: toy-opt %s --split-input-file --cse | FileCheck %s

        // A comment about @f.
        // CHECK-LABEL: func.func @f(
        // CHECK-SAME:      %[[ARG0:[^ ]+]]: i32) -> i32 {
        // CHECK-NEXT:    %[[V0:[^ ]+]] = call @g(%[[ARG0]]) : (i32) -> i32
        // CHECK-NEXT:    return %[[V0]] : i32
        // CHECK-NEXT:  }
        func.func @f(%x: i32) -> i32 {
          %a = func.call @g(%x) : (i32) -> i32
          // OTHER: stays
          return %a : i32
        }

        // CHECK-LABEL: func.func private @g(
        // CHECK-SAME:      i32) -> i32
        func.func private @g(i32) -> i32

        // -----

        // CHECK-LABEL: func.func @h(
        // CHECK-SAME:      %[[ARG0:[^ ]+]]: i1) -> tensor<1x2xi8> {
        // CHECK-NEXT:    %[[V0:[^ ]+]] = scf.if %[[ARG0]] -> (tensor<1x2xi8>) {
        // CHECK-NEXT:      %[[CST:[^ ]+]] = arith.constant dense<{{\[\[}}1, 2]]> : tensor<1x2xi8>
        // CHECK-NEXT:      scf.yield %[[CST]] : tensor<1x2xi8>
        // CHECK-NEXT:    } else {
        // CHECK-NEXT:      %[[CST:[^ ]+]] = arith.constant dense<{{\[\[}}3, 4]]> : tensor<1x2xi8>
        // CHECK-NEXT:      scf.yield %[[CST]] : tensor<1x2xi8>
        // CHECK-NEXT:    }
        // CHECK-NEXT:    return %[[V0]] : tensor<1x2xi8>
        // CHECK-NEXT:  }
        func.func @h(%c: i1) -> tensor<1x2xi8> {
          %t = scf.if %c -> tensor<1x2xi8> {
            %a = arith.constant dense<[[1, 2]]> : tensor<1x2xi8>
            scf.yield %a : tensor<1x2xi8>
          } else {
            %b = arith.constant dense<[[3, 4]]> : tensor<1x2xi8>
            scf.yield %b : tensor<1x2xi8>
          }
          return %t : tensor<1x2xi8>
        }
    "#]]
    .assert_eq(&updated(source));
}

#[test]
fn nested_modules_keep_their_directives() {
    let source = "\
// RUN: toy-opt %s | FileCheck %s
module @a {
  func.func private @f()
}
module {
  func.func private @g()
}
";
    expect![[r#"
        // RUN: toy-opt %s | FileCheck %s
        // CHECK-LABEL: module @a {
        module @a {
        // CHECK-LABEL: func.func private @f(
        // CHECK-SAME:      )
        // CHECK-NEXT:  }
          func.func private @f()
        }
        module {
        // CHECK-NEXT:  module {
        // CHECK-LABEL: func.func private @g(
        // CHECK-SAME:      )
        // CHECK-NEXT:  }
          func.func private @g()
        }
    "#]]
    .assert_eq(&updated(source));
}

#[test]
fn each_prefix_gets_its_own_output() {
    let source = "\
// RUN: echo one | FileCheck %s --check-prefix=A
// RUN: not toy-opt %s 2>&1 | FileCheck %s --check-prefix=B
func.return
";
    expect![[r#"
        // RUN: echo one | FileCheck %s --check-prefix=A
        // RUN: not toy-opt %s 2>&1 | FileCheck %s --check-prefix=B
        // A:       one
        // B:       {{.*}}:1: error: 'func.return' op must stand directly in 'func.func'
        // B-NEXT:  func.return
        // B-NEXT:  ^
        func.return
    "#]]
    .assert_eq(&updated(source));
}

#[test]
fn a_byte_order_mark_and_crlf_stay() {
    let source = "\u{FEFF}// RUN: echo one | FileCheck %s\r\nmodule {}";
    let expected =
        "\u{FEFF}// RUN: echo one | FileCheck %s\r\n// CHECK:       one\r\nmodule {}\r\n";
    assert_eq!(updated(source), expected);
}

#[test]
fn directives_that_pass_stay() {
    let source = "// RUN: echo one two | FileCheck %s\n// CHECK: two\n";
    assert_eq!(updated(source), source);
}

#[test]
fn a_file_that_no_directives_can_mend_keeps_its_text() {
    let source = "// RUN: echo one | FileCheck %s\n// RUN: echo two | FileCheck %s\n// CHECK: x\n";
    let (result, text) = with_file(source, |tests, path| tests.update_file(path));
    assert!(result.is_err());
    assert_eq!(text, source);
}
