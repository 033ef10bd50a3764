//! Choosing types for the fields of one op, so that its constraints and type rules hold.

use regionir::prelude::*;
use regionir::{Arity, Field, Presence, RuleInput, TypeRule};

use super::compound::{is_compound, is_too_large};
use super::site::Site;
use super::table::OpTemplate;
use super::typing::{Class, Member, Typing, holds_sizes};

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
    /// The index of each property that a type rule names, and what is decided about it.
    pub properties: Vec<(usize, Decided)>,
}

/// What the type rules have decided about a property.
#[derive(Clone, Copy)]
pub(super) enum Decided {
    Type(Type),
    /// The value that an `#[infer]` function has seen. `None` leaves the property out.
    Value(Option<Attr>),
}

/// How often to choose inputs for an op whose `#[infer]` functions may refuse them. An attempt adds
/// no ops, so it is cheap.
const INFER_ATTEMPTS: usize = 8;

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
        let may_refuse = template.schema.type_rules.iter().any(|rule| rule.infer.is_some());
        let attempts = if may_refuse { INFER_ATTEMPTS } else { 1 };
        (0..attempts).find_map(|_| self.try_types(template, requirements, slot_types))
    }

    /// One random attempt of [`solve_types`](Self::solve_types).
    fn try_types(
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
        let mut solution =
            Solution { template, chosen, values: Vec::new(), slot_count: slot_types.len() };
        // The schema lists each rule after those that give its sources.
        for rule in template.schema.type_rules.iter().filter(|rule| !rule.is_equality()) {
            let types = self.apply_rule(rule, &mut solution)?;
            let is_listed = |ty| self.table.types.contains(&ty);
            if types.iter().any(|&ty| is_too_large(self, ty) && !is_listed(ty)) {
                return None;
            }
            if !solution.assign(self, rule.target, types) {
                return None;
            }
        }

        let types = solution.field_types()?;
        if let Some(required) = requirements.result
            && !types.results.iter().any(|field| field.contains(&required))
        {
            return None;
        }
        Some(types)
    }

    /// The types that the function of `rule` gives, unless it lacks or refuses its inputs.
    fn apply_rule(&mut self, rule: &TypeRule, solution: &mut Solution<'_>) -> Option<Vec<Type>> {
        if let Some(derive) = rule.derive {
            let first_type = |&field| solution.class_types(field)?.first().copied();
            let sources: Option<Vec<Type>> = rule.sources.iter().map(first_type).collect();
            return Some(vec![derive(self, &sources?)]);
        }

        let mut lists = Vec::new();
        for &source in rule.sources {
            let is_property = matches!(source, Field::Property(_));
            lists.push(if is_property { Vec::new() } else { solution.types_of(source)? });
        }
        let mut inputs = Vec::new();
        for (&source, types) in rule.sources.iter().zip(&lists) {
            inputs.push(match source {
                Field::Property(index) => self.property_input(index, solution)?,
                _ => RuleInput::Types(types),
            });
        }
        (rule.infer?)(self, &inputs).ok()
    }

    /// The value of the property at `index`, which is chosen when a rule first reads it.
    fn property_input(
        &mut self,
        index: usize,
        solution: &mut Solution<'_>,
    ) -> Option<RuleInput<'static>> {
        if let Some(&(_, value)) = solution.values.iter().find(|&&(known, _)| known == index) {
            return Some(RuleInput::Property(value));
        }
        let OpTemplate { schema, typing, samples, .. } = solution.template;
        let property = &schema.properties[index];
        let field = Field::Property(index);
        let is_required = matches!(property.presence, Presence::Required);
        let value = if typing.members.iter().any(|member| member.field == field) {
            let &ty = solution.class_types(field)?.first()?;
            Some(self.property_of_type(property, ty)?)
        } else if holds_sizes(schema, index) || (is_required && samples[index].is_empty()) {
            return None;
        } else if is_required || (!samples[index].is_empty() && self.chance(1, 2)) {
            Some(self.choose(&samples[index]))
        } else {
            property.default_value(self)
        };
        solution.values.push((index, value));
        Some(RuleInput::Property(value))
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
            // Compound types are many, so one that is chosen blindly seldom has a value in scope.
            if class.is_constrained()
                && class.candidates.iter().all(|&ty| is_compound(self, ty))
                && self.chance(3, 4)
                && let Some(value) =
                    self.pick(|ir, ty| is_compound(ir, ty) && class.accepts(ir, ty))
            {
                return Some(vec![value.ty(self)]);
            }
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

/// What has been chosen for one op so far.
struct Solution<'a> {
    template: &'a OpTemplate,
    /// The types of each class.
    chosen: Vec<ClassTypes>,
    /// The index and the value of each property that an `#[infer]` function has read.
    values: Vec<(usize, Option<Attr>)>,
    /// How many values a variadic field of a uniform class gets.
    slot_count: usize,
}

impl Solution<'_> {
    fn class_types(&self, field: Field) -> Option<&[Type]> {
        self.chosen[self.template.typing.class_index(field)].as_deref()
    }

    /// The type of each value of `field`, if its class has types yet.
    fn types_of(&self, field: Field) -> Option<Vec<Type>> {
        let OpTemplate { schema, typing, .. } = self.template;
        let arity = match field {
            Field::Operand(index) => schema.operands[index].arity,
            Field::Result(index) => schema.results[index].arity,
            _ => Arity::One,
        };
        let repeats = match arity {
            _ if !typing.classes[typing.class_index(field)].is_uniform => 1,
            Arity::Optional => self.slot_count.min(1),
            Arity::Variadic => self.slot_count,
            _ => 1,
        };
        Some(self.class_types(field)?.repeat(repeats))
    }

    /// Gives `types` to the class of `field`. Returns false if they break its constraints or an
    /// earlier rule, since later functions must not see such types.
    fn assign(&mut self, ctx: &Context, field: Field, mut types: Vec<Type>) -> bool {
        let index = self.template.typing.class_index(field);
        let class = &self.template.typing.classes[index];
        if class.is_uniform {
            types.dedup();
        }
        let has_valid_count = if class.is_uniform {
            types.len() == 1
        } else {
            !class.is_optional || types.len() <= 1
        };
        has_valid_count
            && types.iter().all(|&ty| class.accepts(ctx, ty))
            && *self.chosen[index].get_or_insert_with(|| types.clone()) == types
    }

    /// Distributes the types of the classes to the fields. Returns `None` if a class has no types.
    fn field_types(&self) -> Option<FieldTypes> {
        let mut types = FieldTypes::default();
        // The values come first, so that they take precedence over a type of the same property.
        types
            .properties
            .extend(self.values.iter().map(|&(index, value)| (index, Decided::Value(value))));
        for &Member { field, .. } in &self.template.typing.members {
            let list = self.types_of(field)?;
            match field {
                Field::Operand(_) => types.operands.push(list),
                Field::Result(_) => types.results.push(list),
                Field::Property(index) => types.properties.push((index, Decided::Type(list[0]))),
                _ => return None,
            }
        }
        Some(types)
    }
}
