//! Checking an op against its declaration.

use smallvec::SmallVec;

use super::{flow, symbols};
use crate::schema::groups::Side;
use crate::{
    Arity, BlockCount, Diagnostic, Field, Ir, Op, OpName, OpSchema, Presence, PropertySchema,
    Result, Traits, Type, TypeKind, TypeRule,
};

/// Checks what depends only on the name, properties, types and shape of `op`.
pub(super) fn check_signature(ir: &Ir, op: Op) -> Result<()> {
    let Some(schema) = op.schema(ir) else {
        return op.op_name(ir).verify_with(ir, |problem| op.error(ir, problem));
    };
    check_fields(ir, op)?;
    if schema.traits.contains(Traits::ELEMENTWISE) { check_elementwise(ir, op) } else { Ok(()) }
}

fn has_place(schema: &OpSchema) -> bool {
    schema.traits.intersects(Traits::TERMINATOR | Traits::SYMBOL) || !schema.parents.is_empty()
}

/// Whether a plain op of this name needs more checks than those of its signature.
pub(super) fn has_hooks(ir: &Ir, name: OpName) -> bool {
    name.schema(ir)
        .is_some_and(|it| has_place(it) || it.hooks.verify.or(it.hooks.verify_regions).is_some())
}

/// Checks the rest of what can be, before the ops within `op` are.
#[inline]
pub(super) fn check_hooks(ir: &Ir, op: Op) -> Result<()> {
    let Some(schema) = op.schema(ir) else { return Ok(()) };
    if has_place(schema) {
        check_place(ir, op, schema)?;
    }
    schema.hooks.verify.map_or(Ok(()), |verify| verify(op, ir))?;
    if schema.successors.is_empty() { Ok(()) } else { flow::check_branch(ir, op) }
}

/// Checks what the op's accessors rely on, and its types.
#[inline]
pub(super) fn check_fields(ir: &Ir, op: Op) -> Result<()> {
    let info = op.op_name(ir).info(ir);
    let Some(schema) = info.schema else { return Ok(()) };
    if op.properties(ir) != info.properties.defaults || schema.properties.iter().any(is_required) {
        check_properties(ir, op, schema)?;
    }
    check_count(ir, op, "region", op.regions(ir).len(), schema.regions.iter().map(|it| it.arity))?;
    check_count(
        ir,
        op,
        "successor",
        op.successors(ir).len(),
        schema.successors.iter().map(|it| it.arity),
    )?;
    let is_plain = check_values(ir, op, schema, Side::Operands)?
        & check_values(ir, op, schema, Side::Results)?;
    if !schema.regions.is_empty() {
        check_regions(ir, op, schema)?;
    }
    schema.type_rules.iter().try_for_each(|rule| match (rule.target, rule.sources, rule.derive) {
        (target, &[source], None)
            if is_plain && plain_type(ir, op, target) == plain_type(ir, op, source) =>
        {
            Ok(())
        }
        _ => check_type_rule(ir, op, schema, rule),
    })
}

#[inline]
fn is_required(property: &PropertySchema) -> bool {
    matches!(property.presence, Presence::Required)
}

