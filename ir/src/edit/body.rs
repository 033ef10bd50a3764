//! The contents of some regions as flat lists, which carry them to another `Ir` and back.
//!
//! Unlike a clone, a copy that is made from a [`Body`] has its uses in the original order, so a pass
//! does exactly the same to it. It can also take over the handles of the ops that it replaces.

use crate::collections::pool::List;
use crate::storage::arena::Arena;
use crate::storage::handles::{ArenaHandle, RawHandle};
use crate::storage::uses::UsePool;
use crate::storage::{BlockData, IS_ARGUMENT, NO_EXTRAS, OpData, OpExtras, RegionData, ValueData};
use crate::{Attr, Block, HandleSet, Ir, Loc, Op, OpName, Region, Type, Value};

/// Everything within some *outermost* regions. Regions are listed breadth first, and all else follows
/// their order. An op, block or value is named by its position in that order.
#[derive(Default)]
pub(crate) struct Body {
    /// The number of blocks in each region.
    regions: Vec<u32>,
    blocks: Vec<BlockRecord>,
    ops: Vec<OpRecord>,
    /// One for each op that has extras.
    extras: Vec<ExtrasRecord>,
    value_types: Vec<Type>,
    argument_locs: Vec<Loc>,
    operands: Vec<UseRecord>,
    successors: Vec<UseRecord>,
}

struct BlockRecord {
    arguments: u32,
    ops: u32,
}

struct OpRecord {
    name: OpName,
    loc: Loc,
    properties: Option<Attr>,
    operands: u32,
    has_only_result: bool,
    has_extras: bool,
}

struct ExtrasRecord {
    attrs: Option<Attr>,
    resources: Option<Attr>,
    results: u32,
    regions: u32,
    successors: u32,
}

/// Operand or successor `index` of the op `owner` is `target`.
struct UseRecord {
    target: u32,
    owner: u32,
    index: u32,
}

/// A list of each kind of handle. The outermost regions are not among them.
pub(crate) struct Handles<O = Op, R = Region, B = Block, V = Value> {
    pub(crate) ops: Vec<O>,
    pub(crate) regions: Vec<R>,
    pub(crate) blocks: Vec<B>,
    pub(crate) values: Vec<V>,
}

/// For each item of a [`Body`], the handle that it takes over. A list may end early.
pub(crate) type Reused = Handles<Option<Op>, Option<Region>, Option<Block>, Option<Value>>;

impl<O, R, B, V> Default for Handles<O, R, B, V> {
    fn default() -> Self {
        Self { ops: Vec::new(), regions: Vec::new(), blocks: Vec::new(), values: Vec::new() }
    }
}

impl Body {
    /// The contents of `outermost`, with their handles, or `None` if a use leads into or out of them.
    pub(crate) fn of(ir: &Ir, outermost: &[Region]) -> Option<(Self, Handles)> {
        let mut body = Self::default();
        let mut handles = Handles::default();
        for &region in outermost {
            body.add_region(ir, region, &mut handles);
        }
        let mut done = 0;
        while let Some(&region) = handles.regions.get(done) {
            body.add_region(ir, region, &mut handles);
            done += 1;
        }

        let ops = HandleSet::from_iter(handles.ops.iter().copied());
        let operand_count = body.ops.iter().map(|op| op.operands as usize).sum();
        let first_uses = handles.values.iter().map(|&value| ir.values[value].first_use);
        let operands_of = |op: Op| ir.ops[op].operands;
        body.operands = list_uses(&ir.operands, first_uses, &ops, operands_of, operand_count)?;

        let successor_count = body.extras.iter().map(|extras| extras.successors as usize).sum();
        let first_uses = handles.blocks.iter().map(|&block| ir.blocks[block].first_use);
        let successors_of = |op: Op| ir.extras_of(&ir.ops[op]).successors;
        body.successors =
            list_uses(&ir.successors, first_uses, &ops, successors_of, successor_count)?;
        Some((body, handles))
    }

    fn add_region(&mut self, ir: &Ir, region: Region, handles: &mut Handles) {
        let earlier_blocks = self.blocks.len();
        for block in region.blocks(ir) {
            let data = &ir.blocks[block];
            self.add_values(ir, &ir.value_lists[data.arguments], handles);
            self.argument_locs.extend(&ir.loc_lists[data.argument_locs]);
            let earlier_ops = self.ops.len();
            for op in block.ops(ir) {
                self.add_op(ir, op, handles);
            }
            let ops = (self.ops.len() - earlier_ops) as u32;
            self.blocks.push(BlockRecord { arguments: data.arguments.len, ops });
            handles.blocks.push(block);
        }
        self.regions.push((self.blocks.len() - earlier_blocks) as u32);
    }

