//! Removing slots, together with the ops that only served them.

use regionir_ir::interfaces::{Call, Function, Signature};
use regionir_ir::{Block, Definition, HandleMap, HandleSet, Ir, Op, Result, Type, Use, Value};
use smallvec::SmallVec;

use super::{Position, Slot, Slots};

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
        let mut is_chosen = vec![false; self.bound()];
        let is_new = |slot: &Slot| !std::mem::replace(&mut is_chosen[slot.0], true);
        let slots: Vec<Slot> = slots.into_iter().filter(is_new).collect();
        let erased: HandleSet<Op> = ops.iter().flat_map(|op| op.walk(ir)).collect();
        let goes = |operand: Use| {
            erased.contains(operand.op) || self.get(operand).is_some_and(|it| is_chosen[it.0])
        };
        let check = |value: Value| check_unused(ir, value, goes);
        ops.iter().flat_map(|op| op.results(ir)).try_for_each(check)?;
        for &slot in &slots {
            for position in self.positions(slot) {
                if self.is_pinned(slot) {
                    return Err(owner(ir, position).error(ir, "has a slot that cannot be removed"));
                }
                if let Position::Value(value) = position {
                    check(value)?;
                }
            }
        }
        remove(ir, slots.iter().flat_map(|&slot| self.positions(slot)), ops);
        Ok(())
    }
}

/// Fails unless each use of `value` is one that `goes`.
pub(crate) fn check_unused(ir: &Ir, value: Value, goes: impl Fn(Use) -> bool) -> Result<()> {
    match value.uses(ir).find(|&operand| !goes(operand)) {
        Some(Use { op, index }) => {
            Err(op.error(ir, format!("still needs its operand #{index}, so that cannot go")))
        }
        None => Ok(()),
    }
}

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

/// [`Slots::remove`] without its checks.
pub(crate) fn remove(ir: &mut Ir, positions: impl Iterator<Item = Position>, doomed: &[Op]) {
    let mut ops = HandleMap::<Op, Loss>::new();
    let mut functions = HandleMap::<Op, Loss>::new();
    let mut blocks = HandleMap::<Block, Indices>::new();
    for position in positions {
        let indices = match position {
            Position::Operand(it) => (&mut loss(&mut ops, it.op).inputs, it.index),
            Position::Output(function, index) => {
                (&mut loss(&mut functions, function).results, index)
            }
            Position::Value(value) => match value.definition(ir) {
                Definition::Result(op) => (&mut loss(&mut ops, op).results, value.index(ir)),
                Definition::Argument(block) => {
                    (blocks.get_or_insert_with(block, Indices::new), value.index(ir))
                }
            },
        };
        indices.0.push(indices.1);
    }
    for (block, indices) in blocks.iter() {
        if let Some(op) = block.parent_op(ir)
            && op
                .interface::<dyn Function>(ir)
                .is_some_and(|it| it.body(ir).entry(ir) == Some(block))
        {
            loss(&mut functions, op).inputs.clone_from(indices);
        }
    }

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
    ir.erase_ops(doomed.iter().copied());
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
