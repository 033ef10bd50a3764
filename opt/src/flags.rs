//! The command line, in `mlir-opt`'s spelling.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use regionir::transforms::pass::{IrDumps, Outcome, Pass, Passes, Pipeline, Selection};
use regionir::{Diagnostic, ParseOptions, PrintOptions, Result};

const SPLIT_MARKER: &str = "// -----";

/// A flag that is on or off.
#[derive(Clone, Copy)]
pub(crate) struct Switch(&'static str, &'static str);

const UNREGISTERED: Switch =
    Switch("allow-unregistered-dialect", "Accept ops, types and attributes of any dialect");
const GENERIC: Switch = Switch("mlir-print-op-generic", "Print every op in generic form");
const DEBUG_INFO: Switch = Switch("mlir-print-debuginfo", "Print locations");
pub(crate) const VERIFY_EACH: Switch =
    Switch("verify-each", "Verify after each pass that changes the IR (on)");
const UNVERIFIED: Switch = Switch(
    "mlir-very-unsafe-disable-verifier-on-parsing",
    "Read invalid IR too, and print it in generic form; passes still need valid IR",
);
pub(crate) const SHOW_DIALECTS: Switch = Switch("show-dialects", "List the dialects, and exit");
pub(crate) const LIST_PASSES: Switch = Switch("list-passes", "List the passes, and exit");
pub(crate) const DUMP_PIPELINE: Switch =
    Switch("dump-pass-pipeline", "Show the pipeline, with all its options");
pub(crate) const TIMING: Switch = Switch("mlir-timing", "Show how long each pass takes");
const BEFORE_ALL: Switch = Switch("mlir-print-ir-before-all", "Show the IR before each pass");
const AFTER_ALL: Switch = Switch("mlir-print-ir-after-all", "Show the IR after each pass");
const AFTER_CHANGE: Switch =
    Switch("mlir-print-ir-after-change", "Show the IR only after a pass that changes it");
const AFTER_FAILURE: Switch =
    Switch("mlir-print-ir-after-failure", "Show the IR only after a pass that fails");
const MODULE_SCOPE: Switch =
    Switch("mlir-print-ir-module-scope", "Show the whole module, not just a pass's op");
pub(crate) const NO_THREADS: Switch =
    Switch("mlir-disable-threading", "Verify and print on one thread, as passes run");

const INPUT: &str = "INPUT";
const OUTPUT: &str = "o";
const PIPELINE: &str = "pass-pipeline";
const SPLIT: &str = "split-input-file";
const OUTPUT_MARKER: &str = "output-split-marker";
const BEFORE: &str = "mlir-print-ir-before";
const AFTER: &str = "mlir-print-ir-after";

pub(crate) fn long(name: &'static str, help: impl Into<String>) -> Arg {
    Arg::new(name).long(name).help(help.into())
}

/// Lets `arg` stand alone, which means `value`, or be followed by `=` and another.
fn value_optional(arg: Arg, value: &'static str) -> Arg {
    arg.num_args(0..=1).require_equals(true).default_missing_value(value)
}

fn switch(Switch(name, help): Switch) -> Arg {
    let arg = value_optional(long(name, help), "true").value_parser(BoolishValueParser::new());
    arg.value_name("BOOL").hide_possible_values(true)
}

fn pass_names(name: &'static str, help: &'static str) -> Arg {
    long(name, help).value_name("PASSES").value_delimiter(',').action(ArgAction::Append)
}

fn pass_flag(mut pass: Box<dyn Pass>) -> Arg {
    let mut help = pass.summary().to_owned();
    for option in pass.options() {
        help += &format!("\n  {}={}: {}", option.name(), option.value(), option.summary());
    }
    value_optional(long(pass.name(), help), "")
        .value_name("OPTIONS")
        .action(ArgAction::Append)
        .conflicts_with(PIPELINE)
}

