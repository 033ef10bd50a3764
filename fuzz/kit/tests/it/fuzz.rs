//! Each fuzz target, for a moment, on seeded bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use regionir::transforms::pass;
use regionir::{Context, Dialect, Dialects, OpParser, OpPrinter, OperationState, dialects, op};
use regionir_testkit::{Checker, Generator, fuzz};

fn generator() -> Generator {
    Generator::new(&Context::new(dialects::standard()))
}

#[track_caller]
fn run<S: Strategy>(cases: u32, inputs: S, target: impl Fn(S::Value)) {
    let rng_seed = RngSeed::Fixed(1);
    let failure_persistence = None;
    let config = ProptestConfig { cases, rng_seed, failure_persistence, ..Default::default() };
    let outcome = TestRunner::new(config).run(&inputs.no_shrink(), |input| {
        target(input);
        Ok(())
    });
    outcome.unwrap();
}

fn bytes() -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 0..1000)
}

/// Random bytes seldom get past the first token, so this splices pieces of a program into itself.
#[test]
fn parser() {
    let generator = generator().ops(3..=10);
    run(500, (any::<u64>(), vec(any::<(Index, Index, u8)>(), 0..3)), |(seed, splices)| {
        let mut text = generator.generate_seeded(seed).to_string().into_bytes();
        for (from, to, byte) in splices {
            let from = from.index(text.len());
            let to = to.index(text.len());
            // One byte gives the length of the piece, and how much text the piece replaces.
            let length = usize::from(byte % 16);
            let replaced = usize::from(byte / 32);
            let piece = text[from..].iter().take(length).copied();
            let piece: Vec<u8> = if length == 0 { vec![byte] } else { piece.collect() };
            text.splice(to..text.len().min(to + replaced), piece);
        }
        fuzz::parser(generator.context(), &text);
    });
}

#[test]
fn round_trip() {
    let generator = generator();
    run(100, bytes(), |bytes| fuzz::round_trip(&generator, &bytes));
}

#[test]
fn transactions() {
    let generator = generator();
    run(40, bytes(), |bytes| fuzz::transactions(&generator, &bytes));
}

#[test]
fn edits() {
    let generator = generator();
    run(40, bytes(), |bytes| fuzz::edits(&generator, &bytes));
}

#[test]
fn pipeline() {
    let checker = Checker::new(generator());
    let passes = pass::builtin().with(dialects::passes());
    let menu = ["canonicalize", "cse", "sccp", "inline", "remove-dead-values", "convert-scf-to-cf"];
    run(40, bytes(), |bytes| fuzz::pipeline(&checker, &passes, &menu, &bytes));
}

/// Its custom form drops its attributes.
#[op("lossy.mark", custom_syntax)]
struct MarkOp {}

impl MarkOp {
    fn parse(_: &mut OpParser<'_>, _: &mut OperationState) -> regionir::Result<()> {
        Ok(())
    }

    fn print(self, _: &mut OpPrinter<'_>) {}
}

fn lossy() -> Context {
    Context::new(Dialects::with(dialects::standard(), Dialect::new("lossy").op::<MarkOp>()))
}

#[test]
#[should_panic(expected = "reading a program back changes")]
fn the_parser_target_finds_a_lossy_printer() {
    fuzz::parser(&lossy(), br#""lossy.mark"() {note} : () -> ()"#);
}

#[test]
#[should_panic(expected = "reading a program back changes")]
fn the_round_trip_target_finds_a_lossy_printer() {
    let generator = Generator::new(&lossy()).only(["lossy"]);
    run(100, bytes(), |bytes| fuzz::round_trip(&generator, &bytes));
}

#[test]
#[should_panic(expected = "is gone")]
fn the_pipeline_target_finds_a_faulty_pass() {
    let clear = pass::from_fn("clear", "Erases every function", |ir, op, _| {
        ir.erase_ops(Vec::from_iter(op.region_at(ir, 0).ops(ir)));
        Ok(())
    });
    let checker = Checker::new(generator());
    let passes = pass::builtin().with(clear);
    run(20, bytes(), |bytes| fuzz::pipeline(&checker, &passes, &["cse", "clear"], &bytes));
}

#[test]
fn a_custom_form_may_leave_out_empty_argument_attributes() {
    let text = br#""func.func"() <{arg_attrs = [{}], res_attrs = [], function_type = (i8) -> (),
                   sym_name = "f", sym_visibility = "private"}> ({}) : () -> ()"#;
    let ctx = Context::new(dialects::standard());
    let printed = regionir_testkit::Program::parse(&ctx, text).unwrap().to_string();
    assert!(printed.contains("func.func private @f(i8)\n"), "{printed}");
    fuzz::parser(&ctx, text);
}

#[test]
fn opaque_text_that_is_not_utf8_keeps_its_distinct_numbers() {
    let text = b"\"t.op\"() {a = distinct[5]<>, b = #t.b<\xFFdistinct[0]<>>} : () -> ()";
    let ctx = Context::new(dialects::standard());
    assert!(regionir::Ir::new(&ctx).parse(text).is_ok());
    fuzz::parser(&ctx, text);
}
