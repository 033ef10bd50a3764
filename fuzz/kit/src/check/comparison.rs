//! Comparing the behaviour of two programs, by calling their public functions.

use std::collections::BTreeSet;

use regionir::prelude::*;

use super::failure::Problem;
use super::summary::Summary;
use crate::interpret::display_list;
use crate::random::mix;
use crate::{Interpreter, Program, Run};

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
}

impl Comparison<'_> {
    /// Calls each entry point of both programs with the same arguments, and counts the runs. The
    /// error describes the first difference that is not allowed.
    pub(super) fn run(&self, before: &Program, after: &Program) -> Result<Summary, Problem> {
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
            let inputs = input_types(old_ir, old);
            if input_types(new_ir, new).len() != inputs.len() {
                let difference = "takes a different number of arguments";
                let message = format!("The public function @{name} {difference}.");
                return Err(Problem::of_entry(name, difference, message));
            }

            for call in 0..self.calls {
                let seed = mix(self.seed, call.into());
                let arguments = self.interpreter.arguments(old_ir, inputs, seed);
                let expected =
                    self.interpreter.run_salted(old_ir, old, &arguments, seed, self.fuel);
                if !expected.is_binding() {
                    summary.add_skipped_runs(skip_reason(&expected), 1);
                    continue;
                }

                summary.compared_runs += 1;
                let actual =
                    self.interpreter.run_salted(new_ir, new, &arguments, seed, output_fuel);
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
            }
        }
        Ok(summary)
    }
}

/// Why `run` cannot be compared. It must not be [binding](Run::is_binding).
fn skip_reason(run: &Run) -> String {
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

fn input_types(ir: &Ir, op: Op) -> &[Type] {
    let Some(function) = op.interface::<dyn Function>(ir) else { return &[] };
    function.function_type(ir).signature(ir).map_or(&[], |(inputs, _)| inputs)
}
