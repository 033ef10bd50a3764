//! Comparing native code with the interpreter, on the output of a pipeline.

use regionir::prelude::*;
use regionir_llvm::FuncOp;

use super::comparison::{ComparedRun, Comparison, skip_reason};
use super::failure::{FailureKind, Problem};
use super::summary::Summary;
use crate::interpret::display_list;
use crate::interpret::recording::Recording;
use crate::native::script::Script;
use crate::native::{Backend, driver};
use crate::{Datum, Halt, Program, Run};

/// A run of the interpreter that native code must repeat.
struct RecordedRun {
    entry: FuncOp,
    arguments: Vec<Datum>,
    run: Run,
    recording: Recording,
}

/// Repeats in native code each run of `output` that `comparison` compares with one of `input`.
pub(super) fn check(
    backend: &dyn Backend,
    comparison: &Comparison<'_>,
    input: &Program,
    output: &Program,
) -> Result<Summary, Problem> {
    let ir = &output.ir;
    let mut summary = Summary::default();
    let mut runs = Vec::new();
    let compared = comparison.run_and_visit(input, output, &mut |compared| match record(
        comparison, ir, compared,
    ) {
        Ok(run) => runs.push(run),
        Err(reason) => *summary.native_skip_reasons.entry(reason).or_default() += 1,
    })?;
    for (reason, count) in compared.skip_reasons {
        *summary.native_skip_reasons.entry(reason).or_default() += count;
    }
    if runs.is_empty() {
        return Ok(summary);
    }

    let script = Script::new(&runs.iter().map(|run| &run.recording).collect::<Vec<_>>());
    let entries: Vec<_> = runs.iter().map(|run| run.entry).collect();
    let driven = driver::add_driver(output, &script, &entries);
    let driven = driven.map_err(|error| Problem::of_error(FailureKind::BadInput, &error))?;
    let printed = backend.run(&driven).map_err(Problem::of_backend)?;
    let Some(difference) = script.first_difference(ir, &printed) else {
        return Ok(Summary { native_runs: runs.len() as u64, ..summary });
    };

    let RecordedRun { entry, arguments, run, .. } = &runs[difference.run];
    let SymbolName(name) = entry.sym_name(ir);
    let name = name.display(ir);
    let message = format!(
        "In @{name}({}), native code {}.\nIn the interpreter, it {}",
        display_list(ir, arguments),
        difference.message,
        run.display(ir),
    );
    Err(Problem { kind: FailureKind::Native, ..Problem::of_entry(name, difference.kind, message) })
}

/// Runs the output again, to record the run. The error says why native code cannot repeat it.
fn record(
    comparison: &Comparison<'_>,
    ir: &Ir,
    compared: ComparedRun<'_>,
) -> Result<RecordedRun, String> {
    let ComparedRun { function, arguments, salt, fuel, original } = compared;
    let entry = function.cast::<FuncOp>(ir).ok_or("is not a call of an 'llvm.func'")?;
    if let Err(halt) = &original.run.outcome {
        return Err(halt_reason(halt));
    }
    let (run, recording) =
        comparison.interpreter.record(ir, function, arguments, salt, fuel, original);
    match (&run.outcome, recording.obstacle) {
        _ if !run.is_binding() => Err(skip_reason(&run)),
        (Err(halt), _) => Err(halt_reason(halt)),
        (_, Some(obstacle)) => Err(obstacle.to_owned()),
        _ if !run.uninterpreted_ops.is_empty() => Err("runs an op without semantics".to_owned()),
        _ => Ok(RecordedRun { entry, arguments: arguments.to_vec(), run, recording }),
    }
}

fn halt_reason(halt: &Halt) -> String {
    if matches!(halt, Halt::Trap(_)) { "traps".to_owned() } else { halt.to_string() }
}
