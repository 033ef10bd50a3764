//! The observable behaviour of one call of a function, and which changes to it a pass may make.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use regionir::OpName;
use regionir::prelude::*;

use super::datum::{Datum, display_list};
use super::digest::Digest;

/// Why a run ended without returning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// The behaviour is undefined, as after a division by zero. A pass may do anything then.
    Undefined(String),
    /// The program aborted, as at a failed `cf.assert`. A pass must preserve the trap.
    Trap(String),
    /// The run executed too many ops, or nested too many calls.
    OutOfFuel,
    /// The interpreter cannot tell what happens.
    Unsupported(String),
    /// The run came back to an earlier state, so it would continue for ever with no more events. A
    /// pass must preserve non-termination.
    NeverEnds,
    /// Control is leaving nested regions early, as at a `break`. The semantics of the exit return
    /// this. Those of the op that it leaves get it from [`Step::run_region`](super::Step::run_region),
    /// and stop it. A run in which no op stops it is skipped.
    Unwind {
        /// The exit.
        from: Op,
        /// What the exit passes to the op that it leaves.
        data: Vec<Datum>,
    },
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(why) => write!(f, "has undefined behaviour: {why}"),
            Self::Trap(why) => write!(f, "traps: {why}"),
            Self::NeverEnds => write!(f, "never ends"),
            Self::Unwind { .. } => write!(f, "has an early exit that no op stops"),
            Self::OutOfFuel => write!(f, "runs out of fuel"),
            Self::Unsupported(why) => write!(f, "cannot be interpreted: {why}"),
        }
    }
}

impl std::error::Error for Halt {}

/// One observable effect of a program, such as a write or a call of an external function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The op that had the effect.
    pub op: Op,
    /// What the effect changed.
    pub resource: Resource,
    /// The data that the op was given.
    pub operands: Vec<Datum>,
}

/// What an [`Event`] changes. Events on different resources may swap places.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resource {
    /// Anything at all. Such an event keeps its order with every other.
    Anything,
    /// The resource of this name.
    Named(Ident),
    /// What this datum refers to.
    Datum(Datum),
}

/// All that one call of a function did.
#[derive(Clone, Debug)]
pub struct Run {
    /// What the function returned, or why it did not return.
    pub outcome: Result<Vec<Datum>, Halt>,
    /// The events, in the order that they happened.
    pub trace: Vec<Event>,
    /// Whether this is the only behaviour that the semantics allow. It is false after an op that
    /// has several allowed results, such as one with `fastmath<fast>`, or a bitcast of a NaN.
    pub is_determined: bool,
    /// The names of the ops that ran as uninterpreted functions.
    pub(crate) uninterpreted_ops: Vec<OpName>,
    /// The digests of each resource that had events, and of those events, sorted.
    pub(super) histories: Vec<(Digest, Digest)>,
    /// What the run left in the memory that the caller can see, by the digest of each place.
    pub(super) memory: BTreeMap<Digest, MemoryChange>,
    /// The *computations* (an op's name, attributes and operand data) that this run performed with
    /// uninterpreted ops that are not always speculatable. The transformed program may perform them
    /// too.
    pub(super) known_defined: HashSet<Digest>,
    /// The computations in `known_defined` whose op is not speculatable in this program, each with
    /// its op.
    pub(super) maybe_undefined: Vec<(Digest, Op)>,
    /// The last variant of [`GraphEvents`] that applies to any graph region that has run.
    pub(super) graph_events: GraphEvents,
}

/// How the events of a graph region are spread over its ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum GraphEvents {
    /// At most one op has events.
    InOneOp,
    /// Several ops have events, and the order of those is fixed or does not matter.
    InSeveralOps,
    /// Two ops have events whose order matters, and neither op depends on the other.
    Unordered,
}

/// A run of a function before a pass, which the run after the pass is compared with.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "llvm"), expect(dead_code))]
pub(crate) struct Original<'a> {
    pub ir: &'a Ir,
    pub function: Op,
    pub run: &'a Run,
}

/// One change that a run has made to memory.
#[derive(Clone, Debug)]
pub(super) enum MemoryChange {
    Cell { handle: Datum, content: Datum },
    Element { handle: Datum, position: i64, content: Datum },
    Freed { handle: Datum },
}

impl MemoryChange {
    fn content(&self) -> Option<&Datum> {
        match self {
            Self::Cell { content, .. } | Self::Element { content, .. } => Some(content),
            Self::Freed { .. } => None,
        }
    }
}

