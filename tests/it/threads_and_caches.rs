//! Threads, and the caches of the parser and the printer, change no result.

use std::num::NonZeroUsize;

use regionir::dialects;
use regionir::prelude::*;
use regionir::{ParseOptions, PrintOptions};

/// The text of the module, or else the error.
fn outcome(text: &str, threads: usize, options: PrintOptions) -> String {
    let ctx = Context::new(dialects::standard());
    ctx.set_threads(NonZeroUsize::new(threads).unwrap());
    let mut ir = Ir::new(&ctx);
    match ir.parse(text) {
        Ok(module) => module.display_with(&ir, options).to_string(),
        Err(error) => error.to_string(),
    }
}

/// Enough ops for two threads, with `odd` lines in some of the functions.
fn large_module(odd: &[(usize, &str)]) -> String {
    let function = |k| {
        let odd = odd.iter().find(|it| it.0 == k).map_or("", |it| it.1);
        let adds = (0..40).map(|at| format!("%v{} = arith.addi %v{at}, %k : i32\n", at + 1));
        format!(
            "func.func @f{k}(%v0: i32) -> i32 {{\n%k = arith.constant {k} : i32\n{odd}\n{}\
             %r = call @f0(%v40) : (i32) -> i32\nreturn %r : i32\n}}\n",
            adds.collect::<String>()
        )
    };
    (0..100).map(function).chain(["func.func private @g()".into()]).collect()
}

#[test]
fn threads_print_the_same() {
    let distinct = r#""t.op"() {id = distinct[7]<>} : () -> ()"#;
    for text in [large_module(&[]), large_module(&[(90, distinct)])] {
        for options in [PrintOptions::default(), PrintOptions::GENERIC] {
            let alone = outcome(&text, 1, options);
            assert!(alone.contains("f99") && alone == outcome(&text, 3, options));
        }
    }
}

#[test]
fn threads_find_the_same_error_first() {
    let early = "%e = arith.addi %r, %r : i32";
    let unknown = "call @nowhere() : () -> ()";
    let wrong = "%w = arith.extsi %k : i32 to i8";
    let cases: [(&[_], _); 4] = [
        (&[(70, wrong), (60, wrong)], "arith.extsi"),
        (&[(5, early), (90, wrong)], "arith.extsi"),
        (&[(5, early), (40, unknown), (41, unknown)], "nowhere"),
        (&[(50, early), (80, early)], "does not dominate"),
    ];
    for (odd, words) in cases {
        let [alone, shared] = [1, 2].map(|it| outcome(&large_module(odd), it, Default::default()));
        assert!(alone.lines().next().unwrap().contains(words), "{alone}");
        assert_eq!(alone, shared);
    }
}

/// Checks that `body` reads as it does when no line is like another.
#[track_caller]
fn check_repeats(body: &str) {
    let read = |text: &str| {
        let mut ir = Ir::new(&Context::new(dialects::standard()));
        let mut options = ParseOptions::default();
        options.verify = false;
        let module = ir.parse_with(text, &options).map_err(|it| it.message().to_owned())?;
        Ok::<_, String>(
            module.display_with(&ir, PrintOptions::GENERIC.with_debug_info()).to_string(),
        )
    };
    let text =
        format!("%a:2, %b = \"t.make\"() : () -> (i32, i32, i32)\n{body}\n\"t.end\"() : () -> ()");
    let apart = text.lines().enumerate().map(|(number, line)| format!("{line} // {number}\n"));
    assert_eq!(read(&text), read(&apart.collect::<String>()));
}

#[test]
fn a_repeated_line_is_read_as_any_other() {
    let twice = |first: &str, second: &str| check_repeats(&format!("%x = {first}\n%y = {second}"));
    twice("arith.subi %a, %b : i32", "arith.subi %b, %x : i32");
    twice(
        "arith.subi %a#0, %b : i32",
        "arith.subi %a#1, %later : i32\n%later = arith.constant 1 : i32",
    );
    twice("arith.subi %a#1, %b : i32", "arith.subi %a#2, %b : i32");
    twice("arith.subi %a #1, %b : i32", "arith.subi %b #1, %b : i32");
    twice("arith.subi %a #0, %b : i32", "arith.subi %a#1 #0, %b : i32");
    twice("arith.extsi %a : i32 to i64", "arith.extsi %x : i32 to i64");
    twice(r#""t.op"(%a) {s = "%a"} : (i32) -> i32"#, r#""t.op"(%a) {s = "%b"} : (i32) -> i32"#);
    twice(r#""t.op"(%a) <{p}> {q} : (i32) -> i32"#, r#""t.op"(%b) <{p}> {q} : (i32) -> i32"#);
    let located = |name| format!("%{name} = arith.subi %a, %b : i32 loc(\"{name}\")\n");
    check_repeats(&["x", "y", "z"].map(located).concat());
}

#[test]
fn a_repeated_line_may_mean_more_where_it_stands() {
    check_repeats("scf.yield\n\"t.op\"() : () -> ()\nscf.yield\n%a : i32\nscf.yield\n{k}");
    check_repeats("%x = arith.constant 1\n%y = arith.constant 1\n: i32");
    check_repeats("func.func @f() {\nreturn\n}\nmodule {\nreturn\n}");
    let mention = "\"t.op\"() {k = #t.k<#name>} : () -> ()\n\"t.end\"() : () -> ()";
    check_repeats(&format!("{mention}\n#name = 1\n{mention}"));
}

#[test]
fn a_repeated_branch_is_written_and_checked_as_any_other() {
    let block = |k: usize| {
        let yes = k + 1;
        let no = if k.is_multiple_of(3) { k + 1 } else { 21 };
        format!("^bb{k}(%x{k}: i1):\ncf.cond_br %c, ^bb{yes}(%x{k} : i1), ^bb{no}(%d : i1)\n")
    };
    let text = format!(
        "func.func @f(%c: i1, %d: i1) {{\ncf.br ^bb1(%c : i1)\n{}^bb21(%x: i1):\nreturn\n}}",
        (1..21).map(block).collect::<String>()
    );
    let labels = |text: &str| -> Vec<String> {
        let branches = text.lines().filter(|line| line.contains("cf.cond_br"));
        branches
            .flat_map(|line| line.split(['^', '(']).skip(1).step_by(2))
            .map(Into::into)
            .collect()
    };
    assert_eq!(labels(&outcome(&text, 1, PrintOptions::default())), labels(&text));
    let wrong = text
        .replace("^bb20(%x19 : i1)", "^bb22(%x19 : i1)")
        .replace("return", "return\n^bb22:\nreturn");
    assert!(
        outcome(&wrong, 1, PrintOptions::default()).contains("passes 1 value where 0 should be")
    );
}

#[test]
fn a_repeated_op_keeps_a_property_that_it_does_not_declare() {
    let line = |k| format!("%x{k} = \"arith.constant\"() <{{stray, value = true}}> : () -> i1\n");
    let text = outcome(&(0..20).map(line).collect::<String>(), 1, PrintOptions::default());
    assert_eq!(text.matches(r#" = "arith.constant"() <{stray, value = true}>"#).count(), 20);
}