/// What every command has: a file to read, a file to write, and the form of their text.
pub(crate) fn text_command(name: &'static str) -> Command {
    let input =
        Arg::new(INPUT).help("The file to read, or - for standard input").default_value("-");
    let output =
        Arg::new(OUTPUT).short('o').alias("o").help("The file to write, whole or not at all");
    Command::new(name)
        .version(env!("CARGO_PKG_VERSION"))
        .args_override_self(true)
        .arg(input.value_parser(value_parser!(PathBuf)))
        .arg(output.value_name("FILE").default_value("-").value_parser(value_parser!(PathBuf)))
        .args([UNREGISTERED, GENERIC, DEBUG_INFO].map(switch))
}

pub(crate) fn command(passes: &Passes) -> Command {
    let split = long(SPLIT, format!("Treat each part between markers ({SPLIT_MARKER}) as a file"));
    text_command(env!("CARGO_PKG_NAME"))
        .about("Reads MLIR text, verifies it, runs passes on it, and prints it")
        .arg(
            long(PIPELINE, "The passes to run, as in 'builtin.module(func.func(cse),inline)'")
                .value_name("PIPELINE"),
        )
        .arg(
            value_optional(split, SPLIT_MARKER)
                .value_name("MARKER")
                .value_parser(NonEmptyStringValueParser::new()),
        )
        .arg(
            long(OUTPUT_MARKER, "The line between the parts' outputs")
                .value_name("MARKER")
                .default_value(SPLIT_MARKER),
        )
        .args([SHOW_DIALECTS, LIST_PASSES].map(switch))
        .arg(switch(VERIFY_EACH).default_value("true").hide_default_value(true))
        .args([UNVERIFIED, NO_THREADS].map(switch))
        .next_help_heading("Watching passes, on standard error")
        .arg(pass_names(BEFORE, "Show the IR before these passes"))
        .arg(pass_names(AFTER, "Show the IR after these passes"))
        .args(
            [
                BEFORE_ALL,
                AFTER_ALL,
                AFTER_CHANGE,
                AFTER_FAILURE,
                MODULE_SCOPE,
                TIMING,
                DUMP_PIPELINE,
            ]
            .map(switch),
        )
        .next_help_heading("Passes, which run in the order given")
        .args(passes.iter().map(pass_flag))
}

/// LLVM's tools take `-name` for `--name`.
fn with_double_dashes(command: &Command, args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_long = |text: &str| {
        let name = text.split('=').next().unwrap_or(text);
        // Anything else that starts with `o` is `-o` and its file.
        let is_known = || command.get_arguments().any(|arg| arg.get_long() == Some(name));
        name.len() > 1 && !name.starts_with('-') && (!name.starts_with('o') || is_known())
    };
    let takes_anything = |arg: &OsString| {
        let name = arg.to_str().and_then(|text| text.strip_prefix("--"));
        command.get_arguments().any(|it| it.is_allow_hyphen_values_set() && it.get_long() == name)
    };
    let mut are_flags_over = false;
    let mut is_value = false;
    let respell = |arg: OsString| {
        if std::mem::take(&mut is_value) {
            return arg;
        }
        are_flags_over |= arg == "--";
        let arg = match arg.to_str().and_then(|text| text.strip_prefix('-')) {
            Some(text) if !are_flags_over && is_long(text) => format!("--{text}").into(),
            _ => arg,
        };
        is_value = takes_anything(&arg);
        arg
    };
    args.map(respell).collect()
}

/// What the command line asks for.
pub(crate) struct Flags(ArgMatches);

impl Flags {
    pub(crate) fn parse(
        args: impl Iterator<Item = OsString>,
        command: Command,
    ) -> Result<Self, clap::Error> {
        let args = with_double_dashes(&command, args);
        command.try_get_matches_from(args).map(Self)
    }

    pub(crate) fn has(&self, Switch(name, _): Switch) -> bool {
        self.0.get_one(name) == Some(&true)
    }

