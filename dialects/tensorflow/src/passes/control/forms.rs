//! The attributes that the two forms of control flow share. One form has regions, and the other
//! names functions.

use regionir::prelude::*;

/// The op that turns any condition into a `tensor<i1>`, as the forms with regions need.
pub(super) const TO_BOOL: &str = "tf.ToBool";

/// The attributes in which a `tf.IfRegion` remembers the names of its branches.
pub(super) const BRANCH_NAMES: [&str; 2] = ["_then_func_name", "_else_func_name"];

/// The inherent attributes that an op keeps when it changes its form.
const COMMON_ATTRS: [&str; 7] = [
    "is_stateless",
    "metadata",
    "operandSegmentSizes",
    "output_shapes",
    "output_types",
    "parallel_iterations",
    "shape_invariant",
];

const DEFAULT_PARALLEL_ITERATIONS: i64 = 10;

/// The initial state of the op `New`, which replaces `old` as the same control flow in the other
/// form. It has the results of `old`, and the inherent attributes that both forms have.
pub(super) fn other_form<New: DeclaredOp>(ir: &Ir, old: Op) -> OperationState {
    let mut state = OperationState::new(ir.op_name_of::<New>(), old.loc(ir));
    state.add_results(old.result_types(ir));
    for name in COMMON_ATTRS {
        let present = old.properties(ir).and_then(|all| all.get(ir, name));
        if let Some(value) = present.or_else(|| explicit_default(ir, old, name)) {
            state.add_attr(ir.named_attr(name, value));
        }
    }
    state
}

/// The default of the attribute `name` of `op`, if TensorFlow writes it even where it was absent.
fn explicit_default(ir: &Ir, op: Op, name: &str) -> Option<Attr> {
    match (op.name(ir), name) {
        ("tf.While" | "tf.WhileRegion", "parallel_iterations") => {
            Some(ir.int_attr(ir.int_type(64), DEFAULT_PARALLEL_ITERATIONS))
        }
        ("tf.GeneratorDataset" | "tf.GeneratorDatasetRegion", "metadata") => {
            Some(ir.string_attr(""))
        }
        _ => None,
    }
}
