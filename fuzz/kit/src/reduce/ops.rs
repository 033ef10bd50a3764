//! Steps that erase ops, or take their users away.

use std::panic::{self, AssertUnwindSafe};

use regionir::SymbolUsers;
use regionir::prelude::*;
use regionir::transforms::fold::Folder;

use super::plan::{Plan, blocks_of, ops_backward};
use super::stand_in::{Choice, StandIns};
use crate::Program;

fn is_erasable(ir: &Ir, op: Op) -> bool {
    !op.has(ir, Traits::TERMINATOR) && op.successors(ir).len() == 0
}

/// Erases symbols, and the ops that refer to them.
pub(super) fn drop_symbols(program: &Program) -> Plan {
    let symbols = ops_backward(program).filter(|op| op.symbol_name(&program.ir).is_some());
    Plan::in_chunks(symbols, |program, symbols| {
        let Program { ir, module } = &*program;
        let users = SymbolUsers::new(ir, *module, &mut SymbolTables::new());
        let users = symbols.iter().flat_map(|&it| users.of(it)).filter(|&it| it != module);
        let ops: Vec<Op> = symbols.iter().chain(users).copied().collect();
        erase_all(program, &ops, Choice::Related(0))
    })
}

pub(super) fn erase(program: &Program, choice: Choice) -> Plan {
    let ir = &program.ir;
    let ops = ops_backward(program).filter(|&op| {
        is_erasable(ir, op)
            && op.symbol_name(ir).is_none()
            && (choice == Choice::Related(0) || op.is_used(ir))
    });
    Plan::in_chunks(ops, move |program, ops| erase_all(program, ops, choice))
}

/// Erases one op, with each kind of stand-in in turn.
pub(super) fn replace(program: &Program) -> Plan {
    let ir = &program.ir;
    let ops = ops_backward(program).filter(|&op| is_erasable(ir, op) && op.is_used(ir));
    let sites = ops.flat_map(|op| Choice::others().map(move |choice| (op, choice)));
    Plan::one_by_one(sites, |program, (op, choice)| erase_all(program, &[op], choice))
}

/// `ops` may hold each other.
fn erase_all(Program { ir, module }: &mut Program, ops: &[Op], choice: Choice) -> Option<()> {
    let mut doomed = HandleSet::new();
    let mut stand_ins = StandIns::new(*module, choice);
    for root in ops {
        let mut walk = root.walk(ir);
        while let Some(op) = walk.next() {
            if !doomed.insert(op) {
                walk.skip_regions();
                continue;
            }
            let arguments = blocks_of(ir, op).flat_map(|block| block.arguments(ir));
            stand_ins.doomed.extend(op.results(ir).chain(arguments));
        }
    }
    for &op in ops.iter().rev() {
        let operands = op.operands(ir).to_vec();
        for result in op.results(ir).to_vec() {
            if result.users(ir).any(|user| !doomed.contains(user)) {
                stand_ins.replace(ir, result, &operands)?;
            }
        }
    }
    ir.erase_ops(ops.iter().copied().collect::<HandleSet<Op>>().iter());
    Some(())
}

/// Makes one operand an earlier value: one that it was made from, or one that is near.
pub(super) fn rewire(program: &Program) -> Plan {
    const ALTERNATIVES: usize = 4;
    let Program { ir, module } = program;
    let mut sites = Vec::new();
    let mut stand_ins = StandIns::new(*module, Choice::Near(0));
    for op in ops_backward(program) {
        for (index, old) in op.operands(ir).enumerate() {
            let sources = old.defining_op(ir).map_or(Vec::new(), |it| it.operands(ir).to_vec());
            let related = stand_ins.usable(ir, op, old.ty(ir), &sources);
            let near = stand_ins.near(ir, op, old.ty(ir));
            let earliest = near.into_iter().rev().take_while(|&it| it != old).take(ALTERNATIVES);
            let values = earliest.chain(related.into_iter().take(ALTERNATIVES));
            sites.extend(values.map(|value| (op, index, value)));
        }
    }
    Plan::one_by_one(sites, |program, (op, index, value)| {
        program.ir.set_operand(op, index, value);
        Some(())
    })
}

/// Folds one op, which keeps a value that no stand-in has.
pub(super) fn fold(program: &Program) -> Plan {
    let ops = ops_backward(program).filter(|op| op.interface::<dyn Fold>(&program.ir).is_some());
    Plan::one_by_one(ops, |Program { ir, module }, op| {
        // A fold that panics may be the very bug that is being reduced.
        let fold = AssertUnwindSafe(|| Folder::new(*module).fold(ir, op));
        panic::catch_unwind(fold).ok()?.then_some(())
    })
}
