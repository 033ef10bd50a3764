//! Passes on branches, loops and calls.

mod arguments;
mod hoist;
mod lite_outline;
mod pass_through;
mod reuse;
mod to_functional;
mod to_regions;
mod while_results;

use regionir::prelude::*;
use regionir::transforms::pass::{self, Passes};

pub use self::arguments::remove_unused_arguments;
pub use self::hoist::hoist_loop_invariant;
pub use self::lite_outline::outline_while_loops;
pub use self::to_functional::region_control_flow_to_functional;
pub use self::to_regions::{ToRegionsOptions, functional_control_flow_to_regions};
pub use self::while_results::remove_unused_while_results;

const TO_BOOL: &str = "tf.ToBool";

/// The attributes in which a `tf.IfRegion` remembers the names of its branches.
const BRANCH_NAMES: [&str; 2] = ["_then_func_name", "_else_func_name"];

pub(super) fn passes() -> Passes {
    let to_functional = pass::from_fn(
        "tf-region-control-flow-to-functional",
        "Turns the regions of TensorFlow's branches and loops into functions",
        |ir, op, _| region_control_flow_to_functional(ir, op),
    );
    let while_results = pass::from_fn(
        "tf-remove-unused-while-results",
        "Removes the values that a tf.WhileRegion carries for nothing",
        |ir, op, _| {
            remove_unused_while_results(ir, op);
            Ok(())
        },
    );
    let arguments = pass::from_fn(
        "tf-remove-unused-arguments",
        "Removes the unused arguments of private functions, and results that only return one",
        |ir, op, _| remove_unused_arguments(ir, op),
    );
    let hoisting = pass::from_fn(
        "tf-hoist-loop-invariant",
        "Moves pure ops and reads of read-only variables out of loop bodies",
        |ir, op, cx| {
            hoist::hoist_within(ir, op, cx.outer_symbols());
            Ok(())
        },
    );
    let outlining = pass::from_fn(
        "tfl-while-loop-outline",
        "Moves the regions of each tfl.while into functions, and calls those",
        |ir, op, _| outline_while_loops(ir, op),
    );
    Passes::new()
        .with(to_regions::ToRegions::default())
        .with(to_functional.on("builtin.module"))
        .with(while_results.on("func.func"))
        .with(arguments.on("builtin.module"))
        .with(hoisting.on("func.func"))
        .with(outlining.on("builtin.module"))
}

/// The last op of `region`, which has one block.
fn terminator(ir: &Ir, region: Region) -> Op {
    region.ops(ir).next_back().expect("a verified region has a terminator")
}

/// Follows `step` from `value` for as long as it leads on, or once round a cycle, as unreachable
/// code may have one.
fn look_through(mut value: Value, step: impl Fn(Value) -> Option<Value>) -> Value {
    let mut mark = value;
    let mut count = 0_usize;
    while let Some(next) = step(value).filter(|&next| next != mark) {
        (value, count) = (next, count + 1);
        if count.is_power_of_two() {
            mark = value;
        }
    }
    value
}

/// Starts the op `New` that takes the place of `old`, which is the same control flow in its other
/// form. It has the results of `old`, and the inherent attributes that both forms have.
fn other_form<New: DeclaredOp>(ir: &Ir, old: Op) -> OperationState {
    const COMMON: [&str; 7] = [
        "is_stateless",
        "metadata",
        "operandSegmentSizes",
        "output_shapes",
        "output_types",
        "parallel_iterations",
        "shape_invariant",
    ];
    let mut state = OperationState::new(ir.op_name_of::<New>(), old.loc(ir));
    state.add_results(old.result_types(ir));
    // TensorFlow writes these two even where they were absent.
    let fallback = match old.name(ir) {
        "tf.While" | "tf.WhileRegion" => {
            Some(("parallel_iterations", ir.int_attr(ir.int_type(64), 10)))
        }
        "tf.GeneratorDataset" | "tf.GeneratorDatasetRegion" => {
            Some(("metadata", ir.string_attr("")))
        }
        _ => None,
    };
    for name in COMMON {
        let written = old.properties(ir).and_then(|all| all.get(ir, name));
        let value = written.or(fallback.filter(|it| it.0 == name).map(|it| it.1));
        state.add_attrs(value.map(|value| ir.named_attr(name, value)));
    }
    state
}
