//! Making ops.

use smallvec::SmallVec;

use crate::context::registry::OpInfo;
use crate::schema::groups::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::storage::handles::ArenaHandle;
use crate::storage::uses::NO_USE;
use crate::storage::{NO_EXTRAS, OpData, OpExtras, ValueData};
use crate::{
    Attr, AttrValue, Block, BlockPosition, BuildArgs, Context, DeclaredOp, Edit, IntoProperty, Ir,
    Loc, NamedAttr, Op, OpName, Property, Region, Type, Value,
};

/// All that an op is made from, for any op, declared or not.
///
/// ```
/// # use regionir::{Context, Dialects, Ir, OperationState};
/// let ctx = Context::new(Dialects::new());
/// let mut ir = Ir::new(&ctx);
/// let mut state = OperationState::new(ctx.op_name("t.random"), ctx.unknown_loc());
/// state.add_results([ctx.f32_type()]).add_attr(ctx.named_attr("seeded", ctx.unit_attr()));
/// let op = ir.create_op(&state);
/// assert_eq!(op.display(&ir).to_string(), "%0 = \"t.random\"() {seeded} : () -> f32\n");
/// ```
#[derive(Clone, Debug)]
pub struct OperationState {
    pub(crate) name: OpName,
    pub(crate) loc: Loc,
    pub(crate) operands: SmallVec<[Value; 4]>,
    pub(crate) result_types: SmallVec<[Type; 4]>,
    pub(crate) properties: Option<Attr>,
    pub(crate) attrs: SmallVec<[NamedAttr; 4]>,
    pub(crate) regions: SmallVec<[NewRegion; 2]>,
    pub(crate) successors: SmallVec<[Block; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum NewRegion {
    Empty,
    WithBlock,
    Detached(Region),
}

impl OperationState {
    /// An op with nothing in it yet.
    #[inline]
    pub fn new(name: OpName, loc: Loc) -> Self {
        Self {
            name,
            loc,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            properties: None,
            attrs: SmallVec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// The declared op `O`, filled in by one of its builders.
    #[inline]
    #[track_caller]
    pub fn of<O: DeclaredOp>(ir: &Ir, loc: Loc, args: impl BuildArgs<O>) -> Self {
        let mut state = Self::new(ir.op_name_of::<O>(), loc);
        args.fill(ir, &mut state);
        state
    }

    /// An op with the name, location and attributes of `op`, and none of its other parts.
    #[track_caller]
    pub fn like(ir: &Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        let mut state = Self::new(op.op_name(ir), op.loc(ir));
        state.properties = op.properties(ir);
        state.attrs.extend_from_slice(op.discardable_attrs(ir));
        state
    }

    /// The op's name.
    pub fn name(&self) -> OpName {
        self.name
    }

    /// The op's location.
    pub fn loc(&self) -> Loc {
        self.loc
    }

    /// The operands so far.
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// The result types so far.
    pub fn result_types(&self) -> &[Type] {
        &self.result_types
    }

    /// Appends operands.
    #[inline]
    pub fn add_operands(&mut self, values: impl IntoIterator<Item = Value>) -> &mut Self {
        values.into_iter().for_each(|value| self.operands.push(value));
        self
    }

    /// Appends results of these types.
    #[inline]
    pub fn add_results(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        types.into_iter().for_each(|ty| self.result_types.push(ty));
        self
    }

    /// Adds an attribute, in place of any earlier one of its name. It becomes a property if the
    /// op declares one of that name, and is otherwise discardable.
    #[inline]
    pub fn add_attr(&mut self, attr: NamedAttr) -> &mut Self {
        self.attrs.push(attr);
        self
    }

    /// Adds each attribute as [`add_attr`](Self::add_attr) does.
    pub fn add_attrs(&mut self, attrs: impl IntoIterator<Item = NamedAttr>) -> &mut Self {
        self.attrs.extend(attrs);
        self
    }

    /// Sets a declared property.
    ///
    /// # Panics
    ///
    /// If this is not the state of an `O`.
    #[inline]
    #[track_caller]
    pub fn set_property<O: DeclaredOp, T: AttrValue>(
        &mut self,
        ctx: &Context,
        property: Property<O, T>,
        value: impl IntoProperty<T>,
    ) -> &mut Self {
        let name = property.name_in(ctx, self.name);
        self.add_attr(NamedAttr { name, value: value.into_property(ctx) })
    }

    /// Sets all the properties at once. Those of an undeclared op may be any attribute.
    pub fn set_properties(&mut self, properties: Attr) -> &mut Self {
        self.properties = Some(properties);
        self
    }

    /// Says how many operands each declared group has, for an op with `operandSegmentSizes`.
    pub fn set_operand_segments(&mut self, ctx: &Context, sizes: &[usize]) -> &mut Self {
        self.add_attr(ctx.named_attr(OPERAND_SEGMENTS, ctx.sizes_attr(sizes.iter().copied())))
    }

    /// Says how many results each declared group has, for an op with `resultSegmentSizes`.
    pub fn set_result_segments(&mut self, ctx: &Context, sizes: &[usize]) -> &mut Self {
        self.add_attr(ctx.named_attr(RESULT_SEGMENTS, ctx.sizes_attr(sizes.iter().copied())))
    }

    /// Appends `count` regions without blocks.
    #[inline]
    pub fn add_empty_regions(&mut self, count: usize) -> &mut Self {
        self.regions.extend(std::iter::repeat_n(NewRegion::Empty, count));
        self
    }

    /// Appends a region that holds one empty block.
    pub fn add_region_with_block(&mut self) -> &mut Self {
        self.regions.push(NewRegion::WithBlock);
        self
    }

    /// Appends a detached region, which the op will take over.
    pub fn add_region(&mut self, region: Region) -> &mut Self {
        self.regions.push(NewRegion::Detached(region));
        self
    }

    /// Appends successors.
    #[inline]
    pub fn add_successors(&mut self, blocks: impl IntoIterator<Item = Block>) -> &mut Self {
        self.successors.extend(blocks);
        self
    }
}

impl OpInfo {
    /// Whether the op, with the properties `given`, keeps them in a dictionary of known names.
    pub(crate) fn sorts_properties(&self, ctx: &Context, given: Option<Attr>) -> bool {
        self.schema.is_some()
            || !self.properties.names.is_empty() && given.is_none_or(|it| it.as_dict(ctx).is_some())
    }

    /// The properties of a declared op: its defaults, then `given`, then `more`.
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
        let mut entries = SmallVec::<[NamedAttr; 8]>::new();
        for dict in [defaults, given].into_iter().flatten() {
            // The verifier reports properties that are not a dictionary.
            let Some(listed) = dict.as_dict(ctx) else { return given };
            entries.extend_from_slice(listed);
        }
        entries.extend_from_slice(more);
        Some(ctx.dict_attr(&entries))
    }

    /// Sorts the attributes of `state` into the properties and the discardable ones.
    #[inline]
    fn split_attrs(&self, ctx: &Context, state: &OperationState) -> (Option<Attr>, Option<Attr>) {
        if state.attrs.is_empty() && state.properties.is_none() {
            return (self.properties.defaults, None);
        }
        state.properties.inspect(|properties| properties.check_own(ctx));
        // One property, such as a constant's value, is a dictionary as it stands.
        if let (&[only], None, None) =
            (&state.attrs[..], state.properties, self.properties.defaults)
            && self.properties.names.contains(&only.name)
        {
            return (Some(ctx.dict_attr(&[only])), None);
        }
        type Attrs = SmallVec<[NamedAttr; 4]>;
        let is_sorted = self.sorts_properties(ctx, state.properties);
        let is_declared =
            |attr: &NamedAttr| is_sorted && self.properties.names.contains(&attr.name);
        let (declared, discardable): (Attrs, Attrs) =
            state.attrs.iter().copied().partition(is_declared);
        let properties = match is_sorted {
            true => self.complete_properties(ctx, state.properties, &declared),
            false => state.properties,
        };
        (properties, (!discardable.is_empty()).then(|| ctx.dict_attr(&discardable)))
    }
}

impl Ir {
    /// Makes a detached op. [`move_op`](Self::move_op) puts it into a block.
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
        let (properties, attrs) = state.name.info(self).split_attrs(self, state);
        let op = self.allocate_op(state.name, state.loc, properties, &state.result_types);
        let operands = self.operands.store(op, &state.operands, &mut self.values);
        self.ops[op].operands = operands;
        if !state.successors.is_empty() || attrs.is_some() {
            let successors = self.successors.store(op, &state.successors, &mut self.blocks);
            self.update_extras(op, |extras| *extras = OpExtras { attrs, successors, ..*extras });
        }
        if !state.regions.is_empty() {
            self.give_regions(op, state.regions.iter().copied());
        }
        op
    }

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
        slots.sort_unstable();
        assert!(slots.windows(2).all(|pair| pair[0] != pair[1]), "an op is given one region twice");
    }

    /// Makes an op that has results and no other parts yet.
    #[inline]
    pub(crate) fn allocate_op(
        &mut self,
        name: OpName,
        loc: Loc,
        properties: Option<Attr>,
        result_types: &[Type],
    ) -> Op {
        let values = &mut self.values;
        let op = self.ops.insert_with(|op: Op| OpData {
            name,
            loc,
            properties,
            operands: Default::default(),
            only_result: match *result_types {
                [ty] => Some(values.insert(ValueData {
                    ty,
                    first_use: NO_USE,
                    owner: op.raw(),
                    position: 0,
                })),
                _ => None,
            },
            extras: NO_EXTRAS,
            parent: None,
            prev: None,
            next: None,
            order: 0,
        });
        if result_types.len() > 1 {
            self.splice_results(op, 0, result_types);
        }
        self.record.note(Edit::OpCreated(op));
        op
    }

    pub(crate) fn give_regions(&mut self, op: Op, regions: impl Iterator<Item = NewRegion>) {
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
            (data.parent, data.index) = (Some(op), index);
            given.push(region);
        }
        let regions = self.region_lists.store(&given);
        self.update_extras(op, |extras| extras.regions = regions);
    }
}
