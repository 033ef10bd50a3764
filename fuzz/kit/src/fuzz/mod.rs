//! The bodies of fuzz targets. Each takes a fuzzer's bytes, and panics if it finds a bug.
//!
//! | Function | The bytes are | It tests |
//! |---|---|---|
//! | [`parser`] | MLIR text | parsers, verifiers and printers, on anything |
//! | [`round_trip`] | a program, and attributes and locations for it | printers against parsers |
//! | [`edits`](edits()) | a program, and edits to it | the storage; verifiers and printers, on broken IR |
//! | [`transactions`](transactions()) | a program, and edits to it in nested transactions | that each rollback is exact |
//! | [`pipeline`] | a program, and passes to run on it | random sequences of passes |
//!
//! Run one with `cargo fuzz run NAME`; on stable Rust, add `--sanitizer none`. For all but the
//! parser, add `--no-trace-compares` too: that tracing takes most of the time, and these targets
//! need no magic numbers. The same call in a loop over random bytes is a plain test.
//!
//! A target for your dialect is:
//!
//! ```text
//! #![no_main]
//! libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
//!     regionir_testkit::fuzz::parser(&regionir::Context::new(toy::dialects()), bytes);
//! });
//! ```
//!
//! A [`Context`] never frees what it has interned, so make a new one for each input, as here.

mod edits;
mod literals;
mod strict_round_trip;
mod transactions;

use regionir::prelude::*;
use regionir::transforms::pass::{Passes, Pipeline};

use self::edits::Editor;
use self::literals::Literals;
use crate::random::Random;
use crate::{Checker, Generator, Program};

/// The maximum number of edits to a program. The whole program is checked after each.
const MAX_EDITS: usize = 64;

/// The maximum number of passes in a pipeline.
const MAX_PASSES: usize = 5;

/// Reads `bytes` as MLIR text.
///
/// ```
/// # use regionir::{Context, dialects};
/// let ctx = Context::new(dialects::standard());
/// regionir_testkit::fuzz::parser(&ctx, b"func.func private @f(i32)");
/// regionir_testkit::fuzz::parser(&ctx, b"func.func \xff");
/// ```
///
/// # Panics
///
/// Panics if:
///
/// - a syntax error has no position;
/// - the `Ir` is left corrupt;
/// - the parsed IR cannot be printed;
/// - the parsed IR verifies, but does not round-trip through text.
pub fn parser(ctx: &Context, bytes: &[u8]) {
    let mut ir = Ir::new(ctx);
    let mut options = ParseOptions::default();
    options.verify = false;
    let parsed = ir.parse_with(bytes, &options);
    check_integrity(&ir);
    match parsed {
        Ok(module) => check_text(&Program::new(ir, module)),
        Err(error) => {
            let shown = error.to_string();
            assert!(error.position().is_some(), "an error has no position: {shown}");
        }
    }
}

/// Generates a program, gives its ops arbitrary builtin attributes and locations, prints it in
/// custom and in generic form, and reads each back.
///
/// ```
/// # use regionir::{Context, dialects};
/// # use regionir_testkit::{Generator, fuzz};
/// let generator = Generator::new(&Context::new(dialects::standard()));
/// fuzz::round_trip(&generator, b"any bytes at all make a program");
/// ```
///
/// # Panics
///
/// If the program does not verify, or parses back as a different program.
pub fn round_trip(generator: &Generator, bytes: &[u8]) {
    let (mut program, mut random) = generate(generator, bytes);
    let ops: Vec<Op> = program.module.walk(&program.ir).skip(1).collect();
    while !random.is_exhausted()
        && let Some(op) = random.pick(&ops)
    {
        let is_location = random.one_in(4);
        let mut literals = Literals::new(generator.context(), &mut random);
        if is_location {
            program.ir.set_loc(op, literals.loc());
        } else {
            // The prefix avoids the names that ops declare.
            let name = [b"fuzz.".as_slice(), &literals.name()].concat();
            program.ir.set_attr(op, name, literals.attr());
        }
    }
    if let Err(error) = program.module.verify(&program.ir) {
        panic!("a generated program does not verify: {error}\n{program}");
    }
    strict_round_trip::check(&program);
}

