//! The [`Checker`]: its settings, its loop over programs, and the reduction of a failure.

use std::collections::BTreeSet;
use std::panic::Location;
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use proptest::test_runner::{Config, RngSeed};
use regionir::prelude::*;
use regionir::transforms::pass::Pipeline;

use super::case::Case;
use super::comparison::Comparison;
use super::failure::{Failure, FailureKind, Problem};
use super::panics;
use super::reduction::reduce_failure;
use super::seeds::{self, SeedList};
use super::signatures::{DataMap, SignatureChange};
use super::steering::Steering;
use super::summary::Summary;
use crate::{Datum, Generator, Interpreter, Program};

/// With fewer programs than this, a check might compare no runs by chance, so that is not an error.
const MIN_PROGRAMS_FOR_COVERAGE: u64 = 20;

/// Tests a pass by differential testing, on generated programs or on given ones.
///
/// For each program, the output of the pass must verify, round-trip through text, behave as the
/// input did, and be the same on a second run. To compare behaviour, the checker calls each public
/// function of both programs with the same arguments: see
/// [`Run::deviation_from`](crate::Run::deviation_from).
///
/// The first check installs a panic hook, which stays for the life of the process. The hook keeps
/// the panics that the checker catches from being printed, and forwards all others to the previous
/// hook.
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
    /// The ops and dialects that need not appear in the programs.
    may_be_absent: Vec<String>,
    arguments_map: DataMap,
    results_map: DataMap,
    #[cfg(feature = "llvm")]
    backend: Option<std::sync::Arc<dyn crate::Backend>>,
}

/// Where the seeds of the generated programs come from.
#[derive(Clone, Copy, Debug)]
enum Seeds {
    /// Proptest picks them.
    Random,
    /// They are derived from this one.
    From(u64),
    /// There is one program, with this seed.
    Only(u64),
}

impl Checker {
    /// A checker of 1,000 programs from `generator`, with the default [`Interpreter`].
    pub fn new(generator: Generator) -> Self {
        Self {
            generator,
            interpreter: Interpreter::new(),
            cases: 1_000,
            calls: 6,
            seeds: Seeds::Random,
            allows_errors: false,
            may_be_absent: Vec::new(),
            arguments_map: DataMap::default(),
            results_map: DataMap::default(),
            #[cfg(feature = "llvm")]
            backend: None,
        }
    }

    /// The generator of the programs.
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

    /// Sets how many times each function is called, each time with new arguments: 6 by default.
    /// In every second call, numbers are mostly next to a constant that the function uses with them.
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

    /// Lets the pass refuse a program with an error. [`Summary::refused`] counts those programs.
    pub fn allow_errors(self) -> Self {
        Self { allows_errors: true, ..self }
    }

    /// Adds native code as a second oracle. The output of the pass must be in the llvm dialect.
    /// `backend` compiles it, and the code must then do what the interpreter does with that output.
    ///
    /// Native code repeats only the runs that return and have one allowed result.
    /// [`Summary::native_runs`] counts them.
    ///
    /// ```no_run
    /// use regionir::{Context, dialects, transforms::canonicalize};
    /// use regionir_testkit::{Checker, CommandBackend, Generator};
    ///
    /// let ctx = Context::new(dialects::standard().with(regionir_llvm::dialect()));
    /// let backend = CommandBackend::new("regionir-run", ["-"]);
    /// Checker::new(Generator::llvm(&ctx)).native(backend).check(canonicalize::pass());
    /// ```
    #[cfg(feature = "llvm")]
    pub fn native(self, backend: impl crate::Backend + 'static) -> Self {
        Self { backend: Some(std::sync::Arc::new(backend)), ..self }
    }

