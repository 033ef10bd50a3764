//! Removing a cast that undoes the cast before it.

use regionir::prelude::*;

use super::casts::{self, QUANTIZE, STORAGE_CAST};
use crate::{tf, tf_type};

/// The pattern for an `scast` that restores the type from before another `scast`.
pub(super) fn cancel_storage_casts(b: &mut OpBuilder<'_>, cast: Op) -> bool {
    cancel(b, cast, STORAGE_CAST, |_, from, to| from == to)
}

/// The pattern for a `dcast` of a `qcast`.
pub(super) fn cancel_round_trip(b: &mut OpBuilder<'_>, cast: Op) -> bool {
    cancel(b, cast, QUANTIZE, |ir, from, to| tf_type::are_compatible(ir, from, to))
}

/// Replaces `last` by the operand of the cast called `inverse` that it undoes, if `can_replace`
/// accepts the types of the two. Returns whether it matched.
///
/// A chain of such pairs is cancelled from its start. From its end, the users of `last` would move
/// once for each pair.
fn cancel(
    b: &mut OpBuilder<'_>,
    last: Op,
    inverse: &str,
    can_replace: fn(&Ir, Type, Type) -> bool,
) -> bool {
    let name = last.op_name(b);
    // The value from before the pair that ends in `cast`.
    let original = |ir: &Ir, cast: Op| {
        if cast.op_name(ir) != name {
            return None;
        }
        let value = casts::cast_source(ir, casts::operand(ir, cast)?, inverse)?;
        can_replace(ir, value.ty(ir), cast.result_at(ir, 0).ty(ir)).then_some(value)
    };

    let mut chain = HandleSet::new();
    let mut next = Some(last);
    while let Some(cast) = next
        && !chain.contains(cast)
        && let Some(value) = original(b, cast)
    {
        chain.insert(cast);
        next = value.defining_op(b);
    }

    for cast in chain.iter().rev() {
        let Some(value) = original(b, cast) else { continue };
        // In a graph region, the casts may form a cycle.
        if value.defining_op(b) == Some(cast) {
            continue;
        }
        let ty = cast.result_at(b, 0).ty(b);
        let loc = cast.loc(b);
        b.set_insertion_point_before(cast);
        let value = if value.ty(b) == ty { value } else { tf::cast(b, loc, value, ty) };
        b.replace_op(cast, [value]);
    }
    !chain.is_empty()
}
