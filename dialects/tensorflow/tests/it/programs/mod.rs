//! Random TensorFlow programs for each pass.
//!
//! The tests here check each [`Suite`] against the interpreter. The example `programs` prints the
//! same programs for `scripts/compare_tensorflow.py`, so this folder uses nothing outside it.

/// Lists the suites of a file, and makes a test of each.
macro_rules! suites {
    ($($name:ident: $suite:expr),* $(,)?) => {
        pub(super) fn suites() -> Vec<(&'static str, super::Suite)> {
            vec![$((stringify!($name), $suite)),*]
        }

        $(
            #[test]
            fn $name() {
                $suite.check();
            }
        )*
    };
}

mod base;
#[cfg(test)]
mod chains;
mod channels;
mod control;
mod effects;
mod flow;
mod fusion;
mod generic;
mod handles;
mod hardware;
mod islands;
mod kernels;
mod launches;
mod outlining;
mod outside;
#[cfg(test)]
mod schedules;
mod semantics;
mod stacks;
mod switches;
mod variables;

use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir_testkit::{Checker, Generator, Interpreter};

/// Every suite, by name.
pub(crate) fn all() -> Vec<(&'static str, Suite)> {
    let mut all = Vec::new();
    all.extend(control::suites());
    all.extend(effects::suites());
    all.extend(fusion::suites());
    all.extend(generic::suites());
    all.extend(islands::suites());
    all.extend(launches::suites());
    all.extend(outlining::suites());
    all.extend(outside::suites());
    all.extend(stacks::suites());
    all.extend(switches::suites());
    all.extend(variables::suites());
    all
}

/// Passes, and programs that give them work.
#[allow(dead_code, reason = "the tests read some fields, and the example others")]
pub(crate) struct Suite {
    /// What goes within `builtin.module(...)`.
    pub(crate) passes: &'static str,
    /// Whether TensorFlow has these passes. If not, it only has to accept what ours leave.
    pub(crate) is_in_tensorflow: bool,
    generator: fn(&Context) -> Generator,
    interpreter: fn() -> Interpreter,
    checker: fn(&Self),
    may_refuse: bool,
    cases: u32,
    changes: u32,
}

#[allow(dead_code, reason = "the tests call some methods, and the example others")]
impl Suite {
    fn new(passes: &'static str, generator: fn(&Context) -> Generator) -> Self {
        let interpreter = semantics::interpreter as _;
        let is_in_tensorflow = true;
        Self {
            passes,
            is_in_tensorflow,
            generator,
            interpreter,
            checker: Self::check_with_kit,
            may_refuse: false,
            cases: 40,
            changes: 50,
        }
    }

    fn interpreter(self, interpreter: fn() -> Interpreter) -> Self {
        Self { interpreter, ..self }
    }

    /// Has `checker` check the programs, where the kit's interpreter cannot run them.
    fn checked_by(self, checker: fn(&Self)) -> Self {
        Self { checker, ..self }
    }

    /// Lets the passes end with an error.
    fn may_refuse(self) -> Self {
        Self { may_refuse: true, ..self }
    }

    fn not_in_tensorflow(self) -> Self {
        Self { is_in_tensorflow: false, ..self }
    }

    /// Sets how many programs the test checks.
    fn cases(self, cases: u32) -> Self {
        Self { cases, ..self }
    }

    /// Sets how many programs in a hundred the passes must change, at the least.
    fn changes(self, changes: u32) -> Self {
        Self { changes, ..self }
    }

    pub(crate) fn generator(&self) -> Generator {
        let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
        (self.generator)(&Context::new(dialects))
    }

    pub(crate) fn pipeline(&self) -> Pipeline {
        let known = pass::builtin().with(regionir_tensorflow::passes());
        Pipeline::parse(&format!("builtin.module({})", self.passes), &known).unwrap()
    }

    fn check(&self) {
        (self.checker)(self);
    }

    fn check_with_kit(&self) {
        let checker = Checker::new(self.generator()).interpreter((self.interpreter)());
        let checker = checker.cases(self.cases).calls(3).seed(1);
        let checker = if self.may_refuse { checker.allow_errors() } else { checker };
        let summary =
            checker.try_check(self.pipeline()).unwrap_or_else(|failure| panic!("{failure}"));
        let wanted = summary.programs * u64::from(self.changes);
        assert!(summary.changed * 100 >= wanted, "too few programs changed: {summary:?}");
        assert!(summary.compared_runs > 0, "no behaviour was compared: {summary:?}");
    }
}
