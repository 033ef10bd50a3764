//! Finding the ops that depend on a cycle of values, which a graph region may have.

use regionir_ir::{HandleMap, HandleSet, Ir, Op};

/// The ops within `root` that are in a cycle, or that use a result of such an op, directly or not.
/// They are the ops that a topological sort never reaches. It takes time linear in the ops and their
/// operands.
pub(super) fn ops_depending_on_cycles(ir: &Ir, root: Op) -> HandleSet<Op> {
    let users = |op: Op| op.results(ir).flat_map(|result| result.users(ir));
    // For each op, how many of its operands come from ops that are not sorted yet.
    let mut waiting: HandleMap<Op, usize> = root.walk(ir).map(|op| (op, 0)).collect();
    for user in root.walk(ir).flat_map(users) {
        if let Some(count) = waiting.get_mut(user) {
            *count += 1;
        }
    }

    let mut ready: Vec<Op> = root.walk(ir).filter(|&op| waiting.get(op) == Some(&0)).collect();
    while let Some(op) = ready.pop() {
        for user in users(op) {
            let Some(count) = waiting.get_mut(user) else { continue };
            *count -= 1;
            if *count == 0 {
                ready.push(user);
            }
        }
    }
    root.walk(ir).filter(|&op| waiting.get(op) != Some(&0)).collect()
}
