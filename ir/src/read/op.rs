//! Reading ops.

use std::any::TypeId;

use crate::collections::bounds::item_at;
use crate::context::registry::dialect_prefix;
use crate::{
    Attr, Block, DeclaredOp, Ir, Loc, NamedAttr, Op, OpName, OpSchema, Region, Regions, Successors,
    Traits, Type, Value, Values,
};

/// # Identity
impl Op {
    /// The name with its dialect, such as `arith.addi`.
    #[track_caller]
    pub fn name(self, ir: &Ir) -> &str {
        self.op_name(ir).as_str(ir)
    }

    /// The name as a handle, which compares in O(1).
    #[doc(alias = "getName")]
    #[inline]
    #[track_caller]
    pub fn op_name(self, ir: &Ir) -> OpName {
        ir.ops[self].name
    }

    /// The part of the name before the first dot.
    #[track_caller]
    pub fn dialect_name(self, ir: &Ir) -> &str {
        let name = self.name(ir);
        &name[..dialect_prefix(name.as_bytes()).len()]
    }

    /// The declaration, if this op has one.
    #[doc(alias = "getRegisteredInfo")]
    #[track_caller]
    pub fn schema(self, ir: &Ir) -> Option<&'static OpSchema> {
        self.op_name(ir).schema(ir)
    }

    /// Whether this op is an `O`.
    #[doc(alias = "isa")]
    #[inline]
    #[track_caller]
    pub fn is<O: DeclaredOp>(self, ir: &Ir) -> bool {
        self.op_name(ir).info(ir).rust_type == TypeId::of::<O>()
    }

    /// The typed handle, if this op is an `O`.
    #[doc(alias = "dyn_cast")]
    #[inline]
    #[track_caller]
    pub fn cast<O: DeclaredOp>(self, ir: &Ir) -> Option<O> {
        self.is::<O>(ir).then(|| O::from_op_unchecked(self))
    }

    /// Whether this op is known to have all of `traits`.
    #[doc(alias = "hasTrait")]
    #[track_caller]
    pub fn has(self, ir: &Ir, traits: Traits) -> bool {
        self.op_name(ir).traits(ir).contains(traits)
    }

    /// Whether this op has all of `traits` or is undeclared, and so might have them.
    #[doc(alias = "mightHaveTrait")]
    #[track_caller]
    pub fn might_have(self, ir: &Ir, traits: Traits) -> bool {
        let info = self.op_name(ir).info(ir);
        info.schema.is_none() || info.traits.contains(traits)
    }

    /// Where this op came from.
    #[doc(alias = "getLoc")]
    #[inline]
    #[track_caller]
    pub fn loc(self, ir: &Ir) -> Loc {
        ir.ops[self].loc
    }
}

/// # Parts
///
/// The methods that end in `_at` panic if there is no such part.
impl Op {
    /// The values that this op uses.
    #[doc(alias = "getOperands")]
    #[inline]
    #[track_caller]
    pub fn operands(self, ir: &Ir) -> Values<'_> {
        Values::used(&ir.operands.links[ir.ops[self].operands])
    }

    /// The operand at `index`.
    #[doc(alias = "getOperand")]
    #[track_caller]
    pub fn operand_at(self, ir: &Ir, index: usize) -> Value {
        item_at(&ir.operands.links[ir.ops[self].operands], index, "operand").target
    }

    /// The type of each operand.
    #[doc(alias = "getOperandTypes")]
    #[inline]
    #[track_caller]
    pub fn operand_types(
        self,
        ir: &Ir,
    ) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        self.operands(ir).types(ir)
    }

    /// The values that this op defines.
    #[doc(alias = "getResults")]
    #[inline]
    #[track_caller]
    pub fn results(self, ir: &Ir) -> Values<'_> {
        ir.results_of(&ir.ops[self]).into()
    }

    /// The result at `index`.
    #[doc(alias = "getResult")]
    #[track_caller]
    pub fn result_at(self, ir: &Ir, index: usize) -> Value {
        item_at(ir.results_of(&ir.ops[self]), index, "result")
    }

    /// The type of each result.
    #[doc(alias = "getResultTypes")]
    #[inline]
    #[track_caller]
    pub fn result_types(
        self,
        ir: &Ir,
    ) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        self.results(ir).types(ir)
    }

    /// Whether anything uses one of this op's results.
    #[doc(alias = "use_empty")]
    #[track_caller]
    pub fn is_used(self, ir: &Ir) -> bool {
        self.results(ir).any(|result| result.is_used(ir))
    }

    /// The regions.
    #[doc(alias = "getRegions")]
    #[inline]
    #[track_caller]
    pub fn regions(self, ir: &Ir) -> Regions<'_> {
        Regions(ir.regions_of(&ir.ops[self]).iter())
    }

    /// The region at `index`.
    #[doc(alias = "getRegion")]
    #[track_caller]
    pub fn region_at(self, ir: &Ir, index: usize) -> Region {
        item_at(ir.regions_of(&ir.ops[self]), index, "region")
    }

    /// The blocks that this op may branch to.
    #[doc(alias = "getSuccessors")]
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> Successors<'_> {
        Successors(ir.successors.links[ir.extras_of(&ir.ops[self]).successors].iter())
    }

    /// The successor at `index`.
    #[doc(alias = "getSuccessor")]
    #[track_caller]
    pub fn successor_at(self, ir: &Ir, index: usize) -> Block {
        let list = ir.extras_of(&ir.ops[self]).successors;
        item_at(&ir.successors.links[list], index, "successor").target
    }
}

