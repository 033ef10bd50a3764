//! Steps that remove or simplify attributes.

use regionir::Presence;
use regionir::prelude::*;

use super::plan::Plan;
use super::traversal::ops_backward;
use crate::Program;

/// `value` as an attribute of type `ty`, if that is a number or has a fixed count of them.
pub(super) fn number(ctx: &Context, ty: Type, value: i8) -> Option<Attr> {
    match ty.kind(ctx) {
        TypeKind::Int { .. } | TypeKind::Index => Some(ctx.int_attr(ty, value)),
        TypeKind::Float(_) => Some(ctx.float_attr(ty, value.into())),
        TypeKind::Tensor { .. } | TypeKind::Vector { .. } => {
            let floats = || ctx.dense_float_attr(ty, [value.into()]).ok();
            ctx.dense_int_attr(ty, [value]).ok().or_else(floats)
        }
        _ => None,
    }
}

/// Whether `op` needs the attribute `name`, and what its default is.
fn presence(ir: &Ir, op: Op, name: Ident) -> Presence {
    let properties = op.schema(ir).map_or(&[][..], |schema| schema.properties);
    let declared = properties.iter().find(|property| name.as_bytes(ir) == property.name.as_bytes());
    declared.map_or(Presence::Optional, |property| property.presence)
}

/// What an attribute of `op` adds to the size of a program. Zero is the simplest number, then one.
pub(super) fn weight(ir: &Ir, op: Op, NamedAttr { name, value }: NamedAttr) -> u64 {
    if matches!(presence(ir, op, name), Presence::Default(default) if default(ir) == value) {
        return 0;
    }
    let rank = |ty| {
        if number(ir, ty, 0) == Some(value) {
            0
        } else if number(ir, ty, 1) == Some(value) {
            1
        } else {
            2
        }
    };
    let complexity = match value.kind(ir) {
        AttrKind::Int(int) => {
            2 * int.value().magnitude_bits() + u64::from(int.value().is_negative())
        }
        AttrKind::Float(float) => rank(ir.float_type(float.format())),
        AttrKind::Dense { ty, .. } => rank(ty),
        AttrKind::Array(items) => items.len() as u64,
        AttrKind::Dict(entries) => entries.len() as u64,
        _ => 0,
    };
    1 + complexity
}

fn all_attrs(program: &Program) -> impl Iterator<Item = (Op, NamedAttr)> {
    let ops = ops_backward(program).chain([program.module]);
    ops.flat_map(|op| op.attrs(&program.ir).map(move |attr| (op, attr)))
}

/// Removes attributes, and gives properties their defaults.
pub(super) fn drop(program: &Program) -> Plan {
    let ir = &program.ir;
    let targets = all_attrs(program).filter(|&(op, attr)| {
        !matches!(presence(ir, op, attr.name), Presence::Required) && weight(ir, op, attr) > 0
    });
    Plan::in_chunks(targets, |Program { ir, .. }, targets| {
        let ctx = Context::clone(ir);
        for (op, attr) in targets {
            ir.remove_attr(*op, attr.name.as_bytes(&ctx));
        }
        true
    })
}

/// Brings one number closer to zero, or takes items from one array or dictionary.
pub(super) fn simplify(program: &Program) -> Plan {
    let ir = &program.ir;
    let mut targets = Vec::new();
    for (op, old) in all_attrs(program) {
        for value in simpler(ir, old.value) {
            let new = NamedAttr { value, ..old };
            if weight(ir, op, new) < weight(ir, op, old) {
                targets.push((op, new));
            }
        }
    }
    Plan::one_by_one(targets, |Program { ir, .. }, (op, attr)| {
        let ctx = Context::clone(ir);
        ir.set_attr(op, attr.name.as_bytes(&ctx), attr.value);
        true
    })
}

/// Attributes that may be simpler than `attr`, the simplest first.
fn simpler(ctx: &Context, attr: Attr) -> Vec<Attr> {
    let zero_and_one = |ty| [0, 1].into_iter().filter_map(move |value| number(ctx, ty, value));
    match attr.kind(ctx) {
        AttrKind::Int(int) => {
            let half_the_bits = u32::try_from(int.value().magnitude_bits() / 2).unwrap_or(u32::MAX);
            let nearer = [-int.value(), int.value() >> half_the_bits, int.value() >> 1];
            zero_and_one(int.ty())
                .chain(nearer.map(|value| ctx.int_attr(int.ty(), value)))
                .collect()
        }
        AttrKind::Float(float) => zero_and_one(ctx.float_type(float.format())).collect(),
        AttrKind::Dense { ty, .. } => zero_and_one(ty).collect(),
        AttrKind::Array(items) => shorter(items).map(|kept| ctx.array_attr(&kept)).collect(),
        AttrKind::Dict(entries) => shorter(entries).map(|kept| ctx.dict_attr(&kept)).collect(),
        _ => Vec::new(),
    }
}

/// Copies of `items` that each lack one eighth of them. For a short list, that is one item.
fn shorter<T: Copy>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let part = items.len().div_ceil(8).max(1);
    (0..items.len()).step_by(part).map(move |start| {
        let end = items.len().min(start + part);
        [&items[..start], &items[end..]].concat()
    })
}
