//! Running an op that has no semantics along the edges of its region flow.
//!
//! If neither the terminator nor `RegionFlow::next` says which edge control takes, a hash called
//! the *path* decides. The path covers the *control operands* so far: the operands that no edge
//! forwards, such as conditions. It leaves out the op's name and the forwarded data, so that a pass
//! may add and remove loop values, or turn regions into functions. If there are no control operands,
//! the path includes the op's attributes, such as a fixed count, and the run's salt, so that each
//! edge is taken in some runs.

use std::ops::Range;

use regionir::prelude::*;

use super::datum::Datum;
use super::digest::Digest;
use super::digester::EMPTY_LIST;
use super::machine::{Ending, Evaluation, Machine};
use super::repetition::LoopWatch;
use super::run::Halt;

/// Control stays in an op at most this many times when it could also leave.
const MAX_EXITS_DECLINED: u64 = 4;

/// A place that control is about to leave: the start of the op, or the end of a region or function.
struct Departure<'e> {
    place: Place,
    /// The terminator that left the region at `place`.
    exit: Option<Op>,
    /// The edges that control can take from here.
    edges: Vec<&'e Edge>,
    /// The arguments that the region was entered with.
    arguments: Vec<Datum>,
    /// The operands of the op, or of the region's exit.
    operands: Vec<Datum>,
    /// `operands` as constants.
    constants: Vec<Option<Attr>>,
}

/// What has decided where control went, in one execution of an op.
#[derive(Default)]
struct Path {
    digest: Digest,
    has_control_operands: bool,
    /// How often control could either stay in the op or leave it.
    exits_offered: u64,
}

