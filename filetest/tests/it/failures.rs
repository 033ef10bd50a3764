//! Tests that must fail, and what they report.

use expect_test::expect;

use crate::with_file;

#[track_caller]
fn report(source: &str) -> String {
    with_file(source, |tests, path| tests.run_file(path)).0.expect_err(source)
}

#[test]
fn a_mismatch_shows_the_directive_and_the_output() {
    let source = "\
// RUN: toy-opt %s | FileCheck %s
// CHECK: @f(%[[X:.*]]: i32
// CHECK-NEXT: arith.muli %[[X]]
func.func @f(%x: i32) -> i32 { return %x : i32 }
";
    expect![[r#"
        test.mlir:1:1: error: FileCheck failed
        // RUN: toy-opt %s | FileCheck %s
        ^
        test.mlir:3:4: error: CHECK-NEXT has no match from the marked line to the end
        // CHECK-NEXT: arith.muli %[[X]]
           ^
        note: X is "arg0"
             1 | module {
        >    2 |   func.func @f(%arg0: i32) -> i32 {
             3 |     return %arg0 : i32
             4 |   }
             5 | }
             6 | 
             7 | 

        UPDATE_EXPECT=1 regenerates the directives of a `FileCheck %s` with one prefix.
    "#]]
    .assert_eq(&report(source));
}

#[test]
fn nothing_unsupported_or_wrong_passes() {
    let cases = [
        ("module {}", "has no RUN line"),
        ("// RUN: toy-opt %s \\", "no 'RUN:' line continues it"),
        ("// RUN: not sed s/a/b/", "'sed' is not registered"),
        ("// RUN: not toy-opt %s --no-such-pass", "unexpected argument '--no-such-pass'"),
        ("// RUN: echo a | not FileCheck %s --no-such-flag", "is not supported"),
        ("// RUN: echo a | not FileCheck %s", "has no 'CHECK:' line"),
        ("// RUN: echo a || echo b", "'||' is not supported"),
        ("// RUN: echo a; echo b", "';' is not supported"),
        ("// RUN: echo a &", "'&' is not supported"),
        ("// RUN: echo $(date)", "'$(' is not supported"),
        ("// RUN: echo 'a", "is not closed"),
        ("// RUN: echo a |", "a command is missing"),
        ("// RUN: echo a >", "needs a file"),
        ("// RUN: echo %{other}", "is not defined"),
        ("// REDEFINE: %{a} = b\n// RUN: echo", "needs one DEFINE"),
        ("// REQUIRES: a && b\n// RUN: echo", "the condition 'a && b' is not supported"),
        ("// XFAIL: *\n// RUN: echo", "the test passes, but has XFAIL"),
        ("// XFAIL: *\n// RUN: not echo\n// RUN: sed", "'sed' is not registered"),
        ("// XFAIL: absent\n// RUN: not echo", "echo succeeded"),
        ("// RUN: not crash", "crash panicked"),
        ("// RUN: not --crash echo", "echo succeeded"),
        ("// RUN: toy-opt %s 2>&1 | FileCheck %s\n// CHECK: error\noops", "test.mlir:3:1: error"),
        ("// RUN: echo a | diff - %s", "-:1: a"),
        ("// RUN: echo a | count 0", "expected 0 lines, but there are 1"),
    ];
    for (source, expected) in cases {
        let report = report(source);
        assert!(report.contains(expected), "{source}\n{report}");
    }
}
