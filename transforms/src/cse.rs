//! Common subexpression elimination.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::cse;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%x: i32, %y: i32) -> (i32, i32) {
//!        %a = arith.addi %x, %y : i32
//!        %b = arith.addi %y, %x : i32
//!        return %a, %b : i32, i32
//!      }",
//! )?;
//! assert!(cse::run(&mut ir, module));
//! assert!(module.display(&ir).to_string().contains("return %0, %0"));
//! # Ok::<(), Diagnostic>(())
//! ```

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap};
use regionir_ir::{Ir, Op, Region, Traits};

use crate::graph::Edges;
use crate::pass_manager::{self, Pass};
use crate::purity::{Impact, Purity, is_structural};
use crate::visit::{DominanceWalk, Event};

/// Replaces each op within `root` by an equivalent one that dominates it, and erases the dead ops
/// that it meets. Returns whether anything changed.
///
/// An op must have no effects, or only read: then its twin must be in the same block, with nothing
/// between them that may write. Ops with regions count, and so do commutative ops whose two
/// operands are swapped. So does a loop that may never end, since its twin has ended. No value is
/// shared across an op that may be isolated from above.
///
/// It takes linear time, plus the size of each op with regions that looks like an earlier one.
#[doc(alias = "eliminateCommonSubExpressions")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let edges = Edges::of(ir, root);
    let mut cse = Cse::default();
    let mut walk = DominanceWalk::within(ir, root);
    while let Some(event) = walk.next(ir) {
        match event {
            Event::EnterRegion(region) => cse.enter_region(ir, region),
            Event::EnterBlock(_) => cse.enter_block(),
            Event::Op(op) => cse.visit(ir, op),
            Event::LeaveBlock => cse.leave_block(),
            Event::LeaveRegion => cse.leave_region(),
        }
    }
    edges.restore(ir);
    ir.revision() != revision
}

/// The pass `cse`.
#[doc(alias = "createCSEPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "cse",
        "Replace ops by equivalent ones that dominate them",
        |ir, op, _| {
            run(ir, op);
            Ok(())
        },
    )
}

/// A region that the walk is in. Its numbers go into hashes, to keep apart what may not be shared.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// Names the nearest region whose op may be isolated.
    horizon: u64,
    /// Names the run of ops, in one block and without a write, that the walk is in.
    epoch: u64,
    /// How many ops had been kept when it was entered.
    kept_before: usize,
}

#[derive(Default)]
struct Cse {
    /// The ops that dominate the walk, by hash, each with the horizon or epoch that it is good for.
    known: HashMap<u64, (Op, u64)>,
    /// The keys of `known`, oldest first, and how many there were when each open block was entered.
    keys: Vec<u64>,
    marks: Vec<usize>,
    scope: Scope,
    outer: Vec<Scope>,
    last_name: u64,
    kept: usize,
    /// How many ops have been kept in the regions of the op that is about to be visited.
    size: usize,
    deep_hashes: HashMap<Op, u64>,
    purity: Purity,
    hasher: DefaultHashBuilder,
}

impl Cse {
    fn fresh_name(&mut self) -> u64 {
        self.last_name += 1;
        self.last_name
    }

    fn enter_region(&mut self, ir: &Ir, region: Region) {
        self.outer.push(self.scope);
        if region.parent_op(ir).is_some_and(|op| op.might_have(ir, Traits::ISOLATED)) {
            self.scope.horizon = self.fresh_name();
        }
        self.scope.kept_before = self.kept - if region.index(ir) == 0 { 0 } else { self.size };
    }

    fn leave_region(&mut self) {
        self.size = self.kept - self.scope.kept_before;
        self.scope = self.outer.pop().unwrap_or_default();
    }

    fn enter_block(&mut self) {
        self.marks.push(self.keys.len());
        self.scope.epoch = self.fresh_name();
    }

    fn leave_block(&mut self) {
        for key in self.keys.drain(self.marks.pop().unwrap_or(0)..) {
            self.known.remove(&key);
        }
    }

    fn visit(&mut self, ir: &mut Ir, op: Op) {
        self.kept += 1;
        let impact = self.purity.impact(ir, op);
        let is_structural = is_structural(ir, op);
        let validity = match impact {
            Impact::Anything => return self.scope.epoch = self.fresh_name(),
            _ if is_structural => return,
            _ if self.purity.is_dead(ir, op) => {
                self.discount(ir, op);
                return ir.erase_op(op);
            }
            Impact::Allocates => return,
            Impact::Reads => self.scope.epoch,
            Impact::Nothing => self.scope.horizon,
        };
        if let Some(twin) = self.find_or_add(ir, op, validity) {
            self.discount(ir, op);
            ir.replace_op(op, twin);
        }
    }

    /// Takes `op`, which is about to be erased, out of the count of kept ops.
    fn discount(&mut self, ir: &Ir, op: Op) {
        self.kept -= 1 + if op.regions(ir).len() > 0 { self.size } else { 0 };
    }

    fn find_or_add(&mut self, ir: &Ir, op: Op, validity: u64) -> Option<Op> {
        let first = self.get_or_insert(self.shallow_hash(ir, op, validity), op, validity)?;
        if op.regions(ir).len() == 0 {
            return (first.is_equivalent(ir, ir, op) || are_mirrored(ir, first, op))
                .then_some(first);
        }
        // Looking inside only when the sizes agree keeps a deep nest from being read at each level.
        let hash = self.deep_hash(ir, op);
        let twin = if self.deep_hash(ir, first) == hash {
            first
        } else {
            self.get_or_insert(self.hasher.hash_one((hash, validity)), op, validity)?
        };
        twin.is_equivalent(ir, ir, op).then_some(twin)
    }

    /// The op under `key`; if there is none, `op` goes there.
    fn get_or_insert(&mut self, key: u64, op: Op, validity: u64) -> Option<Op> {
        let (found, found_validity) = *self.known.entry(key).or_insert_with(|| {
            self.keys.push(key);
            (op, validity)
        });
        (found != op && found_validity == validity).then_some(found)
    }

    fn shallow_hash(&self, ir: &Ir, op: Op, validity: u64) -> u64 {
        let mut state = self.hasher.build_hasher();
        (validity, op.op_name(ir), op.properties(ir), op.discardable_attrs(ir)).hash(&mut state);
        op.result_types(ir).for_each(|ty| ty.hash(&mut state));
        if op.regions(ir).len() > 0 {
            self.size.hash(&mut state);
        }
        if is_symmetric(ir, op) {
            let hashes = op.operands(ir).map(|operand| self.hasher.hash_one(operand));
            hashes.fold(0, u64::wrapping_add).hash(&mut state);
        } else {
            op.operands(ir).for_each(|operand| operand.hash(&mut state));
        }
        state.finish()
    }

    fn deep_hash(&mut self, ir: &Ir, op: Op) -> u64 {
        *self.deep_hashes.entry(op).or_insert_with(|| {
            let mut state = self.hasher.build_hasher();
            op.hash_structure(ir, &mut state);
            state.finish()
        })
    }
}

fn is_symmetric(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::COMMUTATIVE) && op.operands(ir).len() == 2 && op.regions(ir).len() == 0
}

/// Whether two ops differ only in the order of their operands, and that does not matter.
fn are_mirrored(ir: &Ir, a: Op, b: Op) -> bool {
    let outline = |op: Op| (op.op_name(ir), op.properties(ir), op.discardable_attrs(ir));
    is_symmetric(ir, a)
        && outline(a) == outline(b)
        && a.operands(ir).eq(b.operands(ir).rev())
        && a.result_types(ir).eq(b.result_types(ir))
}
