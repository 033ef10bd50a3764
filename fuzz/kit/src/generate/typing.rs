//! Choosing types for the fields of an op, so that its constraints and type rules hold.

use regionir::prelude::*;
use regionir::{Arity, Constraint, Field, OpSchema, TypeRule};

use super::Site;

/// The fields of an op, in classes whose types are equal.
pub(super) struct Typing {
    classes: Vec<Class>,
    /// The class of each operand field, result field, and property that a rule names.
    fields: Vec<(Field, usize)>,
}

#[derive(Default)]
struct Class {
    constraints: Vec<Constraint>,
    /// The rule that computes its type, if one does.
    rule: Option<&'static TypeRule>,
    /// Whether it has one type. If not, its fields are lists of types, which agree pairwise.
    is_uniform: bool,
    is_optional: bool,
    candidates: Vec<Type>,
}

impl Class {
    fn accepts(&self, ctx: &Context, ty: Type) -> bool {
        self.constraints.iter().all(|it| (it.accepts)(ctx, ty))
    }
}

/// What an op is wanted for.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish<'a> {
    /// Values that must be among its operands.
    pub(super) operands: &'a [Value],
    /// A type that one of its results must have.
    pub(super) result: Option<Type>,
}

/// The types of the fields of one op.
pub(super) struct Types {
    pub(super) operands: Vec<Vec<Type>>,
    pub(super) results: Vec<Vec<Type>>,
    pub(super) properties: Vec<(usize, Type)>,
}

impl Typing {
    pub(super) fn new(ctx: &Context, schema: &OpSchema, types: &[Type], spare: &[Type]) -> Self {
        let operands = (0..schema.operands.len()).map(Field::Operand);
        let mut fields: Vec<_> =
            operands.chain((0..schema.results.len()).map(Field::Result)).collect();
        for &field in schema.type_rules.iter().flat_map(|it| it.sources.iter().chain([&it.target]))
        {
            if !fields.contains(&field) {
                fields.push(field);
            }
        }
        let classes = fields.iter().map(|_| Class::default()).collect();
        let mut typing = Self { classes, fields: fields.into_iter().zip(0..).collect() };
        for rule in schema.type_rules {
            if let (None, &[source]) = (rule.derive, rule.sources) {
                let old = typing.class_of(rule.target);
                let new = typing.class_of(source);
                typing.fields.iter_mut().filter(|it| it.1 == old).for_each(|it| it.1 = new);
            }
        }
        for rule in schema.type_rules.iter().filter(|rule| rule.derive.is_some()) {
            let class = typing.class_of(rule.target);
            (typing.classes[class].rule, typing.classes[class].is_uniform) = (Some(rule), true);
        }
        for &(field, class) in &typing.fields {
            let values = match field {
                Field::Operand(index) => Some(schema.operands[index]),
                Field::Result(index) => Some(schema.results[index]),
                _ => None,
            };
            let class = &mut typing.classes[class];
            class.constraints.extend(values.and_then(|it| it.constraint));
            class.is_uniform |= values.is_none_or(|it| it.arity == Arity::One);
            class.is_optional |= values.is_some_and(|it| it.arity == Arity::Optional);
        }
        for class in &mut typing.classes {
            let accepted = |types: &[Type]| -> Vec<_> {
                types.iter().copied().filter(|&ty| class.accepts(ctx, ty)).collect()
            };
            let candidates = accepted(types);
            class.candidates = if candidates.is_empty() { accepted(spare) } else { candidates };
        }
        typing
    }

    fn class_of(&self, field: Field) -> usize {
        self.fields.iter().find(|it| it.0 == field).expect("each field has a class").1
    }

    /// The type of an operand field that allows only one.
    pub(super) fn fixed_type(&self, ctx: &Context, field: usize) -> Option<Type> {
        let rule = self.classes[self.class_of(Field::Operand(field))].rule?;
        rule.derive.filter(|_| rule.sources.is_empty()).map(|derive| derive(ctx, &[]))
    }

