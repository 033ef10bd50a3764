//! The attributes of inputs and results. A function or call keeps them in two arrays, each with a
//! dictionary for each input or result. An array whose dictionaries are all empty is left out.

use regionir_ir::interfaces::Signature;
use regionir_ir::{Attr, Context, Ir, NamedAttr, Op};

pub(super) const ARG_ATTRS: &str = "arg_attrs";
pub(super) const RES_ATTRS: &str = "res_attrs";

/// The dictionaries in the array called `name`.
pub(super) fn dicts<'a>(ir: &'a Ir, op: Op, name: &str) -> Option<&'a [Attr]> {
    op.attr(ir, name)?.as_array(ir)
}

/// The entries of the dictionary at `index`. A missing dictionary has none.
pub(super) fn entries<'a>(ctx: &'a Context, dicts: &[Attr], index: usize) -> &'a [NamedAttr] {
    dicts.get(index).and_then(|dict| dict.as_dict(ctx)).unwrap_or_default()
}

/// The array of these dictionaries, or `None` if they are all empty.
pub(super) fn dict_array<'a>(
    ctx: &Context,
    dicts: impl Iterator<Item = &'a [NamedAttr]> + Clone,
) -> Option<Attr> {
    if dicts.clone().all(|entries| entries.is_empty()) {
        return None;
    }
    let dicts: Vec<Attr> = dicts.map(|entries| ctx.dict_attr(entries)).collect();
    Some(ctx.array_attr(&dicts))
}

/// Rearranges the argument and result attributes of a function or call to match the new
/// `signature`.
pub fn move_attrs(ir: &mut Ir, op: impl Into<Op>, signature: &Signature) {
    let op = op.into();
    for (name, items) in [(ARG_ATTRS, &signature.inputs), (RES_ATTRS, &signature.results)] {
        let Some(old_dicts) = dicts(ir, op, name) else { continue };
        let ctx = ir.context();
        let new_dicts = items.iter().map(|&(_, old_index)| match old_index {
            Some(old_index) => entries(ctx, old_dicts, old_index),
            None => &[],
        });
        if let Some(array) = dict_array(ctx, new_dicts) {
            ir.set_attr(op, name, array);
        } else {
            ir.remove_attr(op, name);
        }
    }
}