    /// Lets [`check`](Self::check) pass although the generator cannot make these ops, or some ops of
    /// these dialects.
    pub fn allow_absent<'n>(mut self, names: impl IntoIterator<Item = &'n str>) -> Self {
        self.may_be_absent.extend(names.into_iter().map(str::to_owned));
        self
    }

    /// Says how to call a public function whose type the pass has changed. `map` gets the arguments
    /// of the old function, and returns those of the new one. By default they are the same.
    ///
    /// ```
    /// use regionir::dialects::{self, func};
    /// use regionir::prelude::*;
    /// use regionir::transforms::{pass, signature};
    /// use regionir_testkit::{Checker, Datum, Feature, Generator};
    ///
    /// let add_context = pass::from_fn("add-context", "Gives each function a last input", |ir, root, _| {
    ///     for function in root.walk_of::<func::FuncOp>(ir).collect::<Vec<_>>() {
    ///         signature::add_inputs(ir, function, &[ir.index_type()]);
    ///     }
    ///     Ok(())
    /// });
    /// let generator = Generator::new(&Context::new(dialects::standard())).without(Feature::Calls);
    /// let checker = Checker::new(generator).cases(5).seed(1).map_arguments(|_, mut arguments| {
    ///     arguments.push(Datum::Int(0.into()));
    ///     arguments
    /// });
    /// assert!(checker.check(add_context).compared_runs > 0);
    /// ```
    pub fn map_arguments(
        self,
        map: impl Fn(&SignatureChange<'_>, Vec<Datum>) -> Vec<Datum> + Send + Sync + 'static,
    ) -> Self {
        Self { arguments_map: DataMap(Some(Arc::new(map))), ..self }
    }

    /// Says what a public function whose type the pass has changed must return. `map` gets the
    /// results of the old function, and returns those to expect of the new one. [`Datum::Poison`]
    /// accepts any result.
    pub fn map_results(
        self,
        map: impl Fn(&SignatureChange<'_>, Vec<Datum>) -> Vec<Datum> + Send + Sync + 'static,
    ) -> Self {
        Self { results_map: DataMap(Some(Arc::new(map))), ..self }
    }

    /// Maps both arguments and results with [`SignatureChange::flatten`], for a pass that passes the
    /// elements of [aggregates](Interpreter::aggregate) in their place.
    pub fn flatten_aggregates(self) -> Self {
        self.map_arguments(|change, data| change.flatten(data))
            .map_results(|change, data| change.flatten(data))
    }

    /// Checks a pass, or a pipeline, on generated programs.
    ///
    /// Two programs in three are *steered*: they resemble earlier ones on which the pass did
    /// something that it seldom does. With a [`seed`](Self::seed), one pass always gets the same
    /// programs.
    ///
    /// Proptest writes the seed of a failure to a file of regressions for the calling source file,
    /// and later runs try those seeds first.
    ///
    /// # Panics
    ///
    /// Panics with the report of a [`Failure`] if the pass fails. It also panics if the check would
    /// be vacuous:
    ///
    /// - there are 20 programs or more, and the pass refuses them all;
    /// - there are 20 programs or more, and the pass changes some, but no run can be compared;
    /// - there are 20 programs or more, and a back end for native code, but it repeats no run;
    /// - the generator cannot make an op outside the standard dialects, whose weight is not 0 and
    ///   which [`allow_absent`](Self::allow_absent) does not name;
    /// - a weight or semantics names an op that its dialect does not have.
    #[track_caller]
    pub fn check(&self, pass: impl Into<Pipeline>) -> Summary {
        let config = Config { source_file: Some(Location::caller().file()), ..Config::default() };
        let summary = match self.search(&pass.into(), config) {
            Ok(summary) => summary,
            Err(failure) => panic!("{failure}"),
        };

        let Summary { programs, changed, refused, compared_runs, .. } = summary;
        let is_vacuous = refused == programs || (changed > 0 && compared_runs == 0);
        #[cfg(feature = "llvm")]
        let is_vacuous = is_vacuous || (self.backend.is_some() && summary.native_runs == 0);
        if is_vacuous && programs >= MIN_PROGRAMS_FOR_COVERAGE {
            panic!("no behaviour was compared: {summary:?}");
        }
        self.assert_ops_can_appear(&summary);
        summary
    }

    /// A short check can lack an op by chance, so the generator gets another try at each.
    #[track_caller]
    fn assert_ops_can_appear(&self, summary: &Summary) {
        let is_excused = |op: &str| {
            let dialect = op.split('.').next();
            self.may_be_absent.iter().any(|name| name == op || Some(name.as_str()) == dialect)
        };
        let absent = summary.never_generated();
        let missed = absent.filter(|op| self.generator.is_expected(op) && !is_excused(op));
        let impossible = self.generator.impossible_ops(missed.collect());
        assert!(
            impossible.is_empty(),
            "the generator cannot make these ops: {}. Give it `.types(...)` that they take, or a \
             hook for each. To check the pass without them, name them or their dialect in \
             `Checker::allow_absent`",
            impossible.join(", ")
        );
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
        let seed = match self.seeds {
            Seeds::Random => 0,
            Seeds::From(seed) | Seeds::Only(seed) => seed,
        };
        self.check_and_reduce(pipeline, program, seed)
    }

    /// Checks a pass on MLIR files, which are read with the dialects of the generator.
    ///
    /// # Panics
    ///
    /// Panics with the file's name and the report of a [`Failure`] if a check fails. It also panics
    /// if there are no files.
    #[track_caller]
    pub fn check_files(
        &self,
        pass: impl Into<Pipeline>,
        paths: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Summary {
        let pipeline = pass.into();
        let mut summary = Summary::default();
        for path in paths {
            let path = path.as_ref();
            let result = match self.read(path) {
                Ok(program) => self.check_program(&pipeline, &program),
                Err(problem) => Err(Failure::new(problem, &pipeline, None)),
            };
            match result {
                Ok(more) => summary += more,
                Err(failure) => panic!("{}: {failure}", path.display()),
            }
        }
        assert!(summary.programs > 0, "there are no files to check");
        summary
    }

    fn read(&self, path: &Path) -> Result<Program, Problem> {
        let text = fs::read(path).map_err(|error| Problem::new(FailureKind::BadInput, error))?;
        let options = ParseOptions::for_file(path.display().to_string());
        let mut ir = Ir::new(self.generator.context());
        match ir.parse_with(text, &options) {
            Ok(module) => Ok(Program::new(ir, module)),
            Err(error) => Err(Problem::new(FailureKind::BadInput, error)),
        }
    }

    /// Checks `pipeline` on `program`, with arguments derived from `seed`. A failure holds the
    /// smallest program that the reducer finds to fail in the same way.
    fn check_and_reduce(
        &self,
        pipeline: &Pipeline,
        program: &Program,
        seed: u64,
    ) -> Result<Summary, Failure> {
        if let Err(error) = program.module.verify(&program.ir) {
            let problem = Problem::new(FailureKind::BadInput, error);
            return Err(Failure::new(problem, pipeline, Some(program)));
        }

        let interpreter = &self.interpreter;
        let comparison = Comparison {
            interpreter,
            calls: self.calls,
            seed,
            fuel: interpreter.fuel,
            arguments_map: &self.arguments_map,
            results_map: &self.results_map,
        };
        let case = Case {
            pipeline,
            comparison,
            allows_errors: self.allows_errors,
            #[cfg(feature = "llvm")]
            backend: self.backend.as_deref(),
        };
        match case.check(program) {
            Err(failure) if failure.kind() != FailureKind::BadInput => {
                Err(reduce_failure(case, program, failure))
            }
            result => result,
        }
    }

    /// Checks `pipeline` on the generated program of `seed`.
    fn check_seed(&self, pipeline: &Pipeline, seed: u64) -> Result<Summary, Failure> {
        let program = panics::catch(|| self.generator.generate_seeded(seed))
            .unwrap_or_else(|message| panic!("the generator panics on seed {seed}: {message}"));
        let mut result = self.check_and_reduce(pipeline, &program, seed);
        if let Err(failure) = &mut result {
            failure.details.seed = Some(seed);
        }
        result
    }

    /// Checks the op names in the settings. A misspelled one would silently have no effect.
    fn verify_names(&self) -> Result<()> {
        self.generator.verify_names()?;
        let ctx = self.generator.context();
        // Sorted, so that the error does not depend on hash order.
        for name in BTreeSet::from_iter(self.interpreter.op_names()) {
            ctx.op_name(name).verify(ctx)?;
        }
        Ok(())
    }

    /// Checks generated programs until one fails. Proptest supplies the seeds to steer from.
    #[track_caller]
    fn search(&self, pipeline: &Pipeline, mut config: Config) -> Result<Summary, Failure> {
        if let Err(error) = self.verify_names() {
            panic!("the generator or the interpreter has a wrong name: {}", error.message());
        }
        match self.seeds {
            Seeds::Random => {}
            Seeds::From(seed) => config.rng_seed = RngSeed::Fixed(seed),
            Seeds::Only(seed) => return self.check_seed(pipeline, seed),
        }
        if env::var_os("PROPTEST_CASES").is_none() {
            config.cases = self.cases;
        }

        let SeedList { regressions, fresh } = SeedList::new(&config);
        let mut summary = Summary::default();
        for seed in regressions {
            summary += self.check_seed(pipeline, seed)?;
        }
        let mut steering = Steering::new(&self.generator);
        for seed in fresh {
            let seed = steering.steer(seed);
            let more = self.check_seed(pipeline, seed);
            let more = more.inspect_err(|_| seeds::save_regression(config.clone(), seed))?;
            steering.learn(seed, &more.coverage);
            summary += more;
        }
        Ok(summary)
    }
}
