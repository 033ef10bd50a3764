//! Finding test files, and running each as a test.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fmt, fs};

use libtest_mimic::Trial;
use regionir::transforms::pass::Passes;
use regionir::{Diagnostic, Dialects, Result};
use regionir_opt::Streams;

use crate::commands::Commands;
use crate::execute::{self, Failure};
use crate::files::{self, file_error};
use crate::script::{Paths, Script};
use crate::{harness, update};

/// Runs `.mlir` files by their `RUN` lines. The [crate's page](crate) has an example.
#[doc(alias = "lit")]
#[must_use]
pub struct FileTests {
    commands: Commands,
    features: Vec<String>,
}

impl FileTests {
    /// Tests in which any command whose name ends in `-opt` is `regionir-opt` with just these
    /// dialects and passes.
    pub fn new(dialects: impl Into<Dialects>, passes: impl Into<Passes>) -> Self {
        let dialects = dialects.into();
        let passes = passes.into();
        let opt = move |args: &[String], streams: &Streams| {
            regionir_opt::run(dialects.clone(), &passes, args, streams)
        };
        Self { commands: Commands::new(Box::new(opt)), features: Vec::new() }
    }

    /// Adds the command `name`, or replaces it. `run` gets the arguments after the name.
    ///
    /// An `Err` means that the command cannot run as written, as with an unknown flag. It fails the
    /// test even under `not` or `XFAIL`. For any other failure, `run` should write to standard
    /// error and return a status other than 0.
    ///
    /// ```
    /// # use std::process::ExitCode;
    /// # use regionir::Diagnostic;
    /// # use regionir_filetest::FileTests;
    /// # let tests = FileTests::new(regionir_filetest::dialects(), regionir_filetest::passes());
    /// let tests = tests.command("shout", |_args, streams| {
    ///     let input = streams.read_stdin().map_err(Diagnostic::new)?;
    ///     streams.stdout().write_all(&input.to_ascii_uppercase()).map_err(Diagnostic::new)?;
    ///     Ok(ExitCode::SUCCESS)
    /// });
    /// ```
    pub fn command(
        mut self,
        name: &str,
        run: impl Fn(&[String], &Streams) -> Result<ExitCode> + Send + Sync + 'static,
    ) -> Self {
        self.commands.insert(name, Box::new(run));
        self
    }

    /// Makes the condition `name` hold in `REQUIRES`, `UNSUPPORTED` and `XFAIL` lines.
    pub fn feature(mut self, name: &str) -> Self {
        self.features.push(name.to_owned());
        self
    }

    /// Runs each `.mlir` file in `folder` or below as a test, with the arguments of `cargo test`.
    /// A test's name is its path from `folder`. As in lit, hidden files and folders are
    /// skipped, and so are folders named `Inputs`.
    ///
    /// With `UPDATE_EXPECT=1` in the environment, it calls [`update_file`](Self::update_file) on
    /// each. The status is not 0 if a test fails, or if there is no file.
    pub fn main(self, folder: impl AsRef<Path>) -> ExitCode {
        let folder = folder.as_ref();
        let paths = match files::find_tests(folder) {
            Ok(paths) => paths,
            Err(error) => {
                eprintln!("error: cannot find tests in '{}': {error}", folder.display());
                return ExitCode::FAILURE;
            }
        };
        let updates =
            env::var_os("UPDATE_EXPECT").is_some_and(|value| !value.is_empty() && value != "0");
        let tests = Arc::new(self);
        let trial = |path: PathBuf| {
            let name =
                path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            let is_ignored = tests.script(&path).is_ok_and(|script| script.is_ignored);
            let tests = Arc::clone(&tests);
            let run =
                move || Ok(if updates { tests.update_file(&path) } else { tests.run_file(&path) }?);
            Trial::test(name, run).with_ignored_flag(is_ignored)
        };
        let args = env::args_os().map(|arg| arg.to_string_lossy().into_owned());
        let (options, trials) = harness::select(args, paths.into_iter().map(trial).collect());
        libtest_mimic::run(&options, trials).exit_code()
    }

