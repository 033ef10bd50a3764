//! Passing variables to a function by value.

use regionir_ir::interfaces::Function;
use regionir_ir::{HandleMap, Ir, Op, Result, Type, Use, Value};

use super::action::Action;
use crate::signature;

/// Makes some arguments of `function`, given by index, hold a value of the given type instead of a
/// variable. Their loads and stores become SSA values, and where the function returned a variable,
/// it returns the variable's final value. This function returns those final values too.
///
/// The caller guarantees that the function reaches these variables by no other name, and [changes
/// its calls](signature). A load's users get the value without a cast, even if the types differ.
/// The time is linear in the ops directly in the function.
///
/// # Errors
///
/// Fails if:
///
/// - `function` is not a function of one block;
/// - an index is out of range;
/// - an argument has a use other than a load, a store or a return directly in that block.
///   [`out_of`](super::out_of) removes the loads and stores in nested regions.
pub fn arguments(
    ir: &mut Ir,
    function: impl Into<Op>,
    lifted: &[(usize, Type)],
) -> Result<Vec<Value>> {
    let function = function.into();
    let block = function
        .interface::<dyn Function>(ir)
        .and_then(|function| function.body(ir).only_block(ir));
    let block = block.ok_or_else(|| function.error(ir, "is not a function of one block"))?;
    let exit = block.terminator(ir).filter(|exit| exit.successors(ir).len() == 0);
    let mut handles = Vec::new();
    let mut returns = Vec::new();
    for &(index, _) in lifted {
        let refuse = || function.error(ir, format!("cannot take its argument #{index} by value"));
        let handle = block.arguments(ir).get(index).ok_or_else(refuse)?;
        for operand in handle.uses(ir) {
            let is_access = match Action::of(ir, operand.op) {
                Some((variable, Action::Load(value) | Action::Store(value))) => {
                    variable == handle && value != handle
                }
                _ => false,
            };
            if Some(operand.op) == exit {
                returns.push((operand, handle));
            } else if !is_access || operand.op.parent_block(ir) != Some(block) {
                return Err(refuse());
            }
        }
        handles.push(handle);
    }

    // A load or store is only recognized while its handle is unchanged. Until they are all gone,
    // the arguments of a scratch block are placeholders for the initial values.
    let types: Vec<Type> = lifted.iter().map(|&(_, ty)| ty).collect();
    let scratch = ir.create_block(function.loc(ir), &types);
    let mut held: HandleMap<Value, Value> =
        handles.iter().copied().zip(scratch.arguments(ir)).collect();
    for op in block.ops(ir).collect::<Vec<_>>() {
        if let Some((handle, action)) = Action::of(ir, op)
            && let Some(value) = held.get_mut(handle)
        {
            action.apply(ir, op, value);
        }
    }
    for (Use { op, index }, handle) in returns {
        ir.set_operand(op, index, held[handle]);
    }
    let without_placeholder = |value: Value| {
        if value.parent_block(ir) == Some(scratch) { handles[value.index(ir)] } else { value }
    };
    let final_values = handles.iter().map(|&handle| without_placeholder(held[handle])).collect();
    for (index, &handle) in handles.iter().enumerate() {
        ir.set_type(handle, types[index]);
        ir.replace_all_uses(scratch.argument_at(ir, index), handle);
    }
    ir.erase_block(scratch);
    signature::refresh(ir, function);
    Ok(final_values)
}
