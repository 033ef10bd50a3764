//! Choosing types for the fields of one op, so that its constraints and type rules hold.

use regionir::prelude::*;
use regionir::{Arity, Field};

use super::site::Site;
use super::table::OpTemplate;
use super::typing::{Class, Member, Typing};

/// What the caller needs of a new op.
#[derive(Clone, Copy, Default)]
pub(super) struct Requirements<'a> {
    /// Values that must be among its operands.
    pub operands: &'a [Value],
    /// A type that one of its results must have.
    pub result: Option<Type>,
}

/// The types of the fields of one op.
#[derive(Default)]
pub(super) struct FieldTypes {
    /// For each operand field, the types of its values.
    pub operands: Vec<Vec<Type>>,
    /// For each result field, the types of its values.
    pub results: Vec<Vec<Type>>,
    /// The index and the type of each property that a type rule names.
    pub properties: Vec<(usize, Type)>,
}

/// The types of a class, or `None` until they are chosen. A uniform class has exactly one.
type ClassTypes = Option<Vec<Type>>;

impl Site<'_> {
    /// Types for an op that can meet `requirements`. Its variadic fields take the items of
    /// `slot_types` that they accept.
    pub(super) fn solve_types(
        &mut self,
        template: &OpTemplate,
        requirements: Requirements<'_>,
        slot_types: &[Type],
    ) -> Option<FieldTypes> {
        let typing = &template.typing;
        let mut chosen: Vec<ClassTypes> = vec![None; typing.classes.len()];

        let mut required = Vec::new();
        required.extend(requirements.result.map(|ty| (Side::Result, ty)));
        required.extend(requirements.operands.iter().map(|value| (Side::Operand, value.ty(self))));
        for (side, ty) in required {
            let index = self.class_for(typing, &chosen, side, ty)?;
            let class = &typing.classes[index];
            if class.is_uniform && class.rule.is_none() {
                chosen[index] = Some(vec![ty]);
            }
        }

        for member in &typing.members {
            let class = &typing.classes[member.class];
            if chosen[member.class].is_none() && class.rule.is_none() {
                chosen[member.class] = Some(self.choose_types(class, slot_types)?);
            }
        }
        apply_rules(self, typing, &mut chosen);

        let types = field_types(template, &chosen, slot_types.len())?;
        if let Some(required) = requirements.result
            && !types.results.iter().any(|field| field.contains(&required))
        {
            return None;
        }
        Some(types)
    }

    /// The class of a random operand or result field that can have the type `ty`.
    fn class_for(
        &mut self,
        typing: &Typing,
        chosen: &[ClassTypes],
        side: Side,
        ty: Type,
    ) -> Option<usize> {
        for member in self.rotated(&typing.members).filter(|member| side.has(member.field)) {
            let class = &typing.classes[member.class];
            let has_other_type = class.is_uniform
                && chosen[member.class].as_ref().is_some_and(|types| types[0] != ty);
            if class.accepts(self, ty)
                && !has_other_type
                && class.fixed_type(self).is_none_or(|fixed| fixed == ty)
            {
                return Some(member.class);
            }
        }
        None
    }

    /// Types for a class that neither a requirement nor a rule decides.
    fn choose_types(&mut self, class: &Class, slot_types: &[Type]) -> Option<Vec<Type>> {
        if class.is_uniform {
            return Some(vec![self.favoured_type(&class.candidates)?]);
        }
        let mut types = class.accepted(self, slot_types);
        if class.is_optional {
            types.truncate(1);
        }
        if types.is_empty() && !slot_types.is_empty() {
            types.extend(self.favoured_type(&class.candidates));
        }
        Some(types)
    }
}

#[derive(Clone, Copy)]
enum Side {
    Operand,
    Result,
}

impl Side {
    fn has(self, field: Field) -> bool {
        matches!(
            (self, field),
            (Self::Operand, Field::Operand(_)) | (Self::Result, Field::Result(_))
        )
    }
}

/// Computes the types of the classes that have a rule.
fn apply_rules(ctx: &Context, typing: &Typing, chosen: &mut [ClassTypes]) {
    // A rule may need the result of another. Each round completes at least one rule.
    let rule_count = typing.classes.iter().filter(|class| class.rule.is_some()).count();
    for _ in 0..rule_count {
        for (index, class) in typing.classes.iter().enumerate() {
            if chosen[index].is_some() {
                continue;
            }
            let Some(rule) = class.rule else { continue };
            let first_type = |&field| chosen[typing.class_index(field)].as_ref()?.first().copied();
            let sources: Option<Vec<Type>> = rule.sources.iter().map(first_type).collect();
            if let (Some(sources), Some(derive)) = (sources, rule.derive) {
                chosen[index] = Some(vec![derive(ctx, &sources)]);
            }
        }
    }
}

/// Distributes the types of the classes to the fields. Returns `None` if a class has no types yet.
/// A variadic field of a uniform class gets `slot_count` values.
fn field_types(
    template: &OpTemplate,
    chosen: &[ClassTypes],
    slot_count: usize,
) -> Option<FieldTypes> {
    let OpTemplate { schema, typing, .. } = template;
    let mut types = FieldTypes::default();
    for &Member { field, class } in &typing.members {
        let class_types = chosen[class].as_ref()?;
        let expand = |arity| match arity {
            Arity::Optional if typing.classes[class].is_uniform => {
                class_types.repeat(slot_count.min(1))
            }
            Arity::Variadic if typing.classes[class].is_uniform => class_types.repeat(slot_count),
            _ => class_types.clone(),
        };
        match field {
            Field::Operand(index) => types.operands.push(expand(schema.operands[index].arity)),
            Field::Result(index) => types.results.push(expand(schema.results[index].arity)),
            Field::Property(index) => types.properties.push((index, class_types[0])),
            _ => return None,
        }
    }
    Some(types)
}
