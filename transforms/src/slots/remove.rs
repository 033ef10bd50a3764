//! Removing slots, together with the ops that only served them.

use regionir_ir::interfaces::{Call, Function, Signature};
use regionir_ir::{Block, Definition, HandleMap, HandleSet, Ir, Op, Result, Type, Use, Value};
use smallvec::SmallVec;

use super::find::{Slot, Slots};
use super::lists::Position;

impl Slots {
    /// Removes every position of `slots`, and erases `ops`, which may use them and each other.
    /// Other handles stay valid. It takes one pass over each list that changes.
    ///
    /// # Errors
    ///
    /// If a slot is pinned, or if a value that would go has a use that would stay.
    pub fn remove(
        self,
        ir: &mut Ir,
        slots: impl IntoIterator<Item = Slot>,
        ops: &[Op],
    ) -> Result<()> {
        let slots: HandleSet<Slot> = slots.into_iter().collect();
        let erased: HandleSet<Op> = ops.iter().flat_map(|op| op.walk(ir)).collect();
        let is_removed = |operand: Use| {
            erased.contains(operand.op)
                || self.get(operand).is_some_and(|slot| slots.contains(slot))
        };
        for result in ops.iter().flat_map(|op| op.results(ir)) {
            check_unused(ir, result, is_removed)?;
        }
        for slot in slots.iter() {
            for position in self.positions(slot) {
                if self.is_pinned(slot) {
                    return Err(owner(ir, position).error(ir, "has a slot that cannot be removed"));
                }
                if let Position::Value(value) = position {
                    check_unused(ir, value, is_removed)?;
                }
            }
        }

        remove_positions(ir, slots.iter().flat_map(|slot| self.positions(slot)), ops);
        Ok(())
    }
}

/// Fails unless each use of `value` is to be removed.
pub(crate) fn check_unused(ir: &Ir, value: Value, is_removed: impl Fn(Use) -> bool) -> Result<()> {
    match value.uses(ir).find(|&operand| !is_removed(operand)) {
        Some(Use { op, index }) => {
            Err(op.error(ir, format!("still needs its operand #{index}, so that cannot go")))
        }
        None => Ok(()),
    }
}

/// The op that has `position`, directly or in one of its blocks.
fn owner(ir: &Ir, position: Position) -> Op {
    match position {
        Position::Operand(Use { op, .. }) | Position::Output(op, _) => op,
        Position::Value(value) => match value.definition(ir) {
            Definition::Result(op) => op,
            Definition::Argument(block) => block.parent_op(ir).expect("slots lie within an op"),
        },
    }
}

type Indices = SmallVec<[usize; 2]>;

/// The indices that one op loses: of its operands and results, or of a function's signature.
#[derive(Default)]
struct Loss {
    inputs: Indices,
    results: Indices,
}

impl Loss {
    /// What is left of a signature whose inputs are numbered from `first`.
    fn apply(&self, first: usize, inputs: &[Type], results: &[Type]) -> Signature {
        let survivors = |types: &[Type], lost: &[usize], first: usize| {
            let lost: HandleSet<usize> = lost.iter().copied().collect();
            let kept = types.iter().enumerate().filter(|(index, _)| !lost.contains(first + index));
            kept.map(|(index, &ty)| (ty, Some(index))).collect()
        };
        Signature {
            inputs: survivors(inputs, &self.inputs, first),
            results: survivors(results, &self.results, 0),
        }
    }
}

/// The positions to remove, sorted by the lists that they stand in.
#[derive(Default)]
struct Losses {
    ops: HandleMap<Op, Loss>,
    functions: HandleMap<Op, Loss>,
    blocks: HandleMap<Block, Indices>,
}

impl Losses {
    fn of(ir: &Ir, positions: impl Iterator<Item = Position>) -> Self {
        let Self { mut ops, mut functions, mut blocks } = Self::default();
        for position in positions {
            match position {
                Position::Operand(Use { op, index }) => loss(&mut ops, op).inputs.push(index),
                Position::Output(op, index) => loss(&mut functions, op).results.push(index),
                Position::Value(value) => match value.definition(ir) {
                    Definition::Result(op) => loss(&mut ops, op).results.push(value.index(ir)),
                    Definition::Argument(block) => {
                        blocks.get_or_insert_with(block, Indices::new).push(value.index(ir));
                    }
                },
            }
        }

        // A function loses the inputs that its entry block loses.
        for (block, indices) in blocks.iter() {
            if let Some(op) = block.parent_op(ir)
                && let Some(function) = op.interface::<dyn Function>(ir)
                && function.body(ir).entry(ir) == Some(block)
            {
                loss(&mut functions, op).inputs.clone_from(indices);
            }
        }
        Self { ops, functions, blocks }
    }
}

/// [`Slots::remove`] without its checks.
pub(crate) fn remove_positions(
    ir: &mut Ir,
    positions: impl Iterator<Item = Position>,
    to_erase: &[Op],
) {
    let Losses { ops, functions, blocks } = Losses::of(ir, positions);

    // Uses go before the values that they use.
    let mut calls = Vec::new();
    for (op, loss) in ops.iter() {
        if let Some(call) = op.interface::<dyn Call>(ir) {
            let range = call.argument_range(ir);
            let inputs: Vec<Type> = op.operands(ir).slice(range.clone()).types(ir).collect();
            let results: Vec<Type> = op.result_types(ir).collect();
            calls.push((op, call, loss.apply(range.start, &inputs, &results)));
        }
        if !loss.inputs.is_empty() {
            ir.remove_operands(op, loss.inputs.iter().copied());
        }
    }
    ir.erase_ops(to_erase.iter().copied());

    for (op, loss) in ops {
        if ir.contains(op) && !loss.results.is_empty() {
            ir.remove_results(op, loss.results);
        }
    }
    for (block, indices) in blocks {
        if ir.contains(block) {
            ir.remove_arguments(block, indices);
        }
    }

    // Functions and calls that were not erased learn of their new signatures.
    for (op, loss) in functions {
        if ir.contains(op)
            && let Some(function) = op.interface::<dyn Function>(ir)
            && let Some((inputs, results)) = function.function_type(ir).signature(ir)
        {
            let signature = loss.apply(0, inputs, results);
            function.set_signature(ir, &signature);
        }
    }
    for (op, call, signature) in calls {
        if ir.contains(op) {
            call.signature_changed(ir, &signature);
        }
    }
}

fn loss(losses: &mut HandleMap<Op, Loss>, op: Op) -> &mut Loss {
    losses.get_or_insert_with(op, Loss::default)
}
