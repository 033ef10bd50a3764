//! The IR as plain lists, which are searched for every answer.
//!
//! It names things by the handles that the real `Ir` gave them. Each edit that can be misused has a
//! predicate that says, from the lists alone, whether it is allowed.

use regionir_ir::*;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct NaiveOp {
    pub(super) operands: Vec<Value>,
    pub(super) results: Vec<Value>,
    pub(super) regions: Vec<Region>,
    pub(super) successors: Vec<Block>,
    pub(super) note: Option<Attr>,
    pub(super) properties: Option<Attr>,
    pub(super) loc: Loc,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct NaiveBlock {
    pub(super) arguments: Vec<Value>,
    pub(super) ops: Vec<Op>,
}

#[derive(Clone, Default)]
pub(super) struct Naive {
    pub(super) ops: HandleMap<Op, NaiveOp>,
    pub(super) blocks: HandleMap<Block, NaiveBlock>,
    pub(super) regions: HandleMap<Region, Vec<Block>>,
    pub(super) types: HandleMap<Value, Type>,
}

/// Some ops and blocks, with all that they hold.
#[derive(Default)]
pub(super) struct Subtree {
    pub(super) ops: Vec<Op>,
    pub(super) blocks: Vec<Block>,
    pub(super) regions: Vec<Region>,
    pub(super) values: Vec<Value>,
}

impl Naive {
    pub(super) fn block_of(&self, op: Op) -> Option<Block> {
        self.blocks.iter().find(|(_, block)| block.ops.contains(&op)).map(|(block, _)| block)
    }

    pub(super) fn region_of(&self, block: Block) -> Option<Region> {
        self.regions.iter().find(|(_, blocks)| blocks.contains(&block)).map(|(region, _)| region)
    }

    pub(super) fn owner_of(&self, region: Region) -> Option<Op> {
        self.ops.iter().find(|(_, op)| op.regions.contains(&region)).map(|(op, _)| op)
    }

    pub(super) fn subtree(&self, ops: &[Op], blocks: &[Block]) -> Subtree {
        let mut all = Subtree::default();
        for &op in ops {
            self.add_op(op, &mut all);
        }
        for &block in blocks {
            self.add_block(block, &mut all);
        }
        all
    }

    fn add_op(&self, op: Op, all: &mut Subtree) {
        all.ops.push(op);
        all.values.extend(&self.ops[op].results);
        for &region in &self.ops[op].regions {
            all.regions.push(region);
            for &block in &self.regions[region] {
                self.add_block(block, all);
            }
        }
    }

    fn add_block(&self, block: Block, all: &mut Subtree) {
        all.blocks.push(block);
        all.values.extend(&self.blocks[block].arguments);
        for &op in &self.blocks[block].ops {
            self.add_op(op, all);
        }
    }

    pub(super) fn is_used(&self, value: Value) -> bool {
        self.ops.values().any(|op| op.operands.contains(&value))
    }

    pub(super) fn can_erase(&self, erased: &Subtree) -> bool {
        self.ops.iter().filter(|(op, _)| !erased.ops.contains(op)).all(|(_, op)| {
            !op.operands.iter().any(|value| erased.values.contains(value))
                && !op.successors.iter().any(|block| erased.blocks.contains(block))
        })
    }

    pub(super) fn erase(&mut self, erased: &Subtree) {
        self.ops.retain(|op, _| !erased.ops.contains(&op));
        self.types.retain(|value, _| !erased.values.contains(&value));
        self.blocks.retain(|block, _| !erased.blocks.contains(&block));
        self.regions.retain(|region, _| !erased.regions.contains(&region));
        for (_, block) in self.blocks.iter_mut() {
            block.ops.retain(|op| !erased.ops.contains(op));
        }
        for (_, blocks) in self.regions.iter_mut() {
            blocks.retain(|block| !erased.blocks.contains(block));
        }
    }

    pub(super) fn detach_op(&mut self, op: Op) {
        if let Some(block) = self.block_of(op) {
            self.blocks[block].ops.retain(|&other| other != op);
        }
    }

    pub(super) fn detach_block(&mut self, block: Block) {
        if let Some(region) = self.region_of(block) {
            self.regions[region].retain(|&other| other != block);
        }
    }

    pub(super) fn replace_uses(&mut self, old: Value, new: Value, pick: impl Fn(usize) -> bool) {
        for (_, op) in self.ops.iter_mut() {
            for (index, operand) in op.operands.iter_mut().enumerate() {
                if *operand == old && pick(index) {
                    *operand = new;
                }
            }
        }
    }

    /// Adds the copy that `mapping` describes of `source`'s `original`.
    pub(super) fn add_copy(
        &mut self,
        ir: &Ir,
        source: &Naive,
        original: &Subtree,
        mapping: &Mapping,
    ) {
        let values = |list: &[Value]| {
            list.iter().map(|&value| mapping.value(value).unwrap_or(value)).collect()
        };
        let blocks = |list: &[Block]| {
            list.iter().map(|&block| mapping.block(block).unwrap_or(block)).collect()
        };
        for &value in &original.values {
            assert!(
                self.types.insert(mapping.value(value).unwrap(), source.types[value]).is_none()
            );
        }
        for &block in &original.blocks {
            let NaiveBlock { arguments, ops } = &source.blocks[block];
            let ops = ops.iter().map(|&op| mapping.op(op).unwrap()).collect();
            self.blocks.insert(
                mapping.block(block).unwrap(),
                NaiveBlock { arguments: values(arguments), ops },
            );
        }
        for &op in &original.ops {
            let data = source.ops[op].clone();
            let copy = mapping.op(op).unwrap();
            for (&region, copy) in data.regions.iter().zip(copy.regions(ir)) {
                self.regions.insert(copy, blocks(&source.regions[region]));
            }
            let operands = values(&data.operands);
            let results = values(&data.results);
            let successors = blocks(&data.successors);
            self.ops.insert(
                copy,
                NaiveOp {
                    operands,
                    results,
                    successors,
                    regions: copy.regions(ir).collect(),
                    ..data
                },
            );
        }
    }

    /// Asserts that `ir` gives the answers that the lists give.
    pub(super) fn compare(&self, ir: &Ir) {
        ir.check_integrity().unwrap();
        assert_eq!(ir.op_count(), self.ops.len());
        for (op, data) in self.ops.iter() {
            let real = NaiveOp {
                operands: op.operands(ir).collect(),
                results: op.results(ir).collect(),
                regions: op.regions(ir).collect(),
                successors: op.successors(ir).collect(),
                note: op.attr(ir, "note"),
                properties: op.properties(ir),
                loc: op.loc(ir),
            };
            assert_eq!((&real, op.parent_block(ir)), (data, self.block_of(op)));
            if real.regions.is_empty() || op.parent_block(ir).is_some() {
                continue;
            }
            assert_eq!(op.walk(ir).collect::<Vec<_>>(), self.subtree(&[op], &[]).ops);
        }
        for (block, data) in self.blocks.iter() {
            let real = NaiveBlock {
                arguments: block.arguments(ir).collect(),
                ops: block.ops(ir).collect(),
            };
            assert_eq!((&real, block.parent_region(ir)), (data, self.region_of(block)));
            assert!(
                data.ops
                    .windows(2)
                    .all(|pair| pair[0].is_before(ir, pair[1]) && !pair[1].is_before(ir, pair[0]))
            );
            let edges = self
                .ops
                .values()
                .flat_map(|op| &op.successors)
                .filter(|&&successor| successor == block);
            assert_eq!(
                block
                    .uses(ir)
                    .filter(|&(op, index)| self.ops[op].successors[index] == block)
                    .count(),
                edges.count()
            );
        }
        for (region, blocks) in self.regions.iter() {
            assert_eq!(
                (&region.blocks(ir).collect::<Vec<_>>(), region.parent_op(ir)),
                (blocks, self.owner_of(region))
            );
        }
        for (value, &ty) in self.types.iter() {
            let uses = self
                .ops
                .values()
                .flat_map(|op| &op.operands)
                .filter(|&&operand| operand == value)
                .count();
            let real = value
                .uses(ir)
                .filter(|site| self.ops[site.op].operands[site.index] == value)
                .count();
            assert_eq!((value.ty(ir), real), (ty, uses));
        }
    }
}
