//! Iterators over nested ops. They borrow the `Ir`; a [`Walker`](crate::Walker) does not.

use std::fmt;
use std::marker::PhantomData;

use crate::storage::OpData;
use crate::{Block, DeclaredOp, Ir, Op, Region};

/// The position of a walk among the ops that one op, region or block holds directly.
#[derive(Clone, Copy, Default)]
struct Level<'a> {
    /// The next op of the current block.
    op: Option<Op>,
    /// The next block of the current region.
    block: Option<Block>,
    /// The regions after the current one.
    regions: &'a [Region],
}

impl<'a> Level<'a> {
    /// The start of `regions`.
    #[inline]
    fn within(regions: &'a [Region]) -> Self {
        Self { regions, ..Self::default() }
    }

    #[inline]
    fn next(&mut self, ir: &'a Ir) -> Option<(Op, &'a OpData)> {
        loop {
            if let Some(op) = self.op {
                let data = &ir.ops[op];
                self.op = data.next;
                return Some((op, data));
            }
            if let Some(block) = self.block {
                let data = &ir.blocks[block];
                self.op = data.first;
                self.block = data.next;
            } else {
                self.block = self.regions.split_off_first()?.entry(ir);
            }
        }
    }
}

/// Ops in pre-order: each before the ops within it. It does not recurse.
///
/// ```
/// # use regionir::{Context, Dialects, Ir};
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#""t.outer"() ({ "t.inner"() : () -> () }) : () -> ()"#)?;
/// let mut walk = module.walk(&ir);
/// let mut names = Vec::new();
/// while let Some(op) = walk.next() {
///     names.push(op.name(&ir));
///     if op.name(&ir) == "t.outer" {
///         walk.skip_regions();
///     }
/// }
/// assert_eq!(names, ["builtin.module", "t.outer"]);
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Walk<'a> {
    ir: &'a Ir,
    /// The op to return first, until it is returned.
    root: Option<Op>,
    level: Level<'a>,
    /// The levels that enclose `level`, outermost first.
    outer: Vec<Level<'a>>,
    /// The regions of the op returned last, which the next step enters.
    regions: &'a [Region],
}

impl<'a> Walk<'a> {
    #[inline]
    fn new(ir: &'a Ir, root: Option<Op>, level: Level<'a>) -> Self {
        Self { ir, root, level, outer: Vec::new(), regions: &[] }
    }

    /// Skips the ops nested in the op that was returned last.
    #[inline]
    pub fn skip_regions(&mut self) {
        self.regions = &[];
    }
}

impl Iterator for Walk<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        // Mostly the next op is in the same block. Only that case is inlined.
        let Some(op) = self.level.op.filter(|_| self.regions.is_empty()) else {
            return self.next_elsewhere();
        };
        let data = &self.ir.ops[op];
        self.level.op = data.next;
        self.regions = self.ir.regions_of(data);
        Some(op)
    }
}

impl Walk<'_> {
    /// The next op, wherever it is.
    #[inline(never)]
    fn next_elsewhere(&mut self) -> Option<Op> {
        if !self.regions.is_empty() {
            let inner = Level::within(std::mem::take(&mut self.regions));
            self.outer.push(std::mem::replace(&mut self.level, inner));
        }
        let (op, data) = loop {
            if let Some(next) = self.level.next(self.ir) {
                break next;
            }
            if let Some(root) = self.root.take() {
                break (root, &self.ir.ops[root]);
            }
            self.level = self.outer.pop()?;
        };
        self.regions = self.ir.regions_of(data);
        Some(op)
    }
}

impl fmt::Debug for Walk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").finish_non_exhaustive()
    }
}

/// The ops of a [`Walk`] that are `O`s.
#[derive(Clone, Debug)]
pub struct WalkOf<'a, O> {
    walk: Walk<'a>,
    op: PhantomData<O>,
}

impl<O: DeclaredOp> Iterator for WalkOf<'_, O> {
    type Item = O;

    #[inline]
    fn next(&mut self) -> Option<O> {
        let ir = self.walk.ir;
        self.walk.find_map(|op| op.cast(ir))
    }
}

/// Ops in post-order.
#[derive(Clone)]
struct PostOrder<'a> {
    ir: &'a Ir,
    /// The op that holds `level`, and comes after it.
    owner: Option<Op>,
    level: Level<'a>,
    /// The levels around `level`, with their owners.
    outer: Vec<(Option<Op>, Level<'a>)>,
}

impl<'a> PostOrder<'a> {
    #[inline]
    fn new(ir: &'a Ir, owner: Option<Op>, level: Level<'a>) -> Self {
        Self { ir, owner, level, outer: Vec::new() }
    }
}

impl Iterator for PostOrder<'_> {
    type Item = Op;

    fn next(&mut self) -> Option<Op> {
        while let Some((op, data)) = self.level.next(self.ir) {
            let regions = self.ir.regions_of(data);
            if regions.is_empty() {
                return Some(op);
            }
            self.outer.push((self.owner, self.level));
            self.owner = Some(op);
            self.level = Level::within(regions);
        }
        let finished = self.owner;
        (self.owner, self.level) = self.outer.pop().unwrap_or_default();
        finished
    }
}

impl Op {
    /// This op, and then all nested ops, in pre-order.
    #[inline]
    #[track_caller]
    pub fn walk(self, ir: &Ir) -> Walk<'_> {
        ir.ops.check(self);
        Walk::new(ir, Some(self), Level::default())
    }

    /// All the ops within this one and then itself, in post-order, as MLIR walks by default.
    #[inline]
    #[track_caller]
    pub fn walk_post_order(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        PostOrder::new(ir, Some(self), Level::within(ir.regions_of(&ir.ops[self])))
    }

    /// Each `O` of [`walk`](Self::walk).
    #[inline]
    #[track_caller]
    pub fn walk_of<O: DeclaredOp>(self, ir: &Ir) -> WalkOf<'_, O> {
        WalkOf { walk: self.walk(ir), op: PhantomData }
    }
}

/// Gives a region or a block its walks. `$first` is the method that gives `$field` of the top
/// level.
macro_rules! walks {
    ($handle:ident, $field:ident = $first:ident) => {
        impl $handle {
            /// All the nested ops, in pre-order.
            #[inline]
            #[track_caller]
            pub fn walk(self, ir: &Ir) -> Walk<'_> {
                Walk::new(ir, None, Level { $field: self.$first(ir), ..Level::default() })
            }

            /// All the nested ops, in post-order.
            #[inline]
            #[track_caller]
            pub fn walk_post_order(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
                PostOrder::new(ir, None, Level { $field: self.$first(ir), ..Level::default() })
            }

            /// Each `O` of [`walk`](Self::walk).
            #[inline]
            #[track_caller]
            pub fn walk_of<O: DeclaredOp>(self, ir: &Ir) -> WalkOf<'_, O> {
                WalkOf { walk: self.walk(ir), op: PhantomData }
            }
        }
    };
}
walks!(Region, block = entry);
walks!(Block, op = first_op);
