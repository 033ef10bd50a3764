//! Creating many ops that have the same name and attributes.

use crate::edit::create::SplitAttrs;
use crate::schema::operation_state::NewRegion;
use crate::storage::OpExtras;
use crate::{Attr, Block, Context, Ir, Loc, NamedAttr, Op, OpName, OperationState, Type, Value};

/// The name, properties and discardable attributes of an op, in the form in which they are stored.
///
/// [`Ir::create_op`] sorts and interns the attributes of each op. A reader of a file, which meets
/// the same attributes again and again, does that once for a template and then calls
/// [`Ir::append_op`].
///
/// ```
/// # use regionir::{Context, Dialects, Ir, OpParts, OpTemplate};
/// let ctx = Context::new(Dialects::new());
/// let mut ir = Ir::new(&ctx);
/// let block = ir.create_block(ctx.unknown_loc(), &[]);
/// let seeded = ctx.named_attr("seeded", ctx.unit_attr());
/// let template = OpTemplate::new(&ctx, ctx.op_name("t.random"), None, &[seeded]);
/// let parts = OpParts { result_types: &[ctx.f32_type()], ..OpParts::default() };
/// let op = ir.append_op(block, template, ctx.unknown_loc(), parts);
/// assert_eq!(OpTemplate::of(&ir, op), template);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpTemplate {
    name: OpName,
    properties: Option<Attr>,
    discardable_attrs: Option<Attr>,
}

/// What an op has besides its [`OpTemplate`] and its location.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpParts<'a> {
    /// The operands.
    pub operands: &'a [Value],
    /// The types of the results.
    pub result_types: &'a [Type],
    /// The successors.
    pub successors: &'a [Block],
    /// The number of regions, which start without blocks.
    pub region_count: usize,
}

impl OpTemplate {
    /// The template of an op whose [`OperationState`] has these `properties` and `attrs`.
    pub fn new(ctx: &Context, name: OpName, properties: Option<Attr>, attrs: &[NamedAttr]) -> Self {
        let mut state = OperationState::new(name, Loc::UNKNOWN);
        state.properties = properties;
        state.attrs.extend_from_slice(attrs);
        let SplitAttrs { properties, discardable } = name.info(ctx).split_attrs(ctx, &state);
        Self { name, properties, discardable_attrs: discardable }
    }

    /// The template of `op`.
    #[inline]
    #[track_caller]
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Self {
        let data = &ir.ops[op.into()];
        let discardable_attrs = ir.extras_of(data).attrs;
        Self { name: data.name, properties: data.properties, discardable_attrs }
    }

    /// The name.
    pub fn name(self) -> OpName {
        self.name
    }

    /// The properties, with their defaults filled in.
    pub fn properties(self) -> Option<Attr> {
        self.properties
    }

    /// The dictionary of discardable attributes, if there are any.
    pub fn discardable_attrs(self) -> Option<Attr> {
        self.discardable_attrs
    }
}

impl Ir {
    /// Creates an op at the end of `block`. It takes no lock and hashes nothing.
    #[inline]
    #[track_caller]
    pub fn append_op(
        &mut self,
        block: Block,
        template: OpTemplate,
        loc: Loc,
        parts: OpParts<'_>,
    ) -> Op {
        // Reading a foreign name panics, and the attributes belong to the context of the name.
        template.name.info(self);
        self.check_own(loc, parts.result_types);
        self.blocks.check(block);
        for &operand in parts.operands {
            self.values.check(operand);
        }
        for &successor in parts.successors {
            self.blocks.check(successor);
        }

        let op = self.allocate_op(template.name, loc, template.properties, parts.result_types);
        self.ops[op].operands = self.operands.store(op, parts.operands, &mut self.values);
        let attrs = template.discardable_attrs;
        if attrs.is_some() || !parts.successors.is_empty() {
            let successors = self.successors.store(op, parts.successors, &mut self.blocks);
            self.update_extras(op, |extras| *extras = OpExtras { attrs, successors, ..*extras });
        }
        if parts.region_count > 0 {
            self.attach_regions(op, std::iter::repeat_n(NewRegion::Empty, parts.region_count));
            self.note_layout_spec(op);
        }
        self.append_new_op(block, op);
        op
    }
}
