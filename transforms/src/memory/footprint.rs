//! What one op does to memory, gathered from its effects and its interfaces.

use regionir_ir::interfaces::{Effect, EffectKind, EffectTarget, Effects};
use regionir_ir::{Ir, Op, Traits, Value};

use super::interfaces::{Locate, Location};
use crate::lift::{Allocate, Free, Load, Store, is_simple, marked_variable};
use crate::purity::must_stay_in_place;

/// An access that may be moved or removed: it is not volatile or atomic, and does nothing else.
pub(super) enum Plain {
    /// A load into this result.
    Load(Location, Value),
    /// A store of this operand.
    Store(Location, Value),
    Free(Value),
}

/// What an op does to memory, excluding its nested ops.
#[derive(Default)]
pub(super) struct Footprint {
    /// `None` if the op might do anything to its `locations` and to all memory that has escaped.
    pub(super) effects: Option<Vec<Effect>>,
    /// One for each operand that is used only as an address.
    pub(super) locations: Vec<Location>,
    pub(super) plain: Option<Plain>,
}

/// Whether `op` is a load that is not volatile or atomic, and does nothing else.
pub(crate) fn is_plain_load(ir: &Ir, op: Op) -> bool {
    op.interface::<dyn Load>(ir).is_some()
        && matches!(Footprint::of(ir, op).plain, Some(Plain::Load(..)))
}

impl Footprint {
    pub(super) fn of(ir: &Ir, op: Op) -> Self {
        let locate = op.interface::<dyn Locate>(ir);
        let mut locations = locate.as_ref().map_or_else(Vec::new, |op| op.locations(ir));
        if locate.is_none() {
            locations.extend(marked_variable(ir, op).map(Location::anywhere));
        }
        if op.has(ir, Traits::NO_EFFECTS) {
            return Self { effects: Some(Vec::new()), locations, plain: None };
        }

        let implied = implied_effect(ir, op);
        let has_declared_effects = op.interface::<dyn Effects>(ir).is_some();
        let effects = match implied {
            _ if locate.as_ref().is_some_and(|op| op.is_ordered(ir)) => None,
            Some((kind, address)) if !has_declared_effects => {
                Some(vec![Effect::new(kind, address)])
            }
            _ => op.own_effects(ir),
        };
        let Some((kind, address)) = implied else {
            return Self { effects, locations, plain: None };
        };
        if locate.is_none() && kind != EffectKind::Allocate {
            locations.push(Location::variable(address));
        }

        let is_plain = effects.as_deref() == Some(&[Effect::new(kind, address)])
            && !must_stay_in_place(ir, op)
            && op.parent_region(ir).is_some_and(|region| !region.is_graph(ir));
        let plain = match &locations[..] {
            [location] if is_plain && location.base == address => match kind {
                EffectKind::Read => Some(Plain::Load(location.clone(), op.result_at(ir, 0))),
                EffectKind::Write => op
                    .interface::<dyn Store>(ir)
                    .map(|store| Plain::Store(location.clone(), store.stored(ir))),
                _ => Some(Plain::Free(address)),
            },
            _ => None,
        };
        Self { effects, locations, plain }
    }

    /// The results that `op` allocates.
    pub(super) fn allocations(&self, ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
        self.effects.iter().flatten().filter_map(move |effect| match effect.target {
            EffectTarget::Value(value)
                if effect.kind == EffectKind::Allocate && effect.is_unobservable(ir, op) =>
            {
                Some(value)
            }
            _ => None,
        })
    }

    /// Whether all the effects of `op` are reads, or allocations of its results.
    pub(super) fn is_unobservable(&self, ir: &Ir, op: Op) -> bool {
        let effects = self.effects.as_ref();
        effects.is_some_and(|all| all.iter().all(|effect| effect.is_unobservable(ir, op)))
    }

    /// Whether `op` uses `value` only as an address.
    pub(super) fn only_addresses(&self, ir: &Ir, op: Op, value: Value) -> bool {
        let location_count = self.locations.iter().filter(|found| found.base == value).count();
        location_count > 0
            && op.operands(ir).filter(|&operand| operand == value).count() <= location_count
    }

    /// Whether control always goes on after `op`, provided that it gets through the regions, and
    /// `op` changes nothing but its locations.
    pub(super) fn always_continues(&self, ir: &Ir, op: Op) -> bool {
        let is_local = |effect: &Effect| {
            effect.is_unobservable(ir, op)
                || self.locations.iter().any(|found| effect.target == found.base.into())
        };
        self.effects.as_ref().is_some_and(|effects| effects.iter().all(is_local))
            && (op.always_terminates_shallow(ir) || implied_effect(ir, op).is_some())
    }
}

/// The effect, and its target, that the [`lift`](crate::lift) interface of `op` stands for.
fn implied_effect(ir: &Ir, op: Op) -> Option<(EffectKind, Value)> {
    if !is_simple(ir, op) {
        return None;
    }
    // An access that is not promotable might be volatile, or touch only a part of the variable.
    let is_located = || op.interface::<dyn Locate>(ir).is_some();
    let result_count = op.results(ir).len();
    if result_count == 0 {
        return match op.interface::<dyn Store>(ir) {
            Some(store) if !store.is_promotable(ir) && !is_located() => None,
            Some(store) => Some((EffectKind::Write, store.variable(ir))),
            None => Some((EffectKind::Free, op.interface::<dyn Free>(ir)?.variable(ir))),
        };
    }
    match op.interface::<dyn Load>(ir) {
        Some(load) if !load.is_promotable(ir) && !is_located() => None,
        Some(load) if result_count == 1 => Some((EffectKind::Read, load.variable(ir))),
        _ => Some((EffectKind::Allocate, op.interface::<dyn Allocate>(ir)?.variable(ir))),
    }
}
