//! The nested module that holds outlined TPU islands, and the references into it.

use regionir::prelude::*;

/// The name of the nested module.
pub(super) const OUTLINED_MODULE_NAME: &str = "_tpu_v1_compat_outlined";

/// Rewrites each attribute `@_tpu_v1_compat_outlined::@name` within `root` to `@name`.
pub(super) fn flatten_references(ir: &mut Ir, root: Op) {
    let mut walker = root.walker();
    while let Some(op) = walker.next(ir) {
        let mut flattened = Vec::new();
        for attr in op.attrs(ir) {
            if let Some(&[module, leaf]) = attr.value.as_symbol_ref(ir)
                && module.as_bytes(ir) == OUTLINED_MODULE_NAME.as_bytes()
            {
                flattened.push((attr.name.as_bytes(ir).to_vec(), FlatSymbolRef(leaf).to_attr(ir)));
            }
        }
        for (name, reference) in flattened {
            ir.set_attr(op, name, reference);
        }
    }
}
