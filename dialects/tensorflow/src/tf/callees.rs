//! Which functions an op runs.

use regionir::prelude::*;

/// The references to the functions that `op` runs, by its [`Call`] interface or its [`RegionFlow`]
/// edges.
///
/// A branch has one for each case, even if two cases are the same function. A loop has its
/// condition and then its body.
pub(crate) fn references(ir: &Ir, op: Op) -> Vec<Attr> {
    if let Some(call) = op.interface::<dyn Call>(ir) {
        return match call.callee(ir) {
            Callee::Symbol(reference) => vec![reference],
            Callee::Value(_) => Vec::new(),
        };
    }
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return Vec::new() };
    let mut references = Vec::new();
    for edge in flow.edges(ir) {
        // Skip the back edge from a loop's body, since the condition is listed already.
        let is_back_edge =
            matches!(edge.from, Place::Function(_)) && edge.carries == Carries::Operands;
        if let Place::Function(reference) = edge.to
            && !is_back_edge
        {
            references.push(reference);
        }
    }
    references
}

/// The references to the functions that `op` may call back, if it is a `tf.XlaCallModule`. The op
/// declares no edges to these functions, since only its serialized module says what their arguments
/// are.
pub(crate) fn callbacks(ir: &Ir, op: Op) -> Option<&[Attr]> {
    if op.name(ir) != "tf.XlaCallModule" {
        return None;
    }
    let list = op.attr(ir, "function_list").and_then(|list| list.as_array(ir));
    Some(list.unwrap_or_default())
}
