//! The command line, in `mlir-opt`'s spelling.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use regionir::transforms::pass::{IrDumps, Outcome, Pass, Passes, Pipeline, Selection};
use regionir::{ParseOptions, PrintOptions, Result};

use crate::expected::Strictness;

const SPLIT_MARKER: &str = "// -----";

/// A flag that is on or off.
#[derive(Clone, Copy)]
pub(crate) struct Switch {
    name: &'static str,
    help: &'static str,
}

impl Switch {
    pub(crate) const fn new(name: &'static str, help: &'static str) -> Self {
        Self { name, help }
    }
}

const UNREGISTERED: Switch =
    Switch::new("allow-unregistered-dialect", "Accept ops, types and attributes of any dialect");
const GENERIC: Switch = Switch::new("mlir-print-op-generic", "Print every op in generic form");
const DEBUG_INFO: Switch = Switch::new("mlir-print-debuginfo", "Print locations");
const LOCAL_SCOPE: Switch =
    Switch::new("mlir-print-local-scope", "Print types, attributes and locations without aliases");
pub(crate) const EMIT_BYTECODE: Switch =
    Switch::new("emit-bytecode", "Write bytecode instead of text");
pub(crate) const VERIFY_EACH: Switch =
    Switch::new("verify-each", "Verify after each pass that changes the IR (on)");
const UNVERIFIED: Switch = Switch::new(
    "mlir-very-unsafe-disable-verifier-on-parsing",
    "Read invalid IR too, and print it in generic form; passes still need valid IR",
);
pub(crate) const SHOW_DIALECTS: Switch =
    Switch::new("show-dialects", "List the dialects, and exit");
pub(crate) const LIST_PASSES: Switch = Switch::new("list-passes", "List the passes, and exit");
pub(crate) const DUMP_PIPELINE: Switch =
    Switch::new("dump-pass-pipeline", "Show the pipeline, with all its options");
pub(crate) const TIMING: Switch = Switch::new("mlir-timing", "Show how long each pass takes");
const BEFORE_ALL: Switch = Switch::new("mlir-print-ir-before-all", "Show the IR before each pass");
const AFTER_ALL: Switch = Switch::new("mlir-print-ir-after-all", "Show the IR after each pass");
const AFTER_CHANGE: Switch =
    Switch::new("mlir-print-ir-after-change", "Show the IR only after a pass that changes it");
const AFTER_FAILURE: Switch =
    Switch::new("mlir-print-ir-after-failure", "Show the IR only after a pass that fails");
const MODULE_SCOPE: Switch =
    Switch::new("mlir-print-ir-module-scope", "Show the whole module, not just a pass's op");
pub(crate) const NO_THREADS: Switch = Switch::new("mlir-disable-threading", "Use one thread");
pub(crate) const VERIFY_ROUND_TRIP: Switch =
    Switch::new("verify-roundtrip", "Check that the input survives being written and read again");
pub(crate) const STATISTICS: Switch =
    Switch::new("mlir-pass-statistics", "Show what each pass counts");
pub(crate) const LOCAL_REPRODUCER: Switch = Switch::new(
    "mlir-pass-pipeline-local-reproducer",
    "Put only the failing pass and its input in the reproducer",
);
pub(crate) const RUN_REPRODUCER: Switch =
    Switch::new("run-reproducer", "Run the pipeline that the input holds");

const INPUT: &str = "INPUT";
pub(crate) const OUTPUT: &str = "o";
const PIPELINE: &str = "pass-pipeline";
const SPLIT: &str = "split-input-file";
const OUTPUT_MARKER: &str = "output-split-marker";
const BEFORE: &str = "mlir-print-ir-before";
const AFTER: &str = "mlir-print-ir-after";
const MAX_ELEMENTS: &str = "mlir-elide-elementsattrs-if-larger";
const VERIFY_DIAGNOSTICS: &str = "verify-diagnostics";
const STATISTICS_DISPLAY: &str = "mlir-pass-statistics-display";
const CRASH_REPRODUCER: &str = "mlir-pass-pipeline-crash-reproducer";
const GENERATED_REPRODUCER: &str = "mlir-generate-reproducer";

