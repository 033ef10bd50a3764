//! The folds and patterns of arith, scf and cf, on generated programs.
//!
//! `scripts/mutate_folds.py` measures how many bugs these tests catch. They have a binary of their
//! own, since it is rebuilt for each mutant.

#[path = "it/graph_dialect.rs"]
mod graph_dialect;

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::canonicalize;
use regionir::transforms::patterns::Order;
use regionir_testkit::{Checker, Feature, Generator, Summary};

/// How many programs a generator makes, unless `PROPTEST_CASES` is set.
const PROGRAMS: u32 = 30;
/// The same for a generator of long programs.
const LONG_PROGRAMS: u32 = 8;

/// This many programs must apply every rule of the dialect that a test concentrates on.
const PROGRAMS_FOR_ALL_RULES: u64 = 1_000;

/// The only pattern of these ops moves a constant to the right. The driver does that first.
const OPS_WITH_IDLE_PATTERNS: [&str; 9] = [
    "arith.addf",
    "arith.maximumf",
    "arith.maxnumf",
    "arith.maxsi",
    "arith.maxui",
    "arith.minimumf",
    "arith.minnumf",
    "arith.minsi",
    "arith.minui",
];

/// What any program needs for its conditions, its results and its effects.
const BASIC_OPS: [&str; 5] =
    ["arith.constant", "arith.addi", "arith.cmpi", "arith.xori", "func.call"];

fn generator() -> Generator {
    Generator::new(&Context::new(dialects::standard()))
}

fn with_types(generator: Generator, types: &str) -> Generator {
    let ctx = generator.context().clone();
    generator.types(types.split_whitespace().map(|name| ctx.parse_type(name).unwrap()))
}

/// A generator of short programs that have these ops of arith, on these types. Most patterns match
/// two ops, and each pair is more frequent among fewer ops.
fn arith_generator(ops: &str, types: &str) -> Generator {
    let names: Vec<_> = ops.split_whitespace().map(|op| format!("arith.{op}")).collect();
    let generator = generator().only(names.iter().map(String::as_str).chain(BASIC_OPS));
    with_types(generator, types).weight("func.call", 1).ops(20..=50)
}

/// A generator of very short programs that have only these ops of arith, constants and calls.
fn narrow_generator(ops: &str, types: &str) -> Generator {
    let names: Vec<_> = ops.split_whitespace().map(|op| format!("arith.{op}")).collect();
    let generator = generator().only(["arith.constant"]).weight("func.call", 1).ops(15..=30);
    with_types(names.iter().fold(generator, |generator, name| generator.weight(name, 20)), types)
}

/// A generator of programs whose `ops` are mostly in graph regions.
fn graph_generator(ops: &[&str]) -> Generator {
    let ctx = graph_dialect::context();
    let names = ops.iter().chain(&["test", "func.call"]);
    Generator::new(&ctx).only(names.copied()).weight("test.graph", 30).ops(20..=50)
}

#[track_caller]
fn check(generator: Generator) -> Summary {
    check_with(generator, Order::TopDown, PROGRAMS)
}

#[track_caller]
fn check_with(generator: Generator, order: Order, programs: u32) -> Summary {
    let mut pass = canonicalize::pass();
    pass.test_convergence = true;
    pass.driver.order = order;
    let summary = Checker::new(generator).cases(programs).seed(0).check(pass);
    assert!(summary.changed * 10 > summary.programs, "the pass has little to do: {summary:?}");
    assert!(summary.compared_runs > summary.skipped_runs, "most runs show nothing: {summary:?}");
    summary
}

/// If `PROPTEST_CASES` asks for enough programs, asserts that the fold and the patterns of each op
/// of `dialect` have fired.
#[track_caller]
fn assert_rules_fired(dialect: &str, summary: &Summary) {
    if summary.programs < PROGRAMS_FOR_ALL_RULES {
        return;
    }
    let idle = summary.never_fired().filter(|rule| {
        let op = rule.op_name.as_deref().unwrap_or_default();
        let is_excused = rule.name == "Canonicalize" && OPS_WITH_IDLE_PATTERNS.contains(&op);
        op.split('.').next() == Some(dialect) && !is_excused
    });
    let idle: Vec<_> = idle.map(ToString::to_string).collect();
    assert!(idle.is_empty(), "these rules never fired: {idle:#?}");
}

