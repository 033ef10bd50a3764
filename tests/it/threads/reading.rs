//! Verifying and printing on several threads.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use regionir::dialects;
use regionir::prelude::*;

use super::{CALL, Rendezvous, large_module};

static IN_VERIFIER: LazyLock<Rendezvous> = LazyLock::new(Rendezvous::default);
static IN_PRINTER: LazyLock<Rendezvous> = LazyLock::new(Rendezvous::default);

/// An op that can only be verified and printed if two threads take part.
#[op("probe.meet", custom_syntax, verify = Self::check)]
struct MeetOp {
    result: OpResult,
}

impl MeetOp {
    fn check(self, _: &Ir) -> Result<()> {
        IN_VERIFIER.wait_for_second_thread();
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        state.add_results([p.context().int_type(32)]);
        Ok(())
    }

    fn print(self, _: &mut OpPrinter<'_>) {
        IN_PRINTER.wait_for_second_thread();
    }
}

/// The printed module, or the error if `text` is invalid.
fn outcome(text: &str, threads: usize, options: PrintOptions) -> String {
    let ctx = Context::new(dialects::standard().with(Dialect::new("probe").op::<MeetOp>()));
    ctx.set_threads(NonZeroUsize::new(threads).unwrap());
    let mut ir = Ir::new(&ctx);
    match ir.parse(text) {
        Ok(module) => module.display_with(&ir, options).to_string(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn the_large_module_is_verified_and_printed_on_two_threads() {
    // Neither an alias nor an op without regions keeps the work on one thread.
    let text = large_module(&[]).replace(CALL, "probe.meet")
        + r#" "t.global"() {map = affine_map<(d0) -> (d0)>} : () -> ()"#;
    let printed = outcome(&text, 2, PrintOptions::default());
    assert_eq!(printed.matches("probe.meet").count(), 100, "{printed}");
    assert!(IN_VERIFIER.thread_count() >= 2);
    assert_eq!(IN_PRINTER.thread_count(), 2);
}

#[test]
fn threads_print_the_same() {
    let first = r#""t.op"() {id = distinct[7]<>} : () -> ()"#;
    let second =
        r#""t.op"() {id = distinct[3]<>, blob = dense_resource<b> : tensor<1xi8>} : () -> ()"#;
    let alias = r#""t.op"() {map = affine_map<(d0) -> (d0)>, id = distinct[1]<5>} : () -> ()"#;
    let all = [(20, first), (30, alias), (50, second), (70, alias), (90, first)];
    let located = PrintOptions::default().with_debug_info();
    for text in [large_module(&[]), large_module(&[(30, alias)]), large_module(&all)] {
        for options in [PrintOptions::default(), PrintOptions::GENERIC, located] {
            let on_one_thread = outcome(&text, 1, options);
            assert_eq!(on_one_thread.matches("arith.addi").count(), 4000, "{on_one_thread}");
            assert_eq!(on_one_thread, outcome(&text, 3, options));
        }
    }
}

#[test]
fn threads_find_the_same_error_first() {
    let early_use = "%e = arith.addi %r, %r : i32";
    let unknown_callee = "call @nowhere() : () -> ()";
    let wrong_type = "%w = arith.extsi %k : i32 to i8";
    let cases: [(&[_], _); 4] = [
        (&[(70, wrong_type), (60, wrong_type)], "arith.extsi"),
        (&[(5, early_use), (90, wrong_type)], "arith.extsi"),
        (&[(5, early_use), (40, unknown_callee), (41, unknown_callee)], "nowhere"),
        (&[(50, early_use), (80, early_use)], "does not dominate"),
    ];
    for (extra_lines, expected) in cases {
        let text = large_module(extra_lines);
        let on_one_thread = outcome(&text, 1, PrintOptions::default());
        assert!(on_one_thread.lines().next().unwrap().contains(expected), "{on_one_thread}");
        assert_eq!(on_one_thread, outcome(&text, 2, PrintOptions::default()));
    }
}

#[test]
fn threads_find_the_first_of_many_bad_references() {
    // There are enough calls for several threads to check them.
    let calls = |last: &str| "func.call @g() : () -> ()\n".repeat(600) + last;
    let valid = calls("");
    let first = calls("func.call @first() : () -> ()");
    let second = "func.call @second() : () -> ()";
    let text = large_module(&[(10, &valid), (20, &first), (30, &valid), (40, second)]);
    let on_one_thread = outcome(&text, 1, PrintOptions::default());
    assert!(on_one_thread.lines().next().unwrap().contains("first"), "{on_one_thread}");
    assert_eq!(on_one_thread, outcome(&text, 3, PrintOptions::default()));
}