/// The flag `--name`.
pub(crate) fn long(name: &'static str, help: impl Into<String>) -> Arg {
    Arg::new(name).long(name).help(help.into())
}

/// Makes the `=VALUE` of `arg` optional. Without it, `arg` has `value`.
fn value_optional(arg: Arg, value: &'static str) -> Arg {
    arg.num_args(0..=1).require_equals(true).default_missing_value(value)
}

pub(crate) fn switch(Switch { name, help }: Switch) -> Arg {
    let arg = value_optional(long(name, help), "true").value_parser(BoolishValueParser::new());
    arg.value_name("BOOL").hide_possible_values(true)
}

/// A flag that takes a path.
fn file_name(name: &'static str, help: &'static str) -> Arg {
    long(name, help).value_name("FILE").value_parser(value_parser!(PathBuf))
}

/// A flag that takes a list of passes.
fn pass_names(name: &'static str, help: &'static str) -> Arg {
    long(name, help).value_name("PASSES").value_delimiter(',').action(ArgAction::Append)
}

/// The flag that runs `pass`. Its help lists the options, with their defaults.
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

/// The arguments of every command: the input file, the output file and the text options.
pub(crate) fn text_command(name: &'static str) -> Command {
    file_command(name).args([GENERIC, DEBUG_INFO].map(switch))
}

/// A command that reads IR and writes a file.
pub(crate) fn file_command(name: &'static str) -> Command {
    let input =
        Arg::new(INPUT).help("The file to read, or - for standard input").default_value("-");
    let output =
        Arg::new(OUTPUT).short('o').alias("o").help("The file to write, whole or not at all");
    Command::new(name)
        .version(env!("CARGO_PKG_VERSION"))
        .args_override_self(true)
        .arg(input.value_parser(value_parser!(PathBuf)))
        .arg(output.value_name("FILE").default_value("-").value_parser(value_parser!(PathBuf)))
        .arg(switch(UNREGISTERED))
}

/// The flags of a command that can split its input, and verify its diagnostics.
pub(crate) fn part_flags(output_marker: &'static str) -> [Arg; 3] {
    let split = long(SPLIT, format!("Treat each part between markers ({SPLIT_MARKER}) as a file"));
    let verify = long(VERIFY_DIAGNOSTICS, "Compare diagnostics with the expected-error comments");
    [
        value_optional(split, SPLIT_MARKER)
            .value_name("MARKER")
            .value_parser(NonEmptyStringValueParser::new()),
        long(OUTPUT_MARKER, "The line between the parts' outputs")
            .value_name("MARKER")
            .default_value(output_marker),
        value_optional(verify, "all").value_name("WHICH").value_parser(["all", "only-expected"]),
    ]
}

/// The command line of `regionir-opt`.
pub(crate) fn command(passes: &Passes) -> Command {
    text_command(env!("CARGO_PKG_NAME"))
        .about("Reads MLIR text or bytecode, verifies it, runs passes on it, and writes it")
        .arg(
            long(PIPELINE, "The passes to run, as in 'builtin.module(func.func(cse),inline)'")
                .value_name("PIPELINE"),
        )
        .args(part_flags(SPLIT_MARKER))
        .arg(switch(LOCAL_SCOPE))
        .arg(
            long(MAX_ELEMENTS, "Leave out the values of constants that list more elements")
                .value_name("COUNT")
                .value_parser(value_parser!(u64)),
        )
        .arg(switch(EMIT_BYTECODE))
        .args([SHOW_DIALECTS, LIST_PASSES].map(switch))
        .arg(switch(VERIFY_EACH).default_value("true").hide_default_value(true))
        .args([UNVERIFIED, NO_THREADS, VERIFY_ROUND_TRIP].map(switch))
        .next_help_heading("Reproducers")
        .arg(file_name(CRASH_REPRODUCER, "Write a reproducer if a pass fails or panics"))
        .arg(switch(LOCAL_REPRODUCER).requires(CRASH_REPRODUCER))
        .arg(file_name(GENERATED_REPRODUCER, "Write a reproducer before the passes run"))
        .arg(switch(RUN_REPRODUCER).conflicts_with(PIPELINE))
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
                STATISTICS,
                DUMP_PIPELINE,
            ]
            .map(switch),
        )
        .arg(
            long(STATISTICS_DISPLAY, "List statistics by place in the pipeline, or merged by name")
                .value_name("ORDER")
                .value_parser(["pipeline", "list"]),
        )
        .next_help_heading("Passes, which run in the order given")
        .args(passes.iter().map(pass_flag))
}

