//! Making a value of a type, and finding a use for the values that have none.

use regionir::UnrealizedConversionCastOp;
use regionir::prelude::*;

use super::table::Declared;
use super::typing::Wish;
use super::{Feature, Site};

/// # Types and values
impl Site<'_> {
    /// One of the generator's [`types`](super::Generator::types), and most often one that this
    /// program favours.
    pub fn any_type(&mut self) -> Type {
        let types = &self.table.types;
        self.favoured_type(types).expect("a generator has types")
    }

    /// Types for the values that an op carries or yields: up to
    /// [`max_slots`](super::Generator::max_slots), mostly those of values in scope.
    pub fn any_types(&mut self) -> Vec<Type> {
        let most = self.generator.max_slots;
        let count = if self.chance(7, 8) { self.number(most.min(1)..=most) } else { 0 };
        let types = &self.table.types;
        let any = |_| {
            let value = self.pick(|_, ty| types.contains(&ty)).filter(|_| self.chance(3, 4));
            value.map(|value| value.ty(self)).unwrap_or_else(|| self.any_type())
        };
        (0..count).map(any).collect()
    }

    /// A value of one of the generator's types.
    pub fn any_value(&mut self) -> Value {
        let types = &self.table.types;
        self.pick(|_, ty| types.contains(&ty)).unwrap_or_else(|| {
            let ty = self.any_type();
            self.fresh(ty)
        })
    }

    /// A value of type `ty`: mostly one in scope, and otherwise a [`fresh`](Self::fresh) one.
    pub fn value(&mut self, ty: Type) -> Value {
        let found = self.pick(|_, it| it == ty);
        if found.is_none_or(|it| it.constant(self).is_some())
            && self.chance(if ty == self.bool_type() { 7 } else { 5 }, 8)
            && let Some(derived) = self.derive(ty)
        {
            return derived;
        }
        found.filter(|_| !self.chance(1, 8)).unwrap_or_else(|| self.fresh(ty))
    }

    /// A [`value`](Self::value) of each type. Seldom are two the same, so that their order matters.
    pub fn values(&mut self, types: &[Type]) -> Vec<Value> {
        let mut values = Vec::new();
        for &ty in types {
            values.push(self.other_value(ty, &values));
        }
        values
    }

    /// A value of type `ty` that is seldom one of `taken`.
    pub(super) fn other_value(&mut self, ty: Type, taken: &[Value]) -> Value {
        let value = self.value(ty);
        if !taken.contains(&value) || self.chance(1, 4) {
            return value;
        }
        self.pick_value(|ir, it| it.ty(ir) == ty && !taken.contains(&it))
            .unwrap_or_else(|| self.fresh(ty))
    }

    /// A new value of type `ty`, from the first of these that gives one: a
    /// [`source`](super::Generator::source) hook, a dialect's constant, a declared op with such a
    /// result, a new [`argument`](Self::argument), a value in scope, and an
    /// `unrealized_conversion_cast` of nothing.
    pub fn fresh(&mut self, ty: Type) -> Value {
        let mut sources = self.generator.sources.iter().rev();
        let wish = Wish { operands: &[], result: Some(ty) };
        (sources.find_map(|source| source(self, ty)))
            .or_else(|| self.constant(ty))
            .or_else(|| self.make_for(wish, |it| it.schema.operands.is_empty()))
            .or_else(|| self.make_for(wish, |_| true))
            .or_else(|| {
                // Its op may only lack an operand, and an argument should have a listed type.
                let seed = (!self.table.types.contains(&ty)).then(|| self.any_value())?;
                self.make_for(Wish { operands: &[seed], ..wish }, |_| true)
            })
            .or_else(|| self.argument(ty))
            .or_else(|| self.pick(|_, it| it == ty))
            .unwrap_or_else(|| {
                self.add::<UnrealizedConversionCastOp>(([ty], [])).result_at(self, 0)
            })
    }

    /// A constant op of a dialect that has one for `ty`.
    pub(super) fn constant(&mut self, ty: Type) -> Option<Value> {
        let attr = self.constant_attr(ty)?;
        let generator = self.generator;
        let dialects: Vec<_> = generator.ctx.dialects().collect();
        for dialect in self.rotated(&dialects) {
            let Some(state) = dialect.make_constant(self, self.unknown_loc(), attr, ty) else {
                continue;
            };
            if self.allows(state.name().as_str(self)) {
                let mark = self.mark();
                let op = self.builder().create_op(&state);
                if op.result_types(self).eq([ty]) && self.verifies(op) {
                    return Some(op.result_at(self, 0));
                }
                self.roll_back(mark);
            }
        }
        None
    }

    /// A value of type `ty` that is computed from one in scope.
    fn derive(&mut self, ty: Type) -> Option<Value> {
        let from = self.pick_value(|ir, it| it.ty(ir) != ty && it.constant(ir).is_none())?;
        self.convert(from, ty)
    }

    fn convert(&mut self, value: Value, ty: Type) -> Option<Value> {
        if value.ty(self) == ty {
            return Some(value);
        }
        self.convert_number(value, ty)
            .or_else(|| self.make_for(Wish { operands: &[value], result: Some(ty) }, is_pure))
    }

    /// A value of the type of `into` that depends on both values.
    pub(super) fn merge(&mut self, into: Value, other: Value) -> Option<Value> {
        let result = Some(into.ty(self));
        let both = |site: &mut Self, other| {
            site.make_for(Wish { operands: &[into, other], result }, is_pure)
        };
        self.merge_numbers(into, other).or_else(|| both(self, other)).or_else(|| {
            let converted = self.convert(other, into.ty(self)).filter(|&it| it != other)?;
            both(self, converted)
        })
    }

    /// Adds a plain op that meets `wish`, and gives the result that was wished for.
    fn make_for(&mut self, wish: Wish<'_>, accept: impl Fn(&Declared) -> bool) -> Option<Value> {
        let op = self.try_plain(wish, accept, |_, _| true)?;
        op.results(self).find(|result| Some(result.ty(self)) == wish.result)
    }

    fn try_plain(
        &mut self,
        wish: Wish<'_>,
        accept: impl Fn(&Declared) -> bool,
        keep: impl Fn(&Ir, Op) -> bool,
    ) -> Option<Op> {
        let table = self.table;
        // What arith can do for us, it has been asked already.
        let is_tried = |it: &Declared| table.has_arith && it.schema.name.starts_with("arith.");
        let all = self.rotated(&table.plain).map(|&index| &table.declared[index]);
        // A call would go on to make a function, which may need the very value that it is to give.
        for declared in all.filter(|it| !is_tried(it) && !it.needs_symbol() && accept(it)) {
            let mark = self.mark();
            match self.try_declared(declared, wish) {
                Some(op) if keep(self, op) => return Some(op),
                Some(_) => self.roll_back(mark),
                None => {}
            }
        }
        None
    }

    /// Values of `types` for the block to end with. The [unused](Self::unused_values) values are
    /// among them, or are merged into them or passed to an effect, as far as there are ops for that.
    pub fn outputs(&mut self, types: &[Type]) -> Vec<Value> {
        let mut unused = self.unused_values();
        let mut take =
            |ty: Type| Some(unused.remove(unused.iter().rposition(|it| it.ty(self) == ty)?));
        let taken: Vec<_> = types.iter().map(|&ty| take(ty)).collect();
        let mut outputs: Vec<_> = taken
            .into_iter()
            .zip(types)
            .map(|(it, &ty)| it.unwrap_or_else(|| self.value(ty)))
            .collect();
        for value in unused {
            if value.is_used(self)
                || outputs.contains(&value)
                || self.sometimes(Feature::DeadCode, 8)
            {
                continue;
            }
            if self.chance(1, 5) && self.observe(value) {
                continue;
            }
            let mut positions: Vec<_> = (0..outputs.len()).collect();
            positions = self.rotated(&positions).copied().collect();
            positions.sort_by_key(|&it| types[it] != value.ty(self));
            match positions.into_iter().find_map(|it| Some((it, self.merge(outputs[it], value)?))) {
                Some((position, merged)) => outputs[position] = merged,
                None => _ = self.observe(value),
            }
        }
        outputs
    }

    /// Passes `value` to an op whose effect shows, if there is one.
    fn observe(&mut self, value: Value) -> bool {
        self.has(Feature::Effects) && (self.add_write(&[value]) || self.report(value))
    }

    /// Adds a declared op that takes `operands` and does more than read, if there is one.
    pub(super) fn add_write(&mut self, operands: &[Value]) -> bool {
        // An assertion would end most runs.
        let may_write = |it: &Declared| !is_pure(it) && it.adjust.is_none();
        self.try_plain(Wish { operands, result: None }, may_write, |ir, op| !op.is_removable(ir))
            .is_some()
    }
}

fn is_pure(declared: &Declared) -> bool {
    declared.schema.traits.contains(Traits::NO_EFFECTS)
}
