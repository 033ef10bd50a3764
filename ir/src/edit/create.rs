//! Creating ops.

use smallvec::SmallVec;

use crate::collections::sort::sort;
use crate::context::registry::OpInfo;
use crate::schema::operation_state::NewRegion;
use crate::storage::handles::ArenaHandle;

use crate::storage::{OpData, OpExtras, ValueData};
use crate::{
    Attr, BlockPosition, Context, Edit, Ir, Loc, NamedAttr, Op, OpName, OperationState, Region,
    Type,
};

/// The attributes of a new op, in their stored form.
pub(crate) struct SplitAttrs {
    pub(crate) properties: Option<Attr>,
    pub(crate) discardable: Option<Attr>,
}

impl OpInfo {
    /// Whether the names of the op's properties are known: the op is declared, or its dialect lists
    /// the names and `given` is absent or a dictionary.
    pub(crate) fn has_named_properties(&self, ctx: &Context, given: Option<Attr>) -> bool {
        if self.schema.is_some() {
            return true;
        }
        let is_dict = given.is_none_or(|given| given.as_dict(ctx).is_some());
        is_dict && !self.properties.names.is_empty()
    }

    /// Whether `attr`, given among the attributes of a new op, sets one of the op's properties.
    #[inline]
    pub(crate) fn is_property(&self, ctx: &Context, attr: NamedAttr) -> bool {
        let Some(index) = self.properties.names.iter().position(|&name| name == attr.name) else {
            return false;
        };
        let declared = self.schema.and_then(|schema| schema.properties.get(index));
        declared.is_none_or(|property| !property.is_native || (property.accepts)(ctx, attr.value))
    }

    /// Merges the op's default properties, `given` and `more`. Later entries override earlier ones.
    pub(crate) fn complete_properties(
        &self,
        ctx: &Context,
        given: Option<Attr>,
        more: &[NamedAttr],
    ) -> Option<Attr> {
        let defaults = self.properties.defaults;
        if more.is_empty() && (given.is_none() || defaults.is_none() || given == defaults) {
            return given.filter(|&given| given != Attr::EMPTY_DICT).or(defaults);
        }

        if more.is_empty() && given.is_some_and(|given| self.overrides_all_defaults(ctx, given)) {
            return given;
        }

        let mut entries = SmallVec::<[NamedAttr; 8]>::new();
        for dict in [defaults, given].into_iter().flatten() {
            // The verifier reports properties that are not a dictionary.
            let Some(listed) = dict.as_dict(ctx) else { return given };
            entries.extend_from_slice(listed);
        }
        entries.extend_from_slice(more);
        Some(ctx.dict_attr(&entries))
    }

    /// Whether the dictionary `given` has each property that has a default.
    fn overrides_all_defaults(&self, ctx: &Context, given: Attr) -> bool {
        let defaults = self.properties.defaults.and_then(|dict| dict.as_dict(ctx));
        let given = given.as_dict(ctx).unwrap_or_default();
        let is_given = |default: &NamedAttr| given.iter().any(|entry| entry.name == default.name);
        defaults.unwrap_or_default().iter().all(is_given)
    }

    /// Splits the attributes of `state` into properties and discardable attributes.
    #[inline]
    pub(crate) fn split_attrs(&self, ctx: &Context, state: &OperationState) -> SplitAttrs {
        if state.attrs.is_empty() && state.properties.is_none() {
            return SplitAttrs { properties: self.properties.defaults, discardable: None };
        }
        if let Some(properties) = state.properties {
            properties.check_own(ctx);
        }

        // A lone property, such as a constant's value, needs no merging.
        if let [only] = state.attrs[..]
            && state.properties.is_none()
            && self.properties.defaults.is_none()
            && self.is_property(ctx, only)
        {
            return SplitAttrs { properties: Some(ctx.dict_attr(&[only])), discardable: None };
        }
        if !self.has_named_properties(ctx, state.properties) {
            let discardable = ctx.dict_attr_unless_empty(&state.attrs);
            return SplitAttrs { properties: state.properties, discardable };
        }

        let (declared, discardable): (SmallVec<[NamedAttr; 4]>, SmallVec<[NamedAttr; 4]>) =
            state.attrs.iter().copied().partition(|&attr| self.is_property(ctx, attr));
        SplitAttrs {
            properties: self.complete_properties(ctx, state.properties, &declared),
            discardable: ctx.dict_attr_unless_empty(&discardable),
        }
    }
}

