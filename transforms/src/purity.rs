//! The effects and termination of ops, cached so that asking about every op of a deep nest is
//! linear.

use regionir_ir::interfaces::{EffectKind, Speculation};
use regionir_ir::{HandleMap, Ir, Op, Traits};

use crate::graph;

/// An upper bound on the effects of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Impact {
    Nothing,
    Reads,
    /// It may also allocate its own results.
    Allocates,
    Anything,
}

#[derive(Clone, Copy)]
struct Facts {
    impact: Impact,
    /// It is true only if the impact is less than [`Impact::Anything`].
    terminates: bool,
    /// It is true only if the impact is [`Impact::Nothing`].
    is_speculatable: bool,
}

/// A cache for [`Op::is_dead`] and similar questions, each of which would walk all within the op.
///
/// If the cache has an op, it has every op with regions within that op.
#[derive(Default)]
pub(crate) struct Purity {
    known: HandleMap<Op, Facts>,
    /// Asking an op whether it may be speculated is expensive, so it is done only on request.
    tracks_speculation: bool,
}

impl Purity {
    /// A cache that can also answer [`is_pure`](Self::is_pure).
    pub(crate) fn with_speculation() -> Self {
        Self { tracks_speculation: true, ..Self::default() }
    }

    #[inline]
    pub(crate) fn impact(&mut self, ir: &Ir, op: Op) -> Impact {
        let counts_regions = op.has(ir, Traits::RECURSIVE_EFFECTS) && op.regions(ir).len() > 0;
        if counts_regions { self.facts(ir, op).impact } else { own_impact(ir, op) }
    }

    /// Whether `op` always terminates, and has no observable effect.
    #[inline]
    pub(crate) fn is_unobservable(&mut self, ir: &Ir, op: Op) -> bool {
        self.impact(ir, op) < Impact::Anything && self.facts(ir, op).terminates
    }

    /// Whether `op` always terminates and has no effects, so that it may run later, or not at all.
    pub(crate) fn only_computes(&mut self, ir: &Ir, op: Op) -> bool {
        self.impact(ir, op) == Impact::Nothing && self.facts(ir, op).terminates
    }

    /// Whether `op` may run anywhere that its operands are available, or not at all.
    pub(crate) fn is_pure(&mut self, ir: &Ir, op: Op) -> bool {
        debug_assert!(self.tracks_speculation);
        self.only_computes(ir, op) && self.facts(ir, op).is_speculatable
    }

    /// Whether `op` [is dead](Op::is_dead), and no dataflow graph needs it.
    pub(crate) fn is_dead(&mut self, ir: &Ir, op: Op) -> bool {
        // `Op::is_dead` walks the regions, so the cache first rules out ops that will not be
        // erased.
        let may_be_dead =
            !op.is_used(ir) && (op.regions(ir).len() == 0 || self.is_unobservable(ir, op));
        may_be_dead && op.is_dead(ir) && !graph::is_part_of_structure(ir, op)
    }

    /// Drops the facts of `op` and its ancestors. Call it when `op` or an op directly in it
    /// changes.
    pub(crate) fn forget(&mut self, ir: &Ir, mut op: Op) {
        // If the cache lacks an op, it lacks the ancestors too.
        while !self.known.is_empty()
            && self.known.swap_remove(op).is_some()
            && let Some(parent) = op.parent_op(ir)
        {
            op = parent;
        }
    }

    fn facts(&mut self, ir: &Ir, op: Op) -> Facts {
        if op.regions(ir).len() == 0 {
            return self.combine(ir, op);
        }
        let mut unknown = Vec::new();
        let mut walk = op.walk(ir);
        while let Some(op) = walk.next() {
            if op.regions(ir).len() == 0 || self.known.contains_key(op) {
                walk.skip_regions();
            } else {
                unknown.push(op);
            }
        }
        for op in unknown.into_iter().rev() {
            let facts = self.combine(ir, op);
            self.known.insert(op, facts);
        }
        self.known[op]
    }

    /// The facts of `op`, given those of the ops with regions within it.
    fn combine(&self, ir: &Ir, op: Op) -> Facts {
        let mut facts =
            Facts { impact: own_impact(ir, op), terminates: true, is_speculatable: true };
        for inner in op.regions(ir).flat_map(|region| region.ops(ir)) {
            let has_regions = inner.regions(ir).len() > 0;
            let inner = if has_regions { self.known[inner] } else { self.combine(ir, inner) };
            if op.has(ir, Traits::RECURSIVE_EFFECTS) {
                facts.impact = facts.impact.max(inner.impact);
            }
            if !op.has(ir, Traits::SPECULATABLE) {
                facts.terminates &= inner.terminates;
                facts.is_speculatable &= inner.is_speculatable;
            }
        }
        facts.terminates =
            facts.terminates && facts.impact < Impact::Anything && op.always_terminates_shallow(ir);
        facts.is_speculatable = facts.is_speculatable
            && self.tracks_speculation
            && facts.impact == Impact::Nothing
            && is_itself_speculatable(ir, op);
        facts
    }
}

/// Whether `op` must stay where it is, whatever its effects.
pub(crate) fn must_stay_in_place(ir: &Ir, op: Op) -> bool {
    op.op_name(ir).traits(ir).intersects(Traits::TERMINATOR | Traits::SYMBOL)
        || op.successors(ir).len() > 0
        || graph::is_part_of_structure(ir, op)
}

fn own_impact(ir: &Ir, op: Op) -> Impact {
    let Some(effects) = op.own_effects(ir) else { return Impact::Anything };
    let impacts = effects.into_iter().map(|effect| match effect.kind {
        EffectKind::Read => Impact::Reads,
        _ if effect.is_unobservable(ir, op) => Impact::Allocates,
        _ => Impact::Anything,
    });
    impacts.max().unwrap_or(Impact::Nothing)
}

fn is_itself_speculatable(ir: &Ir, op: Op) -> bool {
    if op.successors(ir).len() > 1 {
        return false;
    }
    op.op_name(ir).traits(ir).intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE)
        || op.interface::<dyn Speculation>(ir).is_some_and(|op| op.is_speculatable(ir))
}
