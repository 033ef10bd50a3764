//! Replacing each stack by a buffer variable and a size variable.

mod buffer;
mod passing;
mod search;

use regionir::prelude::*;
use regionir::transforms::graph;

use self::passing::{Passing, Role};
use super::callees::{self, Body, Kind};
use super::retyping;
use crate::checks::ensure;
use crate::tf;
use crate::tf::variables::is_handle;

const STACK: &str = "tf.StackV2";
const PUSH: &str = "tf.StackPushV2";
const POP: &str = "tf.StackPopV2";
const CLOSE: &str = "tf.StackCloseV2";

/// `tf-stack-ops-decomposition`: replaces each stack of the function `@main`, and of the loops,
/// `tf.If`s and partitioned calls that it runs, by a buffer variable and a size variable.
///
/// # Errors
///
/// If a stack has no constant size or no static element shape, if a push or a pop is not of a
/// stack that the pass has followed, or if a stack reaches one that the pass does not visit.
#[doc(alias = "tf-stack-ops-decomposition")]
pub fn decompose_stacks(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    graph::preserve_edges(ir, module, |ir| decompose_within(ir, module))
}

fn decompose_within(ir: &mut Ir, module: Op) -> Result<()> {
    let main = callees::main_function(ir, module);
    let Some(entry) = main.and_then(|it| it.region_at(ir, 0).entry(ir)) else { return Ok(()) };
    let mut stacks = Stacks::default();
    let mut passing = Passing::new(ir, module, entry);
    let mut tasks = vec![Task::Enter(entry)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Enter(block) => tasks.extend(block.ops(ir).rev().map(Task::Visit)),
            Task::Visit(op) => visit(ir, op, &mut stacks, &mut passing, &mut tasks)?,
            Task::Finish(body, role, slots) => passing.finish(ir, body, role, &slots, &stacks)?,
            Task::Pass(op, sizes) => passing.pass(ir, op, &sizes)?,
        }
    }
    passing.restore_names(ir, module);
    retyping::cast_returns(ir, module);
    search::check_none_escapes(ir, module, &stacks)
}

enum Task {
    Enter(Block),
    Visit(Op),
    /// A function that has stacks as these arguments is done.
    Finish(Body, Role, Vec<usize>),
    /// The functions of an op are done, and it must pass them these sizes.
    Pass(Op, Vec<Value>),
}

/// The buffer variables, which stand for the stacks.
#[derive(Default)]
struct Stacks {
    sizes: HandleMap<Value, Value>,
    /// Those that may be pushed and popped here.
    open: HandleSet<Value>,
}

impl Stacks {
    fn add(&mut self, buffer: Value, size: Value) {
        self.sizes.insert(buffer, size);
        self.open.insert(buffer);
    }

    fn size(&self, buffer: Value) -> Option<Value> {
        self.open.contains(buffer).then(|| self.sizes[buffer])
    }
}

fn visit(
    ir: &mut Ir,
    op: Op,
    stacks: &mut Stacks,
    passing: &mut Passing,
    tasks: &mut Vec<Task>,
) -> Result<()> {
    let has_shape = |operands, results| {
        let fits = (op.operands(ir).len(), op.results(ir).len()) == (operands, results);
        ensure!(fits, op, ir, "must have {operands} operand(s) and {results} result(s)");
        Ok(())
    };
    let size = || stacks.size(op.operand_at(ir, 0)).ok_or_else(|| op.error(ir, "unknown stack"));
    match op.name(ir) {
        STACK => {
            has_shape(1, 1)?;
            let element = search::element_type(ir, op.result_at(ir, 0), passing.tables());
            let element =
                element.ok_or_else(|| op.error(ir, "cannot infer element shape of stack"))?;
            let (buffer, size) = buffer::create(ir, op, element, passing.tables())?;
            stacks.add(buffer, size);
        }
        PUSH => {
            let size = has_shape(2, 1).and_then(|()| size())?;
            buffer::push(ir, op, size, passing.tables());
        }
        POP => {
            let size = has_shape(1, 1).and_then(|()| size())?;
            buffer::pop(ir, op, size, passing.tables());
        }
        CLOSE => {
            has_shape(1, 0)?;
            stacks.open.swap_remove(op.operand_at(ir, 0));
            ir.erase_op(op);
        }
        _ if retyping::is_identity(ir, op) => retyping::bypass(ir, op, passing.tables()),
        _ if callees::is_region_control_flow(ir, op) => {
            let has_handle = op.operands(ir).chain(op.results(ir)).any(|it| is_handle(ir, it));
            let problem =
                "resource operands and results are expected to have been canonicalized away";
            ensure!(!has_handle, op, ir, "carries a resource: {problem}");
            tasks.extend(op.regions(ir).rev().filter_map(|it| it.entry(ir)).map(Task::Enter));
        }
        _ if Kind::of(ir, op).is_some() && !op.is::<tf::CaseOp>(ir) => {
            tasks.extend(passing.start(ir, op, stacks)?.into_iter().rev());
        }
        _ => {}
    }
    Ok(())
}
