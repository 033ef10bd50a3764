//! Patterns on `memref.expand_shape` and `memref.collapse_shape`.

use regionir::OpBuilder;
use regionir_ir::{Dim, Ir, Op, Value};
use regionir_transforms::patterns::Canonicalize;

use super::retype::{more_static_source, replace_with_retyped};
use crate::memref::regroup::{CollapseShapeOp, ExpandShapeOp, Reassociation};
use crate::memref::sizes::{fold_index, view_and_source};
use crate::memref::types::{MemRefType, multiply};
use crate::mixed_index::MixedIndex;

impl Canonicalize for CollapseShapeOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let op = *self;
        let source = op.source(b);
        if let Some(source) = more_static_source(b, source) {
            return replace_with_retyped::<Self>(b, *op, (source, op.reassociation(b)));
        }
        if let Some((first, source)) = view_and_source::<Self>(b, source) {
            let merged = nest(&op.reassociation(b), &first.reassociation(b));
            return replace_with_retyped::<Self>(b, *op, (source, merged));
        }
        view_and_source::<ExpandShapeOp>(b, source)
            .is_some_and(|(_, source)| regroup_directly(b, *op, source))
    }
}

impl Canonicalize for ExpandShapeOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let op = *self;
        let source = op.source(b);
        if let Some((first, source)) = view_and_source::<Self>(b, source) {
            let merged = nest(&first.reassociation(b), &op.reassociation(b));
            if replace_with_retyped::<Self>(b, *op, (source, merged, &op.sizes(b)[..])) {
                return true;
            }
        }
        view_and_source::<CollapseShapeOp>(b, source)
            .is_some_and(|(_, source)| regroup_directly(b, *op, source))
            || expand_to_constant_sizes(b, op)
    }
}

/// The groups of `fine`, merged as `coarse` groups them.
fn nest(coarse: &Reassociation, fine: &Reassociation) -> Reassociation {
    Reassociation(
        coarse.groups().map(|group| fine.0.get(group).unwrap_or_default().iter().sum()).collect(),
    )
}

/// Makes constant sizes static, and bypasses a cast of the source. A group may only become static
/// together with the size that it splits.
fn expand_to_constant_sizes(b: &mut OpBuilder<'_>, op: ExpandShapeOp) -> bool {
    let old_sizes = op.sizes(b);
    let sizes: Vec<_> = old_sizes.iter().map(|&size| fold_index(b, size, 0)).collect();
    let uncast = more_static_source(b, op.source(b));
    let unchanged = (sizes != old_sizes).then(|| op.source(b));
    [uncast, unchanged].into_iter().flatten().any(|source| {
        replace_with_retyped::<ExpandShapeOp>(b, *op, (source, op.reassociation(b), &sizes[..]))
    })
}

/// Replaces `op`, which regroups a regrouping of `source`, with a single op on `source`.
fn regroup_directly(b: &mut OpBuilder<'_>, op: Op, source: Value) -> bool {
    let Some(from) = plain_shape(b, source) else { return false };
    let Some(to) = plain_shape(b, op.result_at(b, 0)) else { return false };
    if from.len() >= to.len() {
        let Some(groups) = find_groups(&from, &to) else { return false };
        return replace_with_retyped::<CollapseShapeOp>(b, op, (source, groups));
    }
    let Some(groups) = find_groups(&to, &from) else { return false };
    let sizes: Vec<_> = to.into_iter().flatten().map(MixedIndex::Static).collect();
    replace_with_retyped::<ExpandShapeOp>(b, op, (source, groups, &sizes[..]))
}

/// The shape of `memref`, if it is static and the layout is the identity.
fn plain_shape(ir: &Ir, memref: Value) -> Option<Vec<Dim>> {
    let ty = MemRefType::of_value(ir, memref);
    (ty.has_identity_layout(ir) && ty.dynamic_size_count() == 0).then(|| ty.shape.to_vec())
}

/// The shortest groups of `expanded` whose products are `collapsed`. The last takes what is left.
fn find_groups(expanded: &[Dim], collapsed: &[Dim]) -> Option<Reassociation> {
    let mut lengths = Vec::new();
    let mut rest = expanded;
    for &size in collapsed {
        let mut product = Some(1);
        let last = rest.iter().position(|&factor| {
            product = multiply(product, factor);
            product == size
        })?;
        lengths.push(last + 1);
        rest = &rest[last + 1..];
    }
    if let Some(last) = lengths.last_mut() {
        *last += rest.len();
    }
    Some(Reassociation(lengths))
}
