//! Writing ops, regions and blocks. It does not recurse.
//!
//! An operand is a position in a list of *slots*. Each region adds a slot for each value that it
//! defines directly, after the slots of the enclosing regions. The regions of an isolated op start
//! counting again.

use regionir::{
    Block, Encoder, HandleMap, HandleSet, Ir, Op, OpTemplate, Region, Result, Traits, Value,
};

use super::draft::{Draft, HoleKind};
use super::fields::Fields;
use super::output::Output;
use super::tables::{Subject, Tables};
use super::templates::Templates;
use super::use_order::UserPositions;
use crate::format::{op_has, section};

/// Something that is yet to be written. A step for an op or a block includes those after it.
enum Step {
    Ops(Op),
    Blocks(Block),
    Region(Region),
    /// Drops the slots and blocks of a region, so that this many of each are left.
    EndRegion {
        slot_count: usize,
        block_count: usize,
    },
    EndIsolatedOp {
        outer_scope_start: usize,
    },
}

/// What the file says about a block of an open region.
#[derive(Clone, Copy)]
struct OpenBlock {
    index: usize,
    op_count: usize,
}

struct OpWriter<'w, 'a> {
    ir: &'a Ir,
    fields: Fields<'w, 'a>,
    templates: Templates,
    /// The users in the outermost open region that has values. A table of the whole file would
    /// outgrow the cache.
    users: UserPositions,
    /// The values of the open regions, each at the index of its slot.
    slots: HandleSet<Value>,
    /// The slot that operands count from.
    scope_start: usize,
    blocks: HandleMap<Block, OpenBlock>,
    /// The next step is the last.
    steps: Vec<Step>,
}

/// The section of ops that holds `root`.
pub(super) fn write_ops<'a>(
    ir: &'a Ir,
    root: Op,
    tables: &mut Tables<'a>,
    mut draft: Draft,
) -> Result<Draft> {
    if !root.results(ir).is_empty() || root.successors(ir).len() > 0 {
        return Err(root.error(ir, "cannot be the top op of a file: it has results or successors"));
    }
    draft.begin_section(section::OPS);
    // The section is a block of one op.
    draft.bytes.flagged(1, false);
    let mut writer = OpWriter {
        ir,
        fields: Fields { tables, draft: &mut draft },
        templates: Templates::default(),
        users: UserPositions::default(),
        slots: HandleSet::new(),
        scope_start: 0,
        blocks: HandleMap::new(),
        steps: Vec::new(),
    };
    writer.op(root)?;
    writer.regions(root);
    while let Some(step) = writer.steps.pop() {
        writer.take_step(step)?;
    }
    draft.end_section();
    Ok(draft)
}

impl OpWriter<'_, '_> {
    fn take_step(&mut self, step: Step) -> Result<()> {
        match step {
            Step::Ops(first) => return self.ops_from(first),
            Step::Blocks(block) => self.block(block),
            Step::Region(region) => self.region(region),
            Step::EndRegion { slot_count, block_count } => {
                if slot_count == 0 {
                    self.slots.clear();
                }
                while self.slots.len() > slot_count {
                    self.slots.pop();
                }
                while self.blocks.len() > block_count {
                    self.blocks.pop();
                }
            }
            Step::EndIsolatedOp { outer_scope_start } => {
                self.scope_start = outer_scope_start;
                self.fields.draft.end_section();
            }
        }
        Ok(())
    }

    /// Writes `first` and the ops after it, up to one that has regions.
    fn ops_from(&mut self, first: Op) -> Result<()> {
        let mut next = Some(first);
        while let Some(op) = next {
            self.op(op)?;
            next = op.next_op(self.ir);
            if op.regions(self.ir).len() > 0 {
                self.steps.extend(next.map(Step::Ops));
                self.regions(op);
                break;
            }
        }
        Ok(())
    }

