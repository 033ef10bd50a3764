//! Making one op from its schema.

use regionir::Arity;
use regionir::prelude::*;

use super::compound::inner_types;
use super::draft::set_segment_sizes;
use super::site::Site;
use super::standard;
use super::table::OpTemplate;
use super::type_solver::{FieldTypes, Requirements};

impl Site<'_> {
    /// Adds an op that verifies and meets `requirements`, or else adds nothing.
    pub(super) fn try_declared(
        &mut self,
        template: &OpTemplate,
        requirements: Requirements<'_>,
    ) -> Option<Op> {
        let parents = template.schema.parents;
        let parent = self.block().parent_op(self).map_or("", |op| op.name(self));
        if !parents.is_empty() && !parents.contains(&parent) {
            return None;
        }

        let mut slot_types = self.slot_types(template, requirements);
        let counter_type = self.counter_type_for(template);
        if let Some(counter_type) = counter_type
            && self.chance(1, 2)
        {
            slot_types.truncate(self.options.max_slots.saturating_sub(1));
            slot_types.push(counter_type);
        }
        let types = self.solve_types(template, requirements, &slot_types)?;

        let checkpoint = self.checkpoint();
        if let Some(op) = self.create_with_empty_regions(template, &types, requirements) {
            let is_valid = match op.regions(self).len() {
                0 => self.verifies(op),
                _ => self.fill_regions(op, &slot_types, counter_type),
            };
            if is_valid && self.is_permitted(op) {
                let symbols_resolve = self.bind_callee(op);
                if symbols_resolve {
                    return Some(op);
                }
            }
        }
        self.roll_back(checkpoint);
        None
    }

    /// Types for the variadic fields of an op, starting with the required types.
    fn slot_types(&mut self, template: &OpTemplate, requirements: Requirements<'_>) -> Vec<Type> {
        let schema = template.schema;
        if let Some(ty) = requirements.result.filter(|&ty| template.builds(self, ty)) {
            return inner_types(self, ty);
        }
        let mut types: Vec<_> = requirements.operands.iter().map(|value| value.ty(self)).collect();
        if schema.operands.iter().chain(schema.results).any(|field| field.arity != Arity::One) {
            types.extend(requirements.result);
            let more = self.parts_to_rebuild(template).unwrap_or_else(|| self.any_types());
            types.extend(more.into_iter().skip(types.len()));
        }
        types
    }

    /// Sometimes the inner types of a value in scope whose type `template` can build again.
    fn parts_to_rebuild(&mut self, template: &OpTemplate) -> Option<Vec<Type>> {
        if template.schema.type_rules.iter().all(|rule| rule.infer.is_none()) || self.chance(1, 2) {
            return None;
        }
        let compound = self.pick(|ir, ty| template.builds(ir, ty))?;
        Some(inner_types(self, compound.ty(self)))
    }

    /// Adds the op, without verifying it.
    fn create_with_empty_regions(
        &mut self,
        template: &OpTemplate,
        types: &FieldTypes,
        requirements: Requirements<'_>,
    ) -> Option<Op> {
        let schema = template.schema;
        let mut draft = self.draft(template, types, requirements)?;
        if let Some(adjustment) = template.adjustment {
            standard::adjust(self, adjustment, &mut draft);
        }

        let mut state = OperationState::new(template.name, self.unknown_loc());
        state.add_operands(draft.operands).add_results(draft.results).add_attrs(draft.attrs);
        set_segment_sizes(self, &mut state, schema, &types.operands, &types.results);
        for field in schema.regions {
            state.add_empty_regions(self.count_for(field.arity));
        }
        Some(self.builder().create_op(&state))
    }

    /// Whether `op`, which is the last op of the block, is valid.
    pub(super) fn verifies(&mut self, op: Op) -> bool {
        if op.verify(self).is_ok() {
            return true;
        }
        // The verifier checks the parent too, whose later regions may still be empty. In that case,
        // verify `op` again while it is detached.
        let Some(parent) = op.parent_op(self) else { return false };
        if !parent.regions(self).any(|region| region.is_empty(self)) {
            return false;
        }
        self.detach_op(op);
        let is_valid = op.verify(self).is_ok();
        self.builder().insert(op);
        is_valid
    }

    /// Gives `op` a callee if it needs one. Returns whether its symbol references then resolve.
    fn bind_callee(&mut self, op: Op) -> bool {
        let is_symbol = |attr: &NamedAttr| attr.value.as_symbol_ref(self).is_some();
        let placeholders: Vec<NamedAttr> = op.attrs(self).filter(is_symbol).collect();
        let placeholder = match placeholders[..] {
            [] => return true,
            [only] => only,
            _ => return false,
        };
        let Some(call) = op.interface::<dyn Call>(self) else { return false };

        let arguments = op.operands(self).slice(call.argument_range(self));
        let inputs: Vec<_> = arguments.types(self).collect();
        let results: Vec<_> = op.result_types(self).collect();
        let callee = self.callee(&inputs, &results);
        let reference = self.reference(callee);
        self.ir.set_attr(op, placeholder.name.as_bytes(&self.options.ctx), reference);

        op.interface::<dyn SymbolUser>(self)
            .is_none_or(|user| user.verify_symbol_uses(self, &mut SymbolTables::new()).is_ok())
    }
}
