//! Branches on an integer: a binary search whose leaves are jump tables or comparisons.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, BlockCall, InstBuilder, JumpTableData};

use super::emitter::Emitter;
use super::scalar::{Scalar, Sign};

/// Up to this many cases are compared one by one.
const MAX_COMPARISONS: usize = 3;
/// A jump table has at most this many entries for each case.
const MAX_ENTRIES_PER_CASE: u64 = 10;

impl Emitter<'_> {
    /// Branches to the block of the first case whose bits `x` has. `x` has at most 64 bits, and
    /// the blocks have no parameters.
    pub(crate) fn switch(&mut self, x: Scalar, mut cases: Vec<(u64, Block)>, default: Block) {
        cases.sort_by_key(|&(key, _)| key);
        cases.dedup_by_key(|&mut (key, _)| key);
        let x = self.resize(x, if x.width() <= 32 { 32 } else { 64 }, Sign::Unsigned);
        self.search(x, &cases, default);
    }

    /// Recurses to a depth that is logarithmic in the number of cases.
    fn search(&mut self, x: Scalar, cases: &[(u64, Block)], default: Block) {
        if cases.len() <= MAX_COMPARISONS {
            let cases = cases.iter().map(|&(key, block)| (self.int(x.kind, key as i64), block));
            let cases: Vec<_> = cases.collect();
            return self.compare_in_turn(x, &cases, default);
        }
        let span = cases[cases.len() - 1].0 - cases[0].0;
        if span < MAX_ENTRIES_PER_CASE * cases.len() as u64 {
            return self.jump_by_table(x, cases, span, default);
        }
        let (low, high) = cases.split_at(cases.len() / 2);
        let low_block = self.create_block();
        let high_block = self.create_block();
        let is_low = self.compare_to(IntCC::UnsignedLessThan, x, high[0].0 as i64);
        self.branch(is_low, (low_block, &[]), (high_block, &[]));
        self.start_block(low_block);
        self.search(x, low, default);
        self.start_block(high_block);
        self.search(x, high, default);
    }

    /// Branches to the block of the first case that equals `x`, which can have any width.
    pub(crate) fn compare_in_turn(&mut self, x: Scalar, cases: &[(Scalar, Block)], default: Block) {
        for &(key, block) in cases {
            let next = self.create_block();
            let matches = self.compare(IntCC::Equal, x, key);
            self.branch(matches, (block, &[]), (next, &[]));
            self.start_block(next);
        }
        self.jump(default, &[]);
    }

    /// `span` is the last key minus the first.
    fn jump_by_table(&mut self, x: Scalar, cases: &[(u64, Block)], span: u64, default: Block) {
        let first = cases[0].0;
        let mut index = self.add_constant(x, first.wrapping_neg() as i64);
        if index.width() > 32 {
            let beyond = self.int(index.kind, span as i64 + 1);
            index = self.pick(IntCC::UnsignedLessThan, index, beyond);
            index = self.resize(index, 32, Sign::Unsigned);
        }
        let mut blocks = vec![default; span as usize + 1];
        for &(key, block) in cases {
            blocks[(key - first) as usize] = block;
        }
        let dfg = &mut self.cursor.func.dfg;
        let entries: Vec<BlockCall> = blocks.iter().map(|&to| dfg.block_call(to, &[])).collect();
        let table = JumpTableData::new(dfg.block_call(default, &[]), &entries);
        let table = dfg.jump_tables.push(table);
        self.ins().br_table(index.value(), table);
    }
}
