//! Checks a pass against the interpreter.

mod blame;
mod case;
mod failure;
mod panics;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::Location;
use std::path::Path;
use std::{env, fs};

use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use regionir::prelude::*;
use regionir::transforms::pass::Pipeline;

use self::case::Case;
pub use self::failure::{Failure, FailureKind, Summary};
use crate::{Generator, Interpreter, Program};

/// Checks that a pass keeps its promises, on generated programs or on given ones.
///
/// For each program, the output must verify, read back from its text as itself, behave as the
/// input did, and be the same on a second run. To behave is judged by calling each public function
/// of both programs with the same arguments: see [`Run::deviation_from`](crate::Run::deviation_from).
///
/// ```
/// use regionir::{Context, dialects, transforms::cse};
/// use regionir_testkit::{Checker, Generator};
///
/// let ctx = Context::new(dialects::standard());
/// let summary = Checker::new(Generator::new(&ctx)).cases(20).seed(1).check(cse::pass());
/// assert!(summary.changed > 0);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Checker {
    generator: Generator,
    interpreter: Interpreter,
    cases: u32,
    calls: u32,
    seeds: Seeds,
    allows_errors: bool,
}

#[derive(Clone, Copy, Debug)]
enum Seeds {
    Random,
    From(u64),
    Only(u64),
}

impl Checker {
    /// Checks 1,000 programs of `generator`, with a plain [`Interpreter`].
    pub fn new(generator: Generator) -> Self {
        let interpreter = Interpreter::new();
        let seeds = Seeds::Random;
        Self { generator, interpreter, cases: 1_000, calls: 6, seeds, allows_errors: false }
    }

    /// Where its programs come from.
    pub fn generator(&self) -> &Generator {
        &self.generator
    }

    /// Sets the interpreter, with the semantics of your ops.
    pub fn interpreter(self, interpreter: Interpreter) -> Self {
        Self { interpreter, ..self }
    }

    /// Sets how many programs are generated. The variable `PROPTEST_CASES` overrides it.
    pub fn cases(self, cases: u32) -> Self {
        Self { cases, ..self }
    }

    /// Sets with how many lists of arguments each function is called. It is 6 by default.
    pub fn calls(self, calls: u32) -> Self {
        Self { calls, ..self }
    }

    /// Checks the same programs on every run. Otherwise proptest picks new ones each time, unless
    /// the variable `PROPTEST_RNG_SEED` is set.
    pub fn seed(self, seed: u64) -> Self {
        Self { seeds: Seeds::From(seed), ..self }
    }

    /// Checks only the program whose seed a [`Failure`] gave.
    pub fn replay(self, seed: u64) -> Self {
        Self { seeds: Seeds::Only(seed), ..self }
    }

    /// Lets the pass refuse a program with an error. [`Summary::refused`] counts those.
    pub fn allow_errors(self) -> Self {
        Self { allows_errors: true, ..self }
    }

    /// Checks a pass, or a pipeline, on generated programs.
    ///
    /// Proptest writes the seed of a failure to a file of regressions for the calling source file,
    /// and later runs try those seeds first.
    ///
    /// # Panics
    ///
    /// With the report of a [`Failure`]. Also if the check shows nothing: of 20 programs or more,
    /// the pass refuses all, or changes some and none of those can be run; or the generator makes
    /// no op of one of your dialects. Also if a weight or semantics names an op that its dialect
    /// lacks.
    #[track_caller]
    pub fn check(&self, pass: impl Into<Pipeline>) -> Summary {
        if let Some(dialect) = self.generator.absent_dialect() {
            panic!(
                "the generator makes no op of the dialect '{dialect}': give it `.types(...)` that \
                 those ops take, or a hook, or say that it is meant, with `.weight(\"{dialect}\", 0)`"
            );
        }
        let config = Config { source_file: Some(Location::caller().file()), ..Config::default() };
        let summary = match self.search(&pass.into(), config) {
            Ok(summary) => summary,
            Err(failure) => panic!("{failure}"),
        };
        let Summary { programs, changed, refused, compared_runs, .. } = summary;
        let is_empty = refused == programs || changed > 0 && compared_runs == 0;
        assert!(programs < 20 || !is_empty, "no behaviour was compared: {summary:?}");
        summary
    }

