//! Steps on functions and calls.

use regionir::prelude::*;
use regionir::transforms::{inline, symbol_dce};
use regionir::{SymbolUsers, Visibility};

use super::plan::{Plan, ops_backward, values_of};
use super::stand_in::{Choice, StandIns};
use crate::Program;

/// The functions within the module that have a body, with that.
pub(super) fn definitions(Program { ir, module }: &Program) -> Vec<(Op, Region)> {
    let functions = module.walk(ir).skip(1);
    let bodies = functions.filter_map(|op| Some((op, op.interface::<dyn Function>(ir)?.body(ir))));
    bodies.filter(|(_, body)| !body.is_empty(ir)).collect()
}

/// A signature in which everything stays where it is.
pub(super) fn unchanged(
    inputs: impl Iterator<Item = Type>,
    results: impl Iterator<Item = Type>,
) -> Signature {
    let keep = |(index, ty)| (ty, Some(index));
    Signature {
        inputs: inputs.enumerate().map(keep).collect(),
        results: results.enumerate().map(keep).collect(),
    }
}

fn edit_signature(ir: &mut Ir, op: Op, edit: impl FnOnce(&mut Signature)) -> Option<()> {
    let function = op.interface::<dyn Function>(ir)?;
    let (inputs, results) = function.function_type(ir).signature(ir)?;
    let mut signature = unchanged(inputs.iter().copied(), results.iter().copied());
    edit(&mut signature);
    function.set_signature(ir, &signature);
    Some(())
}

/// Adds an input to `function`, but not to its calls.
pub(super) fn add_argument(ir: &mut Ir, function: Op, ty: Type) -> Option<Value> {
    let entry = function.interface::<dyn Function>(ir)?.body(ir).entry(ir)?;
    edit_signature(ir, function, |signature| signature.inputs.push((ty, None)))?;
    Some(ir.add_argument(entry, function.loc(ir), ty))
}

/// Makes one function the only public one, and drops all that it does not need.
pub(super) fn keep_one(program: &Program) -> Plan {
    // Halving gets through a big module sooner, and this step comes round again.
    const MAX_FUNCTIONS: usize = 32;
    let functions = Some(definitions(program)).filter(|it| it.len() <= MAX_FUNCTIONS);
    Plan::one_by_one(functions.unwrap_or_default(), |program, (entry, _)| {
        for (function, _) in definitions(program) {
            program.ir.set_visibility(function, Visibility::Private);
        }
        program.ir.set_visibility(entry, Visibility::Public);
        symbol_dce::run(&mut program.ir, program.module).then_some(())
    })
}

/// Puts a function's body in place of all its calls, or of one.
pub(super) fn inline(program: &Program) -> Plan {
    let Program { ir, module } = program;
    let mut tables = SymbolTables::new();
    let users = SymbolUsers::new(ir, *module, &mut tables);
    let sites = ops_backward(program).filter_map(|op| {
        let Callee::Symbol(name) = op.interface::<dyn Call>(ir)?.callee(ir) else { return None };
        let callee = tables.resolve(ir, op, name)?;
        let other = users.of(callee).iter().copied().find(|&it| it != op);
        Some((op, callee, users.of(callee).len(), other))
    });
    Plan::one_by_one(sites, |Program { ir, .. }, (call, callee, count, other)| {
        // Two copies of a short body are smaller than the function and its calls.
        if let (2, Some(other)) = (count, other) {
            inline::call(ir, other, callee).ok()?;
        }
        let inline = if count <= 2 { inline::last_call } else { inline::call };
        inline(ir, call, callee).ok().map(drop)
    })
}

/// Makes a function that nothing calls return just one of its values, whatever its type.
pub(super) fn return_earlier(program: &Program) -> Plan {
    // Erasing ops gets through a big body sooner.
    const MAX_VALUES: usize = 100;
    let Program { ir, module } = program;
    let users = SymbolUsers::new(ir, *module, &mut SymbolTables::new());
    let mut sites = Vec::new();
    for (function, body) in definitions(program) {
        let values: Vec<Value> = body.blocks(ir).flat_map(|block| values_of(ir, block)).collect();
        if users.of(function).is_empty() && values.len() <= MAX_VALUES {
            sites.extend(values.into_iter().map(|value| (function, body, value)));
        }
    }
    Plan::one_by_one(sites, |Program { ir, module }, (function, body, value)| {
        let ty = value.ty(ir);
        let mut stand_ins = StandIns::new(*module, Choice::Related(0));
        let exits = body.exits(ir).filter(|exit| !exit.has(ir, Traits::NO_RETURN));
        for exit in exits.collect::<Vec<Op>>() {
            let returned = stand_ins.find(ir, exit, ty, &[value])?;
            ir.set_operands(exit, &[returned]);
        }
        edit_signature(ir, function, |signature| signature.results = vec![(ty, None)])
    })
}