    /// Writes `op` up to its regions.
    #[inline]
    fn op(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let fields = &mut self.fields;
        let template = self.templates.get(fields.tables, OpTemplate::of(ir, op));
        fields.draft.hole(HoleKind::OpName, template.name_id);
        let parts_offset = fields.draft.bytes.len();
        fields.byte(0);
        fields.loc(op.loc(ir));

        let mut parts = 0;
        if let Some(id) = template.attrs_id {
            parts |= op_has::ATTRS;
            fields.entry_id(id);
        }
        if let Some(index) = template.properties {
            parts |= op_has::PROPERTIES;
            fields.draft.bytes.count(index);
        }
        let results = op.results(ir);
        if !results.is_empty() {
            parts |= op_has::RESULTS;
            fields.draft.bytes.count(results.len());
            results.clone().for_each(|result| fields.ty(result.ty(ir)));
        }
        if !op.operands(ir).is_empty() {
            parts |= op_has::OPERANDS;
            self.operands(op)?;
        }
        if op.successors(ir).len() > 0 {
            parts |= op_has::SUCCESSORS;
            self.successors(op)?;
        }
        let out = &mut self.fields.draft.bytes;
        if let Some(orders) = self.users.orders(ir, results) {
            parts |= op_has::USE_ORDERS;
            orders.write(out);
        }
        if op.regions(ir).len() > 0 {
            parts |= op_has::REGIONS;
        }
        out[parts_offset] = parts;
        Ok(())
    }

    #[inline]
    fn operands(&mut self, op: Op) -> Result<()> {
        let out = &mut self.fields.draft.bytes;
        let operands = op.operands(self.ir);
        out.count(operands.len());
        for (index, operand) in operands.enumerate() {
            let slot =
                self.slots.index_of(operand).and_then(|slot| slot.checked_sub(self.scope_start));
            let Some(slot) = slot else {
                let problem = format!("cannot be written: operand #{index} is not in scope");
                return Err(op.error(self.ir, problem));
            };
            out.count(slot);
        }
        Ok(())
    }

    fn successors(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let out = &mut self.fields.draft.bytes;
        out.count(op.successors(ir).len());
        for successor in op.successors(ir) {
            match self.blocks.get(successor) {
                Some(open) if successor.parent_region(ir) == op.parent_region(ir) => {
                    out.count(open.index)
                }
                _ => {
                    return Err(op.error(ir, "cannot be written: a successor is in another region"));
                }
            }
        }
        Ok(())
    }

    /// Writes the number of regions of `op`, if it has any, and adds the steps for them.
    fn regions(&mut self, op: Op) {
        let regions = op.regions(self.ir);
        if regions.len() == 0 {
            return;
        }
        // Where no value is in scope, every op is isolated. So the functions of an unknown dialect
        // can be loaded lazily too.
        let is_isolated = op.has(self.ir, Traits::ISOLATED) || self.slots.len() == self.scope_start;
        let draft = &mut *self.fields.draft;
        draft.bytes.flagged(regions.len(), is_isolated);
        if is_isolated {
            draft.begin_section(section::OPS);
            self.steps.push(Step::EndIsolatedOp { outer_scope_start: self.scope_start });
            self.scope_start = self.slots.len();
        }
        self.steps.extend(regions.rev().map(Step::Region));
    }

    fn region(&mut self, region: Region) {
        let ir = self.ir;
        let slot_count = self.slots.len();
        let block_count = self.blocks.len();
        for (index, block) in region.blocks(ir).enumerate() {
            self.slots.extend(block.arguments(ir));
            let mut op_count = 0;
            for op in block.ops(ir) {
                self.slots.extend(op.results(ir));
                op_count += 1;
            }
            self.blocks.insert(block, OpenBlock { index, op_count });
        }
        if slot_count == 0 && !self.slots.is_empty() {
            self.users.move_to(ir, region);
        }

        let out = &mut self.fields.draft.bytes;
        out.count(self.blocks.len() - block_count);
        if let Some(entry) = region.entry(ir) {
            out.count(self.slots.len() - slot_count);
            self.steps.extend([Step::EndRegion { slot_count, block_count }, Step::Blocks(entry)]);
        }
    }

    /// Writes `block` up to its ops, and adds the steps for those and for the next blocks.
    fn block(&mut self, block: Block) {
        let ir = self.ir;
        self.steps.extend(block.next_block(ir).map(Step::Blocks));
        self.steps.extend(block.first_op(ir).map(Step::Ops));

        let fields = &mut self.fields;
        let arguments = block.arguments(ir);
        let open = self.blocks.get(block).expect("its region is open");
        fields.draft.bytes.flagged(open.op_count, !arguments.is_empty());
        if arguments.is_empty() {
            return;
        }
        fields.draft.bytes.count(arguments.len());
        for argument in arguments.clone() {
            let loc = argument.loc(ir);
            let has_loc = loc != ir.unknown_loc();
            fields.flagged_entry(Subject::Type(argument.ty(ir)), has_loc);
            if has_loc {
                fields.loc(loc);
            }
        }
        match self.users.orders(ir, arguments) {
            Some(orders) => {
                fields.byte(op_has::USE_ORDERS);
                orders.write(&mut fields.draft.bytes);
            }
            None => fields.byte(0),
        }
    }
}
