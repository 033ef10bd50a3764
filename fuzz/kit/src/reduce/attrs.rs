//! Steps on attributes.

use regionir::Presence;
use regionir::prelude::*;

use super::plan::{Plan, ops_backward};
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

fn presence(ir: &Ir, op: Op, name: Ident) -> Presence {
    let properties = op.schema(ir).map_or(&[][..], |schema| schema.properties);
    let declared = properties.iter().find(|it| name.as_str(ir) == Some(it.name));
    declared.map_or(Presence::Optional, |it| it.presence)
}

/// What an attribute of `op` adds to the size of a program. Zero is the simplest number, then one.
pub(super) fn weight(ir: &Ir, op: Op, NamedAttr { name, value }: NamedAttr) -> u64 {
    if matches!(presence(ir, op, name), Presence::Default(default) if default(ir) == value) {
        return 0;
    }
    let rank = |ty| (0..2).take_while(|&it| number(ir, ty, it) != Some(value)).count() as u64;
    1 + match value.kind(ir) {
        AttrKind::Int(int) => {
            2 * int.value().magnitude_bits() + u64::from(int.value().is_negative())
        }
        AttrKind::Float(float) => rank(ir.float_type(float.format())),
        AttrKind::Dense { ty, .. } => rank(ty),
        AttrKind::Array(items) => items.len() as u64,
        AttrKind::Dict(entries) => entries.len() as u64,
        _ => 0,
    }
}

fn all(program: &Program) -> impl Iterator<Item = (Op, NamedAttr)> {
    let ops = ops_backward(program).chain([program.module]);
    ops.flat_map(|op| op.attrs(&program.ir).map(move |attr| (op, attr)))
}

/// Removes attributes, and gives properties their defaults.
pub(super) fn drop(program: &Program) -> Plan {
    let ir = &program.ir;
    let sites = all(program).filter(|&(op, attr)| {
        !matches!(presence(ir, op, attr.name), Presence::Required) && weight(ir, op, attr) > 0
    });
    Plan::in_chunks(sites, |Program { ir, .. }, sites| {
        let ctx = Context::clone(ir);
        for (op, attr) in sites {
            ir.remove_attr(*op, attr.name.as_bytes(&ctx));
        }
        Some(())
    })
}

/// Brings one number closer to zero, or takes items from one array or dictionary.
pub(super) fn simplify(program: &Program) -> Plan {
    let ir = &program.ir;
    let sites = all(program).flat_map(|(op, old)| {
        let values = simpler(ir, old.value).into_iter();
        let attrs = values.map(move |value| NamedAttr { value, ..old });
        attrs.filter(move |&new| weight(ir, op, new) < weight(ir, op, old)).map(move |it| (op, it))
    });
    Plan::one_by_one(sites, |Program { ir, .. }, (op, attr)| {
        let ctx = Context::clone(ir);
        ir.set_attr(op, attr.name.as_bytes(&ctx), attr.value);
        Some(())
    })
}

fn simpler(ctx: &Context, attr: Attr) -> Vec<Attr> {
    let small = |ty| (0..2).filter_map(move |it| number(ctx, ty, it));
    match attr.kind(ctx) {
        AttrKind::Int(int) => {
            let half_the_bits = u32::try_from(int.value().magnitude_bits() / 2).unwrap_or(u32::MAX);
            let nearer = [-int.value(), int.value() >> half_the_bits, int.value() >> 1];
            small(int.ty()).chain(nearer.map(|value| ctx.int_attr(int.ty(), value))).collect()
        }
        AttrKind::Float(float) => small(ctx.float_type(float.format())).collect(),
        AttrKind::Dense { ty, .. } => small(ty).collect(),
        AttrKind::Array(items) => shorter(items).map(|it| ctx.array_attr(&it)).collect(),
        AttrKind::Dict(entries) => shorter(entries).map(|it| ctx.dict_attr(&it)).collect(),
        _ => Vec::new(),
    }
}

/// `items` without each eighth in turn, which is one item once they are few.
fn shorter<T: Copy>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let part = items.len().div_ceil(8).max(1);
    let without = move |start: usize| [&items[..start], &items[items.len().min(start + part)..]];
    (0..items.len()).step_by(part).map(move |start| without(start).concat())
}
