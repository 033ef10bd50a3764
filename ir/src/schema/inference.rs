//! Finding the types that an op's format or builder leaves out.

use smallvec::SmallVec;

use super::groups::Side;
use super::type_rule::FieldReader;
use crate::{
    Arity, Attr, Context, Diagnostic, Field, Ir, OpSchema, OperationState, Result, Type, TypeRule,
    Value, Values,
};

/// The fields of an op that is being parsed or built. An operand is a `T`.
pub(crate) struct PartialOp<'a, T> {
    pub(crate) ctx: &'a Context,
    pub(crate) schema: &'a OpSchema,
    /// The operands of each field. Only their number is read.
    pub(crate) operands: &'a [T],
    pub(crate) operand_types: &'a mut [Vec<Type>],
    pub(crate) result_types: &'a mut [Vec<Type>],
    /// The properties that a format shows, by their index. They override those in `state`.
    pub(crate) shown_properties: &'a [Option<Attr>],
    pub(crate) state: &'a OperationState,
}

/// The operands of one field, as values or as names.
pub(crate) trait OperandList {
    fn count(&self) -> usize;
}

impl<T> OperandList for Vec<T> {
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
}

impl OperandList for &[Value] {
    fn count(&self) -> usize {
        self.len()
    }
}

/// Adds to `state` the result types that `rules` give. `operands` has a list for each field, and
/// `state` already has the properties.
#[track_caller]
pub fn infer_results(
    ir: &Ir,
    state: &mut OperationState,
    schema: &OpSchema,
    rules: &[TypeRule],
    operands: &[&[Value]],
) -> Result<()> {
    let mut operand_types = Vec::new();
    for &values in operands {
        operand_types.push(Values::from(values).types(ir).collect());
    }
    let mut result_types = vec![Vec::new(); schema.results.len()];
    let mut op = PartialOp {
        ctx: ir,
        schema,
        operands,
        operand_types: &mut operand_types,
        result_types: &mut result_types,
        shown_properties: &[],
        state,
    };
    if let Err(problem) = op.infer_types(rules) {
        return Err(
            Diagnostic::new(format_args!("'{}' op {problem}", schema.name)).at(ir, state.loc)
        );
    }
    if Side::Results.segments(schema).is_some() {
        state.set_result_segments(ir, &Vec::from_iter(result_types.iter().map(Vec::len)));
    }
    state.add_results(result_types.into_iter().flatten());
    Ok(())
}

impl<T: OperandList> PartialOp<'_, T> {
    /// Fills in the types that `rules` give, in order. Fails if a function refuses its inputs, or
    /// if a known field breaks a constraint or a rule that a function relies on.
    #[inline]
    pub(crate) fn infer_types(&mut self, rules: &[TypeRule]) -> Result<(), String> {
        for (position, rule) in rules.iter().enumerate() {
            // How many types the target needs, unless the rule gives a list.
            let count = match rule.target {
                Field::Operand(group) => self.operands[group].count(),
                Field::Result(group) => usize::from(self.schema.results[group].arity == Arity::One),
                Field::Property(_) => continue,
            };
            if !self.value_types(rule.target).is_empty() {
                continue;
            }

            // Most rules copy one type.
            if rule.is_equality()
                && count == 1
                && let &[source] = rule.sources
                && let &[ty] = self.value_types(source)
            {
                self.add_types(rule.target, &[ty]);
                continue;
            }

            if !rule.is_equality() && !rule.sources.is_empty() {
                self.check_constraints()?;
                self.check_rules_before(rule, &rules[position..])?;
            }
            if rule.infer.is_some() {
                self.check_type_counts(rule.sources)?;
            }
            let types = self.schema.apply_rule(self.ctx, rule, count, self)?;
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

    /// The value that the format or a dictionary gave the property at `index`.
    fn given_property(&self, index: usize) -> Option<Attr> {
        if let Some(&Some(value)) = self.shown_properties.get(index) {
            return Some(value);
        }
        let name = self.state.name.info(self.ctx).properties.names[index];
        match self.state.attrs.iter().rfind(|attr| attr.name == name) {
            Some(attr) => Some(attr.value),
            None => self.state.properties?.get(self.ctx, self.schema.properties[index].name),
        }
    }

    /// Checks that each operand field among `sources` has one type for each of its operands.
    fn check_type_counts(&self, sources: &[Field]) -> Result<(), String> {
        for &source in sources {
            let Field::Operand(group) = source else { continue };
            let wanted = self.operands[group].count();
            let found = self.operand_types[group].len();
            if found != wanted {
                let name = self.schema.operands[group].name;
                return Err(format!(
                    "needs as many types as operands for '{name}': {wanted}, not {found}"
                ));
            }
        }
        Ok(())
    }

    /// Checks the constraints on all that is known. A dialect's function that derives a type may
    /// rely on the constraints, so this check cannot wait for the verifier.
    fn check_constraints(&self) -> Result<(), String> {
        let Self { ctx, schema, .. } = *self;
        for (index, property) in schema.properties.iter().enumerate() {
            if let Some(value) = self.given_property(index)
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
            first += self.operands[group].count();
        }

        let mut first = 0;
        for (field, types) in schema.results.iter().zip(&*self.result_types) {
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
    /// too. A rule is skipped if it names a field whose types one of `pending` has yet to give.
    fn check_rules_before(&self, next: &TypeRule, pending: &[TypeRule]) -> Result<(), String> {
        let is_known = |&field: &Field| pending.iter().all(|rule| rule.target != field);
        for rule in self.schema.type_rules {
            let is_next =
                !rule.is_equality() && rule.target == next.target && rule.sources == next.sources;
            if is_next {
                break;
            }
            if rule.sources.iter().chain([&rule.target]).all(is_known)
                && let Some(problem) = self.schema.rule_problem(self.ctx, rule, self)
            {
                return Err(problem);
            }
        }
        Ok(())
    }
}

impl<T: OperandList> FieldReader for PartialOp<'_, T> {
    fn types(&self, field: Field) -> SmallVec<[Type; 4]> {
        let Field::Property(index) = field else { return self.value_types(field).into() };
        self.property(index).and_then(|value| value.held_type(self.ctx)).into_iter().collect()
    }

    fn property(&self, index: usize) -> Option<Attr> {
        self.given_property(index).or_else(|| self.schema.properties[index].default_value(self.ctx))
    }
}