    fn add_op(&mut self, ir: &Ir, op: Op, handles: &mut Handles) {
        let data = &ir.ops[op];
        handles.ops.push(op);
        self.add_values(ir, ir.results_of(data), handles);
        self.ops.push(OpRecord {
            name: data.name,
            loc: data.loc,
            properties: data.properties,
            operands: data.operands.len,
            has_only_result: data.only_result.is_some(),
            has_extras: data.extras != NO_EXTRAS,
        });
        if data.extras != NO_EXTRAS {
            let OpExtras { attrs, results, regions, successors, resources } = *ir.extras_of(data);
            handles.regions.extend(&ir.region_lists[regions]);
            self.extras.push(ExtrasRecord {
                attrs,
                resources,
                results: results.len,
                regions: regions.len,
                successors: successors.len,
            });
        }
    }

    fn add_values(&mut self, ir: &Ir, values: &[Value], handles: &mut Handles) {
        for &value in values {
            self.value_types.push(ir.values[value].ty);
            handles.values.push(value);
        }
    }

    /// Fills the empty regions `outermost`, and returns the handles of the contents. It does not
    /// record its edits, so no cursor may be reading.
    pub(crate) fn write(&self, ir: &mut Ir, outermost: &[Region], reused: &Reused) -> Handles {
        let mut writer = Writer {
            ir,
            body: self,
            reused,
            handles: Handles {
                ops: Vec::with_capacity(self.ops.len()),
                regions: Vec::new(),
                blocks: Vec::with_capacity(self.blocks.len()),
                values: Vec::with_capacity(self.value_types.len()),
            },
            extras: self.extras.iter(),
            argument_locs: &self.argument_locs,
        };
        for (position, &block_count) in self.regions.iter().enumerate() {
            let region = match position.checked_sub(outermost.len()) {
                Some(nested) => writer.handles.regions[nested],
                None => outermost[position],
            };
            for _ in 0..block_count {
                writer.append_block(region);
            }
        }

        let handles = writer.handles;
        // A new link goes to the start of its chain, so the first use is linked last.
        for &UseRecord { target, owner, index } in self.operands.iter().rev() {
            let owner = handles.ops[owner as usize];
            let position = ir.ops[owner].operands.start + index;
            ir.operands.link(position, owner, handles.values[target as usize], &mut ir.values);
        }
        for &UseRecord { target, owner, index } in self.successors.iter().rev() {
            let owner = handles.ops[owner as usize];
            let position = ir.extras_of(&ir.ops[owner]).successors.start + index;
            ir.successors.link(position, owner, handles.blocks[target as usize], &mut ir.blocks);
        }
        handles
    }
}

/// The uses in the chains that start at `first_uses`, in order. Returns `None` unless they are all
/// the `expected` uses that `owners` have. `list_of` gives the uses of an owner.
fn list_uses<H: ArenaHandle>(
    pool: &UsePool<H>,
    first_uses: impl Iterator<Item = u32>,
    owners: &HandleSet<Op>,
    list_of: impl Fn(Op) -> List,
    expected: usize,
) -> Option<Vec<UseRecord>> {
    let mut uses = Vec::with_capacity(expected);
    for (target, first_use) in (0..).zip(first_uses) {
        for (position, link) in pool.chain(first_use) {
            let owner = owners.index_of(link.owner)? as u32;
            uses.push(UseRecord { target, owner, index: position - list_of(link.owner).start });
        }
    }
    (uses.len() == expected).then_some(uses)
}

/// Creates the blocks and ops of a body, with uses that are not linked yet.
struct Writer<'a> {
    ir: &'a mut Ir,
    body: &'a Body,
    reused: &'a Reused,
    /// What is created so far. The length of each list is the position of the next item.
    handles: Handles,
    extras: std::slice::Iter<'a, ExtrasRecord>,
    argument_locs: &'a [Loc],
}

