//! Steps that erase or fold ops, or make them use earlier values.

use std::panic::{self, AssertUnwindSafe};

use regionir::SymbolUsers;
use regionir::prelude::*;
use regionir::transforms::fold::Folder;

use super::plan::Plan;
use super::replacement::{Preference, Replacements};
use super::traversal::{blocks_of, ops_backward};
use crate::Program;

fn is_erasable(ir: &Ir, op: Op) -> bool {
    !op.has(ir, Traits::TERMINATOR) && op.successors(ir).len() == 0
}

/// Erases symbols, and the ops that refer to them.
pub(super) fn drop_symbols(program: &Program) -> Plan {
    let symbols = ops_backward(program).filter(|op| op.symbol_name(&program.ir).is_some());
    Plan::in_chunks(symbols, |program, symbols| {
        let users = SymbolUsers::new(&program.ir, program.module, &mut SymbolTables::new());
        let mut ops = symbols.to_vec();
        for &symbol in symbols {
            ops.extend(users.of(symbol).iter().filter(|&&user| user != program.module));
        }
        erase_all(program, &ops, Preference::DEFAULT)
    })
}

/// Erases ops other than symbols, and replaces their results according to `preference`.
pub(super) fn erase(program: &Program, preference: Preference) -> Plan {
    let ir = &program.ir;
    // For an unused op, every preference gives the same candidate.
    let includes_unused = preference == Preference::DEFAULT;
    let ops = ops_backward(program).filter(|&op| {
        is_erasable(ir, op) && op.symbol_name(ir).is_none() && (includes_unused || op.is_used(ir))
    });
    Plan::in_chunks(ops, move |program, ops| erase_all(program, ops, preference))
}

/// Erases one op, with each kind of replacement in turn.
pub(super) fn replace(program: &Program) -> Plan {
    let ir = &program.ir;
    let mut targets = Vec::new();
    for op in ops_backward(program).filter(|&op| is_erasable(ir, op) && op.is_used(ir)) {
        targets.extend(Preference::alternatives().map(|preference| (op, preference)));
    }
    Plan::one_by_one(targets, |program, (op, preference)| erase_all(program, &[op], preference))
}

/// Erases `ops`, which may be nested in each other. Returns false if a result has no replacement.
fn erase_all(Program { ir, module }: &mut Program, ops: &[Op], preference: Preference) -> bool {
    let mut erased_ops = HandleSet::new();
    let mut replacements = Replacements::new(*module, preference);
    for root in ops {
        let mut walk = root.walk(ir);
        while let Some(op) = walk.next() {
            let is_new = erased_ops.insert(op);
            if !is_new {
                walk.skip_regions();
                continue;
            }
            let arguments = blocks_of(ir, op).flat_map(|block| block.arguments(ir));
            replacements.to_be_erased.extend(op.results(ir).chain(arguments));
        }
    }

    for &op in ops.iter().rev() {
        let operands = op.operands(ir).to_vec();
        for result in op.results(ir).to_vec() {
            if result.users(ir).all(|user| erased_ops.contains(user)) {
                continue;
            }
            if replacements.replace(ir, result, &operands).is_none() {
                return false;
            }
        }
    }

    let distinct_ops: HandleSet<Op> = ops.iter().copied().collect();
    ir.erase_ops(distinct_ops.iter());
    true
}

/// Changes one operand to an earlier value: one of the earliest in scope, or one that the operand
/// was computed from.
pub(super) fn use_earlier_values(program: &Program) -> Plan {
    const MAX_OF_EACH_KIND: usize = 4;
    let Program { ir, module } = program;
    let mut targets = Vec::new();
    let mut replacements = Replacements::new(*module, Preference::DEFAULT);
    for op in ops_backward(program) {
        for (index, old) in op.operands(ir).enumerate() {
            let near = replacements.near(ir, op, old.ty(ir));
            let earliest = near.into_iter().rev().take_while(|&value| value != old);
            let sources = old.defining_op(ir).map_or(Vec::new(), |op| op.operands(ir).to_vec());
            let sources = replacements.usable(ir, op, old.ty(ir), &sources).into_iter();
            for value in earliest.take(MAX_OF_EACH_KIND).chain(sources.take(MAX_OF_EACH_KIND)) {
                targets.push((op, index, value));
            }
        }
    }
    Plan::one_by_one(targets, |program, (op, index, value)| {
        program.ir.set_operand(op, index, value);
        true
    })
}

/// Folds one op. Unlike erasing the op, this preserves the value that it computes.
pub(super) fn fold(program: &Program) -> Plan {
    let ops = ops_backward(program).filter(|op| op.interface::<dyn Fold>(&program.ir).is_some());
    Plan::one_by_one(ops, |Program { ir, module }, op| {
        // A fold that panics may be the very bug that is being reduced.
        let fold = AssertUnwindSafe(|| Folder::new(*module).fold(ir, op));
        panic::catch_unwind(fold).unwrap_or(false)
    })
}