/// Respells each `-name` as `--name`, since LLVM's tools take both.
fn with_double_dashes(
    command: &Command,
    mut args: impl Iterator<Item = OsString>,
) -> Vec<OsString> {
    let mut respelled = Vec::new();
    while let Some(mut arg) = args.next() {
        if arg == "--" {
            respelled.push(arg);
            break;
        }
        if let Some(flag) = arg.to_str().and_then(|text| text.strip_prefix('-'))
            && is_long_flag(command, flag)
        {
            arg = format!("--{flag}").into();
        }
        let is_value_next = takes_any_value(command, &arg);
        respelled.push(arg);
        if is_value_next {
            respelled.extend(args.next());
        }
    }
    // Nothing after `--` is a flag.
    respelled.extend(args);
    respelled
}

/// Whether `flag`, which followed a single dash, is `name` or `name=value` of a long flag.
fn is_long_flag(command: &Command, flag: &str) -> bool {
    let name = flag.split_once('=').map_or(flag, |(name, _)| name);
    if name.len() <= 1 || name.starts_with('-') {
        return false;
    }
    // Anything unknown that starts with `o` is `-o` and its file.
    !name.starts_with('o') || command.get_arguments().any(|known| known.get_long() == Some(name))
}

/// Whether `arg` is a flag whose value, in the next argument, may start with a dash.
fn takes_any_value(command: &Command, arg: &OsStr) -> bool {
    let Some(name) = arg.to_str().and_then(|text| text.strip_prefix("--")) else { return false };
    command
        .get_arguments()
        .any(|known| known.get_long() == Some(name) && known.is_allow_hyphen_values_set())
}

/// The parsed command line.
pub(crate) struct Flags {
    matches: ArgMatches,
}

impl Flags {
    pub(crate) fn parse(
        args: impl Iterator<Item = OsString>,
        command: Command,
    ) -> Result<Self, clap::Error> {
        let args = with_double_dashes(&command, args);
        Ok(Self { matches: command.try_get_matches_from(args)? })
    }

    pub(crate) fn has(&self, switch: Switch) -> bool {
        self.matches.get_one(switch.name) == Some(&true)
    }

