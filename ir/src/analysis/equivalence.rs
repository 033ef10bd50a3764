//! Structural equality and hashing of ops.

use std::hash::{Hash, Hasher};

use crate::storage::paged::PagedMap;
use crate::{Block, Ir, Op, Value, Values};

/// Which of the values and blocks that two ops define correspond.
#[derive(Default)]
struct Pairs {
    values: PagedMap<Value, Value>,
    blocks: PagedMap<Block, Block>,
}

impl Pairs {
    fn pair_values(
        &mut self,
        (ir, ours): (&Ir, Values<'_>),
        (other_ir, theirs): (&Ir, Values<'_>),
    ) -> bool {
        ours.clone()
            .zip(theirs.clone())
            .for_each(|(ours, theirs)| self.values.insert(ours, theirs));
        ours.types(ir).eq(theirs.types(other_ir))
    }

    /// Pairs what two ops define directly, if it has the same shape.
    fn pair_definitions(&mut self, (ir, op): (&Ir, Op), (other_ir, other): (&Ir, Op)) -> bool {
        self.pair_values((ir, op.results(ir)), (other_ir, other.results(other_ir)))
            && op.regions(ir).zip(other.regions(other_ir)).all(|(ours, theirs)| {
                ours.blocks(ir).count() == theirs.blocks(other_ir).count()
                    && ours.blocks(ir).zip(theirs.blocks(other_ir)).all(|(ours, theirs)| {
                        self.blocks.insert(ours, theirs);
                        ours.ops(ir).count() == theirs.ops(other_ir).count()
                            && self.pair_values(
                                (ir, ours.arguments(ir)),
                                (other_ir, theirs.arguments(other_ir)),
                            )
                    })
            })
    }
}

impl Op {
    /// What can be compared without looking at values or blocks.
    #[inline]
    fn outline(self, ir: &Ir) -> impl Eq + Hash + use<> {
        let data = &ir.ops[self];
        let extras = ir.extras_of(data);
        (
            data.name,
            data.properties,
            extras.attrs,
            [data.operands.len, extras.regions.len, extras.successors.len],
        )
    }

    /// Whether it and `other` are the same but for locations and for the identity of what they
    /// define. Outside values and blocks must be the very same. `other_ir` may be `ir`, or any `Ir`
    /// of the same context.
    ///
    /// It costs the size of the ops, and does not recurse.
    #[doc(alias = "OperationEquivalence", alias = "isEquivalentTo")]
    #[track_caller]
    pub fn is_equivalent(self, ir: &Ir, other_ir: &Ir, other: impl Into<Op>) -> bool {
        let other = other.into();
        if self.outline(ir) != other.outline(other_ir) {
            return false;
        }
        let uses_itself = self.operands(ir).any(|value| value.defining_op(ir) == Some(self));
        if self.regions(ir).len() == 0 && !uses_itself {
            return self.operands(ir).eq(other.operands(other_ir))
                && self.result_types(ir).eq(other.result_types(other_ir))
                && self.successors(ir).eq(other.successors(other_ir));
        }
        let both = || self.walk(ir).zip(other.walk(other_ir));
        let mut pairs = Pairs::default();
        both().all(|(ours, theirs)| {
            ours.outline(ir) == theirs.outline(other_ir)
                && pairs.pair_definitions((ir, ours), (other_ir, theirs))
        }) && both().all(|(ours, theirs)| {
            let operands = ours.operands(ir).map(|it| pairs.values.get(it).unwrap_or(it));
            let successors = ours.successors(ir).map(|it| pairs.blocks.get(it).unwrap_or(it));
            operands.eq(theirs.operands(other_ir)) && successors.eq(theirs.successors(other_ir))
        })
    }

    /// Feeds `state` so that [equivalent](Self::is_equivalent) ops hash alike.
    #[doc(alias = "computeHash")]
    #[track_caller]
    pub fn hash_structure(self, ir: &Ir, state: &mut impl Hasher) {
        for operand in self.operands(ir).filter(|value| value.defining_op(ir) != Some(self)) {
            operand.hash(state);
        }
        let hash_op = |op: Op, state: &mut _| {
            op.outline(ir).hash(state);
            op.result_types(ir).for_each(|ty| ty.hash(state));
        };
        if self.regions(ir).len() == 0 {
            return hash_op(self, state);
        }
        let mut numbers = PagedMap::default();
        let definitions = self.walk(ir).flat_map(|op| {
            let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
            op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)))
        });
        definitions.enumerate().for_each(|(number, value)| numbers.insert(value, number));
        for op in self.walk(ir) {
            hash_op(op, state);
            op.operands(ir).for_each(|value| numbers.get(value).ok_or(value).hash(state));
        }
    }
}
