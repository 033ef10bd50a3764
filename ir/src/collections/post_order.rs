//! Ordering a graph without cycles from its leaves up.

use std::hash::Hash;

use super::handle_set::HandleSet;

enum Step<K> {
    Enter(K),
    Leave(K),
}

/// Lists `root` and its descendants, each once and after its children. `add_children` appends the
/// children of a key, and may leave out those that need no visit.
///
/// It takes time linear in the edges, however many paths there are, and does not recurse.
pub(crate) fn post_order<K: Copy + Eq + Hash>(
    root: K,
    add_children: &mut dyn FnMut(K, &mut Vec<K>),
) -> Vec<K> {
    let mut children = Vec::new();
    add_children(root, &mut children);
    let mut steps: Vec<_> = children.drain(..).rev().map(Step::Enter).collect();
    let mut entered = HandleSet::new();
    let mut order = Vec::new();
    while let Some(step) = steps.pop() {
        match step {
            Step::Enter(key) if entered.insert(key) => {
                steps.push(Step::Leave(key));
                add_children(key, &mut children);
                steps.extend(children.drain(..).rev().map(Step::Enter));
            }
            Step::Enter(_) => {}
            Step::Leave(key) => order.push(key),
        }
    }
    order.push(root);
    order
}
