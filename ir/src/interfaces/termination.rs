//! Whether an op terminates.
//!
//! Non-termination is not undefined behaviour, so a loop or a call that might run for ever is
//! neither erased nor moved, even if it has no effects.

use super::{Call, Loop, Place, RegionFlow, Speculation};
use crate::{HandleMap, Ir, Op, Region, Traits};

/// An op whose termination can be proved only sometimes, such as a `while` loop with a counter. An
/// op that always terminates just declares `terminates`.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Runs its region `count` times or, without a count, for ever.
/// #[op("toy.repeat", no_terminator, recursive_effects, implements(Termination),
///      format = "$body attr-dict")]
/// pub struct RepeatOp { count: Option<i64>, #[blocks(1)] body: Region }
///
/// impl Termination for RepeatOp {
///     fn terminates(&self, ir: &Ir) -> bool {
///         self.count(ir).is_some()
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<RepeatOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse("toy.repeat { ^body: } {count = 3}  toy.repeat { ^body: }")?;
/// let are_dead: Vec<_> = module.body(&ir).ops(&ir).map(|op| op.is_dead(&ir)).collect();
/// assert_eq!(are_dead, [true, false]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "willreturn", alias = "mustprogress")]
pub trait Termination {
    /// Whether the op terminates in every execution without undefined behaviour, provided that its
    /// regions do.
    fn terminates(&self, ir: &Ir) -> bool;
}

/// # Termination
impl Op {
    /// Whether this op is known to terminate in every execution without undefined behaviour. Linear
    /// in the number of nested ops.
    #[track_caller]
    pub fn always_terminates(self, ir: &Ir) -> bool {
        let mut walk = self.walk(ir);
        while let Some(op) = walk.next() {
            if !op.always_terminates_shallow(ir) {
                return false;
            }
            if op.has(ir, Traits::SPECULATABLE) {
                walk.skip_regions();
            }
        }
        true
    }

    /// Whether this op is known to terminate, provided that each nested op does.
    ///
    /// The first rule that applies decides:
    ///
    /// - An op with [`Traits::NO_RETURN`] does not terminate.
    /// - An op with [`Traits::SPECULATABLE`] terminates.
    /// - An op with a cycle of blocks in a region might not terminate.
    /// - An op with [`Traits::TERMINATES`] or [`Traits::RECURSIVELY_SPECULATABLE`] terminates.
    /// - An op that implements [`Termination`] answers for itself.
    /// - Any other op terminates if [`Speculation`] accepts it, or if it cannot repeat: its effects
    ///   are known, it is neither a call nor a loop, and it has no blocks or an acyclic
    ///   [`RegionFlow`]. An edge that is [never taken](super::Edge::is_never_taken) does not count.
    #[track_caller]
    pub fn always_terminates_shallow(self, ir: &Ir) -> bool {
        let traits = self.op_name(ir).traits(ir);
        if traits.contains(Traits::NO_RETURN) {
            return false;
        }
        if traits.contains(Traits::SPECULATABLE) {
            return true;
        }
        if self.regions(ir).any(|region| region.has_cycle(ir)) {
            return false;
        }
        if traits.intersects(Traits::TERMINATES | Traits::RECURSIVELY_SPECULATABLE) {
            return true;
        }
        if let Some(op) = self.interface::<dyn Termination>(ir) {
            return op.terminates(ir);
        }
        cannot_repeat(ir, self)
            || self.interface::<dyn Speculation>(ir).is_some_and(|op| op.is_speculatable(ir))
    }
}

/// Whether `op` is known to call nothing, and to run each of its regions at most once.
fn cannot_repeat(ir: &Ir, op: Op) -> bool {
    if op.interface::<dyn Call>(ir).is_some()
        || op.interface::<dyn Loop>(ir).is_some()
        || op.own_effects(ir).is_none()
    {
        return false;
    }
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else {
        return op.regions(ir).all(|region| region.is_empty(ir));
    };
    let mut steps = Vec::new();
    for edge in flow.edges(ir) {
        match (edge.from, edge.to) {
            (Place::Function(_), _) | (_, Place::Function(_)) => return false,
            (Place::Region(from), Place::Region(to)) if !edge.is_never_taken(ir) => {
                steps.push((from, to));
            }
            _ => {}
        }
    }
    !has_cycle(steps)
}

impl Region {
    /// Whether this region's control-flow graph has a cycle. O(blocks + branches).
    #[track_caller]
    pub fn has_cycle(self, ir: &Ir) -> bool {
        let branches = self
            .blocks(ir)
            .flat_map(|block| block.successors(ir).map(move |successor| (block, successor)));
        self.only_block(ir).is_none() && has_cycle(branches)
    }
}

/// Whether a directed graph has a cycle, by Kahn's algorithm: repeatedly remove the nodes without
/// incoming edges. Edges remain only if there is a cycle.
fn has_cycle<N: Copy + Eq + std::hash::Hash>(edges: impl IntoIterator<Item = (N, N)>) -> bool {
    let mut successors = HandleMap::<N, Vec<N>>::new();
    let mut incoming = HandleMap::<N, usize>::new();
    for (from, to) in edges {
        successors.entry(from).or_default().push(to);
        *incoming.entry(to).or_default() += 1;
    }

    let mut ready: Vec<N> =
        successors.keys().filter(|&node| !incoming.contains_key(node)).collect();
    while let Some(node) = ready.pop() {
        for next in successors.swap_remove(node).unwrap_or_default() {
            let count = &mut incoming[next];
            *count -= 1;
            if *count == 0 {
                ready.push(next);
            }
        }
    }
    !successors.is_empty()
}
