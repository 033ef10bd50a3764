//! Structural equality and hashing of ops.

use std::hash::{Hash, Hasher};

use crate::{Block, HandleMap, HandleSet, Ir, Op, Value, Values};

/// Compares two ops, "ours" and "theirs", with everything nested in them.
struct Comparison<'a> {
    our_ir: &'a Ir,
    their_ir: &'a Ir,
    /// Maps each value defined in our op to the corresponding value in theirs.
    values: HandleMap<Value, Value>,
    /// Maps each block in our op to the corresponding block in theirs.
    blocks: HandleMap<Block, Block>,
}

impl Comparison<'_> {
    fn are_equivalent(&mut self, our_root: Op, their_root: Op) -> bool {
        // A use may come before its definition, so all definitions are paired first.
        let mut pairs = our_root.walk(self.our_ir).zip(their_root.walk(self.their_ir));
        for (ours, theirs) in pairs.clone() {
            if ours.header(self.our_ir) != theirs.header(self.their_ir) {
                return false;
            }
            if !self.pair_definitions(ours, theirs) {
                return false;
            }
        }
        pairs.all(|(ours, theirs)| self.have_same_uses(ours, theirs))
    }

    /// Pairs the values and blocks that two ops define directly, and says whether they match.
    fn pair_definitions(&mut self, ours: Op, theirs: Op) -> bool {
        let Self { our_ir, their_ir, .. } = *self;
        if !self.pair_values(ours.results(our_ir), theirs.results(their_ir)) {
            return false;
        }
        for (our_region, their_region) in ours.regions(our_ir).zip(theirs.regions(their_ir)) {
            let our_blocks = our_region.blocks(our_ir);
            let their_blocks = their_region.blocks(their_ir);
            if our_blocks.clone().count() != their_blocks.clone().count() {
                return false;
            }
            for (our_block, their_block) in our_blocks.zip(their_blocks) {
                if !self.pair_blocks(our_block, their_block) {
                    return false;
                }
            }
        }
        true
    }

    /// Pairs two blocks and their arguments, and says whether their types and lengths match.
    fn pair_blocks(&mut self, ours: Block, theirs: Block) -> bool {
        if ours.ops(self.our_ir).count() != theirs.ops(self.their_ir).count() {
            return false;
        }
        self.blocks.insert(ours, theirs);
        self.pair_values(ours.arguments(self.our_ir), theirs.arguments(self.their_ir))
    }

    /// Pairs two lists of values, and says whether their types match.
    fn pair_values(&mut self, ours: Values<'_>, theirs: Values<'_>) -> bool {
        self.values.extend(ours.clone().zip(theirs.clone()));
        ours.types(self.our_ir).eq(theirs.types(self.their_ir))
    }

    /// Whether the operands and successors of two ops correspond. Outside values and blocks must be
    /// identical.
    fn have_same_uses(&self, ours: Op, theirs: Op) -> bool {
        let their_value = |value| self.values.get(value).copied().unwrap_or(value);
        let their_block = |block| self.blocks.get(block).copied().unwrap_or(block);
        ours.operands(self.our_ir).map(their_value).eq(theirs.operands(self.their_ir))
            && ours.successors(self.our_ir).map(their_block).eq(theirs.successors(self.their_ir))
    }
}

impl Op {
    /// The parts of this op that can be compared without looking at values or blocks.
    #[inline]
    fn header(self, ir: &Ir) -> impl Eq + Hash + use<> {
        let data = &ir.ops[self];
        let extras = ir.extras_of(data);
        (
            data.name,
            data.properties,
            extras.attrs,
            [data.operands.len, extras.regions.len, extras.successors.len],
        )
    }

    /// Whether this op and `other` are structurally equal: they may differ only in locations, and
    /// in the identity of the values and blocks that they define. They must use the same outside
    /// values and blocks. `other_ir` may be `ir`, or any `Ir` of the same context.
    ///
    /// Linear in the size of the ops, and not recursive.
    #[doc(alias = "OperationEquivalence", alias = "isEquivalentTo")]
    #[track_caller]
    pub fn is_equivalent(self, ir: &Ir, other_ir: &Ir, other: impl Into<Op>) -> bool {
        let other = other.into();
        if self.header(ir) != other.header(other_ir) {
            return false;
        }

        // Without regions or a use of its own result, an op uses only outside values.
        let uses_itself = self.operands(ir).any(|value| value.defining_op(ir) == Some(self));
        if self.regions(ir).len() == 0 && !uses_itself {
            return self.operands(ir).eq(other.operands(other_ir))
                && self.result_types(ir).eq(other.result_types(other_ir))
                && self.successors(ir).eq(other.successors(other_ir));
        }
        let mut comparison = Comparison {
            our_ir: ir,
            their_ir: other_ir,
            values: HandleMap::new(),
            blocks: HandleMap::new(),
        };
        comparison.are_equivalent(self, other)
    }

    /// Feeds `state` so that [equivalent](Self::is_equivalent) ops hash alike.
    #[doc(alias = "computeHash")]
    #[track_caller]
    pub fn hash_structure(self, ir: &Ir, state: &mut impl Hasher) {
        for operand in self.operands(ir).filter(|value| value.defining_op(ir) != Some(self)) {
            operand.hash(state);
        }
        let hash_op = |op: Op, state: &mut _| {
            op.header(ir).hash(state);
            for ty in op.result_types(ir) {
                ty.hash(state);
            }
        };
        if self.regions(ir).len() == 0 {
            return hash_op(self, state);
        }

        // A value that is defined inside hashes as its number, and any other as itself.
        let definitions = self.walk(ir).flat_map(|op| {
            let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
            op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)))
        });
        let inside: HandleSet<Value> = definitions.collect();
        for op in self.walk(ir) {
            hash_op(op, state);
            for operand in op.operands(ir) {
                inside.index_of(operand).ok_or(operand).hash(state);
            }
        }
    }
}
