//! Copying ops and regions, within an `Ir` or from another.

use std::fmt;

use smallvec::SmallVec;

use crate::collections::pool::List;
use crate::context::node_map::NodeMaps;
use crate::schema::operation_state::NewRegion;
use crate::storage::handles::ArenaHandle;

use crate::storage::uses::UsePool;
use crate::storage::{NO_EXTRAS, OpData};
use crate::{
    AnyOp, Block, BlockPosition, HandleMap, HandleSet, Ir, Loc, Op, Region, Type, Value, Walk,
};

/// Maps original values, blocks and ops to their counterparts in a copy.
///
/// Before a clone, enter the replacements for values and blocks that are defined outside the cloned
/// IR. Afterwards, the mapping also has the copy of everything that was cloned.
///
/// After an [import](Ir::import) from another context, it also remembers the copy of each type,
/// attribute and location. It then keeps both contexts alive until it is dropped.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("func.func @f(%x: f32, %y: f32) { %z = arith.negf %x : f32  return }")?;
/// let negate = module.walk_of::<arith::NegFOp>(&ir).next().unwrap();
/// let block = negate.parent_block(&ir).unwrap();
/// let x = block.argument_at(&ir, 0);
/// let y = block.argument_at(&ir, 1);
///
/// let mut mapping = Mapping::new();
/// mapping.map_value(x, y);
/// let copy = ir.clone_op_with(negate, &mut mapping);
/// assert_eq!(copy.operand_at(&ir, 0), y);
/// assert_eq!(mapping.value(negate.result(&ir)), Some(copy.result(&ir)));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "IRMapping")]
#[derive(Clone, Default)]
pub struct Mapping {
    values: HandleMap<Value, Value>,
    blocks: HandleMap<Block, Block>,
    ops: HandleMap<Op, Op>,
    pub(crate) nodes: NodeMaps,
}

impl Mapping {
    /// An empty mapping.
    pub fn new() -> Self {
        Self::default()
    }

    /// Maps `from` to `to`.
    pub fn map_value(&mut self, from: Value, to: Value) {
        self.values.insert(from, to);
    }

    /// Maps `from` to `to`.
    pub fn map_block(&mut self, from: Block, to: Block) {
        self.blocks.insert(from, to);
    }

    /// The value that `value` is mapped to.
    #[doc(alias = "lookupOrNull")]
    pub fn value(&self, value: Value) -> Option<Value> {
        self.values.get(value).copied()
    }

    /// The block that `block` is mapped to.
    pub fn block(&self, block: Block) -> Option<Block> {
        self.blocks.get(block).copied()
    }

    /// The copy of `op`.
    pub fn op<O: AnyOp>(&self, op: O) -> Option<O> {
        self.ops.get(op.into()).copied().map(O::from_op_unchecked)
    }

    /// Forgets all ops, blocks and values, but not the types, attributes and locations that were
    /// copied between contexts.
    pub fn forget_ops(&mut self) {
        *self = Self { nodes: std::mem::take(&mut self.nodes), ..Self::default() };
    }
}

impl fmt::Debug for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mapping").finish_non_exhaustive()
    }
}

/// Copies ops and regions, without recursion.
///
/// A use may come before its definition, so a copied operand or successor can refer to the original
/// until all ops and blocks are copied. `finish` then maps and links it.
struct Cloner<'a> {
    ir: &'a mut Ir,
    /// The `Ir` that has the originals, or `None` if they are in `ir`.
    foreign: Option<&'a Ir>,
    mapping: &'a mut Mapping,
    /// Whether the caller sees the mapping. If so, the copied ops are entered too, and operands are
    /// only mapped at the end, since this clone might overwrite the caller's entries.
    is_mapping_shared: bool,
    /// Each original region, with the copy that `finish` must fill.
    pending: Vec<(Region, Region)>,
    /// The copied uses that still refer to an original: each is an owner and a position in the
    /// pool.
    unlinked_operands: Vec<(Op, u32)>,
    unlinked_successors: Vec<(Op, u32)>,
}

impl<'a> Cloner<'a> {
    fn new(ir: &'a mut Ir, foreign: Option<&'a Ir>, mapping: &'a mut Mapping) -> Self {
        Self {
            ir,
            foreign,
            mapping,
            is_mapping_shared: true,
            pending: Vec::new(),
            unlinked_operands: Vec::new(),
            unlinked_successors: Vec::new(),
        }
    }

    /// The `Ir` that has the originals.
    #[inline]
    fn source(&self) -> &Ir {
        self.foreign.unwrap_or(self.ir)
    }

