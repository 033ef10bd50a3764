//! Replacing one operand, result or block argument with any number of them.

use crate::collections::bounds::check_index;
use crate::collections::pool::List;
use crate::schema::groups::Side;
use crate::storage::handles::{ArenaHandle, RawHandle};
use crate::storage::{IS_ARGUMENT, ValueData};
use crate::{Block, Edit, Ir, Loc, Op, Type, Value, Values};

/// For each item of a list, what replaces it, or `None` if it stays.
struct Expansion<'a, T>(Vec<Option<&'a [T]>>);

impl<'a, T: Copy> Expansion<'a, T> {
    /// Panics unless the indices of `replacements` are distinct and below `len`.
    #[track_caller]
    fn new(len: usize, replacements: &'a [(usize, Vec<T>)], noun: &str) -> Self {
        let mut by_index = vec![None; len];
        for (index, items) in replacements {
            check_index(*index, len, noun);
            let earlier = by_index[*index].replace(items.as_slice());
            assert!(earlier.is_none(), "{noun} #{index} is replaced twice");
        }
        Self(by_index)
    }

    /// How many items the one at `index` becomes.
    fn count_at(&self, index: usize) -> usize {
        self.0[index].map_or(1, <[T]>::len)
    }
}

impl Ir {
    /// Replaces the operand at each given index with a list of values, which may be empty. It takes
    /// one pass over the operands.
    ///
    /// The new operands belong to the group of the operand that they replace, so
    /// `operandSegmentSizes` is kept up to date, and a branch passes them to the same successor.
    ///
    /// ```
    /// # use regionir::{Context, Dialects, Ir};
    /// let mut ir = Ir::new(&Context::new(Dialects::new()));
    /// let module = ir.parse(r#"
    ///     %a, %b = "t.source"() : () -> (i8, f32)
    ///     "t.sink"(%a, %b) : (i8, f32) -> ()"#)?;
    /// let sink = module.walk(&ir).last().unwrap();
    /// let a = sink.operand_at(&ir, 0);
    /// ir.expand_operands(sink, &[(0, vec![a, a]), (1, vec![])]);
    /// assert_eq!(sink.operands(&ir).to_vec(), [a, a]);
    /// # Ok::<(), regionir::Diagnostic>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If an index is out of range or is given twice.
    #[track_caller]
    pub fn expand_operands(&mut self, op: impl Into<Op>, replacements: &[(usize, Vec<Value>)]) {
        let op = op.into();
        let expansion = Expansion::new(op.operands(self).len(), replacements, "operand");
        if replacements.is_empty() {
            return;
        }
        let mut operands = Vec::new();
        for (operand, replacement) in op.operands(self).zip(&expansion.0) {
            operands.extend_from_slice(replacement.unwrap_or(&[operand]));
        }
        self.check_values(&operands);
        self.rescale_groups(op, Side::Operands, |index| expansion.count_at(index));
        self.overwrite_operands(op, &operands);
    }

    /// Replaces the result at each given index with new results of a list of types, which may be
    /// empty. It takes one pass over the results, and only the replaced handles become stale.
    /// `resultSegmentSizes` is kept up to date.
    ///
    /// # Panics
    ///
    /// If an index is out of range or is given twice, or if a replaced result still has uses.
    #[track_caller]
    pub fn expand_results(&mut self, op: impl Into<Op>, replacements: &[(usize, Vec<Type>)]) {
        let op = op.into();
        let expansion = self.plan_expansion(op.results(self), replacements, "result");
        if replacements.is_empty() {
            return;
        }
        self.rescale_groups(op, Side::Results, |index| expansion.count_at(index));
        let results = self.take_results(op);
        let results = self.expand_values(results, &expansion, op.raw(), 0);
        self.store_results(op, results);
        self.record.note(Edit::OpChanged(op));
    }

    /// Like [`expand_results`](Self::expand_results), for the arguments of `block`. A new argument
    /// has the location of the argument that it replaces.
    #[track_caller]
    pub fn expand_arguments(&mut self, block: Block, replacements: &[(usize, Vec<Type>)]) {
        let expansion = self.plan_expansion(block.arguments(self), replacements, "argument");
        if replacements.is_empty() {
            return;
        }
        let old = self.blocks[block];
        let mut locs = Vec::new();
        for (index, &loc) in self.loc_lists[old.argument_locs].iter().enumerate() {
            locs.resize(locs.len() + expansion.count_at(index), loc);
        }
        self.loc_lists.release(old.argument_locs);
        self.blocks[block].argument_locs = self.loc_lists.store(&locs);
        self.blocks[block].arguments =
            self.expand_values(old.arguments, &expansion, block.raw(), IS_ARGUMENT);
        self.record.note(Edit::ArgumentsChanged(block));
    }

    /// Checks that `replacements` may be applied to `values`.
    #[track_caller]
    fn plan_expansion<'a>(
        &self,
        values: Values<'_>,
        replacements: &'a [(usize, Vec<Type>)],
        noun: &str,
    ) -> Expansion<'a, Type> {
        let expansion = Expansion::new(values.len(), replacements, noun);
        for (_, types) in replacements {
            self.check_own(Loc::UNKNOWN, types);
        }
        let is_replaced: Vec<bool> = expansion.0.iter().map(Option::is_some).collect();
        self.check_unused(values, &is_replaced, noun);
        expansion
    }

    /// Applies `expansion` to `list`, and returns the new list. `kind_bit` is [`IS_ARGUMENT`] or zero.
    fn expand_values(
        &mut self,
        list: List,
        expansion: &Expansion<'_, Type>,
        owner: RawHandle,
        kind_bit: u32,
    ) -> List {
        let mut values = Vec::new();
        for (&old, replacement) in self.value_lists[list].iter().zip(&expansion.0) {
            let Some(types) = replacement else {
                values.push(old);
                continue;
            };
            self.values.remove(old);
            for &ty in *types {
                values.push(self.values.insert(ValueData::new(ty, owner, kind_bit)));
            }
        }
        self.value_lists.release(list);
        let list = self.value_lists.store(&values);
        self.renumber(list, 0);
        list
    }
}
