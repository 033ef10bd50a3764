//! Adding, removing and retyping results and block arguments.

use smallvec::SmallVec;

use crate::collections::bounds::{check_insert_index, flags_at};
use crate::collections::pool::List;
use crate::schema::groups::Side;
use crate::storage::handles::{ArenaHandle, RawHandle};
use crate::storage::{IS_ARGUMENT, ValueData};
use crate::{Block, Definition, Edit, Ir, Loc, Op, Type, Value, Values};

impl Ir {
    /// Gives `value` another type.
    #[track_caller]
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.check_own(Loc::UNKNOWN, &[ty]);
        if self.values[value].ty != ty {
            self.values[value].ty = ty;
            self.record.note(Edit::TypeChanged(value));
        }
    }

    /// Appends a result to `op`.
    #[track_caller]
    pub fn add_result(&mut self, op: impl Into<Op>, ty: Type) -> Value {
        let op = op.into();
        let index = op.results(self).len();
        self.insert_results(op, index, &[ty]);
        op.result_at(self, index)
    }

    /// Inserts results at `index`, in place. Linear in the number of results from `index` on.
    ///
    /// If the op has `resultSegmentSizes`, the new results join the first variadic group that
    /// contains `index` or ends there.
    #[track_caller]
    pub fn insert_results(&mut self, op: impl Into<Op>, index: usize, types: &[Type]) {
        let op = op.into();
        self.check_own(Loc::UNKNOWN, types);
        check_insert_index(index, op.results(self).len(), "result");
        let group = op.group_for_insertion(self, Side::Results, index);
        self.grow_group(op, Side::Results, group, index, types.len());
        self.splice_results(op, index, types);
        self.record.note(Edit::OpChanged(op));
    }

    /// Removes the results at `indices`, in place and in one pass. Only their handles become stale.
    /// `resultSegmentSizes` is kept up to date.
    ///
    /// # Panics
    ///
    /// If a removed value still has uses.
    #[doc(alias = "eraseOpResults")]
    #[track_caller]
    pub fn remove_results(&mut self, op: impl Into<Op>, indices: impl IntoIterator<Item = usize>) {
        let op = op.into();
        let is_removed = flags_at(op.results(self).len(), indices, "result");
        self.check_unused(op.results(self), &is_removed, "result");
        if is_removed.contains(&true) {
            self.rescale_groups(op, Side::Results, |index| usize::from(!is_removed[index]));
            let results = self.take_results(op);
            let results = self.remove_values(results, &is_removed);
            self.store_results(op, results);
            self.record.note(Edit::OpChanged(op));
        }
    }

    /// Appends an argument to `block`.
    #[track_caller]
    pub fn add_argument(&mut self, block: Block, loc: Loc, ty: Type) -> Value {
        self.check_own(loc, &[ty]);
        let data = &mut self.blocks[block];
        let owner = block.raw();
        let position = IS_ARGUMENT | data.arguments.len;
        let value = self.values.insert(ValueData::new(ty, owner, position));
        data.arguments = self.value_lists.push(data.arguments, value);
        data.argument_locs = self.loc_lists.push(data.argument_locs, loc);
        self.record.note(Edit::ArgumentsChanged(block));
        value
    }

    /// Inserts arguments at `index`. Linear in the number of arguments from `index` on.
    #[track_caller]
    pub fn insert_arguments(&mut self, block: Block, index: usize, loc: Loc, types: &[Type]) {
        self.check_own(loc, types);
        check_insert_index(index, block.arguments(self).len(), "argument");
        self.splice_arguments(block, index, loc, types);
        self.record.note(Edit::ArgumentsChanged(block));
    }

    /// Removes the arguments at `indices`, in one pass. Only their handles become stale.
    ///
    /// # Panics
    ///
    /// If a removed value still has uses.
    #[doc(alias = "eraseArguments")]
    #[track_caller]
    pub fn remove_arguments(&mut self, block: Block, indices: impl IntoIterator<Item = usize>) {
        let is_removed = flags_at(block.arguments(self).len(), indices, "argument");
        self.check_unused(block.arguments(self), &is_removed, "argument");
        if is_removed.contains(&true) {
            let arguments = self.remove_values(self.blocks[block].arguments, &is_removed);
            let data = &mut self.blocks[block];
            data.arguments = arguments;
            data.argument_locs = self.loc_lists.remove(data.argument_locs, &is_removed);
            self.record.note(Edit::ArgumentsChanged(block));
        }
    }

    /// Gives a block argument another location.
    ///
    /// # Panics
    ///
    /// If `argument` is a result.
    #[track_caller]
    pub fn set_argument_loc(&mut self, argument: Value, loc: Loc) {
        self.check_own(loc, &[]);
        let Definition::Argument(block) = argument.definition(self) else {
            panic!("a result has the location of its op: use `set_loc`");
        };
        let index = argument.index(self);
        let stored = self.loc_lists.at_mut(self.blocks[block].argument_locs.start + index as u32);
        if *stored != loc {
            *stored = loc;
            self.record.note(Edit::ArgumentsChanged(block));
        }
    }

    /// Panics if one of the `values` whose flag is set has uses.
    #[track_caller]
    pub(super) fn check_unused(&self, values: Values<'_>, is_removed: &[bool], noun: &str) {
        for (index, value) in values.enumerate().filter(|&(index, _)| is_removed[index]) {
            if let Some(user) = value.users(self).next() {
                panic!(
                    "cannot remove {noun} #{index}: it still has uses, such as by '{}'",
                    user.name(self)
                );
            }
        }
    }

    /// Adds results at `index`, without any check or record.
    pub(crate) fn splice_results(&mut self, op: Op, index: usize, types: &[Type]) {
        let results = self.take_results(op);
        let results = self.insert_values(results, index, op.raw(), 0, types);
        self.store_results(op, results);
    }

    /// Adds arguments at `index`, without any check or record.
    pub(crate) fn splice_arguments(
        &mut self,
        block: Block,
        index: usize,
        loc: Loc,
        types: &[Type],
    ) {
        if types.is_empty() {
            return;
        }
        let arguments = self.blocks[block].arguments;
        let arguments = self.insert_values(arguments, index, block.raw(), IS_ARGUMENT, types);
        let locs = SmallVec::<[Loc; 8]>::from_elem(loc, types.len());
        let data = &mut self.blocks[block];
        data.arguments = arguments;
        data.argument_locs = self.loc_lists.insert(data.argument_locs, index, &locs);
    }

    /// The results as a list in the pool, even if there is just one. `store_results` must follow.
    pub(super) fn take_results(&mut self, op: Op) -> List {
        match self.ops[op].only_result.take() {
            Some(result) => self.value_lists.store(&[result]),
            None => self.extras_of(&self.ops[op]).results,
        }
    }

    /// Stores `results` in `op`: a lone result inline, and several in its extras.
    pub(super) fn store_results(&mut self, op: Op, mut results: List) {
        if let [only] = self.value_lists[results] {
            self.ops[op].only_result = Some(only);
            self.value_lists.release(std::mem::take(&mut results));
        }
        self.update_extras(op, |extras| extras.results = results);
    }

    /// Creates values, and inserts them into `list`. `kind_bit` is [`IS_ARGUMENT`] or zero.
    fn insert_values(
        &mut self,
        list: List,
        index: usize,
        owner: RawHandle,
        kind_bit: u32,
        types: &[Type],
    ) -> List {
        let create = |&ty| self.values.insert(ValueData::new(ty, owner, kind_bit));
        let added: SmallVec<[Value; 8]> = types.iter().map(create).collect();
        let list = self.value_lists.insert(list, index, &added);
        self.renumber(list, index);
        list
    }

    fn remove_values(&mut self, list: List, is_removed: &[bool]) -> List {
        for (&value, &is_removed) in self.value_lists[list].iter().zip(is_removed) {
            if is_removed {
                self.values.remove(value);
            }
        }
        let list = self.value_lists.remove(list, is_removed);
        self.renumber(list, 0);
        list
    }

    /// Updates the stored index of each value of `list`, from `start` on.
    pub(super) fn renumber(&mut self, list: List, start: usize) {
        for (index, &value) in (start as u32..).zip(&self.value_lists[list][start..]) {
            let data = &mut self.values[value];
            data.position = (data.position & IS_ARGUMENT) | index;
        }
    }
}
