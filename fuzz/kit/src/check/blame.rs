//! Where in a pass a failure first appears, and that part of the report.

use std::fmt;
use std::sync::Arc;

use regionir::prelude::*;
use regionir::{Rewrite, RewriteRule};

/// A report lists at most this many of the rewrites that might be at fault.
const MAX_LISTED_SUSPECTS: usize = 10;

/// The step of a pass that is at fault.
#[derive(Clone)]
pub(super) enum Culprit {
    /// One application of a pattern or a fold.
    Rewrite(Rewrite),
    /// A step that is not a rewrite.
    OtherStep,
    /// One of these rewrites, or a step between them. The IR between them cannot be judged.
    Among(Vec<RewriteRule>),
}

/// Where in a pass a failure first appears.
#[derive(Clone)]
pub(super) enum Blame {
    /// The pass made no rewrites.
    NoRewrites,
    /// The pass panicked, and no rewrite was in progress.
    PanicOutsideRewrites,
    /// A step of the pass turned `before` into `after`, or panicked and left no `after`.
    Step { culprit: Culprit, module: Op, before: Arc<Ir>, after: Option<Arc<Ir>> },
}

impl Blame {
    /// Blames `rewrite`, which comes from a log with snapshots.
    pub(super) fn of_rewrite(rewrite: &Rewrite, module: Op) -> Option<Self> {
        let before = rewrite.before.clone()?;
        let after = rewrite.after.clone();
        Some(Self::Step { culprit: Culprit::Rewrite(rewrite.clone()), module, before, after })
    }

    /// The one rewrite that is at fault, if there is one.
    pub(super) fn rewrite(&self) -> Option<&Rewrite> {
        match self {
            Self::Step { culprit: Culprit::Rewrite(rewrite), .. } => Some(rewrite),
            _ => None,
        }
    }
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (culprit, module, before, after) = match self {
            Self::NoRewrites => {
                return writeln!(f, "No rewrite is at fault: the pass applied no pattern or fold.");
            }
            Self::PanicOutsideRewrites => {
                return writeln!(f, "No pattern or fold was running when it panicked.");
            }
            Self::Step { culprit, module, before, after } => (culprit, module, before, after),
        };

        let step = match culprit {
            Culprit::Rewrite(Rewrite { rule, op, .. }) => {
                let text = op.display(before).to_string();
                let first_line = text.lines().next().unwrap_or_default().trim();
                writeln!(f, "The failure first appears in {rule}, applied to:\n  {first_line}")?;
                "the rewrite"
            }
            Culprit::OtherStep => {
                writeln!(
                    f,
                    "No rewrite is at fault: the failure first appears in a step of the pass that \
                     is not a pattern or a fold."
                )?;
                "that step"
            }
            Culprit::Among(rules) => {
                writeln!(
                    f,
                    "The failure first appears in or next to these rewrites. The IR between them \
                     is partly converted, and cannot be checked."
                )?;
                for rule in rules.iter().take(MAX_LISTED_SUSPECTS) {
                    writeln!(f, "  {rule}")?;
                }
                if rules.len() > MAX_LISTED_SUSPECTS {
                    writeln!(f, "  and {} more", rules.len() - MAX_LISTED_SUSPECTS)?;
                }
                "those rewrites"
            }
        };
        writeln!(f, "\n// Just before {step}\n{}", module.display(before).to_string().trim_end())?;
        if let Some(after) = after {
            writeln!(
                f,
                "\n// Just after {step}\n{}",
                module.display(after).to_string().trim_end()
            )?;
        }
        Ok(())
    }
}
