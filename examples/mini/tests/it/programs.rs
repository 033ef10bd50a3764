//! Source text in, numbers or an error out.

use crate::{Run, run_natively};

fn run(source: &str) -> Run {
    let (ir, module) = mini::parse("test.mini", source).unwrap_or_else(|error| panic!("{error}"));
    run_natively(ir, module)
}

#[test]
fn recursion() {
    assert_eq!(run(include_str!("../../programs/fib.mini")).printed, [0, 55, 6765, 832040]);
    let mutual = "fn even(n) { if n == 0 { 1 } else { odd(n - 1) } }
                  fn odd(n) { if n == 0 { 0 } else { even(n - 1) } }
                  fn main() { 10 * even(1000) + odd(7) }";
    assert_eq!(run(mutual).returned, 11);
}

#[test]
fn loops() {
    assert_eq!(run(include_str!("../../programs/collatz.mini")).printed, [6171, 261]);
    let test_assigns = "fn main() { let n = 0; while if 1 { n = n + 2; n < 7 } { print(n); } n }";
    assert_eq!(run(test_assigns), Run { printed: vec![2, 4, 6], returned: 8 });
}

#[test]
fn division_never_traps() {
    // The recursion keeps the operands from being known.
    let source = "fn show(a, b, n) { if n { show(a, b, n - 1); } else { print(a / b); print(a % b); } }
                  fn main() { show(-7, 2, 1); show(7, 0, 1); show(-9223372036854775807 - 1, -1, 1); }";
    assert_eq!(run(source).printed, [-3, -1, 0, 7, i64::MIN, 0]);
}

#[test]
fn files_as_people_save_them() {
    assert_eq!(run("\u{feff}// Hi.\r\nfn main() {\r\n  1 + 2 * 3\r\n}").returned, 7);
}

#[test]
fn errors_point_into_the_source() {
    let error = |source: &str| mini::parse("a.mini", source).err().unwrap().to_string();
    assert_eq!(
        error("fn main() {\n    let x = 1;\n    x + y\n}"),
        "a.mini:3:9: error: there is no variable 'y'\n    x + y\n        ^"
    );
    assert!(error("fn main() { 1 +").starts_with("a.mini:1:16: error: expected an expression"));
    assert!(error("fn main() { f(1) }").starts_with("a.mini:1:13: error:"));
    assert!(error("fn f() {}\nfn main() { f(1) }").starts_with("a.mini:2:13: error:"));
    assert!(error("fn f() {}\nfn f() {}").starts_with("a.mini:2:4: error:"));
    assert!(error(&format!("fn main() {{ {}", "(".repeat(100_000))).contains("too deeply"));
}