impl Ir {
    /// Creates a detached op. [`move_op`](Self::move_op) puts it into a block.
    ///
    /// An op without regions or attributes allocates nothing, takes no lock and hashes no string.
    ///
    /// # Panics
    ///
    /// If a region of `state` already belongs to an op, or is given twice.
    #[track_caller]
    pub fn create_op(&mut self, state: &OperationState) -> Op {
        self.check_own(state.loc, &state.result_types);
        for &operand in &state.operands {
            self.values.check(operand);
        }
        if !state.regions.is_empty() || !state.successors.is_empty() {
            self.check_structure(state);
        }

        let SplitAttrs { properties, discardable: attrs } =
            state.name.info(self).split_attrs(self, state);
        let op = self.allocate_op(state.name, state.loc, properties, &state.result_types);
        let operands = self.operands.store(op, &state.operands, &mut self.values);
        self.ops[op].operands = operands;
        if !state.successors.is_empty() || attrs.is_some() {
            let successors = self.successors.store(op, &state.successors, &mut self.blocks);
            self.update_extras(op, |extras| *extras = OpExtras { attrs, successors, ..*extras });
        }
        if !state.regions.is_empty() {
            self.attach_regions(op, state.regions.iter().copied());
            self.note_layout_spec(op);
        }
        op
    }

    /// Panics unless the successors of `state` exist, and its regions are detached and distinct.
    #[track_caller]
    fn check_structure(&self, state: &OperationState) {
        for &block in &state.successors {
            self.blocks.check(block);
        }
        let mut slots = SmallVec::<[u32; 4]>::new();
        for &new in &state.regions {
            if let NewRegion::Detached(region) = new {
                assert!(region.parent_op(self).is_none(), "this region already belongs to an op");
                slots.push(region.raw().slot);
            }
        }
        sort(&mut slots);
        assert!(slots.windows(2).all(|pair| pair[0] != pair[1]), "an op is given one region twice");
    }

    /// Creates an op that has results and no other parts yet.
    #[inline]
    pub(crate) fn allocate_op(
        &mut self,
        name: OpName,
        loc: Loc,
        properties: Option<Attr>,
        result_types: &[Type],
    ) -> Op {
        let op = self.ops.insert(OpData::new(name, loc, properties));
        if let [ty] = *result_types {
            let result = self.values.insert(ValueData::new(ty, op.raw(), 0));
            self.ops[op].only_result = Some(result);
        } else if !result_types.is_empty() {
            self.splice_results(op, 0, result_types);
        }
        self.record.note(Edit::OpCreated(op));
        op
    }

    /// Attaches `regions` to `op`, which has no regions yet.
    pub(crate) fn attach_regions(&mut self, op: Op, regions: impl Iterator<Item = NewRegion>) {
        let mut given = SmallVec::<[Region; 4]>::new();
        for (index, new) in (0..).zip(regions) {
            let region = match new {
                NewRegion::Detached(region) => region,
                NewRegion::Empty | NewRegion::WithBlock => self.create_region(),
            };
            if let NewRegion::WithBlock = new {
                let block = self.create_block(Loc::UNKNOWN, &[]);
                self.move_block(block, BlockPosition::End(region));
            }
            let data = &mut self.regions[region];
            data.parent = Some(op);
            data.index = index;
            given.push(region);
        }
        let regions = self.region_lists.store(&given);
        self.update_extras(op, |extras| extras.regions = regions);
    }
}