    /// A detached copy of `op`, whose regions stay empty until [`finish`](Self::finish).
    #[inline]
    fn copy_op(&mut self, op: Op) -> Op {
        let data = self.source().ops[op];
        let OpData { name, loc, properties, .. } = data;
        let copy = match data.only_result {
            Some(result) => self.ir.allocate_op(name, loc, properties, &[result.ty(self.source())]),
            None => {
                let types: SmallVec<[Type; 4]> = op.result_types(self.source()).collect();
                self.ir.allocate_op(name, loc, properties, &types)
            }
        };
        self.copy_operands(data.operands, copy);

        let source = self.foreign.unwrap_or(self.ir);
        for (result, result_copy) in op.results(source).zip(copy.results(self.ir)) {
            self.mapping.values.insert(result, result_copy);
        }
        if data.extras != NO_EXTRAS {
            self.copy_extras(op, copy);
        }
        if self.is_mapping_shared {
            self.mapping.ops.insert(op, copy);
        }
        copy
    }

    /// Gives `copy` the `operands` of its original, and links each operand whose copy is already
    /// known.
    #[inline]
    fn copy_operands(&mut self, operands: List, copy: Op) {
        let foreign = self.foreign.map(|ir| &ir.operands);
        let operands = copy_targets(&mut self.ir.operands, foreign, copy, operands);
        self.ir.ops[copy].operands = operands;
        for position in operands.start..operands.start + operands.len {
            let original = self.ir.operands.at(position).target;
            if !self.is_mapping_shared
                && let Some(value) = self.mapping.value(original)
            {
                self.ir.operands.link(position, copy, value, &mut self.ir.values);
            } else {
                self.unlinked_operands.push((copy, position));
            }
        }
    }

    /// Gives `copy` the attributes and successors of `op`, and regions that are yet to be filled.
    fn copy_extras(&mut self, op: Op, copy: Op) {
        let original = *self.source().extras_of(&self.source().ops[op]);
        let foreign = self.foreign.map(|ir| &ir.successors);
        let successors = copy_targets(&mut self.ir.successors, foreign, copy, original.successors);
        self.unlinked_successors.extend(successors.range().map(|position| (copy, position as u32)));
        self.ir.update_extras(copy, |extras| {
            extras.attrs = original.attrs;
            extras.resources = original.resources;
            extras.successors = successors;
        });

        // The attributes might be of another context, so they cannot be searched for a data layout.
        if self.foreign.is_some_and(|source| source.index_widths.is_enabled()) {
            self.ir.index_widths.enable();
        }

        self.ir.attach_regions(copy, (0..original.regions.len).map(|_| NewRegion::Empty));
        let source = self.foreign.unwrap_or(self.ir);
        self.pending.extend(op.regions(source).zip(copy.regions(self.ir)));
    }

    /// Appends a copy of `block` to `region`.
    fn copy_block(&mut self, block: Block, region: Region) {
        let copy = self.ir.create_block(Loc::UNKNOWN, &[]);
        self.ir.relink_block(copy, region, None);
        self.mapping.blocks.insert(block, copy);
        for index in 0..block.arguments(self.source()).len() {
            let argument = block.argument_at(self.source(), index);
            let loc = argument.loc(self.source());
            let ty = argument.ty(self.source());
            self.ir.splice_arguments(copy, index, loc, &[ty]);
            self.mapping.values.insert(argument, copy.argument_at(self.ir, index));
        }
        let mut next = block.first_op(self.source());
        while let Some(op) = next {
            let op_copy = self.copy_op(op);
            self.ir.link_op(op_copy, copy, None);
            next = op.next_op(self.source());
        }
    }

    /// Fills the pending regions, and links the remaining uses.
    fn finish(mut self) {
        let mut done = 0;
        while let Some(&(region, copy)) = self.pending.get(done) {
            let mut next = region.entry(self.source());
            while let Some(block) = next {
                self.copy_block(block, copy);
                next = block.next_block(self.source());
            }
            done += 1;
        }

        let Self { ir, mapping, .. } = self;
        for (op, position) in self.unlinked_operands {
            let original = ir.operands.at(position).target;
            let value = mapping.value(original).unwrap_or(original);
            ir.operands.link(position, op, value, &mut ir.values);
        }
        for (op, position) in self.unlinked_successors {
            let original = ir.successors.at(position).target;
            let block = mapping.block(original).unwrap_or(original);
            ir.successors.link(position, op, block, &mut ir.blocks);
        }
    }

