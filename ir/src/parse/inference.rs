//! Finding the types that an op's format leaves out.

use smallvec::SmallVec;

use super::state::Parsed;
use crate::schema::format::Format;
use crate::{Arity, Context, Field, OpSchema, Type, TypeRule};

impl Parsed {
    /// Fills in the types that can be inferred from the written types. Fails if a written type
    /// breaks a rule that inference relies on.
    #[inline]
    pub(super) fn infer_types(
        &mut self,
        ctx: &Context,
        schema: &OpSchema,
        format: &Format,
    ) -> Result<(), String> {
        for rule in format.inference {
            // How many types the target needs, unless the rule pairs it with a list.
            let count = match rule.target {
                Field::Operand(group) => self.operands[group].len(),
                Field::Result(group) => usize::from(schema.results[group].arity == Arity::One),
                Field::Property(_) => continue,
            };
            if !self.value_types(rule.target).is_empty() {
                continue;
            }

            // Most rules copy one type.
            if rule.derive.is_none()
                && count == 1
                && let &[source] = rule.sources
                && let &[ty] = self.value_types(source)
            {
                self.add_types(rule.target, &[ty]);
                continue;
            }

            if rule.derive.is_some() && !rule.sources.is_empty() {
                self.check_constraints(ctx, schema)?;
                self.check_rules_before(ctx, schema, rule)?;
            }
            let types = schema.apply_rule(ctx, rule, count, |field| self.types(ctx, schema, field));
            self.add_types(rule.target, &types.unwrap_or_default());
        }
        Ok(())
    }

    /// The types of an operand or result field so far. A property has none.
    #[inline]
    fn value_types(&self, field: Field) -> &[Type] {
        match field {
            Field::Operand(group) => &self.operand_types[group],
            Field::Result(group) => &self.result_types[group],
            Field::Property(_) => &[],
        }
    }

    #[inline]
    fn add_types(&mut self, field: Field, types: &[Type]) {
        match field {
            Field::Operand(group) => self.operand_types[group].extend_from_slice(types),
            Field::Result(group) => self.result_types[group].extend_from_slice(types),
            Field::Property(_) => {}
        }
    }

    /// The types of any field, as far as they are known.
    fn types(&self, ctx: &Context, schema: &OpSchema, field: Field) -> SmallVec<[Type; 4]> {
        let Field::Property(index) = field else { return self.value_types(field).into() };
        let value = self.properties[index].or_else(|| schema.properties[index].default_value(ctx));
        value.and_then(|value| value.held_type(ctx)).into_iter().collect()
    }

    /// Checks the constraints on all that has been read. A dialect's function that derives a type
    /// may rely on the constraints, so this check cannot wait for the verifier.
    fn check_constraints(&self, ctx: &Context, schema: &OpSchema) -> Result<(), String> {
        for (property, &value) in schema.properties.iter().zip(&self.properties) {
            if let Some(value) = value
                && !(property.accepts)(ctx, value)
            {
                return Err(property.refusal(ctx, value));
            }
        }

        let mut first = 0;
        for (group, field) in schema.operands.iter().enumerate() {
            for (index, &ty) in (first..).zip(&self.operand_types[group]) {
                if let Some(problem) = field.problem(ctx, "operand", index, ty) {
                    return Err(problem);
                }
            }
            first += self.operands[group].len();
        }

        let mut first = 0;
        for (field, types) in schema.results.iter().zip(&self.result_types) {
            for (index, &ty) in (first..).zip(types) {
                if let Some(problem) = field.problem(ctx, "result", index, ty) {
                    return Err(problem);
                }
            }
            first += if field.arity == Arity::One { 1 } else { types.len() };
        }
        Ok(())
    }

    /// Checks the rules that the verifier checks before `next`, whose function may rely on them
    /// too. A rule is skipped while some of its types are unknown.
    fn check_rules_before(
        &self,
        ctx: &Context,
        schema: &OpSchema,
        next: &TypeRule,
    ) -> Result<(), String> {
        let types_of = |field| self.types(ctx, schema, field);
        for rule in schema.type_rules {
            let is_next =
                rule.derive.is_some() && rule.target == next.target && rule.sources == next.sources;
            if is_next {
                break;
            }
            let mut fields = rule.sources.iter().chain([&rule.target]);
            if fields.all(|&field| !types_of(field).is_empty())
                && let Some(problem) = schema.rule_problem(ctx, rule, types_of)
            {
                return Err(problem);
            }
        }
        Ok(())
    }
}