    /// Runs the test in the file `path`, whatever its `REQUIRES` and `UNSUPPORTED` lines say.
    pub fn run_file(&self, path: impl AsRef<Path>) -> Result<(), TestFailure> {
        let path = path.as_ref();
        self.run(path).map_err(|failure| TestFailure::new(failure, path))
    }

    /// Like [`run_file`](Self::run_file), but if `FileCheck %s` fails, it replaces the directives
    /// of that prefix with ones that match the output. If the test still fails then, the file
    /// gets its old text back.
    pub fn update_file(&self, path: impl AsRef<Path>) -> Result<(), TestFailure> {
        let path = path.as_ref();
        let mut original = None;
        let result = self.update(path, &mut original);
        if let (Err(_), Some(original)) = (&result, original) {
            files::replace(path, &original)
                .map_err(|error| TestFailure::new(error.into(), path))?;
            // The report must be about the text that the file has now.
            return self.run_file(path);
        }
        result.map_err(|failure| TestFailure::new(failure, path))
    }

    /// Regenerates directives until the test passes. `original` gets the text before the first change.
    fn update(&self, path: &Path, original: &mut Option<String>) -> Result<(), Failure> {
        let mut updated_prefixes = Vec::new();
        while let Err(failure) = self.run(path) {
            let Some((options, output)) = failure.checked.as_deref() else { return Err(failure) };
            // With several prefixes, it is not clear which one a line of the output belongs to.
            let can_update = Path::new(&options.check_file) == path
                && options.prefixes.len() == 1
                && !updated_prefixes.contains(&options.prefixes[0])
                && !self.script(path)?.is_expected_to_fail;
            if !can_update {
                return Err(failure);
            }
            updated_prefixes.push(options.prefixes[0].clone());
            let source =
                fs::read_to_string(path).map_err(|error| file_error("read", path, &error))?;
            files::replace(
                path,
                &update::with_new_checks(&source, &String::from_utf8_lossy(output), options),
            )?;
            original.get_or_insert(source);
        }
        Ok(())
    }

    fn script(&self, path: &Path) -> Result<Script> {
        let source = files::read(path)?;
        Script::parse(&path.to_string_lossy(), &String::from_utf8_lossy(&source), &self.features)
    }

    fn run(&self, path: &Path) -> Result<(), Failure> {
        let script = self.script(path)?;
        let scratch = tempfile::tempdir()
            .map_err(|error| file_error("write to", &env::temp_dir(), &error))?;
        let paths = Paths {
            source: path.to_string_lossy().into_owned(),
            temporary: scratch.path().join("test.tmp").to_string_lossy().into_owned(),
        };
        let result = execute::run_all(&script.runs, &self.commands, &paths);
        match result {
            Ok(()) if script.is_expected_to_fail => {
                Err(Diagnostic::new("the test passes, but has XFAIL").into())
            }
            Err(failure) if script.is_expected_to_fail && !failure.is_invalid => Ok(()),
            result => result,
        }
    }
}

impl fmt::Debug for FileTests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileTests").field("features", &self.features).finish_non_exhaustive()
    }
}

/// The report of a test that fails: the `RUN` line, and what its commands wrote to standard error.
pub struct TestFailure(String);

impl TestFailure {
    fn new(failure: Failure, path: &Path) -> Self {
        let error =
            failure.error.with_source(&path.to_string_lossy(), fs::read(path).unwrap_or_default());
        let mut report = format!("{error}\n{}", failure.log);
        if failure.checked.is_some() {
            report +=
                "UPDATE_EXPECT=1 regenerates the directives of a `FileCheck %s` with one prefix.\n";
        }
        Self(report)
    }
}

impl fmt::Display for TestFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, so that `unwrap` shows it well.
impl fmt::Debug for TestFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TestFailure {}
