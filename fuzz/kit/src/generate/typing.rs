//! The type constraints and type rules of one op, in a form that is quick to solve.
//!
//! A *field* is an operand, a result or a property in the op's declaration. A *class* is a set of
//! fields that the rules require to have equal types.

use regionir::prelude::*;
use regionir::{Arity, Constraint, Field, OpSchema, TypeRule};

pub(super) const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
pub(super) const RESULT_SEGMENTS: &str = "resultSegmentSizes";

/// The fields of an op, grouped into classes.
pub(super) struct Typing {
    pub classes: Vec<Class>,
    /// Each operand field, each result field, and each property whose type a rule names, in that
    /// order.
    pub members: Vec<Member>,
}

/// A field, with the index of its class.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub field: Field,
    pub class: usize,
}

#[derive(Default)]
pub(super) struct Class {
    constraints: Vec<Constraint>,
    /// The rule that computes the type of the class, if there is one.
    pub rule: Option<&'static TypeRule>,
    /// Whether the class has one type. If not, its fields all have the same list of types.
    pub is_uniform: bool,
    /// Whether one of the fields has at most one value.
    pub is_optional: bool,
    /// The generator's types that meet the constraints.
    pub candidates: Vec<Type>,
}

impl Class {
    pub(super) fn accepts(&self, ctx: &Context, ty: Type) -> bool {
        self.constraints.iter().all(|constraint| (constraint.accepts)(ctx, ty))
    }

    pub(super) fn is_constrained(&self) -> bool {
        !self.constraints.is_empty()
    }

    /// Whether choosing `ty` for the class can lead to a valid op. The type of a class that is
    /// inferred from other fields cannot be chosen.
    pub(super) fn can_start_from(&self, ctx: &Context, ty: Type) -> bool {
        self.accepts(ctx, ty) && (self.rule.is_none() || self.fixed_type(ctx) == Some(ty))
    }

    /// The items of `types` that meet the constraints.
    pub(super) fn accepted(&self, ctx: &Context, types: &[Type]) -> Vec<Type> {
        types.iter().copied().filter(|&ty| self.accepts(ctx, ty)).collect()
    }

    /// The type of the class, if a rule computes it without looking at other fields.
    pub(super) fn fixed_type(&self, ctx: &Context) -> Option<Type> {
        let rule = self.rule?;
        let derive = rule.derive?;
        if rule.sources.is_empty() { Some(derive(ctx, &[])) } else { None }
    }
}

impl Typing {
    /// A class that accepts none of `types` takes its candidates from `fallback_types`.
    pub(super) fn new(
        ctx: &Context,
        schema: &OpSchema,
        types: &[Type],
        fallback_types: &[Type],
    ) -> Self {
        // Each field starts in a class of its own.
        let mut typing = Self { classes: Vec::new(), members: Vec::new() };
        for field in typed_fields(schema) {
            typing.members.push(Member { field, class: typing.classes.len() });
            typing.classes.push(Class::default());
        }

        for rule in schema.type_rules {
            if let (true, &[source]) = (rule.is_equality(), rule.sources) {
                typing.merge_classes(rule.target, source);
            }
        }
        for rule in schema.type_rules.iter().filter(|rule| !rule.is_equality()) {
            let index = typing.class_index(rule.target);
            typing.classes[index].rule = Some(rule);
            typing.classes[index].is_uniform |= rule.derive.is_some();
        }

        for member in &typing.members {
            let class = &mut typing.classes[member.class];
            let values = match member.field {
                Field::Operand(index) => schema.operands[index],
                Field::Result(index) => schema.results[index],
                _ => {
                    class.is_uniform = true;
                    continue;
                }
            };
            class.constraints.extend(values.constraint);
            class.is_uniform |= values.arity == Arity::One;
            class.is_optional |= values.arity == Arity::Optional;
        }

        for class in &mut typing.classes {
            class.candidates = class.accepted(ctx, types);
            if class.candidates.is_empty() {
                class.candidates = class.accepted(ctx, fallback_types);
            }
        }
        typing
    }

    /// Moves the whole class of `from` into the class of `into`.
    fn merge_classes(&mut self, from: Field, into: Field) {
        let old = self.class_index(from);
        let new = self.class_index(into);
        for member in &mut self.members {
            if member.class == old {
                member.class = new;
            }
        }
    }

    pub(super) fn class_index(&self, field: Field) -> usize {
        let member = self.members.iter().find(|member| member.field == field);
        member.expect("each field has a class").class
    }

    /// The class of each operand field.
    pub(super) fn operand_classes(&self) -> impl Iterator<Item = &Class> {
        let operands =
            self.members.iter().filter(|member| matches!(member.field, Field::Operand(_)));
        operands.map(|member| &self.classes[member.class])
    }

    /// The class of the operand field `index`.
    pub(super) fn operand_class(&self, index: usize) -> &Class {
        &self.classes[self.class_index(Field::Operand(index))]
    }
}

/// The operand fields, the result fields, and the properties whose type a rule names.
fn typed_fields(schema: &OpSchema) -> Vec<Field> {
    let mut fields: Vec<_> = (0..schema.operands.len()).map(Field::Operand).collect();
    fields.extend((0..schema.results.len()).map(Field::Result));
    for rule in schema.type_rules {
        for &field in rule.sources.iter().chain([&rule.target]) {
            // An `#[infer]` function reads the value of a property, not its type.
            if rule.infer.is_none() && !fields.contains(&field) {
                fields.push(field);
            }
        }
    }
    fields
}

/// Whether the property at `index` says how many values some fields have.
pub(super) fn holds_sizes(schema: &OpSchema, index: usize) -> bool {
    [OPERAND_SEGMENTS, RESULT_SEGMENTS].contains(&schema.properties[index].name)
        || schema.operands.iter().any(|field| field.split_by == Some(index))
}