#[test]
fn arith() {
    let integers = arith_generator(
        "subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui shli shrsi shrui andi ori
         maxsi maxui minsi minui addui_extended mulsi_extended mului_extended select",
        "i1 i8 i32",
    );
    let integer_casts = arith_generator(
        "extsi extui trunci index_cast index_castui muli shrsi shrui andi ori",
        "i1 i8 i16 i32 i64 index",
    );
    let floats = arith_generator(
        "addf subf mulf divf remf negf maximumf minimumf maxnumf minnumf cmpf select",
        "f32 f64",
    );
    // Merging two casts takes three formats, of which two may have one width.
    let float_casts = arith_generator(
        "extf truncf sitofp uitofp fptosi fptoui cmpf addf",
        "i16 i32 i64 bf16 f16 f32 f64",
    );
    let bitcasts = narrow_generator("bitcast", "i16 bf16 f16").ops(5..=10);
    let mut summary = Summary::default();
    for generator in [integers, integer_casts, floats, float_casts, bitcasts] {
        summary += check(generator);
    }
    assert_rules_fired("arith", &summary);
}

#[test]
fn arith_quotients() {
    check(narrow_generator("muli divsi divui", "i8 i32"));
}

#[test]
fn arith_widened_products() {
    check(narrow_generator("extui trunci muli shrui", "i8 i32"));
}

/// The high half of a product takes five ops, of which two are extensions.
#[test]
fn arith_high_halves() {
    let generator = narrow_generator("extui trunci muli shrui", "i8 i32")
        .weight("arith.extui", 40)
        .without(Feature::Undefined)
        .without(Feature::Calls)
        .without(Feature::DeadCode)
        .ops(40..=80);
    check_with(generator, Order::TopDown, LONG_PROGRAMS);
}

/// The sums merge the truncated values into the results.
#[test]
fn arith_truncations() {
    check(narrow_generator("trunci addi", "i8 i16 i32 i64"));
}

#[test]
fn arith_float_arithmetic() {
    check(narrow_generator("addf subf mulf divf", "f32 f64"));
}

#[test]
fn arith_float_formats() {
    check(narrow_generator("extf truncf", "f16 f32 f64"));
}

#[test]
fn arith_compared_conversions() {
    check(narrow_generator("sitofp uitofp cmpf", "i32 f32"));
}

#[test]
fn arith_rounded_conversions() {
    check(narrow_generator("sitofp uitofp truncf", "i32 i64 bf16 f32 f64"));
}

/// In this order a pattern also sees operands that have not been folded yet.
#[test]
fn arith_bottom_up() {
    let generator = arith_generator("subi muli andi ori select", "i1 i32");
    check_with(generator, Order::BottomUp, PROGRAMS);
}

#[test]
fn graph_regions() {
    check(graph_generator(&["arith", "scf"]));
    // Arithmetic on tensors has no semantics, so these programs have none.
    let loops =
        graph_generator(&["arith.constant"]).weight("scf.parallel", 20).weight("scf.forall", 20);
    check(with_types(loops, "i32 tensor<2xi32>"));
}

/// Many small loops in each program, so that the result of some is used only by a cycle.
#[test]
fn graph_reductions() {
    let generator = with_types(graph_generator(&["arith.constant"]), "i32")
        .weight("scf.parallel", 100)
        .weight("test.graph", 60)
        .without(Feature::Calls)
        .without(Feature::ZeroTripLoops)
        .without(Feature::Duplicates)
        .without(Feature::Invariants)
        .max_slots(1)
        .max_depth(3)
        .max_functions(1)
        .ops(100..=200);
    check_with(generator, Order::TopDown, LONG_PROGRAMS);
}

#[test]
fn scf() {
    assert_rules_fired("scf", &check(generator().only(BASIC_OPS.into_iter().chain(["scf"]))));
}

#[test]
fn cf() {
    let generator = generator().only(BASIC_OPS.into_iter().chain(["cf"]));
    let mut summary = check(generator.clone());
    summary += check(with_types(generator.weight("cf.switch", 60), "i32"));
    assert_rules_fired("cf", &summary);
}

#[test]
fn all_dialects() {
    check(generator());
}
