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

use hashbrown::hash_map::Entry;
use hashbrown::{DefaultHashBuilder, HashMap};
use regionir_ir::{Ir, Op, Region, Traits};

use crate::graph::EdgeSnapshot;
use crate::pass_manager::{self, Counter, Pass};
use crate::purity::{Impact, Purity, must_stay_in_place};
use crate::visit::{DominanceWalk, Event};

/// Replaces each op within `root` by an equivalent one that dominates it, and erases the dead ops
/// that it meets. Returns whether anything changed.
///
/// The rules are:
///
/// - Only ops that have no effects, or that only read, are replaced. For a read, the earlier op
///   must be in the same block, with no possible write between the two.
/// - Ops with regions can be replaced too. That includes a loop that might not terminate, because
///   reaching it proves that the dominating copy terminated.
/// - Commutative ops also match with their two operands swapped.
/// - An op inside an op that might be isolated from above is never replaced by one outside it.
///
/// It takes linear time, except that an op with regions is traversed again if its shallow hash
/// matches an earlier op's.
#[doc(alias = "eliminateCommonSubExpressions")]
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    eliminate(ir, root);
    ir.revision() != revision
}

fn eliminate(ir: &mut Ir, root: Op) -> Cse {
    let edges = EdgeSnapshot::of(ir, root);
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
    cse
}

/// The pass `cse`.
#[doc(alias = "createCSEPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "cse",
        "Replace ops by equivalent ones that dominate them",
        |ir, op, cx| {
            let cse = eliminate(ir, op);
            cx.count(
                Counter::new("num-cse'd", "Ops that an equivalent op replaced"),
                cse.replaced_count,
            );
            cx.count(Counter::new("num-dce'd", "Dead ops that were erased"), cse.dead_count);
            Ok(())
        },
    )
    .local()
}

/// The id of a part of the IR within which equivalent ops may replace each other.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Domain(u64);

/// The state of the walk in one region.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// The domain for effect-free ops. A new one starts in each region of a possibly isolated op.
    pure_domain: Domain,
    /// The domain of reads: the ops of the current block since the last one that may write.
    read_domain: Domain,
    /// The value of `Cse::kept_count` when the walk entered the first region of the same op.
    kept_before: usize,
}

#[derive(Default)]
struct Cse {
    /// The ops that dominate the current op, by hash, each with its domain.
    known: HashMap<u64, (Op, Domain)>,
    /// The keys of `known`, oldest first.
    keys: Vec<u64>,
    /// For each open block, how many `keys` there were when the walk entered it.
    block_starts: Vec<usize>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    domain_count: u64,
    /// How many ops have been visited and not erased. The shallow hash includes the number of
    /// nested ops, which this counter gives without a second walk: an op is visited after its
    /// regions.
    kept_count: usize,
    /// How many ops have been kept in the regions of the op that is about to be visited.
    nested_count: usize,
    deep_hashes: HashMap<Op, u64>,
    replaced_count: usize,
    dead_count: usize,
    purity: Purity,
    hasher: DefaultHashBuilder,
}

impl Cse {
    fn new_domain(&mut self) -> Domain {
        self.domain_count += 1;
        Domain(self.domain_count)
    }

    fn enter_region(&mut self, ir: &Ir, region: Region) {
        self.outer_scopes.push(self.scope);
        if region.parent_op(ir).is_some_and(|op| op.might_have(ir, Traits::ISOLATED)) {
            self.scope.pure_domain = self.new_domain();
        }
        let in_earlier_regions = if region.index(ir) == 0 { 0 } else { self.nested_count };
        self.scope.kept_before = self.kept_count - in_earlier_regions;
    }

    fn leave_region(&mut self) {
        self.nested_count = self.kept_count - self.scope.kept_before;
        self.scope = self.outer_scopes.pop().unwrap_or_default();
    }

    fn enter_block(&mut self) {
        self.block_starts.push(self.keys.len());
        self.scope.read_domain = self.new_domain();
    }

    fn leave_block(&mut self) {
        let start = self.block_starts.pop().unwrap_or(0);
        for key in self.keys.drain(start..) {
            self.known.remove(&key);
        }
    }

