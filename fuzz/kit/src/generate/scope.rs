//! Which values may be used at the site.

use std::ops::Range;

use regionir::prelude::*;

use super::branches::Exits;
use super::{Feature, Site};

/// How far back a pick looks, once it has a candidate.
const WINDOW: usize = 24;

/// The state of one function in the making.
#[derive(Default)]
pub(super) struct Scope {
    /// Those that dominate the site, oldest first.
    values: Vec<Value>,
    /// Those that are meant to stay unused.
    shunned: HandleSet<Value>,
    frames: Vec<Frame>,
    /// The positions of values that vary in a loop, while invariant ops are being made.
    hidden: Range<usize>,
    /// How many steps are under way.
    pub(super) depth: usize,
    /// The entry block, if the function may still get more arguments.
    pub(super) open_entry: Option<Block>,
    /// How to leave each of the regions round the site that may have several blocks.
    pub(super) exits: Vec<Exits>,
    /// The blocks in which the branches round the site meet again.
    pub(super) joins: Vec<Block>,
}

/// A block that is being filled.
pub(super) struct Frame {
    pub(super) block: Block,
    /// The last op whose results are in scope.
    seen: Option<Op>,
    /// The position of its first value.
    start: usize,
    /// The position of the first value that it may use, if it may not use them all.
    horizon: Option<usize>,
    /// The position of the first value of the innermost loop.
    loop_start: Option<usize>,
    /// Whether a step may end the block and go on in another.
    pub(super) may_branch: bool,
    /// A small number that is above zero here, but perhaps not outside the loop.
    pub(super) guard: Option<Value>,
}

/// A point in a block to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    last: Option<Op>,
    value_count: usize,
}

impl Scope {
    pub(super) fn frame(&self) -> &Frame {
        self.frames.last().expect("a site is in a block")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a site is in a block")
    }

    pub(super) fn is_in_loop(&self) -> bool {
        self.frame().loop_start.is_some()
    }

    /// Says that the values from here on vary in a loop. It returns what `end_loop` needs.
    pub(super) fn start_loop(&mut self) -> Option<usize> {
        let start = self.values.len();
        self.frame_mut().loop_start.replace(start)
    }

    pub(super) fn end_loop(&mut self, outer: Option<usize>) {
        self.frame_mut().loop_start = outer;
    }

    /// The values that may be used, from the one before `end` backwards.
    fn visible(&self, end: usize) -> impl Iterator<Item = Value> {
        (self.frame().horizon.unwrap_or(0)..end)
            .rev()
            .filter(|index| !self.hidden.contains(index))
            .map(|index| self.values[index])
            .filter(|&value| !self.shunned.contains(value))
    }
}