/// Generates a program and edits it at random, in any way that the API allows. The result is
/// seldom valid, so this also tests verifiers and printers on the IR that a faulty pass leaves.
///
/// ```
/// # use regionir::{Context, dialects};
/// # use regionir_testkit::{Generator, fuzz};
/// let generator = Generator::new(&Context::new(dialects::standard()));
/// fuzz::edits(&generator, b"the first bytes make a program, and the others edit it");
/// ```
///
/// # Panics
///
/// Panics if:
///
/// - an edit leaves the `Ir` [corrupt](Ir::check_integrity), or changes a snapshot;
/// - the verifier or the printer panics;
/// - the result verifies, but does not round-trip through text.
pub fn edits(generator: &Generator, bytes: &[u8]) {
    let (program, random) = generate(generator, bytes);
    let snapshot = program.clone();
    let text = program.to_string();
    let mut editor = Editor::new(program, random);
    for _ in 0..MAX_EDITS {
        if editor.is_exhausted() {
            break;
        }
        editor.step();
        let Program { ir, module } = &editor.program;
        check_integrity(ir);
        // The verifier may reject the program, but must not panic.
        let _verdict = module.verify(ir);
    }
    check_text(&editor.program);
    assert_eq!(snapshot.to_string(), text, "an edit has changed a snapshot");
}

/// Like [`edits`](edits()), but the edits are made within nested transactions, most of which are
/// rolled back.
///
/// ```
/// # use regionir::{Context, dialects};
/// # use regionir_testkit::{Generator, fuzz};
/// let generator = Generator::new(&Context::new(dialects::standard()));
/// fuzz::transactions(&generator, b"\x02some bytes make a program, and the others edit it");
/// ```
///
/// # Panics
///
/// If an edit leaves the `Ir` corrupt, or if a rollback does not restore all of it, with its
/// handles and the order of its uses.
pub fn transactions(generator: &Generator, bytes: &[u8]) {
    let (program, random) = generate(generator, bytes);
    let mut steps_left = MAX_EDITS;
    transactions::run(&mut Editor::new(program, random), &mut steps_left, false);
}

/// Runs `checker` on a generated program, with a pipeline of a few items of `menu` in any order.
/// Each item is a piece of a pipeline's text, and may name any of `passes`.
///
/// ```
/// # use regionir::{Context, dialects, transforms::pass};
/// # use regionir_testkit::{Checker, Generator, fuzz};
/// let checker = Checker::new(Generator::new(&Context::new(dialects::standard())));
/// let menu = ["cse", "inline", "func.func(canonicalize{top-down=false})"];
/// fuzz::pipeline(&checker, &pass::builtin(), &menu, b"some bytes pick passes, the rest a program");
/// ```
///
/// # Panics
///
/// Panics with the report of a [`Failure`](crate::Failure) if the check fails. It also panics if
/// `menu` is empty, or a chosen item does not parse.
#[track_caller]
pub fn pipeline(checker: &Checker, passes: &Passes, menu: &[&str], bytes: &[u8]) {
    assert!(!menu.is_empty(), "there are no passes to choose from");
    let (head, rest) = bytes.split_at(bytes.len().min(1 + MAX_PASSES));
    let mut random = Random::Bytes(head);
    let count = 1 + random.up_to(MAX_PASSES as u64 - 1);
    let chosen: Vec<&str> = (0..count).filter_map(|_| random.pick(menu)).collect();
    let program = checker.generator().generate(rest);
    let text = format!("{}({})", program.module.name(&program.ir), chosen.join(","));
    let pipeline = Pipeline::parse(&text, passes).unwrap_or_else(|error| panic!("{error}"));
    if let Err(failure) = checker.check_program(&pipeline, &program) {
        panic!("{failure}\nThe pipeline is {text}");
    }
}

/// A program from the start of `bytes`, and the rest of the bytes. The first byte says where
/// to split them, so that a mutation in one part does not change the meaning of the other.
fn generate<'a>(generator: &Generator, bytes: &'a [u8]) -> (Program, Random<'a>) {
    let (&length, bytes) = bytes.split_first().unwrap_or((&0, &[]));
    let (head, rest) = bytes.split_at(bytes.len().min(2 * usize::from(length)));
    (generator.generate(head), Random::Bytes(rest))
}

fn check_integrity(ir: &Ir) {
    if let Err(error) = ir.check_integrity() {
        panic!("the IR is corrupt: {error}");
    }
}

/// Verifies and prints `program`, to check that neither step panics. A valid program must also
/// round-trip.
fn check_text(program: &Program) {
    match program.module.verify(&program.ir) {
        Ok(()) => strict_round_trip::check(program),
        Err(error) => {
            let _message = error.to_string();
            let _text = program.to_string();
        }
    }
}
