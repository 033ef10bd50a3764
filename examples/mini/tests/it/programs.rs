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

fn error(source: &str) -> String {
    mini::parse("a.mini", source).err().unwrap_or_else(|| panic!("{source} parses")).to_string()
}

#[test]
fn loops() {
    assert_eq!(run(include_str!("../../programs/collatz.mini")).printed, [6171, 261]);
    let test_assigns = "fn main() { let n = 0; while if 1 { n = n + 2; n < 7 } { print(n); } n }";
    assert_eq!(run(test_assigns), Run { printed: vec![2, 4, 6], returned: 8 });
}

#[test]
fn primes() {
    assert_eq!(run(include_str!("../../programs/primes.mini")).printed, [78498, 370261, 370373]);
}

#[test]
fn exits_leave_the_innermost_loop_or_the_function() {
    let source = "fn main() {
        let i = 0;
        while 1 {
            i = i + 1;
            let j = 0;
            while 1 { j = j + 1; if j == 2 { continue; } if j > i { break } print(10 * i + j); }
            if i == 3 { while 1 { return j; print(0); } }
        }
    }";
    assert_eq!(run(source), Run { printed: vec![11, 21, 31, 33], returned: 4 });
}

#[test]
fn exits_within_expressions() {
    let source = "fn f(n) -> (num, num) { let t = if n { return (n, 1); } else { (2, 3) }; (t.1, t.0) }
                  fn g(n) -> (num, num) { if n { return (4, 5); } else { return (6, 7); } }
                  fn h(n) { 1 + if n { return; } else { 7 } }
                  fn main() {
                      print(f(9).0); print(f(0).0); print(g(1).1); print(g(0).1); print(h(1)); print(h(0));
                      let n = 0;
                      while if n == 3 { break; } else { 1 } { n = n + 1; }
                      n
                  }";
    assert_eq!(run(source), Run { printed: vec![9, 3, 5, 7, 0, 8], returned: 3 });
}

#[test]
fn the_words_of_exits_and_types_are_not_reserved() {
    let source = "fn return(num) { num + 1 }
                  fn main() { let break = 2; let continue = 3; let len = 4; break; return(break * continue * len) }";
    assert_eq!(run(source).returned, 25);
}

#[test]
fn tuples_are_values_and_arrays_are_references() {
    let source = "fn main() {
                      let t = ((0, 1), [5; 2]);
                      let first = t;
                      while t.0.1 < 50 { t = step(t, 1); }
                      print(t.0.0); print(t.0.1); print(first.0.1); print(first.1[1]); [1; 0].len
                  }
                  fn step(t: ((num, num), [num]), n) -> ((num, num), [num]) {
                      if n { return step(t, n - 1); }
                      t.1[1] = t.1[1] + 1;
                      ((t.0.1, t.0.0 + t.0.1), t.1)
                  }";
    assert_eq!(run(source), Run { printed: vec![34, 55, 1, 14], returned: 0 });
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
    assert_eq!(
        error("fn main() {\n    let x = 1;\n    x + y\n}"),
        "a.mini:3:9: error: there is no variable 'y'\n    x + y\n        ^"
    );
    assert!(error("fn main() { 1 +").starts_with("a.mini:1:16: error: expected an expression"));
    assert!(error("fn main() { f(1) }").starts_with("a.mini:1:13: error:"));
    assert!(error("fn f() {}\nfn main() { f(1) }").starts_with("a.mini:2:13: error:"));
    assert!(error("fn f() {}\nfn f() {}").starts_with("a.mini:2:4: error:"));
}

#[test]
fn each_mistake_is_reported_on_its_line() {
    let in_main = [
        "break;",
        "continue;",
        "return (1, 2);",
        "()",
        "(1, 2).2",
        "1.0",
        "(1, 2).x",
        "1.len",
        "(1, 2).99999999999999999999",
        "1[0]",
        "[0; 1][(1, 2)]",
        "[(1, 2); 1];",
        "(1, 2) + 1",
        "-[0; 1]",
        "print((1, 2));",
        "let t = (1, 2); t = 3;",
        "let t = (1, 2); t.0 = 3;",
        "[0; 1][0] = (1, 2);",
        "if (1, 2) {}",
        "if (1, 2) { return; }",
        "while [0; 1] {}",
        "while [0; 1] { break; }",
        "if 1 { (1, 2) } else { 3 };",
        "if 1 { if 2 { return; } (1, 2) } else { 3 };",
    ];
    let functions =
        ["fn main(x) {}", "fn main() -> [num] { [0; 1] }", "fn f(x: y) {}", "fn print(x) {}"];
    let sources = in_main.map(|mistake| format!("fn main() {{\n{mistake} }}"));
    for source in sources.into_iter().chain(functions.map(|function| format!("\n{function}"))) {
        assert!(error(&source).starts_with("a.mini:2:"), "{source}\n{}", error(&source));
    }
    assert!(error("fn f() {}").contains("there is no function 'main'"));
    assert!(error("fn print(x) {}").contains("'print' is built in"));
    assert!(error("fn main() {} 1").starts_with("a.mini:1:14: error: expected 'fn'"));
}

#[test]
fn a_file_that_is_cut_off_is_an_error() {
    let source = include_str!("../../programs/primes.mini").trim_end();
    for end in 0..source.len() {
        assert!(error(&source[..end]).starts_with("a.mini:"));
    }
}

#[test]
fn nesting_and_tuples_have_limits() {
    for opener in ["(", "[", "-", "a[", "if 1 { return ", "while 1 {"] {
        let source = format!("fn f(a: [num]) {{ {}", opener.repeat(10_000));
        assert!(error(&source).contains("too deeply"), "{opener}");
    }
    assert!(error(&format!("fn f(t: {}", "(".repeat(10_000))).contains("too deeply"));
    let doubling = format!("fn main() {{ let t = 1; {} }}", "let t = (t, t);".repeat(64));
    assert!(error(&doubling).contains("2 to 100 fields"));
}
