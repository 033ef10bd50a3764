//! The operands and properties of an op that is about to be made.

use regionir::prelude::*;
use regionir::{Arity, OpSchema, Presence, PropertySchema};

use super::feature::Feature;
use super::site::Site;
use super::table::OpTemplate;
use super::type_solver::{Decided, FieldTypes, Requirements};
use super::typing::{OPERAND_SEGMENTS, RESULT_SEGMENTS, holds_sizes};

/// An op that is about to be made.
pub(super) struct Draft {
    pub operands: Vec<Value>,
    pub results: Vec<Type>,
    pub attrs: Vec<NamedAttr>,
}

impl Site<'_> {
    /// Chooses properties and operands of the given types. That may add ops, even if it then fails.
    pub(super) fn draft(
        &mut self,
        template: &OpTemplate,
        types: &FieldTypes,
        requirements: Requirements<'_>,
    ) -> Option<Draft> {
        let operand_types = types.operands.concat();
        let placed = self.place_operands(requirements.operands, &operand_types)?;
        let attrs = self.properties(template, &types.properties)?;

        let mut operands = Vec::new();
        let mut taken = requirements.operands.to_vec();
        for (required, ty) in placed.into_iter().zip(operand_types) {
            let operand = match required {
                Some(value) => value,
                // An op that is created for its result takes only existing values and constants.
                // Creating ops for its operands might recurse infinitely.
                None if requirements.result.is_some() => {
                    let value = self.constant_by_habit(ty).or_else(|| self.pick_of_type(ty));
                    value.or_else(|| self.constant(ty))?
                }
                None => self.operand(ty, &taken),
            };
            operands.push(operand);
            taken.push(operand);
        }
        Some(Draft { operands, results: types.results.concat(), attrs })
    }

    /// Puts each of `values` at a random position that has its type, in a list as long as `types`.
    fn place_operands(&mut self, values: &[Value], types: &[Type]) -> Option<Vec<Option<Value>>> {
        let mut placed = vec![None; types.len()];
        let indices: Vec<_> = (0..types.len()).collect();
        for &value in values {
            let ty = value.ty(self);
            let is_free = |&index: &usize| placed[index].is_none() && types[index] == ty;
            // Constants are usually written last.
            let index = if self.by_habit(self.mix.habits.constant) {
                indices.iter().copied().find(is_free)?
            } else {
                self.rotated(&indices).copied().find(is_free)?
            };
            placed[index] = Some(value);
        }
        Some(placed)
    }

    /// Values for the required properties and for some others. `decided` has the index of each
    /// property whose type or value is already decided.
    pub(super) fn properties(
        &mut self,
        template: &OpTemplate,
        decided: &[(usize, Decided)],
    ) -> Option<Vec<NamedAttr>> {
        let schema = template.schema;
        let mut attrs = Vec::new();
        for (index, property) in schema.properties.iter().enumerate() {
            let is_required = matches!(property.presence, Presence::Required);
            let samples = &template.samples[index];

            let value =
                if let Some(&(_, decision)) = decided.iter().find(|&&(known, _)| known == index) {
                    match decision {
                        Decided::Type(ty) => self.property_of_type(property, ty)?,
                        Decided::Value(Some(value)) => value,
                        Decided::Value(None) => continue,
                    }
                } else if holds_sizes(schema, index) {
                    continue;
                } else if is_required && samples.is_empty() {
                    self.placeholder_symbol(property)?
                } else if is_required || (!samples.is_empty() && self.chance(1, 4)) {
                    self.sample_property(template, property, samples)
                } else {
                    continue;
                };
            attrs.push(self.named_attr(property.name, value));
        }
        Some(attrs)
    }

    /// A constant of type `ty`, or else `ty` itself, if `property` accepts that.
    pub(super) fn property_of_type(&mut self, property: &PropertySchema, ty: Type) -> Option<Attr> {
        let candidates = [self.constant_attr(ty), Some(self.type_attr(ty))];
        candidates.into_iter().flatten().find(|&attr| (property.accepts)(self, attr))
    }

    /// A symbol reference for `bind_callee` to replace, if `property` accepts one.
    fn placeholder_symbol(&self, property: &PropertySchema) -> Option<Attr> {
        let symbol = self.symbol_ref_attr("?");
        if (property.accepts)(self, symbol) { Some(symbol) } else { None }
    }

    /// One of `samples`, or sometimes any number of its type, so that passes meet overflow.
    fn sample_property(
        &mut self,
        template: &OpTemplate,
        property: &PropertySchema,
        samples: &[Attr],
    ) -> Attr {
        if !(property.choices)(self).is_empty() {
            let keyword = self.mix.pick_keyword(
                template.schema.name,
                property.name,
                samples,
                &mut self.random,
            );
            return keyword.expect("the choices are the samples");
        }
        let sample = self.choose(samples);
        let is_number = matches!(sample.kind(self), AttrKind::Int(_) | AttrKind::Float(_));
        // The number of a loop may be its trip count, and a large one only uses up the fuel.
        if is_number
            && !template.is_loop
            && let Some(ty) = sample.ty(self)
            && self.sometimes(Feature::EdgeCases, 2)
            && let Some(number) = self.constant_attr(ty)
            && (property.accepts)(self, number)
        {
            return number;
        }
        sample
    }

    /// How many regions or successors to give a field.
    pub(super) fn count_for(&mut self, arity: Arity) -> usize {
        match arity {
            Arity::One => 1,
            Arity::Optional => self.number(0..=1),
            Arity::Variadic => self.number(0..=2),
        }
    }
}

/// Sets the properties that say how many values each field has.
pub(super) fn set_segment_sizes<T>(
    ctx: &Context,
    state: &mut OperationState,
    schema: &OpSchema,
    operands: &[Vec<T>],
    results: &[Vec<T>],
) {
    let has_property = |name| schema.properties.iter().any(|property| property.name == name);
    let sizes = |fields: &[Vec<T>]| fields.iter().map(Vec::len).collect::<Vec<_>>();
    if has_property(OPERAND_SEGMENTS) {
        state.set_operand_segments(ctx, &sizes(operands));
    }
    if has_property(RESULT_SEGMENTS) {
        state.set_result_segments(ctx, &sizes(results));
    }
    for (field, values) in schema.operands.iter().zip(operands) {
        if let Some(property) = field.split_by {
            let sizes = ctx.i32_array_attr(&[values.len() as i32]);
            state.add_attr(ctx.named_attr(schema.properties[property].name, sizes));
        }
    }
}
