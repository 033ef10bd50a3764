//! Checking the data layout that a module states.

use super::data_layout::HasLayout;
use super::spec::{WIDTH_LIMIT, dialect_entries, own_spec, stated_index_width};
use crate::schema::layout_entry::{LayoutEntry, LayoutKey};
use crate::{Context, Diagnostic, Ir, Op, Result, Type};

/// Checks the entries for `index` and for dialects' types in the spec of `op`, and its attributes
/// that dialects read as a layout.
pub(crate) fn check_stated_layout(ir: &Ir, op: Op) -> Result<()> {
    for entry in own_spec(ir, op).iter().flat_map(|spec| spec.entries()) {
        if let LayoutKey::Type(ty) = entry.key
            && let Err(error) = check_entry(ir, ty, entry)
        {
            let ty = ty.display(ir);
            return Err(
                op.error(ir, format_args!("has an invalid layout for '{ty}': {}", error.message()))
            );
        }
    }
    for (name, entries) in dialect_entries(ir, op) {
        if let Err(error) = entries {
            return Err(op.error(ir, format_args!("has an invalid '{name}': {}", error.message())));
        }
    }
    Ok(())
}

/// Checks `entry`, which is about `ty`.
fn check_entry(ctx: &Context, ty: Type, entry: &LayoutEntry) -> Result<()> {
    if ty == ctx.index_type() && stated_index_width(ctx, entry).is_none() {
        let widest = WIDTH_LIMIT - 1;
        return Err(Diagnostic::new(format_args!(
            "the width must be an integer from 1 to {widest}"
        )));
    }
    ty.interface::<dyn HasLayout>(ctx).map_or(Ok(()), |ty| ty.check_entry(ctx, entry.value))
}
