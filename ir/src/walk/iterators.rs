//! Iterators over nested ops. They borrow the `Ir`; a [`Walker`](crate::Walker) does not.

use std::fmt;
use std::marker::PhantomData;

use crate::storage::OpData;
use crate::{Block, DeclaredOp, Ir, Op, Region};

/// Where a walk stands among the ops that one op, region or block holds directly.
#[derive(Clone, Copy, Default)]
struct Level<'a> {
    op: Option<Op>,
    block: Option<Block>,
    regions: &'a [Region],
}

impl<'a> Level<'a> {
    #[inline]
    fn next(&mut self, ir: &'a Ir) -> Option<(Op, &'a OpData)> {
        loop {
            if let Some(op) = self.op {
                let data = &ir.ops[op];
                self.op = data.next;
                return Some((op, data));
            }
            if let Some(block) = self.block {
                (self.op, self.block) = (ir.blocks[block].first, ir.blocks[block].next);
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
/// let (mut walk, mut names) = (module.walk(&ir), Vec::new());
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
    root: Option<Op>,
    level: Level<'a>,
    outer: Vec<Level<'a>>,
    /// Those of the op returned last.
    regions: &'a [Region],
}

impl<'a> Walk<'a> {
    #[inline]
    fn new(ir: &'a Ir, root: Option<Op>, level: Level<'a>) -> Self {
        Self { ir, root, level, outer: Vec::new(), regions: &[] }
    }

    /// Leaves out the ops within the one returned last.
    #[inline]
    pub fn skip_regions(&mut self) {
        self.regions = &[];
    }
}

impl Iterator for Walk<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        if !self.regions.is_empty() {
            let inner = Level { regions: std::mem::take(&mut self.regions), ..Level::default() };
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
pub struct WalkOf<'a, O>(Walk<'a>, PhantomData<O>);

impl<O: DeclaredOp> Iterator for WalkOf<'_, O> {
    type Item = O;

    #[inline]
    fn next(&mut self) -> Option<O> {
        let ir = self.0.ir;
        self.0.find_map(|op| op.cast(ir))
    }
}

/// Ops in post-order. `owner` is the op whose regions `level` goes through.
#[inline]
fn post_order<'a>(
    ir: &'a Ir,
    mut owner: Option<Op>,
    mut level: Level<'a>,
) -> impl Iterator<Item = Op> + Clone {
    let mut outer = Vec::new();
    std::iter::from_fn(move || {
        while let Some((op, data)) = level.next(ir) {
            let regions = ir.regions_of(data);
            if regions.is_empty() {
                return Some(op);
            }
            outer.push((owner, level));
            (owner, level) = (Some(op), Level { regions, ..Level::default() });
        }
        let finished = owner;
        (owner, level) = outer.pop().unwrap_or_default();
        finished
    })
}

impl Op {
    /// This op and all within it, in pre-order.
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
        post_order(
            ir,
            Some(self),
            Level { regions: ir.regions_of(&ir.ops[self]), ..Level::default() },
        )
    }

    /// Each `O` of [`walk`](Self::walk).
    #[inline]
    #[track_caller]
    pub fn walk_of<O: DeclaredOp>(self, ir: &Ir) -> WalkOf<'_, O> {
        WalkOf(self.walk(ir), PhantomData)
    }
}

macro_rules! walks {
    ($handle:ident, $field:ident = $first:ident) => {
        impl $handle {
            /// All the ops within it, in pre-order.
            #[inline]
            #[track_caller]
            pub fn walk(self, ir: &Ir) -> Walk<'_> {
                Walk::new(ir, None, Level { $field: self.$first(ir), ..Level::default() })
            }

            /// All the ops within it, in post-order.
            #[inline]
            #[track_caller]
            pub fn walk_post_order(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
                post_order(ir, None, Level { $field: self.$first(ir), ..Level::default() })
            }

            /// Each `O` of [`walk`](Self::walk).
            #[inline]
            #[track_caller]
            pub fn walk_of<O: DeclaredOp>(self, ir: &Ir) -> WalkOf<'_, O> {
                WalkOf(self.walk(ir), PhantomData)
            }
        }
    };
}
walks!(Region, block = entry);
walks!(Block, op = first_op);
