//! Which types one value could have, and which types broadcast.

use std::collections::{HashMap, HashSet};

use regionir::prelude::*;

use super::elements::{ResourceType, VariantType, element, is_resource, is_variant, subtypes};
use super::refs::drop_ref;

/// Whether one value could have both types, which is when they have a [refinement](refine).
/// The relation is not transitive.
#[doc(alias = "AreCastCompatible")]
pub fn are_compatible(ctx: &Context, left: Type, right: Type) -> bool {
    refine(ctx, left, right).is_some()
}

/// The most precise type of a value that is both a `left` and a `right`, if there can be one.
/// Known ranks, sizes and subtypes of resources win over unknown ones. Of two variants, `left`
/// wins.
#[doc(alias = "GetCastCompatibleType")]
pub fn refine(ctx: &Context, left: Type, right: Type) -> Option<Type> {
    if left == right {
        Some(left)
    } else {
        Refiner { ctx, known: HashMap::new() }.refine(left, right)
    }
}

/// Computes one [`refine`].
struct Refiner<'a> {
    ctx: &'a Context,
    /// The refinement of each pair of resources seen so far. Without this cache, subtypes that
    /// repeat would take exponential time.
    known: HashMap<(Type, Type), Type>,
}

impl Refiner<'_> {
    fn refine(&mut self, left: Type, right: Type) -> Option<Type> {
        let ctx = self.ctx;
        match (AnyTensor::accepts(ctx, left), AnyTensor::accepts(ctx, right)) {
            (true, true) if left.is_shape_compatible(ctx, right) => {
                let element = self.refine_elements(element(ctx, left), element(ctx, right))?;
                Some(refine_shape(ctx, left, right, element))
            }
            (false, false)
                if left.element_type(ctx).is_none() && right.element_type(ctx).is_none() =>
            {
                self.refine_elements(left, right)
            }
            _ => (left == right).then_some(left),
        }
    }

    fn refine_elements(&mut self, left: Type, right: Type) -> Option<Type> {
        let ctx = self.ctx;
        if left == right || (is_variant(ctx, left) && is_variant(ctx, right)) {
            return Some(left);
        }
        if let Some(&known) = self.known.get(&(left, right)) {
            return Some(known);
        }
        let mut subtypes = left.downcast::<ResourceType>(ctx)?.subtypes;
        let others = right.downcast::<ResourceType>(ctx)?.subtypes;
        if subtypes.is_empty() || others.is_empty() {
            return Some(if others.is_empty() { left } else { right });
        }
        if subtypes.len() != others.len() {
            return None;
        }
        for index in 0..others.len() {
            subtypes[index] = self.refine(subtypes[index], others[index])?;
        }
        let refined = ResourceType { subtypes }.to_type(ctx);
        self.known.insert((left, right), refined);
        Some(refined)
    }
}

/// A tensor of `element` with each size that `left` or `right` knows.
fn refine_shape(ctx: &Context, left: Type, right: Type, element: Type) -> Type {
    match (left.shape(ctx), right.shape(ctx)) {
        (Some(left_shape), Some(right_shape)) if left_shape != right_shape => {
            let sizes: Vec<_> =
                left_shape.iter().zip(right_shape).map(|(left, right)| left.or(*right)).collect();
            ctx.tensor_type(&sizes, element)
        }
        (None, Some(_)) => right.with_element_type(ctx, element),
        _ => left.with_element_type(ctx, element),
    }
}

/// Whether, with references dropped, the elements agree and the shapes broadcast as in NumPy.
/// Subtypes are compared by the same rule, where both types have some.
#[doc(alias = "BroadcastCompatible")]
pub fn are_broadcastable(ctx: &Context, left: Type, right: Type) -> bool {
    let can_have_subtypes = |ty| is_resource(ctx, ty) || is_variant(ctx, ty);
    let mut pending = vec![(left, right)];
    let mut seen = HashSet::new();
    while let Some((left, right)) = pending.pop() {
        let left = drop_ref(ctx, left);
        let right = drop_ref(ctx, right);
        if left == right || !seen.insert((left, right)) {
            continue;
        }
        let is_broadcastable = AnyTensor::accepts(ctx, left)
            && AnyTensor::accepts(ctx, right)
            && (element(ctx, left) == element(ctx, right)
                || (can_have_subtypes(left) && can_have_subtypes(right)))
            && do_shapes_broadcast(ctx, left, right);
        if !is_broadcastable {
            return false;
        }
        pending.extend(subtypes(ctx, left).into_iter().zip(subtypes(ctx, right)));
    }
    true
}

/// Whether the shapes may broadcast, whatever their unknown parts are.
pub(crate) fn do_shapes_broadcast(ctx: &Context, left: Type, right: Type) -> bool {
    let Some((left_shape, right_shape)) = left.shape(ctx).zip(right.shape(ctx)) else {
        return true;
    };
    let mut sizes = left_shape
        .iter()
        .rev()
        .zip(right_shape.iter().rev())
        .filter_map(|(left, right)| left.zip(*right));
    sizes.all(|(left, right)| left == right || left == 1 || right == 1)
}

/// The element type of `ty`, without subtypes.
pub(crate) fn drop_subtypes(ctx: &Context, ty: Type) -> Type {
    if is_resource(ctx, ty) {
        ResourceType::default().to_type(ctx)
    } else if is_variant(ctx, ty) {
        VariantType::default().to_type(ctx)
    } else {
        element(ctx, ty)
    }
}
