//! Comparing the behaviour of two programs, by calling their public functions.

use std::collections::BTreeSet;

use regionir::prelude::*;

use super::boundaries::move_to_boundaries;
use super::failure::Problem;
use super::signatures::{DataMap, SignatureChange};
use super::summary::Summary;
use crate::interpret::{Original, display_list};
use crate::program::is_lowered;
use crate::random::mix;
use crate::{Datum, Interpreter, Program, Run};

/// A correct output may execute more ops than its input, so it gets this many times the fuel.
const OUTPUT_FUEL_FACTOR: u64 = 16;

/// How two programs are run for a comparison.
#[derive(Clone, Copy)]
pub(super) struct Comparison<'a> {
    pub interpreter: &'a Interpreter,
    /// How many times each function is called.
    pub calls: u32,
    /// The seed of the arguments.
    pub seed: u64,
    /// How many ops a run of the input may execute.
    pub fuel: u64,
    pub arguments_map: &'a DataMap,
    pub results_map: &'a DataMap,
}

/// A run of the output that has been found to refine the `original` run.
#[cfg_attr(not(feature = "llvm"), expect(dead_code))]
pub(super) struct ComparedRun<'a> {
    pub function: Op,
    pub arguments: &'a [Datum],
    pub salt: u64,
    pub fuel: u64,
    pub original: Original<'a>,
}

impl Comparison<'_> {
    /// Calls each entry point of both programs with the same arguments, and counts the runs. The
    /// error describes the first difference that is not allowed.
    pub(super) fn run(&self, before: &Program, after: &Program) -> Result<Summary, Problem> {
        self.run_and_visit(before, after, &mut |_| {})
    }

    /// Like [`run`](Self::run), but also gives each compared run to `visit`.
    pub(super) fn run_and_visit(
        &self,
        before: &Program,
        after: &Program,
        visit: &mut dyn FnMut(ComparedRun<'_>),
    ) -> Result<Summary, Problem> {
        let old_ir = &before.ir;
        let new_ir = &after.ir;
        let new_symbols = SymbolTable::new(new_ir, after.module);
        let output_fuel = self.fuel.saturating_mul(OUTPUT_FUEL_FACTOR);
        let mut summary = Summary::default();

        for old in before.entry_points() {
            let Some(symbol) = old.symbol_name(old_ir) else { continue };
            let name = symbol.display(old_ir);
            let Some(new) = new_symbols.get(new_ir, symbol) else {
                let message = format!("The public function @{name} is gone.");
                return Err(Problem::of_entry(name, "is gone", message));
            };
            let (inputs, results) = signature(old_ir, old);
            let (new_inputs, new_results) = signature(new_ir, new);
            let has_new_type = (inputs, results) != (new_inputs, new_results);
            let change = |old_types, new_types| {
                let interpreter = self.interpreter;
                has_new_type.then_some(SignatureChange {
                    ctx: old_ir,
                    function: symbol,
                    old_types,
                    new_types,
                    interpreter,
                })
            };
            let input_change = change(inputs, new_inputs);
            let result_change = change(results, new_results);
            // The interpreter itself turns the arguments of a lowered function into descriptors.
            let is_lowered = is_lowered(new_ir, new, old_ir, old);

            for call in 0..self.calls {
                let seed = mix(self.seed, call.into());
                let mut arguments = self.interpreter.arguments(old_ir, inputs, seed);
                if call % 2 == 1 {
                    move_to_boundaries(self.interpreter, old_ir, old, &mut arguments, seed);
                }
                let new_arguments =
                    self.arguments_map.apply(input_change.as_ref(), arguments.clone());
                if !is_lowered && new_arguments.len() != new_inputs.len() {
                    let difference = "takes a different number of arguments";
                    let message = format!(
                        "The public function @{name} {difference}: {} in place of {}.\nIf the pass \
                         is meant to change them, say how with `Checker::map_arguments`.",
                        new_inputs.len(),
                        new_arguments.len(),
                    );
                    return Err(Problem::of_entry(name, difference, message));
                }

                let mut expected =
                    self.interpreter.run_salted(old_ir, old, &arguments, seed, self.fuel);
                if !expected.is_binding() {
                    summary.add_skipped_runs(skip_reason(&expected), 1);
                    continue;
                }

                expected.outcome = expected
                    .outcome
                    .map(|data| self.results_map.apply(result_change.as_ref(), data));
                let original = Original { ir: old_ir, function: old, run: &expected };
                #[cfg(feature = "llvm")]
                if is_lowered
                    && let Some(reason) = crate::interpret::llvm::lowering_obstacle(original)
                {
                    summary.add_skipped_runs(reason, 1);
                    continue;
                }

                summary.compared_runs += 1;
                let actual = self.interpreter.run_transformed(
                    new_ir,
                    new,
                    &new_arguments,
                    seed,
                    output_fuel,
                    original,
                );
                if let Some(deviation) = actual.deviation_from(new_ir, &expected) {
                    let message = format!(
                        "In @{name}({}), {deviation}.\nBefore, it {}\nAfter, it {}{}",
                        display_list(old_ir, &arguments),
                        expected.display(old_ir),
                        actual.display(new_ir),
                        missing_semantics_hint(old_ir, &expected, &actual),
                    );
                    return Err(Problem::of_entry(name, &deviation, message));
                }
                visit(ComparedRun {
                    function: new,
                    arguments: &new_arguments,
                    salt: seed,
                    fuel: output_fuel,
                    original,
                });
            }
        }
        Ok(summary)
    }
}

/// Why `run` cannot be compared. It must not be [binding](Run::is_binding).
pub(super) fn skip_reason(run: &Run) -> String {
    match &run.outcome {
        Err(halt) if run.is_determined => halt.to_string(),
        _ => "has several allowed results".into(),
    }
}

/// A line for the report if the runs executed ops without semantics. The failure may then be a
/// false alarm.
fn missing_semantics_hint(ctx: &Context, before: &Run, after: &Run) -> String {
    let ops = before.uninterpreted_ops.iter().chain(&after.uninterpreted_ops);
    let names: BTreeSet<_> = ops.map(|name| name.as_str(ctx)).collect();
    if names.is_empty() {
        return String::new();
    }
    let names = Vec::from_iter(names).join(", ");
    format!(
        "\nIf the pass relies on what these ops compute, define that with `Interpreter::op`: {names}"
    )
}

/// The types of the inputs and of the results of the function `op`.
fn signature(ir: &Ir, op: Op) -> (&[Type], &[Type]) {
    let function = op.interface::<dyn Function>(ir);
    function.and_then(|function| function.function_type(ir).signature(ir)).unwrap_or_default()
}