impl Run {
    /// Whether a pass must preserve this behaviour: the run is determined, and it returns, traps or
    /// provably does not terminate.
    pub fn is_binding(&self) -> bool {
        self.is_determined && matches!(self.outcome, Ok(_) | Err(Halt::Trap(_) | Halt::NeverEnds))
    }

    /// Describes a difference between this run of `ir` and `original` that a pass must not cause.
    /// `None` means that this run refines `original`.
    pub fn deviation_from(&self, ir: &Ir, original: &Self) -> Option<String> {
        if !original.is_binding() {
            return None;
        }
        match (&self.outcome, &original.outcome) {
            (Ok(now), Ok(before)) if now.len() == before.len() => {
                if let Some(index) = now.iter().zip(before).position(|(new, old)| !new.refines(old))
                {
                    return Some(format!("result {index} differs"));
                }
            }
            (Ok(_), Ok(_)) => return Some("the number of results differs".into()),
            (Err(Halt::Trap(_)), Err(Halt::Trap(_))) => {}
            (Err(Halt::NeverEnds | Halt::OutOfFuel), Err(Halt::NeverEnds)) => {}
            (Ok(_), Err(Halt::NeverEnds)) => return Some("it now ends".into()),
            (Ok(_), Err(_)) => return Some("it no longer traps".into()),
            (Err(halt), _) => return Some(format!("it now {halt}")),
        }
        if self.histories != original.histories {
            return Some("its effects differ".into());
        }
        // If several ops already had events, their order may have rested on a use that a fold is
        // allowed to remove.
        if original.graph_events == GraphEvents::InOneOp
            && self.graph_events == GraphEvents::Unordered
        {
            return Some("a graph region now leaves the order of its effects open".into());
        }
        // Do not compare memory after a run that does not terminate: no caller can see it.
        if original.outcome != Err(Halt::NeverEnds) && !self.memory_refines(original) {
            return Some("it leaves different values in memory".into());
        }
        for (computation, op) in &self.maybe_undefined {
            if !original.known_defined.contains(computation) {
                let name = op.name(ir);
                return Some(format!("'{name}' is not speculatable, but runs where it did not"));
            }
        }
        None
    }

    fn memory_refines(&self, original: &Self) -> bool {
        let mut cells = self.memory.keys().chain(original.memory.keys());
        cells.all(|cell| match (self.memory.get(cell), original.memory.get(cell)) {
            (Some(new), Some(old)) => {
                new.content().zip(old.content()).is_none_or(|(new, old)| new.refines(old))
            }
            (None, Some(old)) => old.content().is_some_and(Datum::is_indefinite),
            (_, None) => false,
        })
    }

    /// Displays the run, as a report does. `ir` is the one that was run.
    pub fn display<'a>(&'a self, ir: &'a Ir) -> impl fmt::Display + 'a {
        Report { run: self, ir }
    }
}

struct Report<'a> {
    run: &'a Run,
    ir: &'a Ir,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_EVENTS: usize = 20;
        let &Self { run, ir } = self;
        match &run.outcome {
            Ok(results) => write!(f, "returns ({})", display_list(ir, results))?,
            Err(halt) => write!(f, "{halt}")?,
        }
        for event in run.trace.iter().take(MAX_EVENTS) {
            write!(f, "\n  {}({})", event.op.name(ir), display_list(ir, &event.operands))?;
            match &event.resource {
                Resource::Anything => {}
                Resource::Named(name) => write!(f, " on {}", name.display(ir))?,
                Resource::Datum(datum) => write!(f, " on {}", datum.display(ir))?,
            }
        }
        if run.trace.len() > MAX_EVENTS {
            write!(f, "\n  and {} more events", run.trace.len() - MAX_EVENTS)?;
        }
        for change in run.memory.values() {
            match change {
                MemoryChange::Cell { handle, content } => {
                    write!(f, "\n  leaves {} in {}", content.display(ir), handle.display(ir))
                }
                MemoryChange::Element { handle, position, content } => {
                    let content = content.display(ir);
                    write!(f, "\n  leaves {content} in {}[{position}]", handle.display(ir))
                }
                MemoryChange::Freed { handle } => write!(f, "\n  frees {}", handle.display(ir)),
            }?;
        }
        Ok(())
    }
}