fn check_properties(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    if op.properties(ir).is_some_and(|properties| properties.as_dict(ir).is_none()) {
        return Err(op.error(ir, "must have a dictionary as its properties"));
    }
    if let ([], [first, ..]) = (schema.properties, op.property_entries(ir)) {
        let name = first.name.to_str_lossy(ir);
        return Err(op.error(ir, format_args!("takes no properties, but has '{name}'")));
    }
    for (index, property) in schema.properties.iter().enumerate() {
        let name = property.name;
        match op.property_at(ir, index) {
            None if is_required(property) => {
                return Err(op.error(ir, format_args!("requires attribute '{name}'")));
            }
            Some(value) if !(property.accepts)(ir, value) => {
                return Err(op.error(ir, property.refusal(ir, value)));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Checks that fields of these arities, of which at most one varies, can hold `count` things.
#[inline]
fn check_count(
    ir: &Ir,
    op: Op,
    noun: &str,
    count: usize,
    arities: impl Iterator<Item = Arity>,
) -> Result<()> {
    let (least, most) = arities.fold((0, 0), |(least, most): (usize, usize), arity| match arity {
        Arity::One => (least + 1, most.saturating_add(1)),
        Arity::Optional => (least, most.saturating_add(1)),
        Arity::Variadic => (least, usize::MAX),
    });
    if (least..=most).contains(&count) {
        Ok(())
    } else {
        Err(wrong_count(ir, op, noun, count, least, most))
    }
}

#[cold]
fn wrong_count(ir: &Ir, op: Op, noun: &str, count: usize, least: usize, most: usize) -> Diagnostic {
    let (bound, wanted) = match () {
        () if least == most => ("", least),
        () if count < least => ("at least ", least),
        () => ("at most ", most),
    };
    let plural = if wanted == 1 { "" } else { "s" };
    op.error(ir, format_args!("needs {bound}{wanted} {noun}{plural}, but has {count}"))
}

fn check_regions(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    let needs_one_block = schema.traits.intersects(Traits::GRAPH_REGIONS | Traits::SYMBOL_TABLE);
    for (index, region) in op.regions(ir).enumerate() {
        let Some(field) = schema.region_field(index) else { break };
        let problem = match (region.blocks(ir).take(2).count(), field.blocks) {
            (0 | 2, BlockCount::One) => "must have exactly one block",
            (2, blocks) if needs_one_block || blocks == BlockCount::AtMostOne => {
                "must have at most one block"
            }
            _ if schema.traits.contains(Traits::NO_REGION_ARGUMENTS)
                && !region.arguments(ir).is_empty() =>
            {
                "must have no arguments"
            }
            _ => continue,
        };
        return Err(op.error(ir, format_args!("region #{index} ('{}') {problem}", field.name)));
    }
    Ok(())
}

/// Checks the number and types of the operands or results, and says whether each field has one.
#[inline]
fn check_values(ir: &Ir, op: Op, schema: &OpSchema, side: Side) -> Result<bool> {
    let fields = side.fields(schema);
    let values = side.values(ir, op);
    let noun = side.noun();
    let is_plain = fields.iter().all(|field| field.arity == Arity::One);
    if is_plain || !check_segments(ir, op, schema, side)? {
        check_count(ir, op, noun, values.len(), fields.iter().map(|field| field.arity))?;
    }
    for (group, field) in fields.iter().enumerate() {
        if field.constraint.is_none() && field.split_by.is_none() {
            continue;
        }
        let range =
            if is_plain { group..group + 1 } else { op.group_range(ir, schema, side, group) };
        if field.split_by.is_some_and(|property| {
            op.sizes(ir, property).fold(0, usize::saturating_add) != range.len()
        }) {
            return Err(
                op.error(ir, format_args!("has sizes for '{}' that do not add up", field.name))
            );
        }
        for (index, ty) in range.clone().zip(values.slice(range).types(ir)) {
            if let Some(problem) = field.problem(ir, noun, index, ty) {
                return Err(op.error(ir, problem));
            }
        }
    }
    Ok(is_plain)
}

/// Checks the segment sizes, and says whether the op has any.
fn check_segments(ir: &Ir, op: Op, schema: &OpSchema, side: Side) -> Result<bool> {
    let Some(property) = side.segments(schema) else { return Ok(false) };
    let name = schema.properties[property].name;
    let fields = side.fields(schema);
    let sizes = op.sizes(ir, property);
    let noun = side.noun();
    let count = side.values(ir, op).len();
    if sizes.len() != fields.len() || sizes.clone().fold(0, usize::saturating_add) != count {
        let groups = fields.len();
        return Err(op.error(
            ir,
            format_args!("'{name}' must have {groups} sizes that add up to its {count} {noun}s"),
        ));
    }
    for (field, size) in fields.iter().zip(sizes) {
        if !matches!((field.arity, size), (Arity::Variadic, _) | (Arity::Optional, 0) | (_, 1)) {
            return Err(op.error(
                ir,
                format_args!("'{name}' gives '{}' {size} {noun}s, not one", field.name),
            ));
        }
    }
    Ok(true)
}

/// The type of a field of an op whose fields each have one value.
#[inline]
fn plain_type(ir: &Ir, op: Op, field: Field) -> Option<Type> {
    match field {
        Field::Operand(index) => Some(op.operand_at(ir, index).ty(ir)),
        Field::Result(index) => Some(op.result_at(ir, index).ty(ir)),
        Field::Property(index) => op.property_at(ir, index)?.held_type(ir),
    }
}

/// The types of a field of an op that has the right number of operands and results.
pub(crate) fn field_types(ir: &Ir, op: Op, field: Field) -> SmallVec<[Type; 4]> {
    match field {
        Field::Operand(group) => op.operand_group(ir, group).types(ir).collect(),
        Field::Result(group) => op.result_group(ir, group).types(ir).collect(),
        Field::Property(_) => plain_type(ir, op, field).into_iter().collect(),
    }
}

fn check_type_rule(ir: &Ir, op: Op, schema: &OpSchema, rule: &TypeRule) -> Result<()> {
    let problem = schema.rule_problem(ir, rule, |field| field_types(ir, op, field));
    problem.map_or(Ok(()), |problem| Err(op.error(ir, problem)))
}

fn check_place(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    if schema.traits.contains(Traits::TERMINATOR) && op.next_op(ir).is_some() {
        return Err(op.error(ir, "must be the last op of its block"));
    }
    if !schema.parents.is_empty()
        && !op.parent_op(ir).is_some_and(|it| schema.parents.contains(&it.name(ir)))
    {
        return Err(op.error(
            ir,
            format_args!("must stand directly in '{}'", schema.parents.join("' or '")),
        ));
    }
    if schema.traits.contains(Traits::SYMBOL) { symbols::check_symbol(ir, op) } else { Ok(()) }
}

#[inline]
fn check_elementwise(ir: &Ir, op: Op) -> Result<()> {
    let first = op.result_types(ir).next();
    if op.operand_types(ir).all(|ty| Some(ty) == first) && op.results(ir).len() == 1 {
        return Ok(());
    }
    let is_mapped =
        |ty: &Type| matches!(ty.kind(ir), TypeKind::Vector { .. } | TypeKind::Tensor { .. });
    let mapped: SmallVec<[Type; 4]> =
        op.operand_types(ir).chain(op.result_types(ir)).filter(is_mapped).collect();
    let is_whole = || {
        op.operand_types(ir).any(|ty| is_mapped(&ty))
            && op.result_types(ir).all(|ty| is_mapped(&ty))
    };
    let agree = |a: &Type, b: &Type| match (a.kind(ir), b.kind(ir)) {
        (
            TypeKind::Vector { shape, scalable, .. },
            TypeKind::Vector { shape: other, scalable: others, .. },
        ) => (shape, scalable) == (other, others),
        (TypeKind::Tensor { .. }, TypeKind::Tensor { .. }) => a.is_shape_compatible(ir, *b),
        _ => false,
    };
    if mapped.is_empty() || is_whole() && mapped.iter().all(|a| mapped.iter().all(|b| agree(a, b)))
    {
        return Ok(());
    }
    Err(op.error(
        ir,
        "works element by element, so its results and non-scalar operands must have one shape",
    ))
}

/// Checks that each region ends in the op that its field names.
pub(super) fn check_terminators(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    for (index, region) in op.regions(ir).enumerate() {
        let Some(wanted) = schema.region_field(index).and_then(|field| field.terminator) else {
            continue;
        };
        if let Some(exit) = region.exits(ir).find(|exit| exit.name(ir) != wanted) {
            let found = exit.name(ir);
            return Err(op.error(
                ir,
                format_args!("region #{index} must end in '{wanted}', but ends in '{found}'"),
            ));
        }
    }
    Ok(())
}
