//! Constant propagation.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Ir, Op, OpName, Type, Value};
use smallvec::SmallVec;

use super::{Forward, Lattice};

/// Whether a value is always the same.
#[doc(alias = "ConstantValue")]
#[derive(Clone, Copy, Debug)]
pub struct Constant(Option<(Attr, OpName)>);

impl Constant {
    /// The constant, unless the value may vary.
    pub fn value(self) -> Option<Attr> {
        Some(self.0?.0)
    }

    /// The kind of op that gave the constant, whose dialect may be able to make an op for it.
    pub(crate) fn origin(self) -> Option<OpName> {
        Some(self.0?.1)
    }

    fn literal(ir: &Ir, value: Value) -> Self {
        Self(value.defining_op(ir).and_then(|op| Some((op.constant_value(ir)?, op.op_name(ir)))))
    }
}

impl Lattice for Constant {
    fn join(&mut self, other: &Self) -> bool {
        self.value() != other.value() && self.0.take().is_some()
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
        let fold = op.interface::<dyn Fold>(ir)?;
        let known: SmallVec<[_; 4]> = operands.iter().map(|it| it.value()).collect();
        let folded = fold.fold(ir, &known).filter(|it| it.len() == op.results(ir).len())?;
        let state = |(index, folded)| match folded {
            Folded::Constant(attr) => Constant(Some((attr, op.op_name(ir)))),
            Folded::Value(value) => {
                // Starting at its own position keeps a wide op that forwards its operands linear.
                let positions = (index..operands.len()).chain(0..index.min(operands.len()));
                let mut same = positions.filter(|&it| op.operand_at(ir, it) == value);
                same.next().map_or_else(|| Constant::literal(ir, value), |it| *operands[it])
            }
        };
        Some(folded.into_iter().enumerate().map(state).collect())
    }

    fn constant(&self, state: &Constant) -> Option<Attr> {
        state.value()
    }

    fn survives_cast(&self, _: &Ir, _: Type, _: Type) -> bool {
        false
    }
}
