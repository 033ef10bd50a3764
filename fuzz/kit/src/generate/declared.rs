//! Making one op from its schema.

use regionir::prelude::*;
use regionir::{Arity, OpSchema, Presence, PropertySchema};

use super::table::Declared;
use super::typing::{Types, Wish};
use super::{Feature, Site};

const OPERAND_SEGMENTS: &str = "operandSegmentSizes";
const RESULT_SEGMENTS: &str = "resultSegmentSizes";

/// An op that is about to be made.
pub(super) struct Draft {
    pub(super) operands: Vec<Value>,
    pub(super) results: Vec<Type>,
    pub(super) attrs: Vec<NamedAttr>,
}

impl Site<'_> {
    /// Adds an op that verifies and meets `wish`, or else nothing.
    pub(super) fn try_declared(&mut self, declared: &Declared, wish: Wish<'_>) -> Option<Op> {
        let schema = declared.schema;
        let parent = self.block().parent_op(self).map_or("", |op| op.name(self));
        if !schema.parents.is_empty() && !schema.parents.contains(&parent) {
            return None;
        }
        let mut slots: Vec<_> = wish.operands.iter().map(|value| value.ty(self)).collect();
        if schema.operands.iter().chain(schema.results).any(|it| it.arity != Arity::One) {
            slots.extend(wish.result);
            let more = self.any_types();
            slots.extend(more.into_iter().skip(slots.len()));
        }
        let counter = self.counter_for(declared);
        if let Some(counter) = counter.filter(|_| self.chance(1, 2)) {
            slots.truncate(self.generator.max_slots.saturating_sub(1));
            slots.push(counter);
        }
        let types = self.solve(schema, &declared.typing, wish, &slots)?;
        let mark = self.mark();
        let op = self.draft(declared, &types, wish).and_then(|draft| {
            let mut state = OperationState::new(declared.name, self.unknown_loc());
            state.add_operands(draft.operands).add_results(draft.results).add_attrs(draft.attrs);
            set_sizes(self, &mut state, schema, &types.operands, &types.results);
            let regions: usize = schema.regions.iter().map(|it| self.count(it.arity)).sum();
            let op = self.builder().create_op(state.add_empty_regions(regions));
            let is_valid = match regions {
                0 => self.verifies(op),
                _ => self.fill_regions(op, &slots, counter),
            };
            (is_valid && self.is_permitted(op) && self.bind_callee(op)).then_some(op)
        });
        if op.is_none() {
            self.roll_back(mark);
        }
        op
    }

    /// Whether `op`, which is the latest op of the block, is valid.
    pub(super) fn verifies(&mut self, op: Op) -> bool {
        if op.verify(self).is_ok() {
            return true;
        }
        // The verifier looks at the parent too, whose later regions may still be empty.
        if !op.parent_op(self).is_some_and(|it| it.regions(self).any(|it| it.is_empty(self))) {
            return false;
        }
        self.detach_op(op);
        let is_valid = op.verify(self).is_ok();
        self.builder().insert(op);
        is_valid
    }

    /// How many regions or successors to give a field.
    pub(super) fn count(&mut self, arity: Arity) -> usize {
        match arity {
            Arity::One => 1,
            Arity::Optional => self.number(0..=1),
            Arity::Variadic => self.number(0..=2),
        }
    }

    fn draft(&mut self, declared: &Declared, types: &Types, wish: Wish<'_>) -> Option<Draft> {
        let wanted = types.operands.concat();
        let mut placed = vec![None; wanted.len()];
        let positions: Vec<_> = (0..wanted.len()).collect();
        for &value in wish.operands {
            let mut positions = self.rotated(&positions);
            let &free =
                positions.find(|&&it| placed[it].is_none() && wanted[it] == value.ty(self))?;
            placed[free] = Some(value);
        }
        let attrs = self.properties(declared, &types.properties)?;
        let mut operands = Vec::new();
        let mut taken = wish.operands.to_vec();
        for (value, ty) in placed.into_iter().zip(wanted) {
            operands.push(match (value, wish.result) {
                (Some(value), _) => value,
                // An op that is made for its result takes what there is, or making values would never end.
                (None, Some(_)) => self.pick(|_, it| it == ty).or_else(|| self.constant(ty))?,
                (None, None) => self.other_value(ty, &taken),
            });
            taken.extend(operands.last());
        }
        let mut draft = Draft { operands, results: types.results.concat(), attrs };
        // Guards need constants, which a tensor of unknown shape lacks.
        let has_constants =
            |ty: Type| ty.element_type(self).is_none() || ty.element_count(self).is_some();
        if let Some(adjust) =
            declared.adjust.filter(|_| draft.operands.iter().all(|it| has_constants(it.ty(self))))
        {
            adjust(self, &mut draft);
        }
        Some(draft)
    }

    /// Values for the required properties and some others. Those in `typed` hold the given types.
    pub(super) fn properties(
        &mut self,
        declared: &Declared,
        typed: &[(usize, Type)],
    ) -> Option<Vec<NamedAttr>> {
        let schema = declared.schema;
        let mut attrs = Vec::new();
        for (index, property) in schema.properties.iter().enumerate() {
            let is_sizes = [OPERAND_SEGMENTS, RESULT_SEGMENTS].contains(&property.name)
                || schema.operands.iter().any(|field| field.split_by == Some(index));
            let samples = &declared.samples[index];
            let value = if let Some(&(_, ty)) = typed.iter().find(|it| it.0 == index) {
                let forms = self.constant_attr(ty).into_iter().chain([self.type_attr(ty)]);
                forms.into_iter().find(|&attr| (property.accepts)(self, attr))?
            } else if is_sizes {
                continue;
            } else if matches!(property.presence, Presence::Required) {
                match self.choose_any(samples) {
                    Some(sample) => self.varied(property, sample),
                    // `bind_callee` puts a function's name here.
                    None => Some(self.symbol_ref_attr("?"))
                        .filter(|&it| (property.accepts)(self, it))?,
                }
            } else if !samples.is_empty() && self.chance(1, 4) {
                let sample = self.choose(samples);
                self.varied(property, sample)
            } else {
                continue;
            };
            attrs.push(self.named_attr(property.name, value));
        }
        Some(attrs)
    }

    /// `sample`, or now and then any number of its type, so that passes meet overflow.
    fn varied(&mut self, property: &PropertySchema, sample: Attr) -> Attr {
        let is_number = matches!(sample.kind(self), AttrKind::Int(_) | AttrKind::Float(_));
        let is_free = is_number && (property.choices)(self).is_empty();
        let ty = sample.ty(self).filter(|_| is_free && self.sometimes(Feature::EdgeCases, 2));
        let number = ty.and_then(|ty| self.constant_attr(ty));
        number.filter(|&it| (property.accepts)(self, it)).unwrap_or(sample)
    }

    /// Gives `op` a callee if it needs one, and says whether its symbol references then resolve.
    fn bind_callee(&mut self, op: Op) -> bool {
        let is_unbound = |attr: &NamedAttr| attr.value.as_symbol_ref(self).is_some();
        let Some(unbound) = op.attrs(self).find(is_unbound) else { return true };
        let Some(call) = op.interface::<dyn Call>(self) else { return false };
        if op.attrs(self).filter(is_unbound).count() > 1 {
            return false;
        }
        let inputs: Vec<_> =
            op.operands(self).slice(call.argument_range(self)).types(self).collect();
        let results: Vec<_> = op.result_types(self).collect();
        let callee = self.callee(&inputs, &results);
        let name = unbound.name.to_str_lossy(self).into_owned();
        let callee = self.reference(callee);
        self.set_attr(op, name, callee);
        op.interface::<dyn SymbolUser>(self)
            .is_none_or(|user| user.verify_symbol_uses(self, &mut SymbolTables::new()).is_ok())
    }
}

/// Sets the properties that say how many values each field has.
pub(super) fn set_sizes<T>(
    ctx: &Context,
    state: &mut OperationState,
    schema: &OpSchema,
    operands: &[Vec<T>],
    results: &[Vec<T>],
) {
    let has = |name| schema.properties.iter().any(|property| property.name == name);
    let sizes = |fields: &[Vec<T>]| fields.iter().map(Vec::len).collect::<Vec<_>>();
    if has(OPERAND_SEGMENTS) {
        state.set_operand_segments(ctx, &sizes(operands));
    }
    if has(RESULT_SEGMENTS) {
        state.set_result_segments(ctx, &sizes(results));
    }
    for (field, values) in schema.operands.iter().zip(operands) {
        if let Some(property) = field.split_by {
            let sizes = ctx.i32_array_attr(&[values.len() as i32]);
            state.add_attr(ctx.named_attr(schema.properties[property].name, sizes));
        }
    }
}
