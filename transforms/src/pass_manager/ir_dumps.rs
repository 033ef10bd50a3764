//! The observer behind `--mlir-print-ir-*`.

use std::io::{self, Write};

use regionir_ir::{Ir, PrintOptions};

use super::observer::{Observer, Outcome, PassRun};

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
    fn contains(&self, run: PassRun<'_>) -> bool {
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
    /// Where the IR is printed.
    pub out: W,
    /// The passes before which the IR is printed.
    pub before: Selection,
    /// The passes after which the IR is printed.
    pub after: Selection,
    /// The outcomes after which the IR is printed. By default, all of them.
    pub outcomes: Vec<Outcome>,
    /// Whether the outermost op is printed, instead of the one that the pass runs on.
    pub module_scope: bool,
    /// How the IR is printed.
    pub options: PrintOptions,
}

impl<W: Write> IrDumps<W> {
    /// An observer that has no pass selected yet.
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
        let title = camel_case(name);
        writeln!(self.out, "// -----// IR Dump {when} {title}{remark} ({name}) //----- //")?;
        let op =
            if self.module_scope { run.op.ancestors(ir).last().unwrap_or(run.op) } else { run.op };
        writeln!(self.out, "{}\n", op.display_with(ir, self.options))?;
        self.out.flush()
    }
}

/// `symbol-dce` as `SymbolDce`.
fn camel_case(name: &str) -> String {
    let mut title = String::new();
    for word in name.split('-') {
        let mut letters = word.chars();
        title.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        title.extend(letters);
    }
    title
}

impl<W: Write> Observer for IrDumps<W> {
    fn before(&mut self, ir: &Ir, run: PassRun<'_>) {
        if self.before.contains(run) {
            let _ = self.dump(ir, run, "Before", "");
        }
    }

    fn after(&mut self, ir: &Ir, run: PassRun<'_>, outcome: Outcome) {
        if self.after.contains(run) && self.outcomes.contains(&outcome) {
            let remark = if outcome == Outcome::Failed { " Failed" } else { "" };
            let _ = self.dump(ir, run, "After", remark);
        }
    }
}
