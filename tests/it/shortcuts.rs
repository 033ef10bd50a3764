//! What is done for speed changes no result: threads, repeated lines, and wide or long shapes.

use std::num::NonZeroUsize;

use regionir::dialects::{self, func};
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir::transforms::patterns::{self, GreedyOptions};
use regionir::{ParseOptions, PrintOptions};

use crate::support::{checked_text, parse};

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

#[test]
fn sharing_constants_calls_for_no_further_round() {
    let (mut ir, module) = parse(
        r#"%a = arith.constant 1 : i8  %b = arith.constant 1 : i8  "t.use"(%a, %b) : (i8, i8) -> ()"#,
    );
    let mut options = GreedyOptions::default();
    options.max_iterations = Some(1);
    let rewritten = patterns::apply_with(&mut ir, module, &Patterns::canonical(), options);
    assert!(rewritten.has_changed && rewritten.has_converged);
    assert_eq!(module.body(&ir).ops(&ir).count(), 2);
}

/// How many edits `passes` makes, and how many ops the function then has.
fn edits_and_ops(text: &str, passes: &str) -> (u64, usize) {
    let (mut ir, module) = parse(text);
    let pipeline = Pipeline::parse(passes, &pass::builtin()).unwrap();
    let before = ir.revision();
    pipeline.run(&mut ir, module).unwrap();
    checked_text(&ir, module);
    let function = module.walk_of::<func::FuncOp>(&ir).next().unwrap();
    (ir.revision() - before, function.body(&ir).walk(&ir).count())
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_chain_of_folds_moves_each_use_few_times_from_the_bottom_up() {
    let count = 3000;
    let types = list(count, |_| "i64".into());
    let values = list(count, |k| format!("%v{k}"));
    let adds: String =
        (0..count).map(|k| format!("%v{} = arith.addi %v{k}, %zero : i64\n", k + 1)).collect();
    let text = format!(
        "func.func @f(%v0: i64) -> ({types}) {{\n%zero = arith.constant 0 : i64\n{adds}\
         return {values} : {types}\n}}"
    );
    let (edits, ops) = edits_and_ops(&text, "builtin.module(canonicalize{top-down=false})");
    assert!(ops == 1 && edits < 100 * count as u64, "{edits} edits leave {ops} ops");
}

#[test]
fn a_nest_on_one_condition_is_undone_from_the_outside_in_either_order() {
    let depth = 300;
    let open =
        |k| format!("%c{k} = arith.andi %c, %c : i1\nscf.if %c{k} {{\n\"t.work\"() : () -> ()\n");
    let opens = (0..depth).map(open).collect::<String>();
    let closes = "}\n".repeat(depth);
    let text = format!("func.func @f(%c: i1) {{\n{opens}{closes}return\n}}");
    for order in ["true", "false"] {
        let passes = format!("builtin.module(canonicalize{{top-down={order}}})");
        let (edits, ops) = edits_and_ops(&text, &passes);
        assert!(ops == depth + 3 && edits < 50 * depth as u64, "{edits} edits leave {ops} ops");
    }
}

#[test]
fn carried_values_that_settle_one_after_another_take_few_rewrites() {
    let count = 200;
    let changing = 150;
    let step = |k: usize| match k {
        0 => "%y0 = arith.andi %a, %a : i64\n".into(),
        _ if k == changing => format!("%y{k} = arith.muli %x{k}, %x{} : i64\n", k - 1),
        _ => format!("%y{k} = arith.andi %x{}, %a : i64\n", k - 1),
    };
    let types = list(count, |_| "i64".into());
    let text = format!(
        "func.func @f(%n: index, %a: i64) -> ({types}) {{
           %c0 = arith.constant 0 : index
           %r:{count} = scf.for %i = %c0 to %n step %n iter_args({}) -> ({types}) {{
             {} scf.yield {} : {types}
           }}
           return {} : {types}
         }}",
        list(count, |k| format!("%x{k} = %a")),
        (0..count).map(step).collect::<String>(),
        list(count, |k| format!("%y{k}")),
        list(count, |k| format!("%r#{k}")),
    );
    let passes = "builtin.module(canonicalize{max-iterations=1 max-num-rewrites=5})";
    assert_eq!(edits_and_ops(&text, passes).1, 4 + count - changing);
}
