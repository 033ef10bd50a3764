//! Conditional constant and copy propagation, within functions.
//!
//! It extends [`Constants`](super::Constants) with values that always equal another value. That
//! lets it decide `x == y` where a loop or a branch only ever passes `y` to `x`.

use regionir_ir::interfaces::{Edge, Fold, Folded};
use regionir_ir::{Attr, HandleMap, HandleSet, Ir, Op, OperationState, Traits, Type, Value};

use super::constants::{Constant, operand_position};
use super::forward::Forward;
use super::lattice::Lattice;
use crate::flow::enters_or_leaves_function;

/// What is known of a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Known {
    /// It is this constant.
    Constant(Constant),
    /// It equals this value. A value of which nothing else is known is a copy of itself.
    CopyOf(Value),
    /// Different values reach it.
    Varies,
}

impl Known {
    fn constant(self) -> Option<Attr> {
        if let Self::Constant(constant) = self { constant.value() } else { None }
    }
}

impl Lattice for Known {
    fn join(&mut self, other: &Self) -> bool {
        let is_unchanged = match (*self, *other) {
            (Self::Varies, _) => true,
            (Self::Constant(ours), Self::Constant(theirs)) => ours.value() == theirs.value(),
            (Self::CopyOf(ours), Self::CopyOf(theirs)) => ours == theirs,
            _ => false,
        };
        if !is_unchanged {
            *self = Self::Varies;
        }
        !is_unchanged
    }
}

/// The analysis that finds [`Known`] facts.
pub(crate) struct Copies {
    /// Holds the copies of ops that [`fold_on_sources`](Self::fold_on_sources) makes.
    scratch: Ir,
}

impl Copies {
    pub(crate) fn new(ir: &Ir) -> Self {
        Self { scratch: Ir::new(ir) }
    }

    /// Folds `op` as if each operand were its entry in `sources`.
    ///
    /// A fold compares the operands that the op has in the IR, so this folds a copy of the op in
    /// which operands with the same source are the same value.
    fn fold_on_sources(
        &mut self,
        ir: &Ir,
        op: Op,
        sources: &[Value],
        constants: &[Option<Attr>],
    ) -> Option<Vec<Folded>> {
        let scratch = &mut self.scratch;
        let loc = op.loc(ir);
        let block = scratch.create_block(loc, &[]);
        let mut placeholders = HandleMap::new();
        let mut originals = HandleMap::new();
        let mut state = OperationState::like(ir, op);
        state.add_results(op.result_types(ir));
        for (operand, &source) in op.operands(ir).zip(sources) {
            let make = || scratch.add_argument(block, loc, operand.ty(ir));
            let placeholder = *placeholders.get_or_insert_with(source, make);
            originals.insert(placeholder, operand);
            state.add_operands([placeholder]);
        }

        let copy = scratch.create_op(&state);
        let foldable = copy.interface::<dyn Fold>(scratch);
        let folded = foldable.and_then(|foldable| foldable.fold(scratch, constants));
        scratch.erase_op(copy);
        scratch.erase_block(block);

        let to_original = |folded| match folded {
            Folded::Value(placeholder) => originals.get(placeholder).copied().map(Folded::Value),
            constant => Some(constant),
        };
        folded?.into_iter().map(to_original).collect()
    }
}

impl Forward for Copies {
    type State = Known;

    fn unknown(&mut self, ir: &Ir, value: Value) -> Known {
        let literal = Constant::literal(ir, value);
        if literal.value().is_some() { Known::Constant(literal) } else { Known::CopyOf(value) }
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Known]) -> Option<Vec<Known>> {
        let foldable = op.interface::<dyn Fold>(ir)?;
        let constants: Vec<_> = operands.iter().map(|known| known.constant()).collect();
        let source_of = |(operand, known): (Value, &&Known)| match known {
            Known::CopyOf(source) if source.ty(ir) == operand.ty(ir) => *source,
            _ => operand,
        };
        let sources: Vec<Value> = op.operands(ir).zip(operands).map(source_of).collect();

        let mut folded = foldable.fold(ir, &constants);
        let can_copy_op = op.regions(ir).len() == 0 && op.successors(ir).len() == 0;
        let has_equal_operands =
            || count_distinct(sources.iter().copied()) < count_distinct(op.operands(ir));
        if folded.is_none() && can_copy_op && has_equal_operands() {
            folded = self.fold_on_sources(ir, op, &sources, &constants);
        }
        let folded = folded.filter(|folded| folded.len() == op.results(ir).len())?;

        let state_of = |(index, folded)| match folded {
            Folded::Constant(value) => Known::Constant(Constant::new(value, op.op_name(ir))),
            Folded::Value(value) => match operand_position(ir, op, value, index) {
                Some(position) if !matches!(operands[position], Known::Varies) => {
                    *operands[position]
                }
                _ => self.unknown(ir, value),
            },
        };
        Some(folded.into_iter().enumerate().map(state_of).collect())
    }

    fn constant(&self, state: &Known) -> Option<Attr> {
        state.constant()
    }

    /// A copy is not followed into another function or an isolated op, where its source cannot be
    /// used. Nor is it followed along a pinned edge, which might not copy values one to one.
    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        !enters_or_leaves_function(edge) && !edge.is_pinned && !op.has(ir, Traits::ISOLATED)
    }

    fn survives_cast(&self, _: &Ir, _: Type, _: Type) -> bool {
        false
    }
}

fn count_distinct(values: impl Iterator<Item = Value>) -> usize {
    values.collect::<HandleSet<_>>().len()
}