    pub(crate) fn values<T: Clone + Send + Sync + 'static>(
        &self,
        name: &str,
    ) -> impl Iterator<Item = &T> {
        self.0.get_many(name).into_iter().flatten()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.get_one::<String>(name).map(String::as_str)
    }

    fn path(&self, name: &str) -> Option<&Path> {
        self.0.get_one::<PathBuf>(name).map(PathBuf::as_path).filter(|&path| path != Path::new("-"))
    }

    /// The file to read, unless it is standard input.
    pub(crate) fn input(&self) -> Option<&Path> {
        self.path(INPUT)
    }

    /// The file to write, unless it is standard output.
    pub(crate) fn output(&self) -> Option<&Path> {
        self.path(OUTPUT)
    }

    pub(crate) fn input_marker(&self) -> Option<&str> {
        self.text(SPLIT)
    }

    pub(crate) fn output_marker(&self) -> &str {
        self.text(OUTPUT_MARKER).unwrap_or(SPLIT_MARKER)
    }

    pub(crate) fn parse_options(&self) -> ParseOptions {
        let mut options = ParseOptions::default();
        options.file_name =
            self.input().map_or("<stdin>".into(), |path| path.to_string_lossy().into_owned());
        options.allow_unregistered_dialects = self.has(UNREGISTERED);
        options.unregistered_dialect_hint = "pass --allow-unregistered-dialect";
        options
    }

    /// Whether the input must verify as it is read.
    pub(crate) fn verifies_input(&self) -> bool {
        !self.has(UNVERIFIED)
    }

    pub(crate) fn print_options(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        (options.generic, options.debug_info) = (self.has(GENERIC), self.has(DEBUG_INFO));
        options
    }

    pub(crate) fn pipeline(&self, passes: &Passes) -> Result<Pipeline> {
        if let Some(text) = self.text(PIPELINE).filter(|text| !text.trim().is_empty()) {
            return Pipeline::parse(text, passes);
        }
        let mut given = Vec::new();
        for name in passes.iter().map(|pass| pass.name()) {
            let options = self.0.get_many::<String>(name).into_iter().flatten();
            given.extend(
                self.0
                    .indices_of(name)
                    .into_iter()
                    .flatten()
                    .zip(options)
                    .map(|(at, it)| (at, name, it)),
            );
        }
        given.sort_unstable();
        given
            .into_iter()
            .try_fold(Pipeline::on("builtin.module"), |pipeline, (_, name, options)| {
                Ok(pipeline.then_boxed(passes.create(name, options)?))
            })
    }

    /// Whether any of `passes` is asked for.
    pub(crate) fn names_passes(&self, passes: &Passes) -> bool {
        self.text(PIPELINE).is_some() || passes.iter().any(|pass| self.0.contains_id(pass.name()))
    }

    pub(crate) fn dumps<W: Write>(&self, passes: &Passes, out: W) -> Result<IrDumps<W>> {
        let select = |flag, all| -> Result<_, Diagnostic> {
            let names: Vec<String> = self.0.get_many(flag).into_iter().flatten().cloned().collect();
            names.iter().try_for_each(|name| passes.create(name, "").map(drop))?;
            Ok(match names.is_empty() {
                _ if self.has(all) => Selection::All,
                true => Selection::None,
                false => Selection::Named(names),
            })
        };
        let mut dumps = IrDumps::new(out);
        (dumps.before, dumps.after) = (select(BEFORE, BEFORE_ALL)?, select(AFTER, AFTER_ALL)?);
        (dumps.module_scope, dumps.options) = (self.has(MODULE_SCOPE), self.print_options());
        let filters = [(AFTER_CHANGE, Outcome::Changed), (AFTER_FAILURE, Outcome::Failed)];
        let outcomes: Vec<_> =
            filters.into_iter().filter(|&(flag, _)| self.has(flag)).map(|(_, it)| it).collect();
        if !outcomes.is_empty() {
            dumps.outcomes = outcomes;
            if dumps.after == Selection::None {
                dumps.after = Selection::All;
            }
        }
        Ok(dumps)
    }
}