/// # Attributes
///
/// *Properties* belong to the op's meaning, and print in `<{...}>`. *Discardable* attributes are
/// notes on it, and print in `{...}`.
impl Op {
    /// The property `name`, or failing that the discardable attribute.
    #[doc(alias = "getAttr")]
    #[track_caller]
    pub fn attr(self, ir: &Ir, name: impl AsRef<[u8]>) -> Option<Attr> {
        self.attr_named(ir, name.as_ref())
    }

    #[track_caller]
    fn attr_named(self, ir: &Ir, name: &[u8]) -> Option<Attr> {
        let data = &ir.ops[self];
        // Comparing with the declared names is faster than reading each name from the context.
        let declared = data.name.schema(ir).map_or(&[][..], |schema| schema.properties);
        let property = match declared.iter().position(|field| field.name.as_bytes() == name) {
            Some(index) => self.property_at(ir, index),
            None => data.properties.and_then(|dict| dict.get(ir, name)),
        };
        property.or_else(|| ir.extras_of(data).attrs?.get(ir, name))
    }

    /// The properties, then the discardable attributes, each sorted by name.
    #[doc(alias = "getAttrs")]
    #[track_caller]
    pub fn attrs(self, ir: &Ir) -> impl Iterator<Item = NamedAttr> + Clone {
        self.property_entries(ir).iter().chain(self.discardable_attrs(ir)).copied()
    }

    /// All the properties as one attribute. For a declared op, that is a dictionary.
    #[doc(alias = "getPropertiesAsAttribute")]
    #[inline]
    #[track_caller]
    pub fn properties(self, ir: &Ir) -> Option<Attr> {
        ir.ops[self].properties
    }

    /// The properties, if they are a dictionary.
    #[track_caller]
    pub(crate) fn property_entries(self, ir: &Ir) -> &[NamedAttr] {
        self.properties(ir).and_then(|dict| dict.as_dict(ir)).unwrap_or_default()
    }

    /// The discardable attributes, sorted by name.
    #[doc(alias = "getDiscardableAttrs")]
    #[track_caller]
    pub fn discardable_attrs(self, ir: &Ir) -> &[NamedAttr] {
        ir.extras_of(&ir.ops[self]).attrs.and_then(|dict| dict.as_dict(ir)).unwrap_or_default()
    }
}

/// # Position
impl Op {
    /// The block that holds this op, unless it is detached.
    #[doc(alias = "getBlock")]
    #[inline]
    #[track_caller]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        ir.ops[self].parent
    }

    /// The region that holds this op's block.
    #[doc(alias = "getParentRegion")]
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// The op that holds this op's region.
    #[doc(alias = "getParentOp")]
    #[track_caller]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.parent_block(ir)?.parent_op(ir)
    }

    /// The ops that enclose this one, innermost first.
    #[inline]
    #[track_caller]
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(self.parent_op(ir), |op| op.parent_op(ir))
    }

    /// This op, and then the ops that enclose it.
    #[inline]
    pub(crate) fn self_and_ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::once(self).chain(self.ancestors(ir))
    }

    /// The innermost `O` that encloses this op.
    #[doc(alias = "getParentOfType")]
    #[track_caller]
    pub fn parent_of<O: DeclaredOp>(self, ir: &Ir) -> Option<O> {
        self.ancestors(ir).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op or is nested in it. O(nesting depth).
    #[doc(alias = "isAncestor")]
    #[track_caller]
    pub fn is_ancestor_of(self, ir: &Ir, other: impl Into<Op>) -> bool {
        let other = other.into();
        other == self || other.ancestors(ir).any(|op| op == self)
    }

    /// The op directly in `region` that is this op or encloses it.
    #[doc(alias = "findAncestorOpInRegion")]
    #[track_caller]
    pub fn ancestor_in(self, ir: &Ir, region: Region) -> Option<Op> {
        self.self_and_ancestors(ir).find(|op| op.parent_region(ir) == Some(region))
    }

    /// The op after this op in its block.
    #[doc(alias = "getNextNode")]
    #[inline]
    #[track_caller]
    pub fn next_op(self, ir: &Ir) -> Option<Op> {
        ir.ops[self].next
    }

    /// The op before this op in its block.
    #[doc(alias = "getPrevNode")]
    #[inline]
    #[track_caller]
    pub fn prev_op(self, ir: &Ir) -> Option<Op> {
        ir.ops[self].prev
    }

    /// Whether this op comes before `other`, in O(1).
    ///
    /// # Panics
    ///
    /// If the two ops are not in one block.
    #[doc(alias = "isBeforeInBlock")]
    #[track_caller]
    pub fn is_before(self, ir: &Ir, other: impl Into<Op>) -> bool {
        let this = &ir.ops[self];
        let other = &ir.ops[other.into()];
        assert!(
            this.parent.is_some() && this.parent == other.parent,
            "the ops are not in one block"
        );
        this.order < other.order
    }
}
