//! What ops may do, remembered so that asking about every op of a deep nest stays linear.

use hashbrown::HashMap;
use regionir_ir::interfaces::{EffectKind, Speculation};
use regionir_ir::{Ir, Op, Traits};

/// The most that an op may do, from least to most.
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
    is_speculatable: bool,
}

/// Answers as [`Op::is_dead`] and its like do, but looks at each op once.
///
/// If it knows an op, it knows every op with regions within it.
#[derive(Default)]
pub(crate) struct Purity(HashMap<Op, Facts>);

impl Purity {
    #[inline]
    pub(crate) fn impact(&mut self, ir: &Ir, op: Op) -> Impact {
        let counts_regions = op.has(ir, Traits::RECURSIVE_EFFECTS) && op.regions(ir).len() > 0;
        if counts_regions { self.facts(ir, op).impact } else { own_impact(ir, op) }
    }

    /// Whether `op` may run anywhere that its operands are available, or not at all.
    pub(crate) fn is_pure(&mut self, ir: &Ir, op: Op) -> bool {
        self.impact(ir, op) == Impact::Nothing && self.facts(ir, op).is_speculatable
    }

    #[inline]
    pub(crate) fn is_dead(&mut self, ir: &Ir, op: Op) -> bool {
        !op.is_used(ir)
            && !is_structural(ir, op)
            && !op.has(ir, Traits::KEPT_IF_UNUSED)
            && self.impact(ir, op) < Impact::Anything
    }

    /// Call it when `op`, or anything directly within it, has changed.
    #[inline]
    pub(crate) fn forget(&mut self, ir: &Ir, op: Op) {
        let mut next = Some(op).filter(|_| !self.0.is_empty());
        while let Some(op) = next.filter(|op| self.0.remove(op).is_some()) {
            next = op.parent_op(ir);
        }
    }

    fn facts(&mut self, ir: &Ir, op: Op) -> Facts {
        if op.regions(ir).len() == 0 {
            return self.combine(ir, op);
        }
        let (mut unknown, mut walk) = (Vec::new(), op.walk(ir));
        while let Some(op) = walk.next() {
            if op.regions(ir).len() == 0 || self.0.contains_key(&op) {
                walk.skip_regions();
            } else {
                unknown.push(op);
            }
        }
        for op in unknown.into_iter().rev() {
            let facts = self.combine(ir, op);
            self.0.insert(op, facts);
        }
        self.0[&op]
    }

    /// The facts of `op`, given those of the ops with regions within it.
    fn combine(&self, ir: &Ir, op: Op) -> Facts {
        let mut facts =
            Facts { impact: own_impact(ir, op), is_speculatable: is_itself_speculatable(ir, op) };
        for inner in op.regions(ir).flat_map(|region| region.ops(ir)) {
            let inner =
                if inner.regions(ir).len() == 0 { self.combine(ir, inner) } else { self.0[&inner] };
            if op.has(ir, Traits::RECURSIVE_EFFECTS) {
                facts.impact = facts.impact.max(inner.impact);
            }
            facts.is_speculatable &= inner.is_speculatable || op.has(ir, Traits::SPECULATABLE);
        }
        facts
    }
}

/// Whether `op` matters by where it stands, whatever its effects.
#[inline]
pub(crate) fn is_structural(ir: &Ir, op: Op) -> bool {
    op.op_name(ir).traits(ir).intersects(Traits::TERMINATOR | Traits::SYMBOL)
        || op.successors(ir).len() > 0
}

#[inline]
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
    op.op_name(ir).traits(ir).intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE)
        || op.interface::<dyn Speculation>(ir).is_some_and(|op| op.is_speculatable(ir))
}