    /// Like [`check`](Self::check), but returns the failure, and writes no file.
    #[track_caller]
    pub fn try_check(&self, pass: impl Into<Pipeline>) -> Result<Summary, Failure> {
        self.search(&pass.into(), Config { failure_persistence: None, ..Config::default() })
    }

    /// Checks a pass on one program. A failure holds the program, reduced.
    pub fn check_program(
        &self,
        pipeline: &Pipeline,
        program: &Program,
    ) -> Result<Summary, Failure> {
        self.case(pipeline).check_and_reduce(program)
    }

    /// Checks a pass on MLIR files, which are read with the dialects of the generator.
    ///
    /// # Panics
    ///
    /// With the name of a file and the report of a [`Failure`], or if there are no files.
    #[track_caller]
    pub fn check_files(
        &self,
        pass: impl Into<Pipeline>,
        paths: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Summary {
        let pipeline = pass.into();
        let mut summary = Summary::default();
        let case = self.case(&pipeline);
        for path in paths {
            let path = path.as_ref();
            let program =
                self.read(path).map_err(|it| case.failure((FailureKind::BadInput, it), None, None));
            match program.and_then(|program| case.check_and_reduce(&program)) {
                Ok(more) => summary += more,
                Err(failure) => panic!("{}: {failure}", path.display()),
            }
        }
        assert!(summary.programs > 0, "there are no files to check");
        summary
    }

    fn read(&self, path: &Path) -> Result<Program, String> {
        let text = fs::read(path).map_err(|error| error.to_string())?;
        let options = ParseOptions::for_file(path.display().to_string());
        let mut ir = Ir::new(self.generator.context());
        let module = ir.parse_with(text, &options).map_err(|error| error.to_string())?;
        Ok(Program::new(ir, module))
    }

    fn case<'a>(&'a self, pipeline: &'a Pipeline) -> Case<'a> {
        let seed = match self.seeds {
            Seeds::Random => 0,
            Seeds::From(seed) | Seeds::Only(seed) => seed,
        };
        Case { checker: self, pipeline, seed, fuel: self.interpreter.fuel }
    }

    fn check_seed(&self, pipeline: &Pipeline, seed: u64) -> Result<Summary, Failure> {
        let case = Case { seed, ..self.case(pipeline) };
        case.check_and_reduce(&self.generator.generate_seeded(seed)).map_err(|mut failure| {
            failure.0.seed = Some(seed);
            failure
        })
    }

    /// A setting for an op that cannot exist would silently do nothing.
    #[track_caller]
    fn check_names(&self) {
        let ctx = self.generator.context();
        let mut ops = BTreeSet::from_iter(self.interpreter.op_names()).into_iter();
        let semantics = ops.try_for_each(|name| ctx.op_name(name).verify(ctx));
        if let Err(error) = self.generator.verify_names().and(semantics) {
            panic!("the generator or the interpreter has a wrong name: {}", error.message());
        }
    }

    #[track_caller]
    fn search(&self, pipeline: &Pipeline, mut config: Config) -> Result<Summary, Failure> {
        self.check_names();
        match self.seeds {
            Seeds::Random => {}
            Seeds::From(seed) => config.rng_seed = RngSeed::Fixed(seed),
            Seeds::Only(seed) => return self.check_seed(pipeline, seed),
        }
        if env::var_os("PROPTEST_CASES").is_none() {
            config.cases = self.cases;
        }
        let summary = RefCell::new(Summary::default());
        let failure = RefCell::new(None);
        let outcome = TestRunner::new(config).run(&any::<u64>().no_shrink(), |seed| {
            let more = self.check_seed(pipeline, seed).map_err(|found| {
                let reason = TestCaseError::fail(format!("{:?}", found.kind()));
                failure.replace(Some(found));
                reason
            })?;
            *summary.borrow_mut() += more;
            Ok(())
        });
        match (failure.take(), outcome) {
            (Some(failure), _) => Err(failure),
            // A hook of the generator panicked.
            (None, Err(error)) => panic!("{error}"),
            (None, Ok(())) => Ok(summary.take()),
        }
    }
}
