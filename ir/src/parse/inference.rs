//! Finding the types that an op's format leaves out.

use smallvec::SmallVec;

use super::format::Parsed;
use crate::schema::format::Format;
use crate::{Arity, Context, Field, OpSchema, Type, TypeRule};

impl Parsed {
    /// Fills in the types that follow from those in the text, or says what is wrong with those.
    #[inline]
    pub(super) fn infer_types(
        &mut self,
        ctx: &Context,
        schema: &OpSchema,
        format: &Format,
    ) -> Result<(), String> {
        for rule in format.inference {
            let count = match rule.target {
                Field::Operand(group) => self.operands[group].len(),
                Field::Result(group) => usize::from(schema.results[group].arity == Arity::One),
                Field::Property(_) => continue,
            };
            if !self.types_mut(rule.target).is_empty() {
                continue;
            }
            if let (None, &[source], 1) = (rule.derive, rule.sources, count)
                && let &[ty] = &self.types_mut(source)[..]
            {
                self.types_mut(rule.target).push(ty);
                continue;
            }
            if rule.derive.is_some() && !rule.sources.is_empty() {
                self.check_constraints(ctx, schema)?;
                self.check_rules_before(ctx, schema, rule)?;
            }
            let types = schema.apply_rule(ctx, rule, count, |field| self.types(ctx, schema, field));
            self.types_mut(rule.target).extend(types.unwrap_or_default());
        }
        Ok(())
    }

    /// The types of a field, as far as they are known.
    fn types(&self, ctx: &Context, schema: &OpSchema, field: Field) -> SmallVec<[Type; 4]> {
        match field {
            Field::Operand(group) => self.operand_types[group][..].into(),
            Field::Result(group) => self.result_types[group][..].into(),
            Field::Property(index) => {
                let value =
                    self.properties[index].or_else(|| schema.properties[index].default_value(ctx));
                value.and_then(|value| value.held_type(ctx)).as_slice().into()
            }
        }
    }

    /// A dialect's function may rely on the constraints, so they cannot wait for the verifier.
    fn check_constraints(&self, ctx: &Context, schema: &OpSchema) -> Result<(), String> {
        for (property, &value) in schema.properties.iter().zip(&self.properties) {
            if let Some(value) = value.filter(|&value| !(property.accepts)(ctx, value)) {
                return Err(property.refusal(ctx, value));
            }
        }
        let mut first = 0;
        for (group, field) in schema.operands.iter().enumerate() {
            for (index, &ty) in (first..).zip(&self.operand_types[group]) {
                field.problem(ctx, "operand", index, ty).map_or(Ok(()), Err)?;
            }
            first += self.operands[group].len();
        }
        let mut first = 0;
        for (field, types) in schema.results.iter().zip(&self.result_types) {
            for (index, &ty) in (first..).zip(types) {
                field.problem(ctx, "result", index, ty).map_or(Ok(()), Err)?;
            }
            first += if field.arity == Arity::One { 1 } else { types.len() };
        }
        Ok(())
    }

    /// The function of `next` may also rely on the rules that the verifier checks before it.
    fn check_rules_before(
        &self,
        ctx: &Context,
        schema: &OpSchema,
        next: &TypeRule,
    ) -> Result<(), String> {
        let types_of = |field| self.types(ctx, schema, field);
        for rule in schema.type_rules {
            if rule.derive.is_some() && (rule.target, rule.sources) == (next.target, next.sources) {
                break;
            }
            let mut fields = rule.sources.iter().chain([&rule.target]);
            if fields.all(|&field| !types_of(field).is_empty()) {
                schema.rule_problem(ctx, rule, types_of).map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }
}
