//! Which types one value could have, and which types broadcast.

use std::collections::{HashMap, HashSet};

use regionir::prelude::*;

use super::{ResourceType, VariantType, drop_ref, element, is_resource, is_variant, subtypes};

/// Whether one value could have both types, which is when they have a [refinement](refine).
/// The relation is not transitive.
#[doc(alias = "AreCastCompatible")]
pub fn are_compatible(ctx: &Context, a: Type, b: Type) -> bool {
    refine(ctx, a, b).is_some()
}

/// The most precise type that fits both `a` and `b`, if any does: known ranks, sizes and subtypes
/// of resources win. Of two variants, it is the first.
#[doc(alias = "GetCastCompatibleType")]
pub fn refine(ctx: &Context, a: Type, b: Type) -> Option<Type> {
    if a == b { Some(a) } else { Refiner { ctx, known: HashMap::new() }.any(a, b) }
}

struct Refiner<'a> {
    ctx: &'a Context,
    /// The pairs of resources seen so far. Subtypes that repeat would take exponential time.
    known: HashMap<(Type, Type), Type>,
}

impl Refiner<'_> {
    fn any(&mut self, a: Type, b: Type) -> Option<Type> {
        let ctx = self.ctx;
        match (AnyTensor::accepts(ctx, a), AnyTensor::accepts(ctx, b)) {
            (true, true) if a.is_shape_compatible(ctx, b) => {
                Some(refine_shape(ctx, a, b, self.elements(element(ctx, a), element(ctx, b))?))
            }
            (false, false) if a.element_type(ctx).or(b.element_type(ctx)).is_none() => {
                self.elements(a, b)
            }
            _ => (a == b).then_some(a),
        }
    }

    fn elements(&mut self, a: Type, b: Type) -> Option<Type> {
        let ctx = self.ctx;
        if a == b || is_variant(ctx, a) && is_variant(ctx, b) {
            return Some(a);
        }
        if let Some(&known) = self.known.get(&(a, b)) {
            return Some(known);
        }
        let mut subtypes = a.downcast::<ResourceType>(ctx)?.subtypes;
        let others = b.downcast::<ResourceType>(ctx)?.subtypes;
        if subtypes.is_empty() || others.is_empty() {
            return Some(if others.is_empty() { a } else { b });
        }
        if subtypes.len() != others.len() {
            return None;
        }
        for index in 0..others.len() {
            subtypes[index] = self.any(subtypes[index], others[index])?;
        }
        let refined = ResourceType { subtypes }.to_type(ctx);
        self.known.insert((a, b), refined);
        Some(refined)
    }
}

fn refine_shape(ctx: &Context, a: Type, b: Type, element: Type) -> Type {
    match (a.shape(ctx), b.shape(ctx)) {
        (Some(ours), Some(theirs)) if ours != theirs => {
            let sizes: Vec<_> = ours.iter().zip(theirs).map(|(a, b)| a.or(*b)).collect();
            ctx.tensor_type(&sizes, element)
        }
        (None, Some(_)) => b.with_element_type(ctx, element),
        _ => a.with_element_type(ctx, element),
    }
}

/// Whether, with references dropped, the elements agree and the shapes broadcast as in NumPy.
/// Subtypes are compared by the same rule, where both types have some.
#[doc(alias = "BroadcastCompatible")]
pub fn are_broadcastable(ctx: &Context, a: Type, b: Type) -> bool {
    let may_hold = |ty| is_resource(ctx, ty) || is_variant(ctx, ty);
    let mut pending = vec![(a, b)];
    let mut seen = HashSet::new();
    while let Some((a, b)) = pending.pop() {
        let a = drop_ref(ctx, a);
        let b = drop_ref(ctx, b);
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let fits = AnyTensor::accepts(ctx, a)
            && AnyTensor::accepts(ctx, b)
            && (element(ctx, a) == element(ctx, b) || may_hold(a) && may_hold(b))
            && do_shapes_broadcast(ctx, a, b);
        if !fits {
            return false;
        }
        pending.extend(subtypes(ctx, a).into_iter().zip(subtypes(ctx, b)));
    }
    true
}

/// Whether the shapes may broadcast, whatever their unknown parts are.
pub(crate) fn do_shapes_broadcast(ctx: &Context, a: Type, b: Type) -> bool {
    let Some((ours, theirs)) = a.shape(ctx).zip(b.shape(ctx)) else { return true };
    let mut sizes = ours.iter().rev().zip(theirs.iter().rev()).filter_map(|(a, b)| a.zip(*b));
    sizes.all(|(a, b)| a == b || a == 1 || b == 1)
}

/// The element type of `ty`, without subtypes.
pub(crate) fn drop_subtypes(ctx: &Context, ty: Type) -> Type {
    match ty {
        _ if is_resource(ctx, ty) => ResourceType::default().to_type(ctx),
        _ if is_variant(ctx, ty) => VariantType::default().to_type(ctx),
        _ => element(ctx, ty),
    }
}
