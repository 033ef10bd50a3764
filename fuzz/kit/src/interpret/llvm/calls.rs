//! Calls, of functions with a body and of external ones.

use regionir::prelude::*;
use regionir_llvm::{CallOp, FuncOp};

use super::contents::{read, write};
use super::descriptors::{lower_results, raise_arguments};
use super::objects::{allocate, is_interposed, symbol};
use super::values::{layout, rule_out_native, spell_out, stride, undefined};
use super::{library, record};
use crate::interpret::machine::Evaluation;
use crate::interpret::memory::Storage;
use crate::interpret::{Datum, Halt, Step};

pub(super) fn call(step: &mut Step<'_, '_>, op: CallOp) -> Evaluation {
    let ir = step.ir();
    let operands = &step.operands()[..op.callee_operands(ir).len()];
    let (callee, arguments) = match op.attr(ir, "callee") {
        Some(name) => (&Datum::Constant(name), operands),
        None => (&operands[0], &operands[1..]),
    };
    let types: Vec<_> = op.arguments(ir).types(ir).collect();
    if let Datum::Opaque(_) = callee {
        rule_out_native(step, "calls a function pointer from outside the program");
        return call_external(step, callee, None, arguments, &types);
    }

    let function = symbol(step, callee).ok().and_then(|symbol| symbol.cast::<FuncOp>(ir));
    let function =
        function.ok_or_else(|| undefined(step, "calls something that is not a function"))?;
    if op.attr(ir, "callee").is_none() && function.function_type(ir) != op.callee_type(ir) {
        return Err(undefined(step, "calls a function of another type"));
    }
    if function.cconv(ir) != op.cconv(ir) {
        return Err(undefined(step, "calls a function of another calling convention"));
    }
    if let Some(name) = library_name(step, function)
        && let Some(evaluation) =
            library::call(&mut Step { machine: step.machine, op: *op, operands: arguments }, name)
    {
        return evaluation;
    }

    with_copies(step, function, arguments, |step, arguments| {
        if function.is_declaration(ir) || is_interposed(step, *function) {
            if arguments.len() > function.function_type(ir).params.len() {
                rule_out_native(step, "passes variadic arguments to an external function");
            }
            return call_external(step, callee, function.symbol_name(ir), &arguments, &types);
        }
        run_body(step, function, arguments)
    })
}

/// The name of `function`, if it might be in the C library.
fn library_name<'ir>(step: &Step<'_, 'ir>, function: FuncOp) -> Option<&'ir str> {
    let ir = step.ir();
    let name = function.symbol_name(ir).filter(|_| function.is_declaration(ir))?;
    let source = step.machine.llvm.source.as_ref();
    if source.is_some_and(|source| source.symbols.contains(name)) { None } else { name.as_str(ir) }
}

/// Runs the body of `function`, which does not get the variadic arguments.
pub(super) fn run_body(
    step: &mut Step<'_, '_>,
    function: FuncOp,
    mut arguments: Vec<Datum>,
) -> Evaluation {
    let body = function.body(step.ir());
    arguments.truncate(body.arguments(step.ir()).len());
    step.machine.call_body(body, arguments)
}

/// Runs `call` with a copy on the stack in place of each argument that `function` takes `byval`.
pub(super) fn with_copies(
    step: &mut Step<'_, '_>,
    function: FuncOp,
    arguments: &[Datum],
    call: impl FnOnce(&mut Step<'_, '_>, Vec<Datum>) -> Evaluation,
) -> Evaluation {
    let ir = step.ir();
    let frame = step.machine.memory.start_frame();
    let mut arguments = arguments.to_vec();
    for (index, argument) in arguments.iter_mut().enumerate() {
        let attr = |name| function.arg_attr(ir, index, name);
        let Some(ty) = attr("llvm.byval").and_then(|ty| ty.as_type(ir)) else { continue };
        let size = stride(step, ty)?;
        let stated = attr("llvm.align").and_then(|alignment| alignment.as_int(ir)?.to());
        let bytes = read(step, argument, size, stated.unwrap_or(1))?;
        let alignment = stated.unwrap_or(layout(step, ty)?.alignment.abi);
        *argument = allocate(step, Storage::Stack, size, alignment);
        write(step, argument, bytes, 1)?;
    }
    let results = call(step, arguments);
    step.machine.memory.end_frame(frame);
    results
}

/// An event. In a lowered program, it is the event of the call that it was lowered from.
fn call_external(
    step: &mut Step<'_, '_>,
    callee: &Datum,
    name: Option<Ident>,
    arguments: &[Datum],
    types: &[Type],
) -> Evaluation {
    let ir = step.ir();
    let op = step.op;
    let result_types: Vec<_> = op.result_types(ir).collect();
    if op.own_effects(ir).is_some() {
        rule_out_native(step, "calls an external function whose effects are limited");
    }
    let source = step.machine.llvm.source.as_mut().and_then(|source| source.calls.pop_front());
    let raised = match &source {
        Some(source) => raise_arguments(step, arguments, types, &source.arguments)?,
        None => None,
    };
    record::stop(step, name, arguments, types)?;

    let results = match source.zip(raised) {
        Some((source, raised)) => {
            let results =
                step.machine.call_external_for(op, callee, &raised, &source.result_types)?;
            let lowered = result_types.iter().map(|&ty| lower_results(step, &results, ty));
            lowered.collect::<Result<Vec<_>, Halt>>()?
        }
        None => {
            let results = step.machine.call_external(op, callee, arguments)?;
            let spelled = results
                .into_iter()
                .zip(&result_types)
                .map(|(datum, &ty)| spell_out(step, datum, ty));
            spelled.collect::<Result<_, _>>()?
        }
    };
    record::supply(step, &results, &result_types)?;
    Ok(results)
}
