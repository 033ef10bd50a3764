//! Removing [slots](super), together with the ops that become dead with them.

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
    /// If a slot is pinned, or if a removed value has a use that is not removed.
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

/// Fails if `value` has a use that `is_removed` rejects.
pub(crate) fn check_unused(ir: &Ir, value: Value, is_removed: impl Fn(Use) -> bool) -> Result<()> {
    match value.uses(ir).find(|&operand| !is_removed(operand)) {
        Some(Use { op, index }) => {
            Err(op.error(ir, format!("still needs its operand #{index}, which cannot be removed")))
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

/// The indices to remove from one op: of its operands and results, or of a function's signature.
#[derive(Default)]
struct Removal {
    inputs: Indices,
    results: Indices,
}

impl Removal {
    /// What is left of a signature whose inputs are numbered from `first`.
    fn apply(&self, first: usize, inputs: &[Type], results: &[Type]) -> Signature {
        let survivors = |types: &[Type], removed: &[usize], first: usize| {
            let removed: HandleSet<usize> = removed.iter().copied().collect();
            let kept =
                types.iter().enumerate().filter(|(index, _)| !removed.contains(first + index));
            kept.map(|(index, &ty)| (ty, Some(index))).collect()
        };
        Signature {
            inputs: survivors(inputs, &self.inputs, first),
            results: survivors(results, &self.results, 0),
        }
    }
}

/// The positions to remove, grouped by the list that holds them.
#[derive(Default)]
struct Removals {
    ops: HandleMap<Op, Removal>,
    functions: HandleMap<Op, Removal>,
    blocks: HandleMap<Block, Indices>,
}

impl Removals {
    fn of(ir: &Ir, positions: impl Iterator<Item = Position>) -> Self {
        let Self { mut ops, mut functions, mut blocks } = Self::default();
        for position in positions {
            match position {
                Position::Operand(Use { op, index }) => removal(&mut ops, op).inputs.push(index),
                Position::Output(op, index) => removal(&mut functions, op).results.push(index),
                Position::Value(value) => match value.definition(ir) {
                    Definition::Result(op) => removal(&mut ops, op).results.push(value.index(ir)),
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
                removal(&mut functions, op).inputs.clone_from(indices);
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
    apply_removals(ir, Removals::of(ir, positions), to_erase);
}

/// The part of `remove_positions` that is not generic.
fn apply_removals(ir: &mut Ir, Removals { ops, functions, blocks }: Removals, to_erase: &[Op]) {
    // Remove uses first, and then the values.
    let mut calls = Vec::new();
    for (op, removal) in ops.iter() {
        if let Some(call) = op.interface::<dyn Call>(ir) {
            let range = call.argument_range(ir);
            let inputs: Vec<Type> = op.operands(ir).slice(range.clone()).types(ir).collect();
            let results: Vec<Type> = op.result_types(ir).collect();
            calls.push((op, call, removal.apply(range.start, &inputs, &results)));
        }
        if !removal.inputs.is_empty() {
            ir.remove_operands(op, removal.inputs.iter().copied());
        }
    }
    ir.erase_ops(to_erase.iter().copied());

    for (op, removal) in ops {
        if ir.contains(op) && !removal.results.is_empty() {
            ir.remove_results(op, removal.results);
        }
    }
    for (block, indices) in blocks {
        if ir.contains(block) {
            ir.remove_arguments(block, indices);
        }
    }

    // Functions and calls that were not erased get their new signatures.
    for (op, removal) in functions {
        if ir.contains(op)
            && let Some(function) = op.interface::<dyn Function>(ir)
            && let Some((inputs, results)) = function.function_type(ir).signature(ir)
        {
            let signature = removal.apply(0, inputs, results);
            function.set_signature(ir, &signature);
        }
    }
    for (op, call, signature) in calls {
        if ir.contains(op) {
            call.signature_changed(ir, &signature);
        }
    }
}

fn removal(removals: &mut HandleMap<Op, Removal>, op: Op) -> &mut Removal {
    removals.get_or_insert_with(op, Removal::default)
}