    /// Erases `op` if it is dead or has an earlier equivalent, and otherwise remembers it.
    fn visit(&mut self, ir: &mut Ir, op: Op) {
        self.kept_count += 1;
        let impact = self.purity.impact(ir, op);
        let domain = match impact {
            Impact::Anything => {
                self.scope.read_domain = self.new_domain();
                return;
            }
            // Each allocation is distinct.
            Impact::Allocates => None,
            Impact::Reads => Some(self.scope.read_domain),
            Impact::Nothing => Some(self.scope.pure_domain),
        };
        if must_stay_in_place(ir, op) {
            return;
        }

        if self.purity.is_dead(ir, op) {
            self.uncount(ir, op);
            self.dead_count += 1;
            ir.erase_op(op);
        } else if let Some(domain) = domain
            && let Some(earlier) = self.equivalent_or_remember(ir, op, domain)
        {
            self.uncount(ir, op);
            self.replaced_count += 1;
            ir.replace_op(op, earlier);
        }
    }

    /// Takes `op`, which is about to be erased, out of the count of kept ops.
    fn uncount(&mut self, ir: &Ir, op: Op) {
        let nested_count = if op.regions(ir).len() > 0 { self.nested_count } else { 0 };
        self.kept_count -= 1 + nested_count;
    }

    /// An earlier op of `domain` that is equivalent to `op`. If there is none, `op` is remembered.
    fn equivalent_or_remember(&mut self, ir: &Ir, op: Op, domain: Domain) -> Option<Op> {
        let key = self.shallow_hash(ir, op, domain);
        let first = self.earlier_or_remember(key, op, domain)?;
        if op.regions(ir).len() == 0 {
            let is_match = are_equivalent(ir, first, op) || are_commuted(ir, first, op);
            return is_match.then_some(first);
        }

        // The shallow hashes, which include the number of nested ops, match. Only now hash the
        // regions: doing so for every op would be quadratic in the nesting depth.
        let hash = self.deep_hash(ir, op);
        let candidate = if self.deep_hash(ir, first) == hash {
            first
        } else {
            // Same shallow hash, but a different body: look `op` up by its deep hash.
            self.earlier_or_remember(self.hasher.hash_one((hash, domain)), op, domain)?
        };
        are_equivalent(ir, candidate, op).then_some(candidate)
    }

    /// The earlier op of `domain` under `key`. If the key is free, `op` goes there.
    fn earlier_or_remember(&mut self, key: u64, op: Op, domain: Domain) -> Option<Op> {
        match self.known.entry(key) {
            Entry::Occupied(entry) => {
                let (earlier, earlier_domain) = *entry.get();
                (earlier != op && earlier_domain == domain).then_some(earlier)
            }
            Entry::Vacant(entry) => {
                entry.insert((op, domain));
                self.keys.push(key);
                None
            }
        }
    }

    /// Hashes `op`. Its regions contribute only their op count.
    fn shallow_hash(&self, ir: &Ir, op: Op, domain: Domain) -> u64 {
        let mut state = self.hasher.build_hasher();
        (domain, op.op_name(ir), op.properties(ir), op.discardable_attrs(ir)).hash(&mut state);
        for ty in op.result_types(ir) {
            ty.hash(&mut state);
        }
        if op.regions(ir).len() > 0 {
            self.nested_count.hash(&mut state);
        }
        if can_commute(ir, op) {
            // A sum does not depend on the order of its terms.
            let hashes = op.operands(ir).map(|operand| self.hasher.hash_one(operand));
            hashes.fold(0, u64::wrapping_add).hash(&mut state);
        } else {
            for operand in op.operands(ir) {
                operand.hash(&mut state);
            }
        }
        state.finish()
    }

    /// The cached hash of `op` and everything nested in it.
    fn deep_hash(&mut self, ir: &Ir, op: Op) -> u64 {
        *self.deep_hashes.entry(op).or_insert_with(|| {
            let mut state = self.hasher.build_hasher();
            op.hash_structure(ir, &mut state);
            state.finish()
        })
    }
}

/// [`Op::is_equivalent`], for two ops of the same `Ir`.
fn are_equivalent(ir: &Ir, left: Op, right: Op) -> bool {
    left.is_equivalent(ir, ir, right)
}

fn can_commute(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::COMMUTATIVE) && op.operands(ir).len() == 2 && op.regions(ir).len() == 0
}

/// Whether two commutative ops are equal except for swapped operands.
fn are_commuted(ir: &Ir, left: Op, right: Op) -> bool {
    let header = |op: Op| (op.op_name(ir), op.properties(ir), op.discardable_attrs(ir));
    can_commute(ir, left)
        && header(left) == header(right)
        && left.operands(ir).eq(right.operands(ir).rev())
        && left.result_types(ir).eq(right.result_types(ir))
}
