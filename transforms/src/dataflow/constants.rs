//! Constant propagation.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Ir, Op, OpName, OperationState, Type, Value};
use smallvec::SmallVec;

use super::forward::Forward;
use super::lattice::Lattice;
use crate::fold::materialize;

/// The constant that a value always is, if it is one.
#[doc(alias = "ConstantValue")]
#[derive(Clone, Copy, Debug)]
pub struct Constant(Option<Found>);

#[derive(Clone, Copy, Debug)]
struct Found {
    value: Attr,
    /// The kind of op that gave the constant, whose dialect may be able to make an op for it.
    origin: OpName,
}

impl Constant {
    pub(super) fn new(value: Attr, origin: OpName) -> Self {
        Self(Some(Found { value, origin }))
    }

    /// The state of `value` as the IR has it: a constant if a constant op defines it.
    pub(super) fn literal(ir: &Ir, value: Value) -> Self {
        match (value.defining_op(ir), value.constant(ir)) {
            (Some(op), Some(constant)) => Self::new(constant, op.op_name(ir)),
            _ => Self(None),
        }
    }

    /// The constant, unless the value may vary.
    pub fn value(self) -> Option<Attr> {
        self.0.map(|found| found.value)
    }

    /// A constant op that can replace `replaced`, from the dialect of `owner` or else from the
    /// dialect that gave the constant.
    pub(crate) fn describe_op(self, ir: &Ir, owner: Op, replaced: Value) -> Option<OperationState> {
        let Found { value, origin } = self.0?;
        materialize(ir, replaced.loc(ir), value, replaced.ty(ir), [owner.op_name(ir), origin])
    }
}

impl Lattice for Constant {
    fn join(&mut self, other: &Self) -> bool {
        let becomes_variable = self.value().is_some() && self.value() != other.value();
        if becomes_variable {
            self.0 = None;
        }
        becomes_variable
    }
}

/// The analysis that finds constants by [folding](Fold) ops on what it assumes of their operands.
#[doc(alias = "SparseConstantPropagation")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Constants;

impl Forward for Constants {
    type State = Constant;

    fn unknown(&mut self, ir: &Ir, value: Value) -> Constant {
        Constant::literal(ir, value)
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Constant]) -> Option<Vec<Constant>> {
        let foldable = op.interface::<dyn Fold>(ir)?;
        let constants: SmallVec<[_; 4]> = operands.iter().map(|state| state.value()).collect();
        let folded = foldable.fold(ir, &constants)?;
        if folded.len() != op.results(ir).len() {
            return None;
        }
        let state_of = |(index, folded)| match folded {
            Folded::Constant(value) => Constant::new(value, op.op_name(ir)),
            Folded::Value(value) => match operand_position(ir, op, value, index) {
                Some(position) => *operands[position],
                None => Constant::literal(ir, value),
            },
        };
        Some(folded.into_iter().enumerate().map(state_of).collect())
    }

    fn constant(&self, state: &Constant) -> Option<Attr> {
        state.value()
    }

    fn survives_cast(&self, _: &Ir, _: Type, _: Type) -> bool {
        false
    }
}

/// A position at which `value` is an operand of `op`. The search starts at `guess`, which keeps it
/// linear for a wide op whose results each fold to the operand at the same position.
pub(super) fn operand_position(ir: &Ir, op: Op, value: Value, guess: usize) -> Option<usize> {
    let count = op.operands(ir).len();
    let guess = guess.min(count);
    (guess..count).chain(0..guess).find(|&position| op.operand_at(ir, position) == value)
}
