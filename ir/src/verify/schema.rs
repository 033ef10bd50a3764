//! Checking an op against its declaration.

use smallvec::SmallVec;

use super::{flow, symbols};
use crate::schema::groups::Side;
use crate::schema::type_rule::FieldReader;
use crate::{
    Arity, Attr, BlockCount, Diagnostic, Dim, Field, Ir, Op, OpSchema, Presence, PropertySchema,
    Result, Traits, Type, TypeKind, ValueSchema,
};

/// Runs the checks that depend only on the name, properties, types and numbers of parts of `op`.
pub(super) fn check_signature(ir: &Ir, op: Op) -> Result<()> {
    let Some(schema) = op.schema(ir) else {
        return op.op_name(ir).verify_with(ir, |problem| op.error(ir, problem));
    };
    check_fields(ir, op)?;
    if schema.traits.contains(Traits::ELEMENTWISE) { check_elementwise(ir, op) } else { Ok(()) }
}

/// Whether [`check_placement`] has anything to check.
pub(super) fn has_placement_rules(schema: &OpSchema) -> bool {
    schema.traits.intersects(Traits::TERMINATOR | Traits::SYMBOL) || !schema.parents.is_empty()
}

/// Checks the placement of `op`, its own `verify` if it `runs_verify`, and its branches. The nested ops
/// come later.
#[inline]
pub(super) fn check_hooks(ir: &Ir, op: Op, runs_verify: bool) -> Result<()> {
    let Some(schema) = op.schema(ir) else { return Ok(()) };
    if has_placement_rules(schema) {
        check_placement(ir, op, schema)?;
    }
    if let Some(verify) = schema.hooks.verify.filter(|_| runs_verify) {
        verify(op, ir)?;
    }
    if schema.successors.is_empty() { Ok(()) } else { flow::check_branch(ir, op) }
}

/// Checks the properties, the numbers of parts and the types, on which the op's accessors rely.
#[inline]
pub(super) fn check_fields(ir: &Ir, op: Op) -> Result<()> {
    let info = op.op_name(ir).info(ir);
    let Some(schema) = info.schema else { return Ok(()) };
    if op.properties(ir) != info.properties.defaults || schema.properties.iter().any(is_required) {
        check_properties(ir, op, schema)?;
    }
    let region_arities = schema.regions.iter().map(|field| field.arity);
    check_count(ir, op, "region", op.regions(ir).len(), region_arities)?;
    let successor_arities = schema.successors.iter().map(|field| field.arity);
    check_count(ir, op, "successor", op.successors(ir).len(), successor_arities)?;
    check_values(ir, op, schema, Side::Operands)?;
    check_values(ir, op, schema, Side::Results)?;
    if !schema.regions.is_empty() {
        check_regions(ir, op, schema)?;
    }
    check_type_rules(ir, op, schema)
}

/// Whether each field has exactly one value, so that a field's position is its value's.
#[inline]
fn are_all_single(fields: &[ValueSchema]) -> bool {
    fields.iter().all(|field| field.arity == Arity::One)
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
        let name = first.name.display(ir);
        return Err(op.error(ir, format_args!("takes no properties, but has '{name}'")));
    }
    let entries = op.property_entries(ir);
    for (property, &ident) in
        schema.properties.iter().zip(&op.op_name(ir).info(ir).properties.names)
    {
        let name = property.name;
        match entries.iter().find(|entry| entry.name == ident).map(|entry| entry.value) {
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
    let mut least = 0;
    let mut most: usize = 0;
    for arity in arities {
        least += usize::from(arity == Arity::One);
        most = if arity == Arity::Variadic { usize::MAX } else { most.saturating_add(1) };
    }
    if (least..=most).contains(&count) {
        Ok(())
    } else {
        Err(wrong_count(ir, op, noun, count, least, most))
    }
}

#[cold]
fn wrong_count(ir: &Ir, op: Op, noun: &str, count: usize, least: usize, most: usize) -> Diagnostic {
    let (bound, wanted) = if least == most {
        ("", least)
    } else if count < least {
        ("at least ", least)
    } else {
        ("at most ", most)
    };
    let plural = if wanted == 1 { "" } else { "s" };
    op.error(ir, format_args!("needs {bound}{wanted} {noun}{plural}, but has {count}"))
}

/// Checks the number of blocks and arguments of each region.
fn check_regions(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    let needs_one_block = schema.traits.intersects(Traits::GRAPH_REGIONS | Traits::SYMBOL_TABLE);
    for (index, region) in op.regions(ir).enumerate() {
        let Some(field) = schema.region_field(index) else { break };
        let has_one_block = region.only_block(ir).is_some();
        let has_several_blocks = !has_one_block && !region.is_empty(ir);
        let problem = if field.blocks == BlockCount::One && !has_one_block {
            "must have exactly one block"
        } else if has_several_blocks && (needs_one_block || field.blocks == BlockCount::AtMostOne) {
            "must have at most one block"
        } else if schema.traits.contains(Traits::NO_REGION_ARGUMENTS)
            && !region.arguments(ir).is_empty()
        {
            "must have no arguments"
        } else {
            continue;
        };
        return Err(op.error(ir, format_args!("region #{index} ('{}') {problem}", field.name)));
    }
    Ok(())
}

/// Checks the number and types of the operands or results.
#[inline]
fn check_values(ir: &Ir, op: Op, schema: &OpSchema, side: Side) -> Result<()> {
    let fields = side.fields(schema);
    let values = side.values(ir, op);
    let noun = side.noun();
    let all_single = are_all_single(fields);
    if !all_single && let Some(property) = side.segments(schema) {
        check_segments(ir, op, schema, side, property)?;
    } else {
        check_count(ir, op, noun, values.len(), fields.iter().map(|field| field.arity))?;
    }

    for (group, field) in fields.iter().enumerate() {
        if field.constraint.is_none() && field.split_by.is_none() {
            continue;
        }
        let range =
            if all_single { group..group + 1 } else { op.group_range(ir, schema, side, group) };
        if let Some(property) = field.split_by
            && op.sizes(ir, property).fold(0, usize::saturating_add) != range.len()
        {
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
    Ok(())
}

/// Checks the sizes of the groups, which the property at `property` holds.
fn check_segments(ir: &Ir, op: Op, schema: &OpSchema, side: Side, property: usize) -> Result<()> {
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
        let is_allowed = match field.arity {
            Arity::One => size == 1,
            Arity::Optional => size <= 1,
            Arity::Variadic => true,
        };
        if !is_allowed {
            return Err(op.error(
                ir,
                format_args!("'{name}' gives '{}' {size} {noun}s, not one", field.name),
            ));
        }
    }
    Ok(())
}

/// The type of a field of an op whose fields each have one value.
#[inline]
fn single_type(ir: &Ir, op: Op, field: Field) -> Option<Type> {
    match field {
        Field::Operand(index) => Some(op.operand_at(ir, index).ty(ir)),
        Field::Result(index) => Some(op.result_at(ir, index).ty(ir)),
        Field::Property(index) => op.property_at(ir, index)?.held_type(ir),
    }
}

/// The fields of an op that has the right number of operands and results.
pub(crate) struct OpFields<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) op: Op,
}