/// # Values in scope
impl Site<'_> {
    /// Runs `build` with the site in `block`, which is in a region of an op of the present block, or
    /// of one that will be put there. The block's arguments are in scope, and so are the outer
    /// values unless an op on the way is isolated.
    pub fn within<R>(&mut self, block: Block, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scope.frames.last().map(|frame| frame.block);
        let is_nested = outer.is_some_and(|it| it.parent_region(self) != block.parent_region(self));
        let mut owners = Vec::new();
        if outer.is_some() {
            self.catch_up();
        }
        for op in block.parent_op(self).into_iter().filter(|_| is_nested) {
            for op in std::iter::successors(Some(op), |op| op.parent_op(self)) {
                owners.push(op);
                if op.parent_block(self) == outer {
                    break;
                }
            }
        }
        let later = self.take_values_from(owners.last().copied());
        let start = self.scope.values.len();
        let is_cut_off = is_nested && !self.has(Feature::Captures)
            || owners.iter().any(|op| op.has(self, Traits::ISOLATED));
        let is_loop = owners.iter().any(|op| op.interface::<dyn Loop>(self).is_some());
        let outer = self.scope.frames.last().filter(|_| !is_cut_off);
        self.scope.frames.push(Frame {
            block,
            seen: None,
            start,
            horizon: if is_cut_off { Some(start) } else { outer.and_then(|it| it.horizon) },
            loop_start: if is_loop { Some(start) } else { outer.and_then(|it| it.loop_start) },
            may_branch: false,
            guard: outer.and_then(|it| it.guard),
        });
        self.scope.values.extend(block.arguments(&self.ir));
        let result = build(self);
        self.catch_up();
        self.scope.frames.pop();
        self.scope.values.truncate(start);
        self.scope.values.extend(later);
        result
    }

    /// Takes the results of `op`, and of the ops after it, out of scope.
    fn take_values_from(&mut self, op: Option<Op>) -> Vec<Value> {
        let Some(op) = op.filter(|op| op.parent_block(self) == Some(self.block())) else {
            return Vec::new();
        };
        let mut cut = self.scope.values.len();
        for index in (self.scope.frame().start..cut).rev() {
            match self.scope.values[index].defining_op(self) {
                Some(it)
                    if it.parent_block(self) == Some(self.block()) && !it.is_before(self, op) =>
                {
                    cut = index;
                }
                Some(_) => break,
                None => {}
            }
        }
        self.scope.values.split_off(cut)
    }

    /// Goes on in `block`, which the present block dominates.
    pub(super) fn continue_in(&mut self, block: Block) {
        self.catch_up();
        self.budget = self.budget.saturating_sub(1);
        let frame = self.scope.frame_mut();
        (frame.block, frame.seen) = (block, None);
        self.scope.values.extend(block.arguments(&self.ir));
    }

    /// The ops after `last`, without the terminator.
    fn ops_after(&self, last: Option<Op>) -> Vec<Op> {
        let first = last.map_or_else(|| self.block().first_op(self), |op| op.next_op(self));
        std::iter::successors(first, |op| op.next_op(self))
            .take_while(|op| !op.has(self, Traits::TERMINATOR))
            .collect()
    }

    /// Brings the results of new ops into scope, and pays for the ops.
    pub(super) fn catch_up(&mut self) {
        for op in self.ops_after(self.scope.frame().seen) {
            self.scope.values.extend(op.results(&self.ir));
            self.scope.frame_mut().seen = Some(op);
            self.budget = self.budget.saturating_sub(1 + op.regions(self).len());
        }
    }

    pub(super) fn mark(&mut self) -> Mark {
        self.catch_up();
        Mark { last: self.scope.frame().seen, value_count: self.scope.values.len() }
    }

    pub(super) fn ops_since(&self, mark: Mark) -> Vec<Op> {
        self.ops_after(mark.last)
    }

    /// Erases what was added to the block since `mark`.
    pub(super) fn roll_back(&mut self, mark: Mark) {
        self.catch_up();
        let ops = self.ops_since(mark);
        self.budget += ops.iter().map(|op| 1 + op.regions(self).len()).sum::<usize>();
        self.ir.erase_ops(ops);
        self.scope.values.truncate(mark.value_count);
        self.scope.frame_mut().seen = mark.last;
    }

    /// Runs `build` with only the values from outside the innermost loop in scope, if there is one.
    pub(super) fn invariantly(&mut self, build: impl FnOnce(&mut Self)) {
        self.catch_up();
        let Some(start) = self.scope.frame().loop_start else { return };
        let old = std::mem::replace(&mut self.scope.hidden, start..self.scope.values.len());
        build(self);
        self.scope.hidden = old;
    }

    /// Keeps the generator from using `value`, and from offering it to hooks.
    pub fn hide(&mut self, value: Value) {
        self.scope.shunned.insert(value);
    }

    /// All the values that may be used here, newest first.
    pub fn values_in_scope(&mut self) -> Vec<Value> {
        self.catch_up();
        self.scope.visible(self.scope.values.len()).collect()
    }

    /// A value in scope whose type `accept` accepts. Unused and recent ones are the likeliest.
    pub fn pick(&mut self, accept: impl Fn(&Ir, Type) -> bool) -> Option<Value> {
        self.pick_value(|ir, value| accept(ir, value.ty(ir)))
    }

    pub(super) fn pick_value(&mut self, accept: impl Fn(&Ir, Value) -> bool) -> Option<Value> {
        self.catch_up();
        let count = self.scope.values.len();
        let end = if self.chance(1, 5) { self.number(0..=count) } else { count };
        let (first, rest) = [end, count].into_iter().find_map(|end| {
            let mut values = self.scope.visible(end);
            Some((values.find(|&value| accept(self, value))?, values.take(WINDOW)))
        })?;
        let mut found = vec![first];
        found.extend(rest.filter(|&value| accept(self, value)));
        // Constants are plentiful, and a program made of them just folds away.
        let wants_unused = self.chance(3, 5);
        let wants_variable = self.chance(3, 4);
        let mut narrow = |keep: &dyn Fn(&Value) -> bool| {
            if found.iter().any(keep) {
                found.retain(keep);
            }
        };
        narrow(&|value| !wants_unused || !value.is_used(self));
        narrow(&|value| !wants_variable || value.constant(self).is_none());
        self.choose_any(&found)
    }

    /// The arguments and results in this block that nothing uses yet, oldest first, without
    /// constants. An op whose results are not yet settled does well to yield them.
    pub fn unused_values(&mut self) -> Vec<Value> {
        self.catch_up();
        let is_wanted = |value: &Value| {
            !value.is_used(self)
                && !self.scope.shunned.contains(*value)
                && value.constant(self).is_none()
        };
        self.scope.values[self.scope.frame().start..].iter().copied().filter(is_wanted).collect()
    }

    /// A new argument of the function round the site, unless its signature is settled or its
    /// arguments cannot be used here.
    pub fn argument(&mut self, ty: Type) -> Option<Value> {
        let entry = self.scope.open_entry.filter(|_| self.scope.frame().horizon.is_none())?;
        self.catch_up();
        let argument = self.ir.add_argument(entry, self.ir.unknown_loc(), ty);
        self.scope.values.push(argument);
        Some(argument)
    }
}
