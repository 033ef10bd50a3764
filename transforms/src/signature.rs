//! Changing the inputs and results of a function, and of each op that runs it.
//!
//! [`slots`] finds the users of a function and changes them all at once. Here the caller finds the
//! users, for example with [`unshare`](crate::unshare), and changes the function and each user
//! separately. Until all are changed, they disagree. Each step takes time linear in the lists that
//! it changes. Argument and result attributes are kept in step.
//!
//! A *call* is an op with [`Call`], or one whose [`RegionFlow`] passes operands to a function.
//!
//! ```
//! use regionir::dialects::{self, func};
//! use regionir::prelude::*;
//! use regionir::transforms::signature;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @g() { return }
//!      func.func @f(%x: i32) { call @g() : () -> ()  return }",
//! )?;
//! let g = module.body(&ir).first_op(&ir).unwrap();
//! let call = module.walk_of::<func::CallOp>(&ir).next().unwrap();
//! let x = call.parent_block(&ir).unwrap().argument_at(&ir, 0);
//! let ty = x.ty(&ir);
//! signature::add_inputs(&mut ir, g, &[ty]);
//! assert!(module.verify(&ir).is_err());
//! signature::add_at_call(&mut ir, call, &[x], &[]);
//! module.verify(&ir)?;
//! # Ok::<(), Diagnostic>(())
//! ```

use std::ops::Range;

use regionir_ir::interfaces::{Call, Function, Place, RegionFlow, Signature};
use regionir_ir::{Block, HandleSet, Ir, Op, Result, Type, Use, Value};

use crate::flow::{clip, returning_exits};
use crate::slots::{self, Position};

/// The positions of the operands that `op` passes to its functions, if it is a call.
pub fn passed_operands(ir: &Ir, op: impl Into<Op>) -> Option<Range<usize>> {
    let op = op.into();
    if let Some(call) = op.interface::<dyn Call>(ir) {
        return Some(call.argument_range(ir));
    }
    let mut edges = op.interface::<dyn RegionFlow>(ir)?.edges(ir).into_iter();
    let edge =
        edges.find(|edge| edge.from == Place::Op && matches!(edge.to, Place::Function(_)))?;
    Some(clip(&edge.sources, op.operands(ir).len()))
}

/// Gives `function` the types of its arguments and of what its first exit returns. New inputs and
/// results must be at the ends.
///
/// # Panics
///
/// If `function` is not a function with a body. The same holds for every function in this module
/// with a `function` parameter.
#[track_caller]
pub fn refresh(ir: &mut Ir, function: impl Into<Op>) {
    let (function, entry) = definition(ir, function.into());
    let (inputs, results) = function.function_type(ir).signature(ir).unwrap_or_default();
    let exit = returning_exits(ir, function.body(ir)).next();
    let returned = exit.map_or(results.to_vec(), |exit| exit.operand_types(ir).collect());
    let signature = Signature {
        inputs: extended(entry.arguments(ir).types(ir), inputs.len()),
        results: extended(returned, results.len()),
    };
    function.set_signature(ir, &signature);
}

/// Appends inputs to `function`, [refreshes](refresh) it, and returns their arguments.
#[doc(alias = "insertArguments")]
#[track_caller]
pub fn add_inputs(ir: &mut Ir, function: impl Into<Op>, types: &[Type]) -> Vec<Value> {
    let function = function.into();
    let (_, entry) = definition(ir, function);
    let first = entry.arguments(ir).len();
    ir.insert_arguments(entry, first, function.loc(ir), types);
    refresh(ir, function);
    entry.arguments(ir).slice(first..).to_vec()
}

/// Makes each exit of `function` return `values` too, and [refreshes](refresh) it.
#[doc(alias = "insertResults")]
#[track_caller]
pub fn add_results(ir: &mut Ir, function: impl Into<Op>, values: &[Value]) {
    let function = function.into();
    for exit in exits(ir, function) {
        ir.add_operands(exit, values);
    }
    refresh(ir, function);
}

