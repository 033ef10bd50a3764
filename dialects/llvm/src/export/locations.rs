//! Turning the locations of one function's ops into LLVM's `DILocation`s.

use regionir::LocKind;
use regionir::prelude::*;

use super::problem::{Outcome, require};
use super::scopes::{ChainEnds, identity, is_definition};
use crate::debug::DILocalScopeAttr;

/// Call sites that share their parts can stand for an exponentially long chain of inlined calls.
const MAX_INLINED_DEPTH: u32 = 1 << 18;

/// A `DILocation`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub(super) line: u32,
    pub(super) column: u16,
    pub(super) scope: Attr,
    /// The index of the call that this code was inlined at.
    pub(super) inlined_at: Option<usize>,
    /// The identity of the subprogram of `scope`.
    pub(super) subprogram: Attr,
    /// The identity of the subprogram that the code was inlined into in the end.
    host: Attr,
    depth: u32,
}

/// A location, and what the locations around it say.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Query {
    loc: Loc,
    scope: Option<Attr>,
    inlined_at: Option<usize>,
}

enum Step {
    /// The index of the position, if the location has one.
    Answer(Option<usize>),
    Needs(Query),
}

pub(super) struct Locations<'a> {
    ctx: &'a Context,
    /// The subprogram of the function. Without one, no op has a position.
    pub(super) subprogram: Option<Attr>,
    pub(super) positions: HandleSet<Position>,
    answers: HandleMap<Query, Option<usize>>,
    subprograms: ChainEnds,
}

impl<'a> Locations<'a> {
    pub(super) fn new(ctx: &'a Context) -> Self {
        Self {
            ctx,
            subprogram: None,
            positions: HandleSet::new(),
            answers: HandleMap::new(),
            subprograms: ChainEnds::default(),
        }
    }

    /// The index of the position of an op at `loc`, if it has one.
    pub(super) fn of_op(&mut self, loc: Loc) -> Outcome<Option<usize>> {
        let index = self.find(loc)?;
        let is_own = index.is_none_or(|index| self.is_own(index));
        require!(is_own, "its location has the debug scope of another function");
        Ok(index)
    }

    /// Like [`of_op`](Self::of_op), but a location in another function has no position.
    pub(super) fn of_hint(&mut self, loc: Loc) -> Outcome<Option<usize>> {
        Ok(self.find(loc)?.filter(|&index| self.is_own(index)))
    }

    /// The index of the position that says that code has no line.
    pub(super) fn line_zero(&mut self) -> Outcome<Option<usize>> {
        self.subprogram.map(|scope| self.add(0, 0, scope, None)).transpose()
    }

    /// The identity of the subprogram that `scope` is within.
    pub(super) fn subprogram_of(&mut self, scope: Attr) -> Outcome<Attr> {
        let outer = self.subprograms.outside_blocks(self.ctx, scope);
        let is_in_code = is_definition(self.ctx, outer);
        require!(is_in_code, "a debug scope is not within the subprogram of a definition");
        Ok(identity(self.ctx, outer))
    }

    fn is_own(&self, index: usize) -> bool {
        self.subprogram.map(|own| identity(self.ctx, own)) == Some(self.positions[index].host)
    }

    fn find(&mut self, loc: Loc) -> Outcome<Option<usize>> {
        if self.subprogram.is_none() {
            return Ok(None);
        }
        let root = Query { loc, scope: self.subprogram, inlined_at: None };
        if let Some(&known) = self.answers.get(root) {
            return Ok(known);
        }
        // Each query has the index of the next part to look at, if its location is fused.
        let mut pending = vec![(root, 0)];
        while let Some((query, next_part)) = pending.last_mut() {
            match self.step(*query, next_part)? {
                Step::Answer(answer) => {
                    self.answers.insert(*query, answer);
                    pending.pop();
                }
                Step::Needs(inner) => pending.push((inner, 0)),
            }
        }
        Ok(self.answers[root])
    }

    fn step(&mut self, query: Query, next_part: &mut usize) -> Outcome<Step> {
        let ctx = self.ctx;
        let known = |inner: Query| match self.answers.get(inner) {
            Some(&answer) => Step::Answer(answer),
            None => Step::Needs(inner),
        };
        Ok(match query.loc.kind(ctx) {
            LocKind::File(span) => {
                let add = |scope| self.add(span.line, span.column, scope, query.inlined_at);
                Step::Answer(query.scope.map(add).transpose()?)
            }
            LocKind::Name { child, .. } => known(Query { loc: child, ..query }),
            LocKind::Fused { parts, metadata } => {
                let is_scope = |&attr: &Attr| DILocalScopeAttr::from_attr(ctx, attr).is_some();
                let scope = metadata.filter(is_scope).or(query.scope);
                while let Some(&loc) = parts.get(*next_part) {
                    match known(Query { loc, scope, ..query }) {
                        Step::Answer(None) => *next_part += 1,
                        step => return Ok(step),
                    }
                }
                Step::Answer(None)
            }
            LocKind::CallSite { callee, caller } => {
                let call = match known(Query { loc: caller, ..query }) {
                    Step::Answer(call) => call.or(query.inlined_at),
                    step => return Ok(step),
                };
                if call.is_none() {
                    return Ok(Step::Answer(None));
                }
                // A callee without a scope of its own counts as the call.
                match known(Query { loc: callee, scope: None, inlined_at: call }) {
                    Step::Answer(inlined) => Step::Answer(inlined.or(call)),
                    step => step,
                }
            }
            _ => Step::Answer(None),
        })
    }

    fn add(
        &mut self,
        line: u32,
        column: u32,
        scope: Attr,
        inlined_at: Option<usize>,
    ) -> Outcome<usize> {
        let subprogram = self.subprogram_of(scope)?;
        let call = inlined_at.map(|index| self.positions[index]);
        let depth = call.map_or(0, |call| call.depth + 1);
        require!(depth <= MAX_INLINED_DEPTH, "its location has more than 2^18 inlined calls");
        Ok(self.positions.index_or_insert(Position {
            line,
            column: column.try_into().unwrap_or(0),
            scope,
            inlined_at,
            subprogram,
            host: call.map_or(subprogram, |call| call.host),
            depth,
        }))
    }
}
