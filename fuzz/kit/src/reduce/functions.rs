//! Steps on functions and calls.

use regionir::prelude::*;
use regionir::transforms::{inline, symbol_dce};
use regionir::{SymbolUsers, Visibility};

use super::plan::Plan;
use super::replacement::{Preference, Replacements};
use super::traversal::{defined_functions, ops_backward, values_of};
use crate::Program;
use crate::program::function_body;

/// Makes one function the only public one, and erases all that it does not need.
pub(super) fn keep_one(program: &Program) -> Plan {
    // For more functions, dropping half of the symbols at a time is faster. This step runs again
    // later.
    const MAX_FUNCTIONS: usize = 32;
    let mut targets = defined_functions(program);
    if targets.len() > MAX_FUNCTIONS {
        targets.clear();
    }
    Plan::one_by_one(targets, |program, entry| {
        for function in defined_functions(program) {
            program.ir.set_visibility(function, Visibility::Private);
        }
        program.ir.set_visibility(entry, Visibility::Public);
        symbol_dce::run(&mut program.ir, program.module)
    })
}

/// A call to inline.
#[derive(Clone, Copy)]
struct CallSite {
    call: Op,
    callee: Op,
    /// How many references there are to the callee, including this one.
    use_count: usize,
    /// Another op that refers to the callee.
    other_user: Option<Op>,
}

/// Inlines one call. If the callee has at most two calls, this inlines all of them and erases the
/// callee.
pub(super) fn inline(program: &Program) -> Plan {
    let Program { ir, module } = program;
    let mut tables = SymbolTables::new();
    let symbol_users = SymbolUsers::new(ir, *module, &mut tables);
    let targets = ops_backward(program).filter_map(|call| {
        let Callee::Symbol(name) = call.interface::<dyn Call>(ir)?.callee(ir) else { return None };
        let callee = tables.resolve(ir, call, name)?;
        let users = symbol_users.of(callee);
        let other_user = users.iter().copied().find(|&user| user != call);
        Some(CallSite { call, callee, use_count: users.len(), other_user })
    });
    Plan::one_by_one(targets, |program, site| inline_site(&mut program.ir, site).is_ok())
}

fn inline_site(ir: &mut Ir, site: CallSite) -> Result<()> {
    if site.use_count > 2 {
        inline::call(ir, site.call, site.callee)?;
        return Ok(());
    }
    // Two copies of a short body are smaller than the function and its two calls.
    if let Some(other) = site.other_user {
        inline::call(ir, other, site.callee)?;
    }
    inline::last_call(ir, site.call, site.callee)?;
    Ok(())
}

/// Makes a function that nothing calls return just one of its values, whatever its type.
pub(super) fn return_earlier(program: &Program) -> Plan {
    // For a larger body, erasing ops is faster.
    const MAX_VALUES: usize = 100;
    let Program { ir, module } = program;
    let symbol_users = SymbolUsers::new(ir, *module, &mut SymbolTables::new());
    let mut targets = Vec::new();
    for function in defined_functions(program) {
        let body = function_body(ir, function).expect("the function is defined");
        let values: Vec<Value> = body.blocks(ir).flat_map(|block| values_of(ir, block)).collect();
        if symbol_users.of(function).is_empty() && values.len() <= MAX_VALUES {
            targets.extend(values.into_iter().map(|value| (function, value)));
        }
    }
    Plan::one_by_one(targets, |program, (function, value)| return_only(program, function, value))
}

/// Makes `value` the only result of the function `op`. An exit that `value` does not dominate
/// returns another value of its type.
fn return_only(Program { ir, module }: &mut Program, op: Op, value: Value) -> bool {
    let Some(function) = op.interface::<dyn Function>(ir) else { return false };
    let ty = value.ty(ir);
    let mut replacements = Replacements::new(*module, Preference::DEFAULT);
    let exits = function.body(ir).exits(ir).filter(|exit| !exit.has(ir, Traits::NO_RETURN));
    for exit in exits.collect::<Vec<Op>>() {
        let Some(returned) = replacements.find(ir, exit, ty, &[value]) else { return false };
        ir.set_operands(exit, &[returned]);
    }

    let Some((inputs, _)) = function.function_type(ir).signature(ir) else { return false };
    let inputs = inputs.iter().enumerate().map(|(index, &ty)| (ty, Some(index))).collect();
    function.set_signature(ir, &Signature { inputs, results: vec![(ty, None)] });
    true
}
