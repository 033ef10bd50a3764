//! `verify_all`, which reports each invalid function of a module.

use std::num::NonZero;

use regionir::dialects;
use regionir::prelude::*;

/// The line of each error in `text`, after checking that the first is that of `verify`, and that
/// the parser reports the same errors.
#[track_caller]
fn error_lines_with(threads: usize, text: &str) -> Vec<u32> {
    let ctx = Context::new(dialects::standard());
    ctx.set_threads(NonZero::new(threads).unwrap());
    let mut ir = Ir::new(&ctx);
    let mut options = ParseOptions::default();
    let parsed = ir.parse_with_all_errors(text, &options).err().unwrap_or_default();
    let first = ir.parse(text).err();
    assert_eq!(parsed.first().map(ToString::to_string), first.as_ref().map(ToString::to_string));

    options.verify = false;
    let errors = ir.parse_with(text, &options).unwrap().verify_all(&ir);
    assert!(errors.iter().map(Diagnostic::message).eq(parsed.iter().map(Diagnostic::message)));
    parsed.iter().map(|error| error.position().unwrap().1).collect()
}

#[track_caller]
fn error_lines(lines: &[&str]) -> Vec<u32> {
    error_lines_with(1, &lines.join("\n"))
}

const USE_BEFORE_DEFINITION: &str =
    "func.func @early() { %a = arith.addi %b, %b : i8  %b = arith.constant 1 : i8  return }";

#[test]
fn each_function_gives_its_first_error() {
    assert!(error_lines(&["func.func @f() { return }"]).is_empty());
    let lines = error_lines(&[
        "func.func @a() -> i8 { return }",
        "func.func @good() { return }",
        "func.func @b() { call @missing() : () -> ()  call @gone() : () -> ()  return }",
        USE_BEFORE_DEFINITION,
        "module @m { func.func @c() -> i8 { return loc(unknown) }",
        "  func.func @d(%c: i1) { scf.if %c { func.return } return } }",
        "func.func private @twice()",
        "func.func private @twice(i8)",
        "func.func @e(%x: i8) { call @good(%x) : (i8) -> ()  return }",
    ]);
    assert_eq!(lines, [1, 3, 4, 5, 6, 8, 9]);
}

#[test]
fn the_error_of_verify_comes_first() {
    assert_eq!(error_lines(&[USE_BEFORE_DEFINITION, "func.func @f() -> i8 { return }"]), [2, 1]);
}

#[test]
fn users_of_an_invalid_op_add_no_errors() {
    let caller = "func.func @user() { call @f() : () -> ()  %f = constant @f : () -> ()  return }";
    for callee in [
        r#""func.func"() <{sym_name = "f"}> ({}) : () -> ()"#,
        r#""func.func"() <{sym_name = "f", function_type = i8}> ({}) : () -> ()"#,
        r#""func.func"() <{function_type = () -> ()}> ({}) : () -> ()"#,
        "func.func private @f(i8)  func.func private @f()",
    ] {
        assert_eq!(error_lines(&[caller, callee]), [2], "{callee}");
    }
    let lines = error_lines(&[
        r#"%x = "arith.constant"() : () -> i8"#,
        r#"%y = "arith.addi"(%x) : (i8) -> i8"#,
        "func.func @f() -> i8 { return }",
    ]);
    assert_eq!(lines, [1, 3]);
}

#[test]
fn the_errors_are_the_same_on_any_number_of_threads() {
    let function = |index| {
        let results = if index % 100 == 99 { "-> i8" } else { "" };
        format!("func.func @f{index}() {results} {{ %x = arith.constant 1 : i8  return }}\n")
    };
    let text: String = (0..2000).map(function).collect();
    for threads in [1, 4] {
        assert_eq!(error_lines_with(threads, &text), Vec::from_iter((1..=20).map(|n| n * 100)));
    }
}
