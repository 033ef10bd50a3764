//! What a run of a function shows, and whether a pass may change that.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use regionir::OpName;
use regionir::prelude::*;

use super::Datum;
use super::datum::Shown;
use super::digest::Digest;

/// Why a run ended without returning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// The behaviour is undefined, as after a division by zero. A pass may do anything then.
    Undefined(String),
    /// The program stopped itself, as a failed `cf.assert` does. A pass must keep that.
    Trap(String),
    /// It ran too many ops, or nested too many calls.
    OutOfFuel,
    /// The interpreter cannot tell what happens.
    Unsupported(String),
    /// It came back to a state that it had been in, so it would go on for ever, with no more events.
    /// A pass must keep that.
    NeverEnds,
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(why) => write!(f, "has undefined behaviour: {why}"),
            Self::Trap(why) => write!(f, "traps: {why}"),
            Self::NeverEnds => write!(f, "never ends"),
            Self::OutOfFuel => write!(f, "runs out of fuel"),
            Self::Unsupported(why) => write!(f, "cannot be interpreted: {why}"),
        }
    }
}

impl std::error::Error for Halt {}

/// Something that a program did to the world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The op that did it.
    pub op: Op,
    /// What it was done to.
    pub resource: Resource,
    /// What it was done with.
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
    /// What it returned, or why it did not.
    pub outcome: Result<Vec<Datum>, Halt>,
    /// Its events, in the order that they happened.
    pub trace: Vec<Event>,
    /// Whether no other run is allowed. It is false after an op that has a choice of results, such
    /// as one with `fastmath<fast>`, or a bitcast of a NaN.
    pub is_determined: bool,
    /// The kinds of op that ran as uninterpreted functions.
    pub(crate) uninterpreted_ops: Vec<OpName>,
    /// For each resource with events, what it is and what they were, sorted.
    pub(super) histories: Vec<(Digest, Digest)>,
    /// What was left in the cells that the caller can see, by their handles.
    pub(super) stored: BTreeMap<Digest, (Datum, Datum)>,
    /// The computations by ops without semantics that need not be defined on all operands.
    pub(super) survived: HashSet<Digest>,
    /// Those of them that the op does not promise to be safe.
    pub(super) risked: Vec<(Digest, Op)>,
}

impl Run {
    /// Whether a pass must keep what it did: it is determined, and it returned, trapped or never ends.
    pub fn is_binding(&self) -> bool {
        self.is_determined && matches!(self.outcome, Ok(_) | Err(Halt::Trap(_) | Halt::NeverEnds))
    }

    /// Why a pass may not turn `original` into this run of `ir`, if it may not.
    pub fn deviation_from(&self, ir: &Ir, original: &Self) -> Option<String> {
        if !original.is_binding() {
            return None;
        }
        match (&self.outcome, &original.outcome) {
            (Ok(now), Ok(before)) if now.len() == before.len() => {
                if let Some(index) = now.iter().zip(before).position(|(a, b)| !a.refines(b)) {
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
        let is_kept = |key| match (self.stored.get(key), original.stored.get(key)) {
            (_, Some((_, Datum::Poison))) => true,
            (Some((_, now)), Some((_, before))) => now.refines(before),
            _ => false,
        };
        let is_memory_seen = original.outcome != Err(Halt::NeverEnds);
        if is_memory_seen && !self.stored.keys().chain(original.stored.keys()).all(is_kept) {
            return Some("it leaves other values in memory".into());
        }
        let (_, op) = self.risked.iter().find(|(it, _)| !original.survived.contains(it))?;
        Some(format!("'{}' may not be speculated, but runs where it did not", op.name(ir)))
    }

    /// Shows it in a report. `ir` is the one that it ran in.
    pub fn display<'a>(&'a self, ir: &'a Ir) -> impl fmt::Display + 'a {
        Report(self, ir)
    }
}

struct Report<'a>(&'a Run, &'a Ir);

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_EVENTS: usize = 20;
        let &Self(run, ir) = self;
        match &run.outcome {
            Ok(results) => write!(f, "returns ({})", Shown(results, ir))?,
            Err(halt) => write!(f, "{halt}")?,
        }
        for event in run.trace.iter().take(MOST_EVENTS) {
            write!(f, "\n  {}({})", event.op.name(ir), Shown(&event.operands, ir))?;
            match &event.resource {
                Resource::Anything => {}
                Resource::Named(name) => write!(f, " on {}", name.to_str_lossy(ir))?,
                Resource::Datum(datum) => write!(f, " on {}", datum.display(ir))?,
            }
        }
        if run.trace.len() > MOST_EVENTS {
            write!(f, "\n  and {} more events", run.trace.len() - MOST_EVENTS)?;
        }
        for (handle, datum) in run.stored.values() {
            write!(f, "\n  leaves {} in {}", datum.display(ir), handle.display(ir))?;
        }
        Ok(())
    }
}