impl Machine<'_> {
    /// Runs `op` along the edges of `flow`, and gives its results.
    pub(super) fn follow_flow(
        &mut self,
        op: Op,
        flow: &dyn RegionFlow,
        operands: &[Datum],
    ) -> Evaluation {
        let ir = self.ir;
        self.apply_declared_effects(op, operands)?;
        let edges = flow.edges(ir);
        let edges_from = |place, exit: Option<Op>| -> Vec<&Edge> {
            let applies =
                |edge: &Edge| exit.map_or(!edge.is_restricted(), |exit| edge.applies_to(ir, exit));
            edges.iter().filter(|edge| edge.from == place && applies(edge)).collect()
        };

        let mut watch = LoopWatch::new();
        let mut path = Path::default();
        let mut from = Departure {
            place: Place::Op,
            exit: None,
            edges: edges_from(Place::Op, None),
            arguments: Vec::new(),
            operands: operands.to_vec(),
            constants: self.constants(op.operands(ir), operands),
        };
        loop {
            self.add_control_operands(op, &from, &mut path)?;
            let next = match from.exit {
                Some(exit) => flow.place_after(ir, exit, edges.iter(), &from.constants),
                None => flow.next(ir, from.place, &from.constants),
            };
            let to = match next {
                Some(to) => to,
                None => self.choose_target(op, &from, &mut path),
            };

            let region = match to {
                Place::Region(region) => region,
                Place::Function(symbol) => self
                    .resolve(op, symbol)
                    .ok_or_else(|| self.unsupported(op, "runs a function that has no body"))?,
                _ => return Ok(self.carry(&from, to, op.results(ir), path.digest)),
            };
            let arguments = self.carry(&from, to, region.arguments(ir), path.digest);
            self.check_progress(&mut watch, to, &arguments)?;
            let Ending { exit, operands } = match to {
                Place::Function(_) => {
                    Ending { exit: None, operands: self.call_body(region, arguments.clone())? }
                }
                _ => self.run_to_exit(region, arguments.clone())?,
            };

            let constants = self.exit_constants(region, exit, &operands);
            from = Departure {
                place: to,
                exit,
                edges: edges_from(to, exit),
                arguments,
                operands,
                constants,
            };
        }
    }

    /// Adds the control operands of `from` to `path`.
    fn add_control_operands(
        &mut self,
        op: Op,
        from: &Departure<'_>,
        path: &mut Path,
    ) -> Result<(), Halt> {
        let carrying = from.edges.iter().filter(|edge| edge.carries == Carries::Operands);
        let carried: Vec<_> = carrying.map(|edge| edge.sources.clone()).collect();
        let control = self.control_digest(op, &from.operands, &carried)?;
        path.has_control_operands |= control != EMPTY_LIST;
        path.digest = path.digest.with(control);
        Ok(())
    }

    /// Chooses by `path` where control goes. It leaves the op about once in three times that it
    /// can.
    fn choose_target(&mut self, op: Op, from: &Departure<'_>, path: &mut Path) -> Place {
        let inner_targets = inner_targets(&from.edges);
        if inner_targets.is_empty() {
            return Place::Op;
        }
        let can_leave = from.edges.iter().any(|edge| edge.to == Place::Op);

        if can_leave || inner_targets.len() > 1 {
            // Change the version, to keep loop detection from firing: the path differs in each
            // iteration, so a repeated state does not imply an endless loop.
            self.resources.version += 1;
            if !path.has_control_operands {
                path.digest = path.digest.with(self.op_digest(op)).with_word(self.salt);
            }
        }
        if can_leave {
            path.exits_offered += 1;
            if path.exits_offered > MAX_EXITS_DECLINED || path.digest.bits.is_multiple_of(3) {
                return Place::Op;
            }
        }
        inner_targets[(path.digest.bits >> 8) as usize % inner_targets.len()]
    }

    /// The `operands` of `exit` as constants. If `exit` is not known, `region` is the body of a
    /// function, whose exits all have the same types.
    fn exit_constants(
        &self,
        region: Region,
        exit: Option<Op>,
        operands: &[Datum],
    ) -> Vec<Option<Attr>> {
        let ir = self.ir;
        let fits = |exit: &Op| exit.operands(ir).len() == operands.len();
        match exit.filter(fits).or_else(|| region.exits(ir).find(fits)) {
            Some(exit) => self.constants(exit.operands(ir), operands),
            None => Vec::new(),
        }
    }

    /// The data for `targets`, which are the values at `to`. Those that no edge feeds, such as an
    /// induction variable, depend on the `path`.
    fn carry(
        &mut self,
        from: &Departure<'_>,
        to: Place,
        targets: Values<'_>,
        path: Digest,
    ) -> Vec<Datum> {
        let mut fed = vec![None; targets.len()];
        for edge in from.edges.iter().filter(|edge| edge.to == to) {
            let list =
                if edge.carries == Carries::Arguments { &from.arguments } else { &from.operands };
            let sources = &list[clamp(&edge.sources, list.len())];
            let range = clamp(&edge.targets, targets.len());
            let carried = self.convert_list(sources, targets.slice(range.clone()));
            fed.splice(range, carried.into_iter().map(Some));
        }

        let mut data = Vec::new();
        let mut digest = path;
        for (datum, target) in fed.into_iter().zip(targets) {
            if let Some(datum) = datum {
                data.push(datum);
            } else {
                // As in `choose_target`, a repeated state no longer implies an endless loop.
                self.resources.version += 1;
                digest = digest.with_word(1);
                data.push(self.arbitrary(target.ty(self.ir), digest));
            }
        }
        data
    }

    /// The data for `targets`. These are `sources` if the two lists have the same length, and
    /// otherwise an uninterpreted function of `sources`.
    fn convert_list(&mut self, sources: &[Datum], targets: Values<'_>) -> Vec<Datum> {
        if sources.len() == targets.len() {
            return sources.to_vec();
        }
        match self.resources.digester.data(self.ir, sources) {
            Some(digest) => self.arbitrary_list(targets, digest),
            None => vec![Datum::Poison; targets.len()],
        }
    }
}

/// The regions and functions that `edges` lead to.
///
/// Different edges to one place are parts of one transfer, and count once. Equal edges count
/// separately, as when two branches of an op run the same function.
fn inner_targets(edges: &[&Edge]) -> Vec<Place> {
    let mut targets = Vec::new();
    for edge in edges.iter().filter(|edge| edge.to != Place::Op) {
        let first_to_same_place = edges.iter().find(|other| other.to == edge.to);
        if first_to_same_place == Some(edge) {
            targets.push(edge.to);
        }
    }
    targets
}

/// The part of `range` that is within a list of length `len`.
fn clamp(range: &Range<usize>, len: usize) -> Range<usize> {
    range.start.min(len)..range.end.min(len)
}