impl Writer<'_> {
    fn append_block(&mut self, region: Region) {
        let BlockRecord { arguments, ops } = self.body.blocks[self.handles.blocks.len()];
        let (locs, rest) = self.argument_locs.split_at(arguments as usize);
        self.argument_locs = rest;
        let data = BlockData { argument_locs: self.ir.loc_lists.store(locs), ..BlockData::new() };
        let block = place(&mut self.ir.blocks, data, &self.reused.blocks, &mut self.handles.blocks);
        self.ir.blocks[block].arguments = self.value_list(block.raw(), IS_ARGUMENT, arguments);
        self.ir.relink_block(block, region, None);
        for _ in 0..ops {
            self.append_op(block);
        }
    }

    fn append_op(&mut self, block: Block) {
        let record = &self.body.ops[self.handles.ops.len()];
        let data = OpData::new(record.name, record.loc, record.properties);
        let op = place(&mut self.ir.ops, data, &self.reused.ops, &mut self.handles.ops);
        let only_result = record.has_only_result.then(|| self.value(op.raw(), 0));
        let data = &mut self.ir.ops[op];
        data.only_result = only_result;
        data.operands = self.ir.operands.allocate(op, record.operands as usize);
        if record.has_extras {
            self.add_extras(op);
        }
        self.ir.link_op(op, block, None);
    }

    fn add_extras(&mut self, op: Op) {
        let record = self.extras.next().expect("each op with extras has a record");
        let first_region = self.handles.regions.len();
        for index in 0..record.regions {
            let data = RegionData { parent: Some(op), index, first: None, last: None };
            place(&mut self.ir.regions, data, &self.reused.regions, &mut self.handles.regions);
        }
        let extras = OpExtras {
            attrs: record.attrs,
            resources: record.resources,
            results: self.value_list(op.raw(), 0, record.results),
            regions: self.ir.region_lists.store(&self.handles.regions[first_region..]),
            successors: self.ir.successors.allocate(op, record.successors as usize),
        };
        self.ir.update_extras(op, |stored| *stored = extras);
        self.ir.note_layout_spec(op);
    }

    fn value(&mut self, owner: RawHandle, position: u32) -> Value {
        let ty = self.body.value_types[self.handles.values.len()];
        let data = ValueData::new(ty, owner, position);
        place(&mut self.ir.values, data, &self.reused.values, &mut self.handles.values)
    }

    /// The next `count` values, as a list. `flag` is [`IS_ARGUMENT`] or zero.
    fn value_list(&mut self, owner: RawHandle, flag: u32, count: u32) -> List {
        let first = self.handles.values.len();
        for index in 0..count {
            self.value(owner, flag | index);
        }
        self.ir.value_lists.store(&self.handles.values[first..])
    }
}

/// Stores `item` under the next handle of `reused`, or else under a new one, and adds that handle to
/// `placed`.
#[inline]
fn place<H: ArenaHandle, T: Copy>(
    arena: &mut Arena<H, T>,
    item: T,
    reused: &[Option<H>],
    placed: &mut Vec<H>,
) -> H {
    let handle = match reused.get(placed.len()) {
        Some(&Some(handle)) => {
            arena[handle] = item;
            handle
        }
        _ => arena.insert(item),
    };
    placed.push(handle);
    handle
}

impl Ir {
    /// Empties `outermost`, whose contents are `erased` and `reused`. The handles in `reused`
    /// stay allocated, so [`Body::write`] must follow if there are any.
    pub(crate) fn clear_body(&mut self, outermost: &[Region], erased: &Handles, reused: &Reused) {
        for &op in erased.ops.iter().chain(reused.ops.iter().flatten()) {
            let OpData { operands, extras: start, .. } = self.ops[op];
            self.operands.links.release(operands);
            if start != NO_EXTRAS {
                let extras = self.extras.items()[start as usize];
                self.value_lists.release(extras.results);
                self.region_lists.release(extras.regions);
                self.successors.links.release(extras.successors);
                self.extras.release(List { start, len: 1 });
            }
        }
        for &block in erased.blocks.iter().chain(reused.blocks.iter().flatten()) {
            let BlockData { arguments, argument_locs, .. } = self.blocks[block];
            self.value_lists.release(arguments);
            self.loc_lists.release(argument_locs);
        }

        remove_all(&mut self.ops, &erased.ops);
        remove_all(&mut self.regions, &erased.regions);
        remove_all(&mut self.blocks, &erased.blocks);
        remove_all(&mut self.values, &erased.values);
        for &region in outermost {
            let data = &mut self.regions[region];
            data.first = None;
            data.last = None;
        }
    }
}

fn remove_all<H: ArenaHandle, T: Copy>(arena: &mut Arena<H, T>, handles: &[H]) {
    // The slot that is freed last is used first, so the next body gets its slots in ascending order.
    for &handle in handles.iter().rev() {
        arena.remove(handle);
    }
}
