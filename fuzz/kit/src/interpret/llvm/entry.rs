//! Calling an `llvm.func` from outside the program.

use regionir::dialects::memref::MemRefType;
use regionir::prelude::*;
use regionir_llvm::{FuncOp, is_compatible_type};

use super::calls::{run_body, with_copies};
use super::descriptors::{lower_arguments, raise_results};
use super::record;
use super::values::{spell_out, unsupported};
use crate::interpret::llvm_state::{Source, SourceCall};
use crate::interpret::machine::{Evaluation, Machine};
use crate::interpret::run::Original;
use crate::interpret::{Datum, Event, Halt, Step};
use crate::program::is_lowered;

/// Why the data that the original run exchanged with its surroundings have no lowered form here.
pub(crate) fn lowering_obstacle(original: Original<'_>) -> Option<String> {
    let Original { ir, function, run } = original;
    let function_type = function.interface::<dyn Function>(ir)?.function_type(ir);
    let (inputs, results) = function_type.signature(ir)?;
    let calls = run.trace.iter().filter(|event| is_call(ir, event)).map(|event| event.op);
    let passed = calls.flat_map(|call| call.operand_types(ir).chain(call.result_types(ir)));
    let is_number =
        |ty: Type| ty == ir.index_type() || ty.int_width(ir).is_some() || is_lowered_float(ir, ty);
    let has_lowered_form = |&ty: &Type| match ty.kind(ir) {
        TypeKind::MemRef { element, .. } => MemRefType::of(ir, ty).is_some() && is_number(element),
        TypeKind::Float(_) => is_number(ty),
        TypeKind::Vector { .. } => false,
        _ => true,
    };
    let ty =
        inputs.iter().chain(results).copied().chain(passed).find(|ty| !has_lowered_form(ty))?;
    Some(format!("passes '{}' in or out, whose lowered form is not known", ty.display(ir)))
}

fn is_lowered_float(ctx: &Context, ty: Type) -> bool {
    ty.float_format(ctx).is_some() && is_compatible_type(ctx, ty)
}

fn is_call(ir: &Ir, event: &Event) -> bool {
    event.op.interface::<dyn Call>(ir).is_some()
}

/// Calls `function`, if it is an `llvm.func` with a body.
pub(in crate::interpret) fn enter(
    machine: &mut Machine<'_>,
    function: Op,
    arguments: &[Datum],
    original: Option<Original<'_>>,
) -> Option<Evaluation> {
    let ir = machine.ir;
    let function = function.cast::<FuncOp>(ir).filter(|function| !function.is_declaration(ir))?;
    let step = &mut Step { machine, op: *function, operands: &[] };
    Some(
        match original.filter(|&original| is_lowered(ir, *function, original.ir, original.function))
        {
            Some(original) => run_lowered(step, function, arguments, original),
            None => run(step, function, arguments),
        },
    )
}

const WRONG_COUNT: &str = "takes a different number of arguments";

fn run(step: &mut Step<'_, '_>, function: FuncOp, arguments: &[Datum]) -> Evaluation {
    let ir = step.ir();
    let types = function.function_type(ir).params;
    if types.len() != arguments.len() {
        return Err(unsupported(step, WRONG_COUNT));
    }
    let spelled = arguments.iter().zip(types).map(|(datum, ty)| spell_out(step, datum.clone(), ty));
    let arguments = spelled.collect::<Result<Vec<_>, Halt>>()?;
    let results = call(step, function, &arguments)?;
    record::stop(step, None, &results, function.result_type(ir).as_slice())?;
    Ok(results)
}

/// Calls the function that the original one was lowered to. `arguments` and the results have the
/// form that they have in the original.
fn run_lowered(
    step: &mut Step<'_, '_>,
    function: FuncOp,
    arguments: &[Datum],
    original: Original<'_>,
) -> Evaluation {
    let ir = step.ir();
    step.machine.llvm.source = Some(source(original));
    let arguments = lower_arguments(step, arguments, &function.function_type(ir).params)?;
    let arguments = arguments.ok_or_else(|| unsupported(step, WRONG_COUNT))?;

    let results = call(step, function, &arguments)?;
    let result_type = function.result_type(ir);
    let raised = match (results.first().zip(result_type), &original.run.outcome) {
        (Some((result, ty)), Ok(expected)) => raise_results(step, result, ty, expected)?,
        _ => results.clone(),
    };
    record::stop(step, None, &results, result_type.as_slice())?;
    Ok(raised)
}

fn call(step: &mut Step<'_, '_>, function: FuncOp, arguments: &[Datum]) -> Evaluation {
    record::stop(step, None, &[], &[])?;
    record::supply(step, arguments, &function.function_type(step.ir()).params)?;
    with_copies(step, function, arguments, |step, arguments| run_body(step, function, arguments))
}

fn source(original: Original<'_>) -> Source {
    let Original { ir, function, run } = original;
    let call = |event: &Event| SourceCall {
        arguments: event.operands.clone(),
        result_types: event.op.result_types(ir).collect(),
    };
    let neighbours = function.parent_block(ir).into_iter().flat_map(|block| block.ops(ir));
    Source {
        symbols: neighbours.filter_map(|op| op.symbol_name(ir)).collect(),
        calls: run.trace.iter().filter(|event| is_call(ir, event)).map(call).collect(),
    }
}