    /// The types that suit an operand field.
    pub(super) fn candidates(&self, field: usize) -> &[Type] {
        &self.classes[self.class_of(Field::Operand(field))].candidates
    }
}

impl Site<'_> {
    /// Types for an op that may meet `wish`. Lists take the types of `slots` that suit them.
    pub(super) fn solve(
        &mut self,
        schema: &OpSchema,
        typing: &Typing,
        wish: Wish<'_>,
        slots: &[Type],
    ) -> Option<Types> {
        let mut chosen: Vec<Option<Vec<Type>>> = vec![None; typing.classes.len()];
        let results = wish.result.map(|ty| (ty, false));
        let operands: Vec<_> = wish.operands.iter().map(|it| (it.ty(self), true)).collect();
        for (ty, is_operand) in results.into_iter().chain(operands) {
            let mut fields = self.rotated(&typing.fields).filter(|(field, _)| match field {
                Field::Operand(_) => is_operand,
                Field::Result(_) => !is_operand,
                _ => false,
            });
            let &(_, index) = fields.find(|&&(_, index)| {
                let class = &typing.classes[index];
                class.accepts(self, ty)
                    && chosen[index].as_ref().is_none_or(|it| !class.is_uniform || it[0] == ty)
                    && class.rule.is_none_or(|rule| {
                        !rule.sources.is_empty()
                            || rule.derive.is_some_and(|it| it(self, &[]) == ty)
                    })
            })?;
            if typing.classes[index].is_uniform && typing.classes[index].rule.is_none() {
                chosen[index] = Some(vec![ty]);
            }
        }
        for &(_, index) in &typing.fields {
            let class = &typing.classes[index];
            if chosen[index].is_some() || class.rule.is_some() {
                continue;
            }
            let suitable = slots.iter().copied().filter(|&ty| class.accepts(self, ty));
            let mut types: Vec<_> =
                suitable.take(if class.is_optional { 1 } else { usize::MAX }).collect();
            if class.is_uniform {
                types = vec![self.favoured_type(&class.candidates)?];
            } else if types.is_empty() && !slots.is_empty() {
                types.extend(self.favoured_type(&class.candidates));
            }
            chosen[index] = Some(types);
        }
        // A rule may wait for another, and each round settles at least one.
        for _ in typing.classes.iter().filter(|class| class.rule.is_some()) {
            for (index, class) in typing.classes.iter().enumerate() {
                let Some(rule) = class.rule.filter(|_| chosen[index].is_none()) else { continue };
                let first = |&field| chosen[typing.class_of(field)].as_ref()?.first().copied();
                let sources: Option<Vec<_>> = rule.sources.iter().map(first).collect();
                chosen[index] =
                    sources.zip(rule.derive).map(|(it, derive)| vec![derive(self, &it)]);
            }
        }
        let mut types = Types { operands: Vec::new(), results: Vec::new(), properties: Vec::new() };
        for &(field, index) in &typing.fields {
            let list = chosen[index].as_ref()?;
            let (arity, side) = match field {
                Field::Operand(it) => (schema.operands[it].arity, &mut types.operands),
                Field::Result(it) => (schema.results[it].arity, &mut types.results),
                Field::Property(it) => {
                    types.properties.push((it, list[0]));
                    continue;
                }
                _ => return None,
            };
            side.push(match arity {
                _ if !typing.classes[index].is_uniform => list.clone(),
                Arity::One => list.clone(),
                Arity::Optional => list.repeat(slots.len().min(1)),
                Arity::Variadic => list.repeat(slots.len()),
            });
        }
        let is_met = wish.result.is_none_or(|ty| types.results.iter().any(|it| it.contains(&ty)));
        is_met.then_some(types)
    }

    /// One of `candidates`, and most often one that this program favours.
    pub(super) fn favoured_type(&mut self, candidates: &[Type]) -> Option<Type> {
        let favoured: Vec<_> =
            self.palette.iter().copied().filter(|ty| candidates.contains(ty)).collect();
        let strays = favoured.is_empty() || self.chance(1, 5);
        self.choose_any(if strays { candidates } else { &favoured })
    }
}
