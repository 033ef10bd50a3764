//! The rules of branches and loops that their declarations do not state.

use regionir::prelude::*;

use crate::checks::{ensure, signature_of};
use crate::tf_type::{self, BoolScalar};

/// A list of types to compare.
#[derive(Clone, Copy)]
struct TypeList<'a> {
    /// The word for one of the types in an error message.
    noun: &'a str,
    types: &'a [Type],
}

fn list<'a>(noun: &'a str, types: &'a [Type]) -> TypeList<'a> {
    TypeList { noun, types }
}

/// Checks that two lists of `op` have the same length, and pairwise compatible types.
fn compatible(ir: &Ir, op: Op, first: TypeList<'_>, second: TypeList<'_>) -> Result<()> {
    ensure!(
        first.types.len() == second.types.len(),
        op,
        ir,
        "has {} {}s, but {} {}s",
        first.types.len(),
        first.noun,
        second.types.len(),
        second.noun
    );
    for (index, (&left, &right)) in first.types.iter().zip(second.types).enumerate() {
        ensure!(
            tf_type::are_compatible(ir, left, right),
            op,
            ir,
            "has '{}' as {} #{index}, which is incompatible with '{}' as {}",
            left.display(ir),
            first.noun,
            right.display(ir),
            second.noun
        );
    }
    Ok(())
}

/// Checks the operand that picks a case.
pub(super) fn scalar_index(ir: &Ir, op: Op) -> Result<()> {
    let ty = op.operand_at(ir, 0).ty(ir);
    let is_scalar = ty.shape(ir).is_none_or(<[_]>::is_empty);
    ensure!(is_scalar, op, ir, "must have a scalar index, not '{}'", ty.display(ir));
    Ok(())
}

pub(super) fn case_region(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    ensure!(op.regions(ir).len() > 0, op, ir, "must have at least one region");
    scalar_index(ir, op)
}

/// Checks the signatures of the `functions` of a `tf.If` or a `tf.Case`.
pub(super) fn branch_functions(
    ir: &Ir,
    op: Op,
    functions: &[Attr],
    tables: &mut SymbolTables,
) -> Result<()> {
    let inputs: Vec<Type> = op.operand_types(ir).skip(1).collect();
    let results: Vec<Type> = op.result_types(ir).collect();
    // The most refined type of each input, over the branches so far.
    let mut common: Option<Vec<Type>> = None;
    for (index, &function) in functions.iter().enumerate() {
        let (taken, returned) = signature_of(ir, op, function, tables)?;
        let argument = format!("branch #{index} argument");
        let result = format!("branch #{index} result");
        compatible(ir, op, list(&argument, taken), list("input", &inputs))?;
        compatible(ir, op, list(&result, returned), list("result", &results))?;

        let common = common.get_or_insert_with(|| taken.to_vec());
        compatible(
            ir,
            op,
            list(&argument, taken),
            list("argument of the earlier branches", common),
        )?;
        for (known, &ty) in common.iter_mut().zip(taken) {
            *known = tf_type::refine(ir, *known, ty).unwrap_or(*known);
        }
    }
    Ok(())
}

pub(super) fn while_attrs(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let count = op.attr(ir, "parallel_iterations").and_then(|attr| i64::from_attr(ir, attr));
    let is_positive = count.is_none_or(|count| count >= 1);
    ensure!(is_positive, op, ir, "must have 'parallel_iterations' of at least 1");
    Ok(())
}

/// Checks the five lists of types of a loop: operands, results, the arguments of both regions, and
/// the yielded values. Two lists must be compatible if a value flows from one to the other, or into
/// both.
fn loop_types(ir: &Ir, op: Op, cond: &[Type], body: &[Type], yielded: &[Type]) -> Result<()> {
    let inputs: Vec<Type> = op.operand_types(ir).collect();
    let results: Vec<Type> = op.result_types(ir).collect();
    let inputs = list("input", &inputs);
    let results = list("result", &results);
    let cond = list("condition argument", cond);
    let body = list("body argument", body);
    let yielded = list("body result", yielded);
    if op.attr(ir, "shape_invariant").is_none() {
        compatible(ir, op, inputs, results)?;
    }
    let pairs = [
        (inputs, cond),
        (inputs, body),
        (results, yielded),
        (results, cond),
        (results, body),
        (yielded, cond),
        (yielded, body),
        (cond, body),
    ];
    for (first, second) in pairs {
        compatible(ir, op, first, second)?;
    }
    Ok(())
}

/// Checks the signatures of the functions of a `tf.While`.
pub(super) fn loop_functions(
    ir: &Ir,
    op: Op,
    cond: Attr,
    body: Attr,
    tables: &mut SymbolTables,
) -> Result<()> {
    let (cond_inputs, flags) = signature_of(ir, op, cond, tables)?;
    let (body_inputs, yielded) = signature_of(ir, op, body, tables)?;
    ensure!(flags.len() == 1, op, ir, "must have a condition with exactly one result");
    loop_types(ir, op, cond_inputs, body_inputs, yielded)
}

pub(super) fn while_region(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    while_attrs(op, ir)?;
    let cond = op.region_at(ir, 0);
    let body = op.region_at(ir, 1);
    for exit in cond.exits(ir) {
        let has_flag = exit.operand_types(ir).next().is_some_and(|ty| BoolScalar::accepts(ir, ty));
        ensure!(has_flag, op, ir, "must have a condition that yields a tensor<i1> first");
        let rest = exit.operands(ir).slice(1..);
        let is_forwarded = rest.is_empty() || rest.eq(cond.arguments(ir));
        ensure!(
            is_forwarded,
            op,
            ir,
            "must have a condition that forwards all its arguments in order, or none"
        );
    }

    let cond_inputs: Vec<Type> = cond.arguments(ir).types(ir).collect();
    let body_inputs: Vec<Type> = body.arguments(ir).types(ir).collect();
    let yielded: Vec<Type> = body.exits(ir).flat_map(|exit| exit.operand_types(ir)).collect();
    loop_types(ir, op, &cond_inputs, &body_inputs, &yielded)
}
