//! The description of an op that is yet to be made. Builders and parse hooks fill it in.

use smallvec::SmallVec;

use super::op_schema::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::{
    Attr, AttrValue, Block, BuildArgs, Context, DeclaredOp, IntoProperty, Ir, Loc, NamedAttr, Op,
    OpName, Property, Region, Result, Type, Value,
};

/// The parts from which any op, declared or not, is created.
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

/// A region of an op that is yet to be made.
#[derive(Clone, Copy, Debug)]
pub(crate) enum NewRegion {
    /// A new region without blocks.
    Empty,
    /// A new region with one empty block.
    WithBlock,
    /// An existing region that belongs to no op.
    Detached(Region),
}

impl OperationState {
    /// An op with nothing in it yet.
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
    ///
    /// # Panics
    ///
    /// If the result types cannot be inferred.
    #[track_caller]
    pub fn of<O: DeclaredOp>(ir: &Ir, loc: Loc, args: impl BuildArgs<O>) -> Self {
        let mut state = Self::new(ir.op_name_of::<O>(), loc);
        args.fill(ir, &mut state);
        state
    }

    /// Like [`of`](Self::of), but returns an error at `loc` if the result types cannot be inferred.
    #[track_caller]
    pub fn try_of<O: DeclaredOp>(ir: &Ir, loc: Loc, args: impl BuildArgs<O>) -> Result<Self> {
        let mut state = Self::new(ir.op_name_of::<O>(), loc);
        args.try_fill(ir, &mut state)?;
        Ok(state)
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
    pub fn add_operands(&mut self, values: impl IntoIterator<Item = Value>) -> &mut Self {
        // For a few items, this is faster than `extend`.
        for value in values {
            self.operands.push(value);
        }
        self
    }

    /// Appends results of these types.
    pub fn add_results(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        for ty in types {
            self.result_types.push(ty);
        }
        self
    }

    /// Adds an attribute, in place of any earlier one of its name. It becomes a property if the
    /// op declares one of that name, and is otherwise discardable.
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

    /// Sets all the properties at once. The properties of an undeclared op may be any attribute.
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
    pub fn add_successors(&mut self, blocks: impl IntoIterator<Item = Block>) -> &mut Self {
        for block in blocks {
            self.successors.push(block);
        }
        self
    }
}