    fn clone_op(mut self, op: Op) -> Op {
        let copy = self.copy_op(op);
        self.finish();
        copy
    }
}

/// A new list with the targets of `list`, not yet linked.
#[inline]
fn copy_targets<H: ArenaHandle>(
    pool: &mut UsePool<H>,
    foreign: Option<&UsePool<H>>,
    owner: Op,
    list: List,
) -> List {
    let copy = pool.allocate(owner, list.len as usize);
    for (from, to) in list.range().zip(copy.range()) {
        let target = foreign.unwrap_or(pool).at(from as u32).target;
        pool.links.at_mut(to as u32).target = target;
    }
    copy
}

impl Ir {
    /// Returns a detached deep copy of `op`. Values defined outside `op` are shared with the
    /// original.
    ///
    /// Linear in the size of `op`, and not recursive.
    #[track_caller]
    pub fn clone_op<O: AnyOp>(&mut self, op: O) -> O {
        self.ops.check(op.into());
        let mapping = &mut Mapping::new();
        let cloner = Cloner { is_mapping_shared: false, ..Cloner::new(self, None, mapping) };
        O::from_op_unchecked(cloner.clone_op(op.into()))
    }

    /// Like [`clone_op`](Self::clone_op), but reads and extends `mapping`.
    ///
    /// # Panics
    ///
    /// If the copy would use an erased value or block.
    #[track_caller]
    pub fn clone_op_with<O: AnyOp>(&mut self, op: O, mapping: &mut Mapping) -> O {
        self.check_mapped(self, || op.into().walk(self), None, mapping);
        O::from_op_unchecked(Cloner::new(self, None, mapping).clone_op(op.into()))
    }

    /// Copies the blocks of `source` to `at`, which may be inside `source`. Reads and extends
    /// `mapping`.
    ///
    /// # Panics
    ///
    /// If the copy would use an erased value or block.
    #[doc(alias = "cloneInto", alias = "cloneRegionBefore")]
    #[track_caller]
    pub fn clone_region(&mut self, source: Region, at: BlockPosition, mapping: &mut Mapping) {
        let (destination, next) = at.resolve(self);
        self.check_mapped(self, || source.walk(self), Some(source), mapping);
        let copy = self.create_region();
        let mut cloner = Cloner::new(self, None, mapping);
        cloner.pending.push((source, copy));
        cloner.finish();
        while let Some(block) = copy.entry(self) {
            self.relink_block(block, destination, next);
        }
        self.regions.remove(copy);
    }

    /// Returns a detached copy of an op of `source`. The copy has the very same handles of types,
    /// attributes, locations and names, which the caller must replace if the contexts differ.
    #[track_caller]
    pub(crate) fn clone_from_other(&mut self, source: &Ir, op: Op, mapping: &mut Mapping) -> Op {
        self.check_mapped(source, || op.walk(source), None, mapping);
        Cloner::new(self, Some(source), mapping).clone_op(op)
    }

    /// Panics if one of `ops` uses a value or block that is neither copied nor mapped into this
    /// `Ir`. `top` is the copied region, or `None` if an op is copied.
    #[track_caller]
    fn check_mapped<'a>(
        &self,
        source: &'a Ir,
        ops: impl Fn() -> Walk<'a>,
        top: Option<Region>,
        mapping: &Mapping,
    ) {
        let has_value = |value| self.contains(mapping.value(value).unwrap_or(value));
        let has_block = |block| self.contains(mapping.block(block).unwrap_or(block));
        let is_all_mapped =
            |op: Op| op.operands(source).all(has_value) && op.successors(source).all(has_block);
        if ops().all(is_all_mapped) {
            return;
        }

        // The remaining values and blocks must be defined inside the copied IR.
        let regions = ops().flat_map(|op| op.regions(source)).chain(top);
        let blocks: HandleSet<Block> = regions.flat_map(|region| region.blocks(source)).collect();
        let root = ops().next();
        let is_copied = |value: Value| {
            value.parent_block(source).is_some_and(|block| blocks.contains(block))
                || value.defining_op(source) == root
        };
        for op in ops() {
            let has_values = op.operands(source).all(|value| is_copied(value) || has_value(value));
            let has_blocks =
                op.successors(source).all(|block| blocks.contains(block) || has_block(block));
            assert!(
                has_values && has_blocks,
                "'{}' uses an outside value or block that is not mapped to one in this `Ir`",
                op.name(source)
            );
        }
    }
}
