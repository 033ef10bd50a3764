//! What the kit finds in the compiler, with the default generator.

use std::{env, thread};

use regionir_testkit::{Checker, Generator};

use crate::bug::Bug;
use crate::passes::{Stage, pipeline};
use crate::{dialect, semantics};

/// The size that a failing program must be reduced to.
const MAX_OPS: usize = 15;

/// A checker of 1,000 programs. It is seeded, unless `PROPTEST_RNG_SEED` gives another seed.
fn checker() -> Checker {
    let generator = Generator::new(&dialect::context());
    let checker =
        Checker::new(generator).interpreter(semantics::interpreter()).flatten_aggregates();
    if env::var_os("PROPTEST_RNG_SEED").is_some() { checker } else { checker.seed(0) }
}

/// Checks the pass that has `bug`. Returns the size of the reduced program, or why the bug does not
/// count as found.
fn search(checker: &Checker, bug: Bug) -> Result<usize, String> {
    let stages = [Stage::of(bug)];
    let Err(failure) = checker.try_check(pipeline(&stages, Some(bug))) else {
        return Err("missed".into());
    };
    let program = failure.program().expect("the program is generated");
    let same_arguments = checker.clone().replay(failure.seed().expect("the program is generated"));
    if let Err(alarm) = same_arguments.check_program(&pipeline(&stages, None), program) {
        panic!("{bug:?} is hidden by a failure that appears without it:\n{alarm}");
    }
    if program.op_count() > MAX_OPS {
        return Err(format!("found, but not reduced enough:\n{program}"));
    }
    Ok(program.op_count())
}

#[test]
#[ignore = "takes minutes in a debug build"]
fn the_kit_finds_at_least_18_of_the_20_bugs() {
    let checker = &checker();
    let is_found = |bug| {
        let outcome = search(checker, bug);
        match &outcome {
            Ok(size) => println!("{bug:?}: found, and reduced to {size} ops"),
            Err(why) => println!("{bug:?}: {why}"),
        }
        outcome.is_ok()
    };
    let found: usize = thread::scope(|scope| {
        let searches = Bug::ALL.map(|bug| scope.spawn(move || is_found(bug)));
        searches.into_iter().map(|search| usize::from(search.join().unwrap())).sum()
    });
    assert!(found >= 18, "only {found} are found");
}

/// These bugs usually take fewer than 100 programs.
#[test]
fn the_kit_finds_a_bug_in_each_feature_of_the_language() {
    let checker = checker();
    for bug in [
        Bug::EarlierUpdateDropped,
        Bug::NestedTupleOffset,
        Bug::ReferencesNeverAlias,
        Bug::CaptureIsNoEscape,
        Bug::ContinueSkipsIncrement,
        Bug::ShiftAmountUnmasked,
    ] {
        if let Err(why) = search(&checker, bug) {
            panic!("{bug:?}: {why}");
        }
    }
}

#[test]
fn the_compiler_passes_without_a_bug() {
    let summary = checker().cases(100).check(pipeline(&Stage::ALL, None));
    println!("{summary}");
    assert!(summary.compared_runs > 10 * summary.skipped_runs, "{summary}");
    let is_uninterpreted = |reason: &String| reason.starts_with("cannot be interpreted");
    assert!(!summary.skip_reasons.keys().any(is_uninterpreted), "{summary}");
}

/// Earlier passes remove many of the shapes that later ones could get wrong.
#[test]
fn each_pass_passes_alone_without_a_bug() {
    let checker = checker().cases(25);
    for stage in Stage::ALL {
        let summary = checker.check(pipeline(&[stage], None));
        println!("{stage:?}: {summary:?}");
    }
}
