//! Replacing each stack by a buffer variable and a size variable.

mod buffer;
mod passing;
mod search;
mod state;

use regionir::prelude::*;
use regionir::transforms::graph;

use self::passing::{Passing, Task};
use self::state::{CLOSE, POP, PUSH, STACK, Stacks};
use super::callees::{self, Kind};
use super::retyping;
use crate::checks::ensure;
use crate::tf;
use crate::tf::variables::is_handle;

/// `tf-stack-ops-decomposition`: replaces each stack of the function `@main`, and of the loops,
/// `tf.If`s and partitioned calls that it runs, by a buffer variable and a size variable. Returns
/// whether anything changed.
///
/// # Errors
///
/// Fails if:
///
/// - a stack has no constant size, or no static element shape;
/// - the pass cannot trace the handle of a push or a pop to a stack;
/// - a stack reaches a push or a pop in an op that the pass does not enter, such as a `tf.Case`.
#[doc(alias = "tf-stack-ops-decomposition")]
pub fn decompose_stacks(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let revision = ir.revision();
    graph::preserve_edges(ir, module, |ir| decompose_within(ir, module))?;
    Ok(ir.revision() != revision)
}

fn decompose_within(ir: &mut Ir, module: Op) -> Result<()> {
    let main = callees::main_function(ir, module);
    let Some(entry) = main.and_then(|main| main.region_at(ir, 0).entry(ir)) else { return Ok(()) };
    let mut stacks = Stacks::default();
    let mut passing = Passing::new(ir, module, entry);
    let mut tasks = vec![Task::Enter(entry)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Enter(block) => tasks.extend(block.ops(ir).rev().map(Task::Visit)),
            Task::Visit(op) => visit(ir, op, &mut stacks, &mut passing, &mut tasks)?,
            Task::Finish { body, role, arguments } => {
                passing.finish(ir, body, role, &arguments, &stacks)?
            }
            Task::Pass { op, sizes } => passing.pass(ir, op, &sizes)?,
        }
    }
    passing.restore_names(ir, module)?;
    retyping::cast_returns(ir, module);
    search::check_none_escapes(ir, module, &stacks)
}

/// Decomposes `op` if it works on a stack, and queues `tasks` for its regions and functions.
fn visit(
    ir: &mut Ir,
    op: Op,
    stacks: &mut Stacks,
    passing: &mut Passing,
    tasks: &mut Vec<Task>,
) -> Result<()> {
    let check_counts = |operands, results| {
        let has_counts = op.operands(ir).len() == operands && op.results(ir).len() == results;
        ensure!(has_counts, op, ir, "must have {operands} operand(s) and {results} result(s)");
        Ok(())
    };
    let size = || stacks.size(op.operand_at(ir, 0)).ok_or_else(|| op.error(ir, "unknown stack"));
    match op.name(ir) {
        STACK => {
            check_counts(1, 1)?;
            let element = search::element_type(ir, op.result_at(ir, 0), passing.tables());
            let element =
                element.ok_or_else(|| op.error(ir, "cannot infer element shape of stack"))?;
            let (buffer, size) = buffer::create(ir, op, element, passing.tables())?;
            stacks.add(buffer, size);
        }
        PUSH => {
            check_counts(2, 1)?;
            let size = size()?;
            buffer::push(ir, op, size, passing.tables());
        }
        POP => {
            check_counts(1, 1)?;
            let size = size()?;
            buffer::pop(ir, op, size, passing.tables());
        }
        CLOSE => {
            check_counts(1, 0)?;
            stacks.close(op.operand_at(ir, 0));
            ir.erase_op(op);
        }
        _ if retyping::can_bypass(ir, op) => retyping::bypass(ir, op, passing.tables()),
        _ if tf::is_region_control_flow(ir, op) => {
            let has_handle =
                op.operands(ir).chain(op.results(ir)).any(|value| is_handle(ir, value));
            let problem =
                "resource operands and results are expected to have been canonicalized away";
            ensure!(!has_handle, op, ir, "carries a resource: {problem}");
            tasks.extend(
                op.regions(ir).rev().filter_map(|region| region.entry(ir)).map(Task::Enter),
            );
        }
        _ if Kind::of(ir, op).is_some() && !op.is::<tf::CaseOp>(ir) => {
            tasks.extend(passing.start(ir, op, stacks)?.into_iter().rev());
        }
        _ => {}
    }
    Ok(())
}