/// Removes the `inputs` and `results` of `function`, by their indices.
///
/// # Errors
///
/// If there is no such input or result, or if an argument is used other than as one of `results`.
#[doc(alias = "eraseArguments", alias = "eraseResults")]
#[track_caller]
pub fn remove(
    ir: &mut Ir,
    function: impl Into<Op>,
    inputs: &[usize],
    results: &[usize],
) -> Result<()> {
    let function = function.into();
    let (_, entry) = definition(ir, function);
    let exits = exits(ir, function);
    let returns = exits.iter().flat_map(|&op| results.iter().map(move |&index| Use { op, index }));
    let arguments = inputs.iter().map(|&index| entry.arguments(ir).get(index));
    let mut positions = removable_positions(ir, function, returns, arguments)?;
    positions.extend(results.iter().map(|&index| Position::Output(function, index)));
    slots::remove_positions(ir, positions.into_iter(), &[]);
    Ok(())
}

/// Makes the call `op` pass `values` too, and gives it further results, which it returns.
///
/// # Panics
///
/// If `op` is not a call.
#[track_caller]
pub fn add_at_call(ir: &mut Ir, op: impl Into<Op>, values: &[Value], types: &[Type]) -> Vec<Value> {
    let op = op.into();
    let passed = passed_operands(ir, op).expect(NO_CALL);
    let first = op.results(ir).len();
    ir.insert_operands(op, passed.end, values);
    ir.insert_results(op, first, types);
    if let Some(call) = op.interface::<dyn Call>(ir) {
        let inputs = op.operands(ir).slice(call.argument_range(ir));
        let signature = Signature {
            inputs: extended(inputs.types(ir), passed.len()),
            results: extended(op.result_types(ir), first),
        };
        call.signature_changed(ir, &signature);
    }
    op.results(ir).slice(first..).to_vec()
}

/// Makes the call `op` stop passing `inputs`, which count from its first
/// [passed operand](passed_operands), and removes its `results`.
///
/// # Errors
///
/// If there is no such operand or result, or if one of the results is used.
///
/// # Panics
///
/// If `op` is not a call.
#[track_caller]
pub fn remove_at_call(
    ir: &mut Ir,
    op: impl Into<Op>,
    inputs: &[usize],
    results: &[usize],
) -> Result<()> {
    let op = op.into();
    let passed = passed_operands(ir, op).expect(NO_CALL);
    // An input that does not exist gets an index that no operand has, which is reported below.
    let operand =
        |&input: &usize| Use { op, index: passed.clone().nth(input).unwrap_or(usize::MAX) };
    let operands = inputs.iter().map(operand);
    let values = results.iter().map(|&index| op.results(ir).get(index));
    let positions = removable_positions(ir, op, operands, values)?;
    slots::remove_positions(ir, positions.into_iter(), &[]);
    Ok(())
}

const NO_CALL: &str = "the op passes no operands to a function";

/// `op` as a function, and its entry block.
#[track_caller]
fn definition(ir: &Ir, op: Op) -> (Box<dyn Function>, Block) {
    let function = op.interface::<dyn Function>(ir).expect("the op is not a function");
    let entry = function.body(ir).entry(ir).expect("the function has no body");
    (function, entry)
}

#[track_caller]
fn exits(ir: &Ir, function: Op) -> Vec<Op> {
    let (function, _) = definition(ir, function);
    returning_exits(ir, function.body(ir)).collect()
}

/// The inputs or results of a [`Signature`]: each type, with its former position. The first
/// `old_count` keep their positions, and the others are new.
fn extended(types: impl IntoIterator<Item = Type>, old_count: usize) -> Vec<(Type, Option<usize>)> {
    types
        .into_iter()
        .enumerate()
        .map(|(index, ty)| (ty, (index < old_count).then_some(index)))
        .collect()
}

/// The positions of `operands` and `values`, if they exist and only those operands use the values.
fn removable_positions(
    ir: &Ir,
    owner: Op,
    operands: impl Iterator<Item = Use>,
    values: impl Iterator<Item = Option<Value>>,
) -> Result<HandleSet<Position>> {
    let missing = || owner.error(ir, "lacks an input or a result that should be removed");
    let mut positions = HandleSet::new();
    for operand in operands {
        if operand.index >= operand.op.operands(ir).len() {
            return Err(missing());
        }
        positions.insert(Position::Operand(operand));
    }
    for value in values {
        let value = value.ok_or_else(missing)?;
        slots::check_unused(ir, value, |operand| positions.contains(operand.into()))?;
        positions.insert(Position::Value(value));
    }
    Ok(positions)
}