    pub(crate) fn values<T: Clone + Send + Sync + 'static>(
        &self,
        name: &str,
    ) -> impl Iterator<Item = &T> {
        self.matches.get_many(name).into_iter().flatten()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.matches.get_one::<String>(name).map(String::as_str)
    }

    /// The value of a flag that names a file, or `None` for `-`.
    fn path(&self, name: &str) -> Option<&Path> {
        self.matches
            .get_one::<PathBuf>(name)
            .map(PathBuf::as_path)
            .filter(|&path| path != Path::new("-"))
    }

    /// The file to read, or `None` for standard input.
    pub(crate) fn input(&self) -> Option<&Path> {
        self.path(INPUT)
    }

    /// The file to write, or `None` for standard output.
    pub(crate) fn output(&self) -> Option<&Path> {
        self.path(OUTPUT)
    }

    pub(crate) fn crash_reproducer(&self) -> Option<&Path> {
        self.values::<PathBuf>(CRASH_REPRODUCER).next().map(PathBuf::as_path)
    }

    pub(crate) fn generated_reproducer(&self) -> Option<&Path> {
        self.values::<PathBuf>(GENERATED_REPRODUCER).next().map(PathBuf::as_path)
    }

    /// How diagnostics are compared with the expected ones, if they are.
    pub(crate) fn diagnostics_strictness(&self) -> Option<Strictness> {
        let is_strict = self.text(VERIFY_DIAGNOSTICS)? == "all";
        Some(if is_strict { Strictness::All } else { Strictness::OnlyExpected })
    }

    pub(crate) fn merges_statistics(&self) -> bool {
        self.text(STATISTICS_DISPLAY) == Some("list")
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
        options.generic = self.has(GENERIC);
        options.debug_info = self.has(DEBUG_INFO);
        options
    }

    /// [`print_options`](Self::print_options), with the flags that only `regionir-opt` has.
    pub(crate) fn opt_print_options(&self) -> PrintOptions {
        let mut options = self.print_options();
        options.local_scope = self.has(LOCAL_SCOPE);
        options.max_elements = self.values(MAX_ELEMENTS).next().copied();
        options
    }

    /// The value of `--pass-pipeline`, or else the passes that have flags, in their order.
    pub(crate) fn pipeline(&self, passes: &Passes) -> Result<Pipeline> {
        if let Some(text) = self.text(PIPELINE).filter(|text| !text.trim().is_empty()) {
            return Pipeline::parse(text, passes);
        }
        self.with_flagged_passes(Pipeline::on("builtin.module"), passes)
    }

    /// `pipeline`, followed by the passes that have flags, in their order.
    pub(crate) fn with_flagged_passes(
        &self,
        mut pipeline: Pipeline,
        passes: &Passes,
    ) -> Result<Pipeline> {
        let mut by_position = BTreeMap::new();
        for name in passes.iter().map(|pass| pass.name()) {
            let positions = self.matches.indices_of(name).into_iter().flatten();
            for (position, options) in positions.zip(self.values::<String>(name)) {
                by_position.insert(position, (name, options));
            }
        }
        for (name, options) in by_position.into_values() {
            pipeline = pipeline.then_boxed(passes.create(name, options)?);
        }
        Ok(pipeline)
    }

    /// Whether a pipeline or any of `passes` is requested.
    pub(crate) fn names_passes(&self, passes: &Passes) -> bool {
        self.text(PIPELINE).is_some()
            || self.has(RUN_REPRODUCER)
            || passes.iter().any(|pass| self.matches.contains_id(pass.name()))
    }

    /// The observer that the flags `--mlir-print-ir-*` describe.
    pub(crate) fn dumps<W: Write>(&self, passes: &Passes, out: W) -> Result<IrDumps<W>> {
        let mut dumps = IrDumps::new(out);
        dumps.before = self.selection(passes, BEFORE, BEFORE_ALL)?;
        dumps.after = self.selection(passes, AFTER, AFTER_ALL)?;
        dumps.module_scope = self.has(MODULE_SCOPE);
        dumps.options = self.opt_print_options();

        let mut outcomes = Vec::new();
        if self.has(AFTER_CHANGE) {
            outcomes.push(Outcome::Changed);
        }
        if self.has(AFTER_FAILURE) {
            outcomes.push(Outcome::Failed);
        }
        if !outcomes.is_empty() {
            dumps.outcomes = outcomes;
            if dumps.after == Selection::None {
                dumps.after = Selection::All;
            }
        }
        Ok(dumps)
    }

    /// The passes that the flag `list` names, or all of them if the switch `all` is on.
    fn selection(&self, passes: &Passes, list: &str, all: Switch) -> Result<Selection> {
        let names: Vec<String> = self.values(list).cloned().collect();
        for name in &names {
            // This reports a name that no pass has.
            passes.create(name, "")?;
        }
        Ok(if self.has(all) {
            Selection::All
        } else if names.is_empty() {
            Selection::None
        } else {
            Selection::Named(names)
        })
    }
}
