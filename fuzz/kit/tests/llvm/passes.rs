//! The general passes on generated programs in the llvm dialect.

use regionir_testkit::{Checker, Generator};

use crate::setup::{context, pipeline};

#[track_caller]
fn check(generator: Generator, passes: &str) {
    let summary = Checker::new(generator).cases(20).seed(0).check(pipeline(passes));
    println!("{passes}: {summary:?}");
    assert!(summary.changed * 10 > summary.programs, "the pass has little to do: {summary:?}");
    assert!(
        summary.compared_runs > 3 * summary.skipped_runs,
        "many runs show nothing: {summary:?}"
    );
}

macro_rules! passes {
    ($generator:expr; $($name:ident: $passes:literal,)*) => {$(
        #[test]
        fn $name() {
            check($generator, $passes);
        }
    )*};
}

passes! {
    Generator::llvm(&context());
    canonicalize: "canonicalize",
    cse: "cse",
    inline: "inline",
}