impl FieldReader for OpFields<'_> {
    fn types(&self, field: Field) -> SmallVec<[Type; 4]> {
        let Self { ir, op } = *self;
        match field {
            Field::Operand(group) => op.operand_group(ir, group).types(ir).collect(),
            Field::Result(group) => op.result_group(ir, group).types(ir).collect(),
            Field::Property(_) => single_type(ir, op, field).into_iter().collect(),
        }
    }

    fn property(&self, index: usize) -> Option<Attr> {
        self.op.property_at(self.ir, index)
    }
}

fn check_type_rules(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    let all_single = are_all_single(schema.operands) && are_all_single(schema.results);
    for rule in schema.type_rules {
        // Most rules say that two single types are equal, which needs no lists.
        if all_single
            && rule.is_equality()
            && let [source] = *rule.sources
            && single_type(ir, op, rule.target) == single_type(ir, op, source)
        {
            continue;
        }
        if let Some(problem) = schema.rule_problem(ir, rule, &OpFields { ir, op }) {
            return Err(op.error(ir, problem));
        }
    }
    Ok(())
}

/// Checks where `op` is: last if it is a terminator, and in a parent that may hold it.
fn check_placement(ir: &Ir, op: Op, schema: &OpSchema) -> Result<()> {
    if schema.traits.contains(Traits::TERMINATOR) && op.next_op(ir).is_some() {
        return Err(op.error(ir, "must be the last op of its block"));
    }
    if !schema.parents.is_empty()
        && !op.parent_op(ir).is_some_and(|parent| schema.parents.contains(&parent.name(ir)))
    {
        return Err(op.error(
            ir,
            format_args!("must stand directly in '{}'", schema.parents.join("' or '")),
        ));
    }
    if schema.traits.contains(Traits::SYMBOL) { symbols::check_symbol(ir, op) } else { Ok(()) }
}

/// Checks that `op` works on scalars only, or else gives results of the shape of its shaped
/// operands.
#[inline]
fn check_elementwise(ir: &Ir, op: Op) -> Result<()> {
    let first = op.result_types(ir).next();
    if op.operand_types(ir).all(|ty| Some(ty) == first) && op.results(ir).len() == 1 {
        return Ok(());
    }

    let is_shaped =
        |ty: Type| matches!(ty.kind(ir), TypeKind::Vector { .. } | TypeKind::Tensor { .. });
    let shaped: SmallVec<[Type; 4]> =
        op.operand_types(ir).chain(op.result_types(ir)).filter(|&ty| is_shaped(ty)).collect();
    if shaped.is_empty() {
        return Ok(());
    }

    if op.operand_types(ir).any(is_shaped)
        && op.result_types(ir).all(is_shaped)
        && have_one_shape(ir, &shaped)
    {
        return Ok(());
    }
    Err(op.error(
        ir,
        "works element by element, so its results and non-scalar operands must have one shape",
    ))
}

/// Whether `types` are all vectors of one shape, or all tensors that could have one shape at run
/// time. There must be at least one type.
fn have_one_shape(ir: &Ir, types: &[Type]) -> bool {
    let vector_shape = |ty: &Type| match ty.kind(ir) {
        TypeKind::Vector { shape, scalable, .. } => Some((shape, scalable)),
        _ => None,
    };
    if let Some(first) = vector_shape(&types[0]) {
        return types.iter().all(|ty| vector_shape(ty) == Some(first));
    }

    // Merge the static sizes of all ranked tensors, since comparing each pair would be quadratic.
    let mut merged: Option<SmallVec<[Dim; 6]>> = None;
    for ty in types {
        let TypeKind::Tensor { shape, .. } = ty.kind(ir) else { return false };
        let Some(shape) = shape else { continue };
        let merged = merged.get_or_insert_with(|| shape.into());
        if merged.len() != shape.len() {
            return false;
        }
        for (known, &size) in merged.iter_mut().zip(shape) {
            *known = known.or(size);
            if size.is_some() && size != *known {
                return false;
            }
        }
    }
    true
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
