//! Runs an op that has no semantics along its region flow.
//!
//! The way that control takes depends on the operands that no edge carries, and on the turn. It
//! depends neither on the op's name nor on what it carries, so a pass may add and remove slots, or
//! turn regions into functions. Where there is no such operand, it depends on the op's attributes, such
//! as a fixed count, and on the run's salt, so that some runs take each way.

use std::ops::Range;

use regionir::prelude::*;

use super::digest::Digest;
use super::machine::{Data, Machine};
use super::repetition::LoopWatch;
use super::{Datum, Halt};

/// After this many choices, control takes the first way out that it is offered.
const MOST_CHOICES: u64 = 4;

/// The data at the start of an edge.
struct Departure {
    place: Place,
    arguments: Vec<Datum>,
    operands: Vec<Datum>,
}

fn within<T>(items: &[T], range: &Range<usize>) -> Range<usize> {
    range.start.min(items.len())..range.end.min(items.len())
}

impl Machine<'_> {
    /// Stands for the operands that are in none of the `carried` ranges.
    pub(super) fn steering(
        &mut self,
        op: Op,
        operands: &[Datum],
        carried: &[Range<usize>],
    ) -> Result<Digest, Halt> {
        let steers = |(index, _): &(usize, _)| !carried.iter().any(|range| range.contains(index));
        let data = operands.iter().enumerate().filter(steers).map(|(_, datum)| datum);
        self.world.digests.data(self.ir, data).ok_or_else(|| self.poisoned(op))
    }

    pub(super) fn follow_flow(
        &mut self,
        op: Op,
        flow: &dyn RegionFlow,
        operands: &[Datum],
    ) -> Data {
        let ir = self.ir;
        self.declared_effects(op, operands)?;
        let edges = flow.edges(ir);
        let mut at = Departure { place: Place::Op, arguments: vec![], operands: operands.to_vec() };
        let mut body = None;
        let mut watch = LoopWatch::new();
        let mut path = Digest::default();
        let mut choices = 0;
        let mut is_steered = false;
        loop {
            let leaving: Vec<_> = edges.iter().filter(|edge| edge.from == at.place).collect();
            let steering = self.steering_at(op, &at, &leaving)?;
            is_steered |= steering != Digest::OF_NO_DATA;
            path = path.then(steering);
            let constants = match body {
                None => self.constants(op.operands(ir), operands),
                Some(body) => self.exit_constants(body, &at.operands),
            };
            // Edges to one place are one way, unless they repeat: two branches may share a function.
            let is_way = |edge: &Edge| leaving.iter().find(|it| it.to == edge.to) == Some(&edge);
            let inward = leaving.iter().filter(|edge| edge.to != Place::Op && is_way(edge));
            let ways: Vec<Place> = inward.map(|edge| edge.to).collect();
            let can_leave = ways.is_empty() || leaving.iter().any(|edge| edge.to == Place::Op);
            let to = flow.next(ir, at.place, &constants).unwrap_or_else(|| {
                // The way depends on the turn, so a turn that looks like an earlier one proves nothing.
                self.world.version += u64::from(ways.len() + usize::from(can_leave) > 1);
                if !is_steered && ways.len() + usize::from(can_leave) > 1 {
                    path = path.then(self.identity(op)).and(self.salt);
                }
                choices += u64::from(can_leave && !ways.is_empty());
                let pick = (path.0 >> 8) as usize;
                match can_leave {
                    true if ways.is_empty() || choices > MOST_CHOICES || path.0 % 3 == 0 => {
                        Place::Op
                    }
                    _ => ways[pick % ways.len()],
                }
            });

            let region = match to {
                Place::Region(region) => region,
                Place::Function(symbol) => self
                    .resolve(op, symbol)
                    .ok_or_else(|| self.unsupported(op, "runs a function that has no body"))?,
                _ => return Ok(self.carry(&at, &leaving, to, op.results(ir), path)),
            };
            let arguments = self.carry(&at, &leaving, to, region.arguments(ir), path);
            watch.turn(self, to, &arguments)?;
            let operands = match to {
                Place::Function(_) => self.call_body(region, arguments.clone())?,
                _ => self.run_region(region, arguments.clone())?,
            };
            (at, body) = (Departure { place: to, arguments, operands }, Some(region));
        }
    }

    fn steering_at(&mut self, op: Op, at: &Departure, leaving: &[&Edge]) -> Result<Digest, Halt> {
        let carried = leaving.iter().filter(|edge| edge.carries == Carries::Operands);
        let carried: Vec<_> = carried.map(|edge| edge.sources.clone()).collect();
        self.steering(op, &at.operands, &carried)
    }

    /// The exits of a region agree on types, so any one of them tells those.
    fn exit_constants(&self, body: Region, operands: &[Datum]) -> Vec<Option<Attr>> {
        let exit = body.exits(self.ir).find(|it| it.operands(self.ir).len() == operands.len());
        exit.map_or_else(Vec::new, |exit| self.constants(exit.operands(self.ir), operands))
    }

    /// The data for the `targets` at `to`. Those that no edge feeds depend on the `path` so far.
    fn carry(
        &mut self,
        at: &Departure,
        leaving: &[&Edge],
        to: Place,
        targets: Values<'_>,
        path: Digest,
    ) -> Vec<Datum> {
        let ir = self.ir;
        let mut data = vec![None; targets.len()];
        for edge in leaving.iter().filter(|edge| edge.to == to) {
            let from =
                if edge.carries == Carries::Arguments { &at.arguments } else { &at.operands };
            let sources = &from[within(from, &edge.sources)];
            let fed = within(&data, &edge.targets);
            let carried = if sources.len() == fed.len() {
                sources.to_vec()
            } else {
                match self.world.digests.data(ir, sources) {
                    Some(digest) => self.made_up(targets.slice(fed.clone()), digest),
                    None => vec![Datum::Poison; fed.len()],
                }
            };
            data.splice(fed, carried.into_iter().map(Some));
        }
        self.world.version += u64::from(data.contains(&None));
        let mut own = path;
        let fill = |(datum, target): (Option<Datum>, Value)| {
            datum.unwrap_or_else(|| {
                own = own.and(1);
                self.arbitrary(target.ty(ir), own.0)
            })
        };
        data.into_iter().zip(targets).map(fill).collect()
    }
}
