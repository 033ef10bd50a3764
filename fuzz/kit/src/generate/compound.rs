//! *Compound* types: those of a dialect that have other types as parameters, such as a tuple, a
//! pointer or a closure.

use regionir::prelude::*;

/// How many types a type may consist of, at any depth. Without a limit, the text of a tuple of
/// tuples could double with each op.
const MAX_PARTS: usize = 10;

/// The types that are parameters of the compound type `ty`, in order.
pub(super) fn inner_types(ctx: &Context, ty: Type) -> Vec<Type> {
    let TypeKind::Dialect(parameters) = ty.kind(ctx) else { return Vec::new() };
    let mut types = Vec::new();
    for parameter in parameters.values() {
        let items = match parameter.kind(ctx) {
            AttrKind::Array(items) => items,
            _ => std::slice::from_ref(parameter),
        };
        for item in items {
            if let AttrKind::Type(inner) = item.kind(ctx) {
                types.push(inner);
            }
        }
    }
    types
}

pub(super) fn is_compound(ctx: &Context, ty: Type) -> bool {
    !inner_types(ctx, ty).is_empty()
}

/// Whether `ty` consists of so many types that the generator should not make it.
pub(super) fn is_too_large(ctx: &Context, ty: Type) -> bool {
    let mut pending = vec![ty];
    for _ in 0..MAX_PARTS {
        let Some(part) = pending.pop() else { return false };
        pending.extend(inner_types(ctx, part));
    }
    !pending.is_empty()
}
