//! The observers behind `--mlir-print-ir-*` and `--mlir-timing`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use regionir_ir::{Ir, PrintOptions};

use super::{Observer, Outcome, PassRun};

/// Some of the passes of a pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// None of them.
    #[default]
    None,
    /// Those with these names.
    Named(Vec<String>),
    /// All of them.
    All,
}

impl Selection {
    fn has(&self, run: PassRun<'_>) -> bool {
        match self {
            Self::None => false,
            Self::Named(names) => names.iter().any(|name| name == run.pass.name()),
            Self::All => true,
        }
    }
}

/// Prints the IR before and after passes, under MLIR's headings. A failure to write is ignored.
#[doc(alias = "enableIRPrinting")]
#[derive(Debug)]
#[non_exhaustive]
pub struct IrDumps<W> {
    /// Where it prints.
    pub out: W,
    /// The passes before which it prints.
    pub before: Selection,
    /// The passes after which it prints.
    pub after: Selection,
    /// The outcomes after which it prints. At first, all of them.
    pub outcomes: Vec<Outcome>,
    /// Whether it prints the outermost op, instead of the one that the pass runs on.
    pub module_scope: bool,
    /// How it prints.
    pub options: PrintOptions,
}

impl<W: Write> IrDumps<W> {
    /// One that has no pass selected yet.
    pub fn new(out: W) -> Self {
        Self {
            out,
            before: Selection::None,
            after: Selection::None,
            outcomes: vec![Outcome::Unchanged, Outcome::Changed, Outcome::Failed],
            module_scope: false,
            options: PrintOptions::default(),
        }
    }

    fn dump(&mut self, ir: &Ir, run: PassRun<'_>, when: &str, remark: &str) -> io::Result<()> {
        let name = run.pass.name();
        writeln!(
            self.out,
            "// -----// IR Dump {when} {}{remark} ({name}) //----- //",
            title(name)
        )?;
        let op =
            if self.module_scope { run.op.ancestors(ir).last().unwrap_or(run.op) } else { run.op };
        writeln!(self.out, "{}\n", op.display_with(ir, self.options))?;
        self.out.flush()
    }
}

/// `symbol-dce` as `SymbolDce`.
fn title(name: &str) -> String {
    let words = name.split('-').map(str::chars);
    words
        .flat_map(|mut word| word.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(word))
        .collect()
}

impl<W: Write> Observer for IrDumps<W> {
    fn before(&mut self, ir: &Ir, run: PassRun<'_>) {
        if self.before.has(run) {
            let _ = self.dump(ir, run, "Before", "");
        }
    }

    fn after(&mut self, ir: &Ir, run: PassRun<'_>, outcome: Outcome) {
        if self.after.has(run) && self.outcomes.contains(&outcome) {
            let _ = self.dump(
                ir,
                run,
                "After",
                if outcome == Outcome::Failed { " Failed" } else { "" },
            );
        }
    }
}

/// Adds up the time that each pass of one pipeline takes, with the verification of its work.
#[doc(alias = "enableTiming")]
#[derive(Clone, Debug, Default)]
pub struct Timing {
    totals: BTreeMap<usize, (&'static str, Duration)>,
    start: Option<Instant>,
}

impl Timing {
    /// One that has timed nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name and total time of each pass that has run, in the pipeline's order.
    pub fn totals(&self) -> impl ExactSizeIterator<Item = (&'static str, Duration)> {
        self.totals.values().copied()
    }
}

impl Observer for Timing {
    fn before(&mut self, _: &Ir, _: PassRun<'_>) {
        self.start = Some(Instant::now());
    }

    fn after(&mut self, _: &Ir, run: PassRun<'_>, _: Outcome) {
        let (_, total) =
            self.totals.entry(run.position).or_insert((run.pass.name(), Duration::ZERO));
        *total += self.start.take().map_or(Duration::ZERO, |start| start.elapsed());
    }
}
