//! The order in which TensorFlow emits the new reads and results of an op with functions. It is
//! that of its hash tables, and has no bearing on which variables are lifted.

use crate::passes::hash_order;

/// The order of the new results of a branch, as indices of arguments.
///
/// TensorFlow makes a table of the arguments that the first function lets it lift, from that table
/// another for the second function, and so on. `accepted_by` has, for each argument, how many
/// functions let it be lifted before the first that does not.
pub(super) fn of_results(accepted_by: &[usize], function_count: usize) -> Vec<usize> {
    let mut arguments: Vec<usize> = (0..accepted_by.len()).collect();
    for function in 0..function_count {
        arguments.retain(|&argument| accepted_by[argument] > function);
        arguments = hash_order::integers(arguments);
    }
    arguments
}

/// The order of the reads before an op, as indices of `arguments`. The op passes its operand
/// `first_operand` as the argument 0.
pub(super) fn of_reads(arguments: impl Iterator<Item = usize>, first_operand: usize) -> Vec<usize> {
    let arguments = hash_order::integers(arguments);
    let operands = hash_order::integers(arguments.into_iter().map(|index| first_operand + index));
    operands.into_iter().map(|operand| operand - first_operand).collect()
}
