//! Passes on graphs and their islands.

mod break_up;
mod captures;
mod controls;
mod convert;
mod inlining;
mod outlining;
mod split;

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Passes};

pub use self::break_up::break_up_islands;
pub use self::controls::update_control_dependencies;
pub use self::convert::{executor_to_functional, functional_to_executor};
pub use self::inlining::inline_tpu_islands;
pub use self::outlining::outline_tpu_islands;
pub(super) use self::split::split;
pub use self::split::split_into_island_per_op;
use crate::tf_executor::{GraphOp, IslandOp};

pub(super) fn passes() -> Passes {
    let on = |anchor, name, summary, run: fn(&mut Ir, Op) -> Result<()>| {
        pass::from_fn(name, summary, move |ir, op, _| run(ir, op)).on(anchor)
    };
    let all = [
        on(
            "func.func",
            "tf-functional-to-executor-conversion",
            "Puts the body of a function into a graph of one island",
            functional_to_executor,
        ),
        on(
            "func.func",
            "tf-executor-to-functional-conversion",
            "Replaces each graph with the ops of its islands",
            executor_to_functional,
        ),
        on(
            "builtin.module",
            "tf-executor-break-up-islands",
            "Gives each op an island, and the control edges that its effects need",
            break_up_islands,
        ),
        on(
            "func.func",
            "tf-executor-split-into-island-per-op",
            "Gives each op of a graph's only island its own, without control edges",
            split_into_island_per_op,
        ),
        on(
            "builtin.module",
            "tf-executor-update-control-dependencies",
            "Replaces the control edges of single-op islands with those that their effects need",
            update_control_dependencies,
        ),
        on(
            "builtin.module",
            "tf-executor-tpu-v1-island-outlining",
            "Moves TPU islands, and the functions that they call, into a nested module",
            outline_tpu_islands,
        ),
        on(
            "builtin.module",
            "tf-executor-tpu-v1-island-inlining",
            "Moves outlined TPU islands back",
            inline_tpu_islands,
        ),
    ];
    all.into_iter().fold(Passes::new(), Passes::with)
}

/// The name of the nested module that holds outlined TPU islands.
const OUTLINED: &str = "_tpu_v1_compat_outlined";

/// The functions directly in `module`.
fn functions(ir: &Ir, module: Op) -> Vec<FuncOp> {
    module.regions(ir).flat_map(|region| region.ops(ir)).filter_map(|op| op.cast(ir)).collect()
}

fn islands(ir: &Ir, graph: GraphOp) -> Vec<IslandOp> {
    graph.body(ir).ops(ir).filter_map(|op| op.cast(ir)).collect()
}

/// The graph of a function that holds nothing else but its terminator.
fn only_graph(ir: &Ir, function: FuncOp) -> Option<GraphOp> {
    let block = function.region_at(ir, 0).only_block(ir)?;
    let first = block.first_op(ir)?;
    first.cast(ir).filter(|_| first.next_op(ir) == block.last_op(ir))
}

/// Like [`only_graph`], but only a declaration may lack one.
fn required_graph(ir: &Ir, function: FuncOp) -> Result<Option<GraphOp>> {
    let graph = only_graph(ir, function);
    let is_right = graph.is_some() || function.region_at(ir, 0).is_empty(ir);
    crate::checks::ensure!(is_right, function, ir, "expected function to contain only a graph_op");
    Ok(graph)
}

/// The yield of an island, or the fetch of a graph.
fn terminator(ir: &Ir, op: impl Into<Op>) -> Op {
    op.into().region_at(ir, 0).ops(ir).next_back().expect("the op was verified")
}

fn control_of(ir: &Ir, island: Op) -> Value {
    island.results(ir).next_back().expect("an island has a control")
}

/// Gives a fetch `controls` in place of those that it has.
fn set_fetched_controls(ir: &mut Ir, graph: GraphOp, controls: &[Value]) {
    let fetch = terminator(ir, graph);
    ir.remove_operands(fetch, graph.results(ir).len()..fetch.operands(ir).len());
    ir.add_operands(fetch, controls);
}

/// Makes the references within `root` to what the outlined module holds flat.
fn flatten_references(ir: &mut Ir, root: Op) {
    let mut walker = root.walker();
    while let Some(op) = walker.next(ir) {
        let flattened = |attr: NamedAttr| match *attr.value.as_symbol_ref(ir)? {
            [module, leaf] if module.as_str(ir) == Some(OUTLINED) => {
                Some((attr.name.as_bytes(ir).to_vec(), FlatSymbolRef(leaf).to_attr(ir)))
            }
            _ => None,
        };
        for (name, value) in op.attrs(ir).filter_map(flattened).collect::<Vec<_>>() {
            ir.set_attr(op, name, value);
        }
    }
}
